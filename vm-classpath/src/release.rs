//! Where releases of `java` differ about a jar.

/// The release whose ways with a jar are followed, if one is known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Release(pub Option<u16>);

impl Release {
    /// Older version directories do not count, and this release does not know of any.
    pub(crate) const BASE: u16 = 8;

    fn is_at_least(self, first: u16) -> bool {
        self.0.is_some_and(|release| release >= first)
    }

    /// The newest version directory of a multi-release jar that is seen. With no known release
    /// none is, since only the base classes are sure to run.
    pub(crate) fn newest_version(self) -> Option<u16> {
        self.0.filter(|&release| release > Self::BASE)
    }

    pub(crate) fn follows_index_list(self) -> bool {
        self.0.is_some_and(|release| release < 18)
    }

    /// Whether a comment that is not UTF-8 costs the whole jar, and not only its member.
    pub(crate) fn checks_comments(self) -> bool {
        self.is_at_least(20)
    }

    /// Whether a header must have just the zip64 values that it calls for.
    pub(crate) fn checks_zip64_fields(self) -> bool {
        self.is_at_least(22)
    }

    /// Whether a header must fit in 64 KiB.
    pub(crate) fn checks_header_len(self) -> bool {
        self.is_at_least(23)
    }

    /// Whether the end record's count must fit the directory.
    pub(crate) fn checks_count(self) -> bool {
        self.is_at_least(24)
    }
}
