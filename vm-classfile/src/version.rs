//! Which class versions a release accepts (JVMS 4.1).

use crate::error::ensure;
use crate::flaw::FormatFlaw::*;
use crate::reader::Reader;
use crate::{Options, Result, Version};

/// Checks the version in a class file's header, before anything else is read.
///
/// The format check does this too. Call it before parsing if a class that is both too new and
/// malformed must give `UnsupportedClassVersionError`, as in HotSpot. Bytes that do not start
/// like a class file pass, and are left to the parser.
pub fn check_version(bytes: &[u8], options: Options) -> Result<()> {
    let mut header = Reader::new(bytes);
    let (Some(0xcafe_babe), Some(minor), Some(major)) = (header.u32(), header.u16(), header.u16())
    else {
        return Ok(());
    };
    let version = Version { major, minor };
    let (own, ours) = (version.release(), options.release);
    ensure!(own >= 1, TooOld(version));
    ensure!(own <= ours, TooNew(version, ours));
    if version.is_preview() {
        ensure!(own == ours, OtherPreview(version, ours));
        ensure!(options.preview, PreviewOff(version));
    } else {
        let any_minor = own < 12 && own < ours;
        ensure!(minor == 0 || any_minor, MinorVersion(version));
    }
    Ok(())
}
