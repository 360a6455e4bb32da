//! One header of the central directory (APPNOTE 4.3.12), with `java`'s checks.

use std::time::SystemTime;

use bytes::Buf;
use chrono::NaiveDate;

use super::end::{CENTRAL_SIGNATURE, SEE_ZIP64};
use crate::release::Release;

pub(super) const FIXED_LEN: usize = 46;
const ENCRYPTED: u16 = 1;
const STORED: u16 = 0;
const DEFLATED: u16 = 8;
const ZIP64_FIELD: u16 = 1;

/// What is kept of a header.
#[derive(Debug)]
pub(crate) struct ZipMember {
    pub(super) name_start: u32,
    pub name_len: u16,
    pub deflated: bool,
    /// A `java` that opens the jar all the same fails when it meets this member.
    pub(super) has_bad_comment: bool,
    pub(super) crc: u32,
    time: u16,
    date: u16,
    pub(super) header_offset: u64,
    pub stored_size: u64,
    pub size: u64,
}

impl ZipMember {
    pub(crate) fn modified(&self) -> Option<SystemTime> {
        let (date, time) = (u32::from(self.date), u32::from(self.time));
        let day = NaiveDate::from_ymd_opt(1980 + (date >> 9) as i32, date >> 5 & 15, date & 31)?;
        Some(day.and_hms_opt(time >> 11, time >> 5 & 63, (time & 31) * 2)?.and_utc().into())
    }
}

pub(super) struct Header<'a> {
    fixed: &'a [u8; FIXED_LEN],
    pub name: &'a [u8],
    extra: &'a [u8],
    comment: &'a [u8],
}

impl<'a> Header<'a> {
    /// The whole length of the header that `bytes` start with, if they do.
    pub(super) fn len_of(bytes: &[u8]) -> Option<usize> {
        let fixed = bytes.first_chunk().filter(|it| it.starts_with(CENTRAL_SIGNATURE))?;
        Some(FIXED_LEN + lengths(fixed).iter().sum::<usize>())
    }

    /// `bytes` are one whole header.
    pub(super) fn split(bytes: &'a [u8]) -> Option<Self> {
        let (fixed, rest) = bytes.split_first_chunk()?;
        let [name_len, extra_len, _] = lengths(fixed);
        let (name, rest) = rest.split_at_checked(name_len)?;
        let (extra, comment) = rest.split_at_checked(extra_len)?;
        Some(Self { fixed, name, extra, comment })
    }

    /// The member, or what is so wrong with it that `java` refuses the whole archive.
    pub(super) fn member(
        &self,
        name_start: u32,
        release: Release,
    ) -> Result<ZipMember, &'static str> {
        let mut fields = &self.fixed[8..];
        let [flags, method, time, date] = [(); 4].map(|()| fields.get_u16_le());
        let [crc, stored_size, size] = [(); 3].map(|()| fields.get_u32_le());
        let header_offset = (&self.fixed[42..]).get_u32_le();
        let has_bad_comment = str::from_utf8(self.comment).is_err();
        let len = FIXED_LEN + self.name.len() + self.extra.len() + self.comment.len();

        if flags & ENCRYPTED != 0 {
            return Err("is encrypted");
        } else if !matches!(method, STORED | DEFLATED) {
            return Err("is neither stored nor deflated");
        } else if !self.name.is_ascii() && str::from_utf8(self.name).is_err() {
            return Err("is not named in UTF-8");
        } else if has_bad_comment && release.checks_comments() {
            return Err("has a comment that is not UTF-8");
        } else if len > u16::MAX.into() && release.checks_header_len() {
            return Err("has a header of more than 65,535 bytes");
        }
        let narrow = [size, stored_size, header_offset].map(u64::from);
        let [size, stored_size, header_offset] = self.widen(narrow, release)?;
        Ok(ZipMember {
            name_start,
            name_len: self.name.len() as u16,
            deflated: method == DEFLATED,
            has_bad_comment,
            crc,
            time,
            date,
            header_offset,
            stored_size,
            size,
        })
    }

    /// Checks the extra fields, and takes from the first zip64 field the values that were too
    /// large for the header. No other field matters: not even Info-ZIP's renames a member.
    fn widen(&self, narrow: [u64; 3], release: Release) -> Result<[u64; 3], &'static str> {
        let has_wide_disk = self.fixed[34..36] == [0xff; 2];
        let wide_values = narrow.iter().filter(|&&value| value == SEE_ZIP64).count();
        let wanted_len = 8 * wide_values + 4 * usize::from(has_wide_disk);
        let is_exact = release.checks_zip64_fields();
        if is_exact && self.extra.is_empty() && wanted_len > 0 {
            return Err("lacks its zip64 field");
        }

        let (mut rest, mut first) = (self.extra, None);
        while rest.len() >= 4 {
            let (tag, len) = (rest.get_u16_le(), rest.get_u16_le().into());
            let mut field = rest.split_off(..len).ok_or("has an extra field that is cut short")?;
            if tag != ZIP64_FIELD {
                continue;
            }
            let fits = match len {
                _ if is_exact => len == wanted_len,
                0 => !narrow[..2].contains(&SEE_ZIP64),
                _ => matches!(len, 8 | 16 | 24 | 28),
            };
            let wide = narrow.map(|value| match value {
                SEE_ZIP64 => field.try_get_u64_le().unwrap_or(value),
                _ => value,
            });
            let checked = if is_exact { &wide[..] } else { &wide[..2] };
            if !fits || checked.iter().any(|&value| value.cast_signed() < 0) {
                return Err("has a zip64 field that does not fit its header");
            }
            first.get_or_insert(wide);
        }
        Ok(first.unwrap_or(narrow))
    }
}

/// The lengths of the name, the extra fields and the comment.
fn lengths(fixed: &[u8; FIXED_LEN]) -> [usize; 3] {
    [28, 30, 32].map(|at| u16::from_le_bytes([fixed[at], fixed[at + 1]]).into())
}
