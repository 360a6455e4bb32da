//! Zip archives, as `java.util.zip.ZipFile` reads them.
//!
//! A general zip library finds other members and refuses other files than `java` does, so the
//! directory is read here, once. Libraries do the inflating and the checksums.

// Lowest first: the bytes, the records from the end of the file backwards, then members' data.
mod source;
mod end;
mod header;
mod directory;
mod read;

pub(crate) use directory::Zip;
pub(crate) use header::ZipMember;
pub(crate) use read::Extent;
pub(crate) use source::Source;
