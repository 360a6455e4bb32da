//! The header of a .trc file, and that of each page.

use crate::layout::{
    BLOCK_HEADER, ENDIAN_SIGNATURE, MAX_PAGE_SIZE, MAX_THREAD_NAME, NO_RECORD_ENDS, PAGE_HEADER,
};
use crate::template::{Decoder, Wire};

const MAX_HEADER: usize = 16 << 20;

#[derive(Clone, Debug)]
pub(super) struct FileHeader {
    pub wire: Wire,
    pub length: usize,
    pub page_size: usize,
    pub start_ticks: u64,
    pub start_millis: u64,
    /// Whether a thread overwrites its one page in a circle.
    pub has_rings: bool,
    pub generations: u32,
    pub version: String,
    pub vm_options: Vec<String>,
    pub trace_options: Vec<String>,
    pub processor: Processor,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Processor {
    pub family: u32,
    pub big_endian: u32,
    pub word_bits: u32,
    pub cpus: u32,
    pub subtype: u32,
    pub clock: u32,
}

impl FileHeader {
    /// The bytes that [`length`](Self::length) needs.
    pub const PREFIX: usize = 24;

    /// The length of the header that begins so, and its byte order.
    pub fn length(prefix: &[u8]) -> Result<(usize, Wire), &'static str> {
        const TAG_IN_EBCDIC: &[u8] = &[0xe4, 0xe3, 0xe3, 0xc8];
        if !prefix.starts_with(b"UTTH") && !prefix.starts_with(TAG_IN_EBCDIC) {
            return Err("not a trace file: it does not begin with UTTH");
        }
        let mark = prefix.get(20..Self::PREFIX).ok_or("the file ends within its header")?;
        let wire = Wire { big_endian: mark == ENDIAN_SIGNATURE.to_be_bytes(), pointer_size: 8 };
        let length = wire.decoder(&prefix[4..]).u32().unwrap_or(0) as usize;
        if length > MAX_HEADER {
            return Err("the header is damaged: it claims more than 16 MiB");
        }
        Ok((length, wire))
    }

    /// `None` if the fields that records depend on are damaged.
    pub fn parse(bytes: &[u8], wire: Wire) -> Option<Self> {
        let mut directory = wire.decoder(bytes.get(BLOCK_HEADER..)?);
        let page_size = directory.u32()? as usize;
        let _endian_signature = directory.u32()?;
        let mut section = || {
            let block = bytes.get(directory.u32()? as usize..)?;
            let length = wire.decoder(block.get(4..)?).u32()? as usize;
            block.get(BLOCK_HEADER..length).map(|body| wire.decoder(body))
        };
        let mut trace = section()?;
        let (start_ticks, start_millis) = (trace.u64()?, trace.u64()?);
        let (kind, generations, pointer_size) = (trace.u32()?, trace.u32()?, trace.u32()? as usize);
        let is_sane =
            (2 * PAGE_HEADER..=MAX_PAGE_SIZE).contains(&page_size) && matches!(pointer_size, 4 | 8);
        is_sane.then(|| Self {
            wire: Wire { pointer_size, ..wire },
            length: bytes.len(),
            page_size,
            start_ticks,
            start_millis,
            has_rings: kind == 0,
            generations,
            version: strings(section()).into_iter().next().unwrap_or_default(),
            vm_options: strings(section()),
            trace_options: strings(section()),
            processor: section().and_then(Processor::parse).unwrap_or_default(),
        })
    }
}

fn strings(section: Option<Decoder<'_>>) -> Vec<String> {
    let strings = section.into_iter().flat_map(|body| body.rest.split(|&byte| byte == 0));
    strings.filter(|it| !it.is_empty()).map(|it| String::from_utf8_lossy(it).into_owned()).collect()
}

impl Processor {
    fn parse(mut body: Decoder<'_>) -> Option<Self> {
        body.bytes(BLOCK_HEADER)?;
        let (family, big_endian, word_bits, cpus) =
            (body.u32()?, body.u32()?, body.u32()?, body.u32()?);
        body.bytes(BLOCK_HEADER)?;
        Some(Self { family, big_endian, word_bits, cpus, subtype: body.u32()?, clock: body.u32()? })
    }
}

pub(super) struct PageHeader<'a> {
    pub newest_ticks: u64,
    pub begun_ticks: u64,
    /// Ticks, and the milliseconds since 1970 at the same moment.
    pub calibration: (u64, u64),
    pub thread_id: u64,
    pub thread_name: &'a [u8],
    pub first_entry: usize,
    /// The offset after the last whole record. `None` if one record covers the page.
    pub end: Option<usize>,
    /// Whether the two offsets made no sense, and are guesses.
    pub is_damaged: bool,
}

impl<'a> PageHeader<'a> {
    pub const MAX_LENGTH: usize = PAGE_HEADER + MAX_THREAD_NAME + 1;

    pub fn parse(page: &'a [u8], file: &FileHeader) -> Option<Self> {
        let mut fields = file.wire.decoder(&page[..page.len().min(Self::MAX_LENGTH)]);
        let (newest_ticks, begun_ticks) = (fields.u64()?, fields.u64()?);
        let calibration = (fields.u64()?, fields.u64()?);
        let thread_id = fields.u64()?;
        let _aliases = fields.bytes(16)?;
        let (stated_first, last_entry) = (fields.u32()? as usize, fields.u32()?);
        let thread_name = fields.text()?;

        let after_name = PAGE_HEADER + thread_name.len() + 1;
        let first_is_sane =
            (after_name..=Self::MAX_LENGTH.min(file.page_size)).contains(&stated_first);
        let first_entry = if first_is_sane { stated_first } else { after_name };
        let (end, end_is_sane) = match last_entry as usize {
            _ if last_entry == NO_RECORD_ENDS => (None, true),
            last if (first_entry..=file.page_size).contains(&last) => {
                (Some(file.page_size.min(last + 1)), true)
            }
            _ => (Some(file.page_size), false),
        };
        let is_damaged = !first_is_sane || !end_is_sane;
        Some(Self {
            newest_ticks,
            begun_ticks,
            calibration,
            thread_id,
            thread_name,
            first_entry,
            end,
            is_damaged,
        })
    }
}
