//! Undoes what happens to a log on its way: compression and re-encoding.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

pub(super) type Source<'a> = Box<dyn Read + 'a>;

/// The source as plain UTF-8.
pub(super) fn decode<'a>(mut source: impl Read + 'a) -> io::Result<Source<'a>> {
    let mut magic = Vec::new();
    source.by_ref().take(2).read_to_end(&mut magic)?;
    let is_gzip = magic == [0x1f, 0x8b];
    let source = Cursor::new(magic).chain(source);
    let plain: Source<'a> =
        if is_gzip { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) };
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain)))
}
