//! The `Module` attribute (JVMS 4.7.25).

use super::List;
use super::list::records;
use crate::{AccessFlags, PoolIndex};

records! {
    /// A module declaration.
    pub struct Module<'a> {
        /// Its `Module` constant.
        pub name: PoolIndex,
        /// `OPEN`, `SYNTHETIC` and `MANDATED`.
        pub flags: AccessFlags,
        /// Its version.
        pub version: Option<PoolIndex>,
        /// The modules that it reads.
        pub requires: List<'a, Requires>,
        /// The packages whose public classes others may use.
        pub exports: List<'a, PackageGrant<'a>>,
        /// The packages on which others may reflect.
        pub opens: List<'a, PackageGrant<'a>>,
        /// The `Class` constants of the services that it looks up.
        pub uses: List<'a, PoolIndex>,
        /// The services that it implements.
        pub provides: List<'a, Provides<'a>>,
    }

    /// A `requires` directive.
    #[derive(Copy, PartialEq, Eq)]
    pub struct Requires {
        /// The `Module` constant.
        pub module: PoolIndex,
        /// `TRANSITIVE`, `STATIC_PHASE`, `SYNTHETIC` and `MANDATED`.
        pub flags: AccessFlags,
        /// The version that was compiled against.
        pub version: Option<PoolIndex>,
    }

    /// An `exports` or `opens` directive.
    pub struct PackageGrant<'a> {
        /// The `Package` constant.
        pub package: PoolIndex,
        /// `SYNTHETIC` and `MANDATED`.
        pub flags: AccessFlags,
        /// The `Module` constants that it is limited to. If empty, it holds for all.
        pub to: List<'a, PoolIndex>,
    }

    /// A `provides` directive.
    pub struct Provides<'a> {
        /// The service's `Class` constant.
        pub service: PoolIndex,
        /// The `Class` constants of its implementations.
        pub with: List<'a, PoolIndex>,
    }
}
