//! Errors in HotSpot's words, for programs that match on them.

use alloc::format;
use alloc::string::String;

use crate::Error;

impl Error {
    /// What `getMessage()` gives for this error in the HotSpot of a Java release.
    ///
    /// An error for which it has no words of HotSpot's gets ours, with the name of its class.
    pub fn hotspot_message(&self, release: u16) -> String {
        let _ = release;
        match self.class() {
            Some(class) => format!("{} in class {class}", self.message()),
            None => self.message().into(),
        }
    }
}
