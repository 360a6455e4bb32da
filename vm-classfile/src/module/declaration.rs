//! What a `module-info.class` says, with its constants looked up.

use alloc::vec::Vec;

use crate::attribute::{AttributeValue, List, PackageGrant};
use crate::error::error;
use crate::pool::Pool;
use crate::{AccessFlags, ClassFile, JavaStr, JavaString, PoolIndex, Result};

/// A named module. Packages and classes have their internal names, with slashes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// Its name, such as `java.base`.
    pub name: JavaString,
    /// Its version.
    pub version: Option<JavaString>,
    /// What it grants without saying so.
    pub kind: Kind,
    /// The modules that it reads.
    pub requires: Vec<Dependence>,
    /// The packages whose public classes others may use.
    pub exports: Vec<Grant>,
    /// The packages on which others may reflect. At run time they count as exported too.
    pub opens: Vec<Grant>,
    /// The services that it looks up.
    pub uses: Vec<JavaString>,
    /// The services that it implements.
    pub provides: Vec<Service>,
    /// All of its packages, if `jar` or `jlink` has recorded them.
    pub packages: Vec<JavaString>,
    /// What the JDK's `ModuleResolution` attribute says.
    pub resolution: Resolution,
}

/// The sorts of named modules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    /// It grants only what it declares.
    #[default]
    Normal,
    /// All its packages are open.
    Open,
    /// A plain jar on the module path: all its packages are open, and it reads every module.
    Automatic,
}

/// A `requires` directive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dependence {
    /// The module that is read.
    pub module: JavaString,
    /// `TRANSITIVE` passes it on to readers. `STATIC_PHASE` makes it optional at run time.
    pub flags: AccessFlags,
}

/// An `exports` or `opens` directive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grant {
    /// The package.
    pub package: JavaString,
    /// The modules that it is limited to. If empty, it holds for all.
    pub to: Vec<JavaString>,
}

/// A `provides` directive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Service {
    /// The service's class or interface.
    pub service: JavaString,
    /// Its implementations.
    pub with: Vec<JavaString>,
}

/// The flags of a `ModuleResolution` attribute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Resolution(pub u16);

impl Resolution {
    /// Whether the module is no root unless `--add-modules` names it.
    pub const fn is_left_out_by_default(self) -> bool {
        self.0 & 0x1 != 0
    }

    /// Whether `java` warns that the module is incubating.
    pub const fn is_incubating(self) -> bool {
        self.0 & 0x8 != 0
    }
}

impl Declaration {
    /// A module that declares nothing yet.
    pub fn new(name: impl Into<JavaString>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Reads a `module-info.class`.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let file = ClassFile::parse(bytes)?;
        let (pool, attributes) = (file.pool(), file.attributes());
        let decoded = |name: &str| attributes.get(name).map(|it| it.decode()).transpose();
        let Some(AttributeValue::Module(module)) = decoded("Module")? else {
            return Err(error!(ClassFormat, "it declares no module").in_class(file.name()));
        };
        let packages = match decoded("ModulePackages")? {
            Some(AttributeValue::ModulePackages(packages)) => packages,
            _ => List::default(),
        };
        let resolution = attributes.get("ModuleResolution").map(|it| it.read_exactly());
        let requires = module.requires.map(|it| {
            Ok(Dependence { module: pool.module_name(it.module)?.into(), flags: it.flags })
        });
        let provides = module.provides.map(|it| {
            let with = names(it.with, |index| pool.class_name(index))?;
            Ok(Service { service: pool.class_name(it.service)?.into(), with })
        });
        Ok(Self {
            name: pool.module_name(module.name)?.into(),
            version: module.version.map(|it| pool.utf8(it)).transpose()?.map(Into::into),
            kind: if module.flags.contains(AccessFlags::OPEN) { Kind::Open } else { Kind::Normal },
            requires: requires.collect::<Result<_>>()?,
            exports: grants(module.exports, pool)?,
            opens: grants(module.opens, pool)?,
            uses: names(module.uses, |index| pool.class_name(index))?,
            provides: provides.collect::<Result<_>>()?,
            packages: names(packages, |index| pool.package_name(index))?,
            resolution: Resolution(resolution.transpose()?.unwrap_or(0)),
        })
    }

    /// Whether `java -cp` resolves it for its own sake: it has an API, and is not incubating.
    pub fn is_default_root(&self) -> bool {
        let has_api = self.exports.iter().any(|export| export.to.is_empty());
        has_api && !self.resolution.is_left_out_by_default()
    }
}

impl Dependence {
    /// A dependence with these flags.
    pub fn new(module: impl Into<JavaString>, flags: AccessFlags) -> Self {
        Self { module: module.into(), flags }
    }
}

impl Grant {
    /// A grant to all modules.
    pub fn new(package: impl Into<JavaString>) -> Self {
        Self { package: package.into(), to: Vec::new() }
    }
}

impl Service {
    /// A service with these implementations.
    pub fn new(service: impl Into<JavaString>, with: Vec<JavaString>) -> Self {
        Self { service: service.into(), with }
    }
}

fn grants(directives: List<'_, PackageGrant<'_>>, pool: Pool<'_>) -> Result<Vec<Grant>> {
    let grant = |it: PackageGrant<'_>| {
        let to = names(it.to, |index| pool.module_name(index))?;
        Ok(Grant { package: pool.package_name(it.package)?.into(), to })
    };
    directives.map(grant).collect()
}

fn names<'a>(
    indices: List<'_, PoolIndex>,
    name: impl Fn(PoolIndex) -> Result<JavaStr<'a>>,
) -> Result<Vec<JavaString>> {
    indices.map(|index| Ok(name(index)?.into())).collect()
}
