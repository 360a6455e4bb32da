//! Mapping the image into memory.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;

use bytes::Bytes;
use memmap2::Mmap;

pub(super) fn map(file: &File) -> io::Result<Bytes> {
    // SAFETY: sound while nobody writes to the file. An image is written once, and an upgrade of
    // the JDK replaces it by a rename, which leaves the mapping as it is. HotSpot maps it on the
    // same terms, and `Image::from_bytes` serves those who cannot accept them.
    let mapping = unsafe { Mmap::map(file)? };
    Ok(Bytes::from_owner(mapping))
}
