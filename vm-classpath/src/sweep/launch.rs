//! How `java` would start the program: its main classes, its module path and what is exported.

use std::path::PathBuf;

use hashbrown::HashMap;
use vm_classfile::module::{Declaration, Kind, Observable};
use vm_classfile::{AccessFlags, JavaStr, JavaString};

use super::module_path;
use super::modules::Modules;
use super::problem::{Problem, ProblemKind};
use crate::jar::Trust;
use crate::{Error, ErrorKind, Jdk, Opened, Result};

/// The first release that keeps the class path out of the JDK's internal packages by default.
const FIRST_STRICT_RELEASE: u16 = 16;

/// The options of `java` that decide what links, beside the class path.
///
/// ```
/// use vm_classpath::sweep::{Launch, Sweep};
/// # let directory = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sweep/example.rs"));
/// # let mut opened = vm_classpath::ClassPath::builder().targets([directory.path()]).open()?;
///
/// let launch = Launch::new().main("app.Good").add_exports("java.base", "sun.nio.ch", "ALL-UNNAMED");
/// let launched = launch.prepare(&mut opened)?;
/// let reach = Sweep::new(&opened).launched(&launched).plan()?.reach()?;
/// assert!(reach.iter().any(|class| class.name() == "app/Good"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Launch {
    mains: Vec<String>,
    module_path: Vec<PathBuf>,
    added_modules: Vec<String>,
    /// The module, the package, and the module that may use it.
    exports: Vec<[String; 3]>,
}

/// A [`Launch`] whose modules are resolved, for [`Sweep::launched`](super::Sweep::launched).
pub struct Launched {
    pub(super) mains: Vec<JavaString>,
    pub(super) modules: Modules,
    /// Why `java` would not start: the position of a module, its name, and the problem.
    pub(super) problems: Vec<(usize, String, Problem)>,
}

impl Launch {
    /// That of plain `java -cp`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a class at which the program starts: `app.Main`, `app/Main` or `MODULE/app.Main`.
    pub fn main(mut self, class: impl Into<String>) -> Self {
        self.mains.push(class.into());
        self
    }

    /// Adds a jar, an unpacked module, or a directory of them to the module path.
    pub fn module_path(mut self, element: impl Into<PathBuf>) -> Self {
        self.module_path.push(element.into());
        self
    }

    /// Adds a root module, or `ALL-MODULE-PATH`, `ALL-SYSTEM` or `ALL-DEFAULT`.
    pub fn add_module(mut self, name: impl Into<String>) -> Self {
        self.added_modules.push(name.into());
        self
    }

    /// Exports a package, written with dots, to a module or to `ALL-UNNAMED`.
    pub fn add_exports(mut self, module: &str, package: &str, to: &str) -> Self {
        self.exports.push([module, package, to].map(str::to_owned));
        self
    }

    /// Appends the module path to `opened`, and resolves the modules.
    ///
    /// A target that is on the module path too is that module. If there is no target, the modules
    /// become the targets. Without a main class, each module that is a target is a root.
    pub fn prepare(&self, opened: &mut Opened) -> Result<Launched> {
        let system =
            opened.jdk.as_ref().map(Jdk::declared_modules).transpose()?.unwrap_or_default();
        let found = self.append_modules(opened)?;
        let mut all = system.clone();
        all.extend(found.iter().map(|it| it.1.clone()));
        // Of several with one name, the first counts.
        let mut positions = HashMap::new();
        for (position, module) in found.iter().filter(|it| system.get(&it.1.name).is_none()) {
            positions.entry(&module.name).or_insert(*position);
        }

        let mains: Vec<_> = self.mains.iter().map(|it| internal_name(it, &all)).collect();
        let is_root = |(position, module): &&(usize, Declaration)| match &mains[..] {
            [] => opened.targets.contains(position),
            mains => {
                mains.iter().any(|it| module.packages.contains(&it.as_java_str().package().into()))
            }
        };
        let mut roots: Vec<_> = system.default_roots().collect();
        roots.extend(found.iter().filter(is_root).map(|it| it.1.name.as_java_str()));
        for name in &self.added_modules {
            match &**name {
                "ALL-DEFAULT" => {}
                "ALL-SYSTEM" => roots.extend(system.iter().map(|it| it.name.as_java_str())),
                "ALL-MODULE-PATH" => roots.extend(found.iter().map(|it| it.1.name.as_java_str())),
                _ if all.get(name).is_some() => roots.push(JavaStr::new(name.as_bytes())),
                _ => {
                    return Err(Error::new(
                        ErrorKind::NotFound,
                        name,
                        "neither the JDK nor the module path has this module",
                    ));
                }
            }
        }

        let resolved = all.resolve(roots);
        let mut modules = Modules::with_resolved(&all, &resolved);
        found.iter().for_each(|(position, _)| modules.reserve(*position));
        let mut problems = Vec::new();
        for module in resolved {
            let Some(&position) = positions.get(&module.name) else { continue };
            let troubles = unmet(module, &all)
                .chain(modules.place(position, module).map(|it| split(module, &it)));
            problems.extend(troubles.map(|problem| (position, module.name.to_string(), problem)));
        }
        self.export(opened, &mains, &mut modules)?;
        Ok(Launched { mains, modules, problems })
    }

