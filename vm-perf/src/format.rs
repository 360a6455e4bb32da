//! The bytes of hsperfdata 2.0: a prologue, then entries back to back, then zeros.
//!
//! We write this machine's byte order and read both.

use crate::{Entry, Error, ErrorKind, Unit, Value, Variability};

pub(crate) const WORD: usize = 8;
pub(crate) const PROLOGUE_LEN: usize = 32;
const MAGIC: [u8; 4] = [0xca, 0xfe, 0xc0, 0xc0];
const VERSION: [u8; 2] = [2, 0];
const ENTRY_HEADER_LEN: usize = 20;
const TYPE_LONG: u8 = b'J';
const TYPE_BYTE: u8 = b'B';
const FLAG_SUPPORTED: u8 = 1;

const UNITS: [Unit; 6] =
    [Unit::None, Unit::Bytes, Unit::Ticks, Unit::Events, Unit::Text, Unit::Hertz];
const VARIABILITIES: [Variability; 3] =
    [Variability::Constant, Variability::Monotonic, Variability::Variable];

/// The parts of the prologue that change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prologue {
    pub ready: bool,
    /// Bytes in use, the prologue included.
    pub used: usize,
    /// Bytes of the entries that did not fit.
    pub overflow: usize,
    /// When the last entry was added, in ticks.
    pub modified: u64,
    pub entries: usize,
}

impl Prologue {
    pub const EMPTY: Self =
        Self { ready: false, used: PROLOGUE_LEN, overflow: 0, modified: 0, entries: 0 };

    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::from(MAGIC);
        bytes.push(u8::from(cfg!(target_endian = "little")));
        bytes.extend(VERSION);
        bytes.push(u8::from(self.ready));
        bytes.extend(int(self.used));
        bytes.extend(int(self.overflow));
        bytes.extend(self.modified.to_ne_bytes());
        bytes.extend(int(PROLOGUE_LEN));
        bytes.extend(int(self.entries));
        bytes
    }
}

fn int(value: usize) -> [u8; 4] {
    i32::try_from(value).unwrap_or(i32::MAX).to_ne_bytes()
}

/// An entry as a whole number of words.
pub(crate) struct EncodedEntry {
    pub bytes: Vec<u8>,
    /// Where the value starts. It runs to the end.
    pub data_offset: usize,
}

/// Encodes an entry. Text gets room for at least `text_capacity` bytes and a NUL.
pub(crate) fn encode_entry(entry: &Entry, text_capacity: usize) -> EncodedEntry {
    let (data_type, data, vector_len) = match &entry.value {
        Value::Number(number) => (TYPE_LONG, &number.to_ne_bytes()[..], 0),
        Value::Text(text) => (TYPE_BYTE, text.as_bytes(), text.len().max(text_capacity) + 1),
    };
    let data_offset = (ENTRY_HEADER_LEN + entry.name.len() + 1).next_multiple_of(WORD);
    let len = data_offset + vector_len.max(WORD).next_multiple_of(WORD);
    let flags = if entry.supported { FLAG_SUPPORTED } else { 0 };

    let mut bytes = Vec::with_capacity(len);
    bytes.extend(int(len));
    bytes.extend(int(ENTRY_HEADER_LEN));
    bytes.extend(int(vector_len));
    bytes.extend([data_type, flags, entry.unit as u8, entry.variability as u8]);
    bytes.extend(int(data_offset));
    bytes.extend(entry.name.as_bytes());
    bytes.resize(data_offset, 0);
    bytes.extend(data);
    bytes.resize(len, 0);
    EncodedEntry { bytes, data_offset }
}

#[derive(Clone, Copy)]
pub(crate) enum ByteOrder {
    Big,
    Little,
}

impl ByteOrder {
    pub const NATIVE: Self = if cfg!(target_endian = "little") { Self::Little } else { Self::Big };

    fn big_endian<const N: usize>(self, bytes: &[u8], at: usize) -> Option<[u8; N]> {
        let mut field = *bytes.get(at..)?.first_chunk()?;
        if let Self::Little = self {
            field.reverse();
        }
        Some(field)
    }

    /// A length, offset or count. `None` if it is negative or lies outside `bytes`.
    pub fn size(self, bytes: &[u8], at: usize) -> Option<usize> {
        usize::try_from(i32::from_be_bytes(self.big_endian(bytes, at)?)).ok()
    }
}

