//! The JDK's modules: what they export and read, and which of them `java -cp` resolves.

use hashbrown::{HashMap, HashSet};
use vm_classfile::attribute::AttributeValue;
use vm_classfile::{AccessFlags, ClassFile, JavaStr, JavaString};

use crate::{Error, Jdk, Result};

/// The flag in a `ModuleResolution` attribute that keeps incubator modules out of the roots.
const DO_NOT_RESOLVE_BY_DEFAULT: u8 = 1;

/// The module of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Module {
    /// That of the class path.
    Unnamed,
    /// A place among the JDK's modules.
    Named(u16),
    /// A target that stands in for a part of the JDK. No module rule applies to it.
    Unchecked,
}

#[derive(Default)]
pub(super) struct Modules<'p> {
    /// Sorted.
    names: Vec<&'p str>,
    declarations: Vec<Declaration>,
    reads: Vec<HashSet<u16>>,
    resolved: HashSet<u16>,
}

#[derive(Default)]
struct Declaration {
    requires: Vec<(u16, AccessFlags)>,
    /// From a package to the only modules that may use it, or to `None` if all may.
    exports: HashMap<JavaString, Option<Vec<u16>>>,
    uses: Vec<JavaString>,
    provides: Vec<JavaString>,
    is_root: bool,
}

impl<'p> Modules<'p> {
    pub(super) fn of(jdk: &'p Jdk) -> Result<Self> {
        let mut modules = Self { names: jdk.modules().collect(), ..Self::default() };
        let declare = |name: &&str| {
            let Some(bytes) = jdk.module_info(name)? else { return Ok(Declaration::default()) };
            modules.declaration(&bytes).map_err(|error| {
                Error::malformed(jdk.home(), format_args!("the module {name} is damaged: {error}"))
            })
        };
        modules.declarations = modules.names.iter().map(declare).collect::<Result<_>>()?;
        modules.reads = modules.declarations.iter().map(|it| modules.read_by(it)).collect();
        modules.resolved = modules.resolve_by_default();
        Ok(modules)
    }

    fn declaration(&self, bytes: &[u8]) -> vm_classfile::Result<Declaration> {
        let file = ClassFile::parse(bytes)?;
        let (pool, mut declared) = (file.pool(), Declaration::default());
        let attribute = file.attributes().get("Module").map(|it| it.decode()).transpose()?;
        let Some(AttributeValue::Module(module)) = attribute else { return Ok(declared) };

        // A declaration may name modules that this image leaves out.
        let number = |index| self.number(&pool.module_name(index).ok()?.to_string_lossy());
        declared
            .requires
            .extend(module.requires.filter_map(|it| Some((number(it.module)?, it.flags))));
        for export in module.exports {
            let users = (!export.to.is_empty()).then(|| export.to.filter_map(number).collect());
            declared.exports.insert(pool.package_name(export.package)?.into(), users);
        }
        for service in module.uses {
            declared.uses.push(pool.class_name(service)?.into());
        }
        for provides in module.provides {
            declared.provides.push(pool.class_name(provides.service)?.into());
        }
        let resolution = file.attributes().get("ModuleResolution");
        let flags = resolution.and_then(|it| it.bytes().last().copied()).unwrap_or(0);
        let has_api = declared.exports.values().any(Option::is_none);
        declared.is_root = has_api && flags & DO_NOT_RESOLVE_BY_DEFAULT == 0;
        Ok(declared)
    }

    fn read_by(&self, reader: &Declaration) -> HashSet<u16> {
        self.closure(reader.requires.iter().map(|it| it.0), |module, implied| {
            let transitive =
                module.requires.iter().filter(|it| it.1.contains(AccessFlags::TRANSITIVE));
            implied.extend(transitive.map(|it| it.0));
        })
    }

    /// The roots, what they require, and the providers of the services that they use.
    fn resolve_by_default(&self) -> HashSet<u16> {
        let all = || (0..=u16::MAX).zip(&self.declarations);
        let mut providers = HashMap::<_, Vec<_>>::new();
        for (number, module) in all() {
            module.provides.iter().for_each(|it| providers.entry(it).or_default().push(number));
        }
        self.closure(all().filter(|it| it.1.is_root).map(|it| it.0), |module, needed| {
            let required =
                module.requires.iter().filter(|it| !it.1.contains(AccessFlags::STATIC_PHASE));
            needed.extend(required.map(|it| it.0));
            needed.extend(module.uses.iter().filter_map(|it| providers.get(it)).flatten());
        })
    }

    fn closure(
        &self,
        start: impl Iterator<Item = u16>,
        add_successors: impl Fn(&Declaration, &mut Vec<u16>),
    ) -> HashSet<u16> {
        let (mut pending, mut reached) = (Vec::from_iter(start), HashSet::new());
        while let Some(number) = pending.pop() {
            if reached.insert(number) {
                add_successors(&self.declarations[usize::from(number)], &mut pending);
            }
        }
        reached
    }

    pub(super) fn number(&self, name: &str) -> Option<u16> {
        self.names.binary_search(&name).ok()?.try_into().ok()
    }

    /// Whether `java -cp` has the module without `--add-modules`.
    pub(super) fn is_resolved(&self, name: &str) -> bool {
        self.number(name).is_some_and(|number| self.resolved.contains(&number))
    }

    /// Whether code in `user` may use the public class `class` of `owner`.
    pub(super) fn exports(&self, owner: Module, class: JavaStr<'_>, user: Module) -> bool {
        let Module::Named(number) = owner else { return true };
        let export =
            || self.declarations[usize::from(number)].exports.get(class.package().as_bytes());
        match user {
            Module::Named(user) if user != number => {
                let admits =
                    |users: &Option<Vec<u16>>| users.as_ref().is_none_or(|it| it.contains(&user));
                self.reads[usize::from(user)].contains(&number) && export().is_some_and(admits)
            }
            Module::Unnamed => export().is_some_and(Option::is_none),
            Module::Named(_) | Module::Unchecked => true,
        }
    }
}
