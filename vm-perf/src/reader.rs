//! Reading other JVMs' counters from their files.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::thread;
use std::time::Duration;

use crate::format::PROLOGUE_LEN;
use crate::{Error, ErrorKind, Snapshot};

/// HotSpot's own limit is 2 MiB.
const MAX_FILE_LEN: usize = 16 << 20;
const RETRIES: usize = 3;
const RETRY_DELAY: Duration = Duration::from_millis(10);

impl Snapshot {
    /// Reads an hsperfdata file, saved or live.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let retries = if path.is_file() { RETRIES } else { 0 };
        read_settled(|| File::open(path), retries).map_err(|error| error.in_file(path))
    }
}

/// Reads again while the file looks as if someone were in the middle of writing it.
fn read_settled<F: Read + Seek>(
    mut open: impl FnMut() -> io::Result<F>,
    retries: usize,
) -> Result<Snapshot, Error> {
    for _ in 0..retries {
        let mut file = open().map_err(unreadable)?;
        let bytes = copy(&mut file).map_err(unreadable)?;
        // The prologue of one version may announce only a part of the next one's entries.
        let mut prologue = Vec::new();
        let again = file.rewind().and(file.take(PROLOGUE_LEN as u64).read_to_end(&mut prologue));
        again.map_err(unreadable)?;
        match parse(&bytes) {
            // HotSpot announces an entry before it writes it, so a live file can look corrupt.
            Err(error) if matches!(error.kind(), ErrorKind::Malformed | ErrorKind::Truncated) => {}
            result if bytes.get(..PROLOGUE_LEN) == Some(&prologue) => return result,
            _ => {}
        }
        thread::sleep(RETRY_DELAY);
    }
    // A live VM may go on adding entries. Those that it has announced are whole.
    parse(&open().and_then(copy).map_err(unreadable)?)
}

fn unreadable(cause: io::Error) -> Error {
    Error::io("read", cause)
}

/// Copies rather than maps, so that a file that shrinks cannot raise SIGBUS.
fn copy(mut file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // The prologue is read on its own and first: what it announces is then whole in the rest.
    for len in [PROLOGUE_LEN, MAX_FILE_LEN] {
        file.by_ref().take(len as u64).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn parse(bytes: &[u8]) -> Result<Snapshot, Error> {
    match Snapshot::parse(bytes) {
        Err(error) if error.kind() == ErrorKind::NotPerfData => Err(error),
        _ if bytes.len() > MAX_FILE_LEN => {
            let message = format!("larger than the limit of {} MiB", MAX_FILE_LEN >> 20);
            Err(Error::new(ErrorKind::TooLarge, message))
        }
        result => result,
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use std::io::{Cursor, SeekFrom};

    use super::*;
    use crate::{Entry, Unit, Value, Variability};

    /// A file that gets other contents as soon as its prologue has been read.
    struct Rewritten(Cursor<Vec<u8>>, Vec<u8>);

    impl Read for Rewritten {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let count = self.0.read(buffer)?;
            if self.0.position() >= PROLOGUE_LEN as u64 {
                self.0.get_mut().clone_from(&self.1);
            }
            Ok(count)
        }
    }

    impl Seek for Rewritten {
        fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
            self.0.seek(to)
        }
    }

    #[test]
    fn a_file_that_is_rewritten_while_it_is_read_gives_one_whole_version() {
        let entry = |n| Entry::new(n, Unit::None, Variability::Constant, Value::Number(1));
        let short = Snapshot::new(["a"].map(entry).into());
        let long = Snapshot::new(["b", "c", "d"].map(entry).into());
        for (old, new) in [(&short, &long), (&long, &short)] {
            let mut versions = [old].into_iter().chain(std::iter::repeat(new));
            let open =
                || Ok(Rewritten(Cursor::new(versions.next().unwrap().to_bytes()), new.to_bytes()));
            assert_eq!(&read_settled(open, RETRIES).unwrap(), new);
        }
    }
}
