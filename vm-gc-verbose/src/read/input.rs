//! Undoes what happens to a log on its way: compression and re-encoding.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;

pub(super) type Source<'a> = Box<dyn Read + 'a>;

/// The source as plain UTF-8.
pub(super) fn decode<'a>(source: impl Read + 'a) -> io::Result<Source<'a>> {
    let (mut head, mut source) = peek(Box::new(source))?;
    if head.starts_with(&[0x1f, 0x8b]) {
        (head, source) = peek(Box::new(MultiGzDecoder::new(source)))?;
    }
    let unit: fn([u8; 2]) -> u16 = match head[..] {
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255] => u16::from_be_bytes,
        _ => return Ok(source),
    };
    Ok(Box::new(Utf16 { source, unit, undecoded: Vec::new(), decoded: VecDeque::new() }))
}

/// The first bytes, and a source that still has them.
fn peek(mut source: Source<'_>) -> io::Result<(Vec<u8>, Source<'_>)> {
    let mut head = Vec::new();
    source.by_ref().take(4).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(source))))
}

struct Utf16<'a> {
    source: Source<'a>,
    unit: fn([u8; 2]) -> u16,
    undecoded: Vec<u8>,
    decoded: VecDeque<u8>,
}

impl Read for Utf16<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut chunk = [0; 8192];
        while self.decoded.is_empty() {
            let length = self.source.read(&mut chunk)?;
            if length == 0 {
                break;
            }
            self.undecoded.extend_from_slice(&chunk[..length]);
            let mut units: Vec<_> =
                self.undecoded.as_chunks().0.iter().copied().map(self.unit).collect();
            // The first half of a surrogate pair waits for the second.
            units.pop_if(|last| (0xd800..0xdc00).contains(last));
            self.undecoded.drain(..units.len() * 2);
            self.decoded.extend(String::from_utf16_lossy(&units).as_bytes());
        }
        self.decoded.read(out)
    }
}
