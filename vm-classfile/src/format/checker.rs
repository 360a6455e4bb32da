//! The entry to the format check.

use super::check::{Check, Scratch};
use crate::{ClassFile, JavaStr, Options, Result};

/// Checks the format of classes. It is only scratch memory: keep one for each thread.
///
/// ```
/// use vm_classfile::format::FormatChecker;
/// use vm_classfile::{ClassFile, ErrorKind, JavaStr, Options};
/// # let bytes = vm_classfile::build::ClassBuilder::new("a/B").release(17).build()?;
///
/// let (class, mut checker) = (ClassFile::parse(&bytes)?, FormatChecker::new());
/// checker.check(&class, Some(JavaStr::new(b"a/B")), Options::new())?;
///
/// let too_new = checker.check(&class, None, Options::new().release(11)).unwrap_err();
/// assert_eq!(too_new.kind(), ErrorKind::UnsupportedClassVersion);
/// # Ok::<(), vm_classfile::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct FormatChecker {
    pub(super) scratch: Scratch,
}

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
        let checked = Check::new(class, &mut self.scratch).all(name, options);
        checked.map_err(|error| error.in_class(class.name()).asked_as(name))
    }
}
