//! The end record, which says where the central directory is (APPNOTE 4.3.14 to 4.3.16).

use bytes::Buf;
use memchr::memmem;

use super::source::Source;
use crate::error::Result;

pub(super) const LOCAL_SIGNATURE: &[u8; 4] = b"PK\x03\x04";
pub(super) const CENTRAL_SIGNATURE: &[u8; 4] = b"PK\x01\x02";
/// In a 32-bit field, this says that the value is in a zip64 record.
pub(super) const SEE_ZIP64: u64 = u32::MAX as u64;

const SIGNATURE: &[u8] = b"PK\x05\x06";
const LEN: usize = 22;
const LOCATOR_SIGNATURE: &[u8; 4] = b"PK\x06\x07";
const LOCATOR_LEN: usize = 20;
const ZIP64_SIGNATURE: &[u8; 4] = b"PK\x06\x06";
const ZIP64_LEN: usize = 56;
/// Most archives have no comment, or a short one.
const USUAL_REACH: usize = 256;
/// `java` searches in blocks, and so a little further back than the longest comment reaches.
const REACH: usize = 65_636;

/// Disk numbers are not here, as `java` ignores them.
#[derive(Clone, Copy)]
pub(super) struct End {
    /// Where the record is, and so where the directory ends.
    pub position: u64,
    /// Old tools let this wrap or stick at 65,535, so the headers themselves are counted.
    pub count: u64,
    pub directory_len: u64,
    directory_offset: u64,
}

impl End {
    /// The last record that either ends the file or points at an archive.
    pub(super) fn find(source: &Source) -> Result<Option<Self>> {
        for reach in [USUAL_REACH, REACH] {
            let (mut tail, start) = (vec![0; reach], source.len().saturating_sub(reach as u64));
            let tail = source.read_at(&mut tail, start)?;
            for at in memmem::rfind_iter(tail, SIGNATURE) {
                let Some(mut fields) = tail.get(at + 10..at + LEN) else { continue };
                let end = Self {
                    position: start + at as u64,
                    count: fields.get_u16_le().into(),
                    directory_len: fields.get_u32_le().into(),
                    directory_offset: fields.get_u32_le().into(),
                };
                let comment_end = at + LEN + usize::from(fields.get_u16_le());
                if comment_end == tail.len() || end.points_at_headers(source)? {
                    let is_whole = comment_end <= tail.len();
                    return Ok(is_whole.then_some(end.zip64(source)?.unwrap_or(end)));
                }
            }
        }
        Ok(None)
    }

    /// Where the directory starts, and how much lies in front of the archive without being counted
    /// in its offsets.
    pub(super) fn directory_and_prefix(self) -> Option<(u64, u64)> {
        let start = self.position.checked_sub(self.directory_len)?;
        Some((start, start.checked_sub(self.directory_offset)?))
    }

    fn points_at_headers(self, source: &Source) -> Result<bool> {
        let Some((directory, first)) = self.directory_and_prefix() else { return Ok(false) };
        Ok(record::<4>(source, directory, CENTRAL_SIGNATURE)?.is_some()
            && record::<4>(source, first, LOCAL_SIGNATURE)?.is_some())
    }

    /// The zip64 record, if it is where its locator says and does not contradict this one.
    fn zip64(self, source: &Source) -> Result<Option<Self>> {
        let Some(at) = self.position.checked_sub(LOCATOR_LEN as u64) else { return Ok(None) };
        let Some(locator) = record::<LOCATOR_LEN>(source, at, LOCATOR_SIGNATURE)? else {
            return Ok(None);
        };
        let position = (&locator[8..]).get_u64_le();
        let Some(wide) = record::<ZIP64_LEN>(source, position, ZIP64_SIGNATURE)? else {
            return Ok(None);
        };
        let mut fields = &wide[32..];
        let [count, directory_len, directory_offset] = [(); 3].map(|()| fields.get_u64_le());
        let agrees = [count, u16::MAX.into()].contains(&self.count)
            && [directory_len, SEE_ZIP64].contains(&self.directory_len)
            && [directory_offset, SEE_ZIP64].contains(&self.directory_offset);
        Ok(agrees.then_some(Self { position, count, directory_len, directory_offset }))
    }
}

/// The `N` bytes at `position`, if they are all there and start with `signature`.
fn record<const N: usize>(
    source: &Source,
    position: u64,
    signature: &[u8; 4],
) -> Result<Option<[u8; N]>> {
    let mut bytes = [0; N];
    let is_whole = source.read_at(&mut bytes, position)?.len() == N;
    Ok((is_whole && bytes.starts_with(signature)).then_some(bytes))
}
