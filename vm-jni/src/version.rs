//! Versions of JNI.

use jni_sys::*;

/// A version of JNI, as `jni.h` numbers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Version(pub i32);

/// Each version with the Java release that brought it.
const HISTORY: [(u32, i32); 11] = [
    (1, JNI_VERSION_1_1),
    (2, JNI_VERSION_1_2),
    (4, JNI_VERSION_1_4),
    (6, JNI_VERSION_1_6),
    (8, JNI_VERSION_1_8),
    (9, JNI_VERSION_9),
    (10, JNI_VERSION_10),
    (19, JNI_VERSION_19),
    (20, JNI_VERSION_20),
    (21, JNI_VERSION_21),
    (24, JNI_VERSION_24),
];

impl Version {
    /// The newest whose functions this crate has.
    pub const LATEST: Self = Self(JNI_VERSION_24);

    pub(crate) const FIRST: Self = Self(JNI_VERSION_1_1);

    /// What `GetVersion` gives in a release of Java, such as 17.
    pub fn of_release(release: u32) -> Self {
        let newest = HISTORY.iter().rfind(|&&(since, _)| since <= release);
        newest.map_or(Self::FIRST, |&(_, number)| Self(number))
    }

    /// Whether a VM of this version serves code that asks for `wanted`: `JVM_IsSupportedJNIVersion`.
    pub fn supports(self, wanted: Self) -> bool {
        wanted <= self && HISTORY.iter().any(|&(_, number)| number == wanted.0)
    }
}
