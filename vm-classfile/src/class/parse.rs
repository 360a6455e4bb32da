//! From bytes to a [`ClassFile`].

use super::file::{ClassFile, Storage};
use super::references;
use super::scan::Index;
use crate::version::check_version;
use crate::{Error, Options, Result};

impl<'a> ClassFile<'a> {
    /// Parses a class file.
    ///
    /// ```
    /// use vm_classfile::ClassFile;
    /// # let bytes = vm_classfile::build::ClassBuilder::new("a/B").default_constructor().build()?;
    ///
    /// let class = ClassFile::parse(&bytes)?;
    /// assert_eq!(class.name(), "a/B");
    /// let constructor = class.find_method("<init>", "()V").unwrap();
    /// assert_eq!(constructor.code().unwrap().instructions().count(), 3);
    ///
    /// let error = ClassFile::parse(&bytes[..20]).unwrap_err();
    /// assert_eq!(error.kind().class_name(), "java/lang/ClassFormatError");
    /// # Ok::<(), vm_classfile::Error>(())
    /// ```
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        Self::parse_storage(Storage::Borrowed(bytes))
    }

    pub(super) fn parse_storage(storage: Storage<'a>) -> Result<Self> {
        let mut class = Self { storage, index: Index::default() };
        class.fill_index()?;
        Ok(class)
    }

    /// Parses as much as can be read. Parts past the damage are absent, and names that cannot
    /// be followed are empty.
    pub(crate) fn parse_partly(bytes: &'a [u8]) -> (Self, Option<Error>) {
        let mut class = Self { storage: Storage::Borrowed(bytes), index: Index::default() };
        let error = class.fill_index().err();
        (class, error)
    }

    /// Checks a class that was parsed partly up to its own name; `None` if it ends before that.
    pub(crate) fn check_start(&self) -> Option<Result<()>> {
        self.index.interfaces.map(|_| references::check_start(self))
    }

    fn fill_index(&mut self) -> Result<()> {
        let scanned = self.index.scan(self.storage.bytes());
        scanned.and_then(|()| references::check(self)).map_err(|error| self.blame(error))
    }

    /// A version that we do not know explains any other fault.
    #[cold]
    fn blame(&self, error: Error) -> Error {
        let newest = Options::new().preview(true);
        let unknown_version = check_version(self.bytes(), newest).err();
        unknown_version.unwrap_or(error).in_class(self.name())
    }
}