    fn append_modules(&self, opened: &mut Opened) -> Result<Vec<(usize, Declaration)>> {
        if self.module_path.is_empty() {
            return Ok(Vec::new());
        }
        let identify = |&it: &usize| Some((opened.path.entry(it)?.path().canonicalize().ok()?, it));
        let targets: HashMap<_, _> = opened.targets.iter().filter_map(identify).collect();
        let mut found = Vec::new();
        for element in &self.module_path {
            for path in module_path::expand(element)? {
                let entry = module_path::open(&path, opened.path.options())?;
                let module = module_path::declaration(&*entry)?;
                let known = path.canonicalize().ok().and_then(|it| targets.get(&it).copied());
                found.push((known.unwrap_or_else(|| opened.path.append(entry)), module));
            }
        }
        if opened.targets.is_empty() {
            if found.is_empty() {
                return Err(Error::new(
                    ErrorKind::NotFound,
                    &self.module_path[0],
                    "there is no module on the module path",
                ));
            }
            opened.targets.extend(found.iter().map(|it| it.0));
        }
        Ok(found)
    }

    fn export(&self, opened: &Opened, mains: &[JavaString], modules: &mut Modules) -> Result<()> {
        self.exports.iter().for_each(|[module, package, to]| modules.export(module, package, to));
        // `java -jar` heeds the manifest of the one jar that it runs.
        for entry in opened.targets.iter().filter_map(|&it| opened.path.entry(it)) {
            let attributes = Trust::main_attributes(&**entry).unwrap_or_default();
            let started = [attributes.main_class(), attributes.get("Start-Class")];
            let is_run = |class: &str| {
                mains.is_empty() || mains.iter().any(|it| *it == &*class.replace('.', "/"))
            };
            if started.into_iter().flatten().any(is_run) {
                let packages = attributes.add_exports().chain(attributes.add_opens());
                packages
                    .for_each(|(module, package)| modules.export(module, package, "ALL-UNNAMED"));
            }
        }
        if opened.path.options.release.is_some_and(|release| release < FIRST_STRICT_RELEASE) {
            modules.admit_class_path();
        }
        Ok(())
    }
}

fn internal_name(class: &str, modules: &Observable) -> JavaString {
    let class = class.strip_suffix(".class").unwrap_or(class);
    let in_module = class
        .split_once('/')
        .filter(|(module, name)| name.contains('.') && modules.get(module).is_some());
    in_module.map_or(class, |(_, name)| name).replace('.', "/").into()
}

/// The modules that one requires, and that are nowhere.
fn unmet(module: &Declaration, all: &Observable) -> impl Iterator<Item = Problem> {
    let is_needed = |flags: AccessFlags| {
        !flags.contains(AccessFlags::STATIC_PHASE) && module.kind != Kind::Automatic
    };
    let lacking = module
        .requires
        .iter()
        .filter(move |it| is_needed(it.flags) && all.get(&it.module).is_none());
    lacking.map(|it| {
        Problem::new(ProblemKind::ModuleNotFound, format_args!("there is no module {}", it.module))
            .about(&it.module)
            .with_remedy("add its jar to the module path")
    })
}

fn split(module: &Declaration, package: &JavaString) -> Problem {
    let message = format_args!("the package {package} is in {} and in another module", module.name);
    Problem::new(ProblemKind::ModuleConflict, message)
        .about(package)
        .with_remedy("keep one of the two modules")
}

impl std::fmt::Debug for Launched {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Launched").field("mains", &self.mains).finish_non_exhaustive()
    }
}
