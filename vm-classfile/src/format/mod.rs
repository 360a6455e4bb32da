//! The format check (JVMS 4.8), with HotSpot's leniency towards old class versions.

mod version;

pub use self::version::check_version;
use crate::error::ensure;
use crate::{ClassFile, JavaStr, Options, Result};

/// Checks the format of classes. It is only scratch memory: keep one for each thread.
#[derive(Debug, Default)]
pub struct FormatChecker {}

impl FormatChecker {
    /// A checker that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Checks all that a VM checks before it loads the supertypes. `name` is the name under
    /// which the class was asked for, if any.
    pub fn check(
        &mut self,
        class: &ClassFile<'_>,
        name: Option<JavaStr<'_>>,
        options: Options,
    ) -> Result<()> {
        check_version(class.bytes(), options)?;
        ensure!(name.is_none_or(|name| name == class.name()), NoClassDefFound, "wrong name");
        Ok(())
    }
}