/// Decodes the entries that a file's prologue announces.
pub(crate) fn decode_file(bytes: &[u8]) -> Result<Vec<Entry>, Error> {
    let order = check_prologue(bytes)?;
    let corrupt = |what: &str| Error::new(ErrorKind::Malformed, format_args!("corrupt: {what}"));
    let field =
        |at| order.size(bytes, at).ok_or_else(|| corrupt("a negative size in the prologue"));
    let (used, mut offset, count) = (field(8)?, field(24)?, field(28)?);
    if offset < PROLOGUE_LEN {
        return Err(corrupt("the first entry overlaps the prologue"));
    }

    let mut entries = Vec::new();
    while entries.len() < count || offset < used {
        let place = || format!("entry {} of {count}, at offset {offset}", entries.len() + 1);
        let rest = bytes.get(offset..).unwrap_or_default();
        let len = order.size(rest, 0).unwrap_or(0);
        if rest.len() < len.max(ENTRY_HEADER_LEN) && bytes.len() < used {
            let message = format!("cut off after {} of {used} bytes, in {}", bytes.len(), place());
            return Err(Error::new(ErrorKind::Truncated, message));
        }
        let entry = rest.get(..len).ok_or("runs past the end of the file");
        let entry = entry.and_then(|entry| decode_entry(entry, order));
        entries.push(entry.map_err(|why| corrupt(&format!("{}, {why}", place())))?);
        offset += len;
    }
    Ok(entries)
}

fn check_prologue(bytes: &[u8]) -> Result<ByteOrder, Error> {
    if !MAGIC.iter().zip(bytes).all(|(expected, found)| expected == found) {
        let message = "not an hsperfdata file: it does not start with CA FE C0 C0";
        return Err(Error::new(ErrorKind::NotPerfData, message));
    }
    let Some(&[_, _, _, _, order, major, minor, ready, ..]) = bytes.first_chunk::<PROLOGUE_LEN>()
    else {
        let message = format!("cut off after {} bytes, in the prologue", bytes.len());
        return Err(Error::new(ErrorKind::Truncated, message));
    };
    if [major, minor] != VERSION {
        let message = format!("hsperfdata version {major}.{minor} is not supported, only 2.0");
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    if ready == 0 {
        return Err(Error::new(ErrorKind::NotReady, "the JVM has not finished starting"));
    }
    match order {
        0 => Ok(ByteOrder::Big),
        1 => Ok(ByteOrder::Little),
        _ => Err(Error::new(ErrorKind::Malformed, format_args!("corrupt: byte order {order}"))),
    }
}

/// Decodes exactly one entry. The error completes the sentence "the entry ...".
pub(crate) fn decode_entry(bytes: &[u8], order: ByteOrder) -> Result<Entry, &'static str> {
    let header: &[u8; ENTRY_HEADER_LEN] = bytes.first_chunk().ok_or("is shorter than a header")?;
    let [.., data_type, flags, unit, variability, _, _, _, _] = *header;
    let size = |at| order.size(header, at).ok_or("has a negative size");
    let (name_offset, vector_len, data_offset) = (size(4)?, size(8)?, size(16)?);

    let name = bytes.get(name_offset..data_offset).filter(|_| name_offset >= ENTRY_HEADER_LEN);
    let name = name.ok_or("has its name or value outside it")?;
    if !name.contains(&0) || name[0] == 0 {
        return Err("has an empty or unterminated name");
    }
    let unit = UNITS.into_iter().find(|&known| known as u8 == unit).ok_or("has an unknown unit")?;
    let variability = VARIABILITIES.into_iter().find(|&known| known as u8 == variability);
    let variability = variability.ok_or("has an unknown variability")?;

    let data = &bytes[data_offset..];
    let value = match (data_type, vector_len) {
        (TYPE_LONG, 0) => order.big_endian(data, 0).map(i64::from_be_bytes).map(Value::Number),
        (TYPE_BYTE, 1..) if unit == Unit::Text && variability != Variability::Monotonic => {
            data.get(..vector_len).map(text_before_nul).map(Value::Text)
        }
        _ => return Err("is neither a long nor a string"),
    };
    let value = value.ok_or("is too short for its value")?;
    let supported = flags & FLAG_SUPPORTED != 0;
    Ok(Entry { name: text_before_nul(name), unit, variability, supported, value })
}

pub(crate) fn text_before_nul(bytes: &[u8]) -> String {
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(text).into_owned()
}
