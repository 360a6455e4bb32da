//! Everything that depends on the platform.

// Lowest first: where files go, then what finds and what makes them.
pub(crate) mod places;
#[cfg(feature = "read")]
pub(crate) mod procfs;
#[cfg(all(feature = "publish", unix, not(loom)))]
mod unix;
#[cfg(not(all(feature = "publish", unix, not(loom))))]
mod unsupported;

#[cfg(all(feature = "publish", unix, not(loom)))]
pub(crate) use unix::PublishedFile;
#[cfg(not(all(feature = "publish", unix, not(loom))))]
pub(crate) use unsupported::PublishedFile;
