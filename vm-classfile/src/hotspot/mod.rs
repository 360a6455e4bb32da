//! Errors in HotSpot's words, for programs that match on them.

// Lowest first: its own opcodes, then the words of the format check and of each verifier.
mod opcodes;
mod format;
mod checking;
mod inference;

use alloc::format;
use alloc::string::{String, ToString};

use crate::flaw::{CodeFlaw, Flaw, Way};
use crate::{Error, ErrorKind};

impl Error {
    /// What `getMessage()` gives for this error in the HotSpot of a Java release.
    ///
    /// The words are those of 17 up to release 24, and those of 25 from then on. The details of a
    /// `VerifyError` have the location and the reason, and no dumps. An error that HotSpot words
    /// with the names of loaders and modules, or does not have, gets our own words with the name
    /// of its class.
    ///
    /// ```
    /// use vm_classfile::define::Definition;
    /// use vm_classfile::format::FormatChecker;
    /// use vm_classfile::{JavaStr, Options};
    ///
    /// let (checker, name) = (&mut FormatChecker::new(), Some(JavaStr::new(b"a/B")));
    /// let definition = Definition::<()>::start(checker, b"PK\x03\x04\0\0\0\0", name, Options::new());
    /// assert_eq!(
    ///     definition.outline().unwrap_err().hotspot_message(17),
    ///     "Incompatible magic value 1347093252 in class file a/B"
    /// );
    /// ```
    pub fn hotspot_message(&self, release: u16) -> String {
        self.as_worded().own_words(release)
    }

    fn own_words(&self, release: u16) -> String {
        let method = self.method().unwrap_or_default().0;
        let words = match (self.flaw(), self.kind()) {
            (Some(Flaw::Format(flaw)), _) => format::words(self, flaw),
            (Some(Flaw::Code(CodeFlaw::Unrewritable(_), _)), _) => Some(format!(
                "Illegal class file encountered. Try running with -Xverify:all in method {method}"
            )),
            (Some(Flaw::Code(flaw, Some(scene))), _) => match scene.way {
                Way::Checking => checking::words(self, flaw, &scene.code, release),
                Way::Inference => inference::words(self, flaw, &scene.code, release),
            },
            (_, ErrorKind::NoClassDefFound) => Some(self.message().into()),
            (_, ErrorKind::ClassCircularity) => self.class().map(|class| class.to_string()),
            _ => None,
        };
        words.unwrap_or_else(|| match self.class() {
            Some(class) => format!("{} in class {class}", self.message()),
            None => self.message().into(),
        })
    }
}
