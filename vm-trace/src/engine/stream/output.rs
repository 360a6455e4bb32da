//! Where a stream's pages go: files with a size limit and generations, or any writer.

use std::fs::File;
use std::io::{self, IoSlice, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Error;
use crate::engine::clock::date_and_time;
use crate::engine::options::OutputFile;
use crate::engine::page::Chunk;

pub(in crate::engine) type CreateFile = Arc<dyn Fn(&Path) -> io::Result<File> + Send + Sync>;

pub(in crate::engine) trait Output: Send {
    /// Writes the header if it is due, then some of the chunks from the first on. Returns their
    /// number, which is 0 only if there are none. After an error the first chunk counts as lost.
    fn append(&mut self, chunks: &[Chunk]) -> Result<usize, Error>;

    /// Lets the next chunk take the place of the last `bytes`, if that can be done.
    fn step_back(&mut self, bytes: usize) -> bool;
}

/// Opens the first file. `now` fills in the date and time in its name.
pub(in crate::engine) fn open(
    spec: &OutputFile,
    now: u64,
    header: Vec<u8>,
    create: &CreateFile,
) -> Result<Box<dyn Output>, Error> {
    let (date, time) = date_and_time(now);
    let pid = std::process::id().to_string();
    let name = spec.name.replace("%p", &pid).replace("%d", &date).replace("%t", &time);
    let spec = OutputFile { name, ..*spec };
    let path = spec.path(0);
    let file = create(&path).map_err(|error| Error::writing(&path, error))?;
    if !file.metadata().is_ok_and(|metadata| metadata.is_file()) {
        return Ok(Box::new(Sink::new(Box::new(file), header)));
    }
    let create = Arc::clone(create);
    Ok(Box::new(Files { spec, create, header, generation: 0, file, position: 0, length: 0 }))
}

impl OutputFile {
    fn path(&self, generation: u32) -> PathBuf {
        let digit = char::from_digit(generation, 36).unwrap_or('0').to_ascii_uppercase();
        match self.name.rsplit_once('#') {
            Some((before, after)) if self.generations > 1 => {
                format!("{before}{digit}{after}").into()
            }
            _ => PathBuf::from(&self.name),
        }
    }
}

struct Files {
    spec: OutputFile,
    create: CreateFile,
    header: Vec<u8>,
    generation: u32,
    file: File,
    position: u64,
    /// The end of the last whole chunk. It is past `position` once the file has wrapped.
    length: u64,
}

impl Output for Files {
    fn append(&mut self, chunks: &[Chunk]) -> Result<usize, Error> {
        self.write(chunks).map_err(|error| {
            // Part of a page would read as damage. If this fails too, the next write covers it.
            let _ = self.file.set_len(self.length);
            Error::writing(&self.spec.path(self.generation), error)
        })
    }

    fn step_back(&mut self, bytes: usize) -> bool {
        let is_in_this_file = self.position >= (self.header.len() + bytes) as u64;
        if is_in_this_file {
            self.position -= bytes as u64;
        }
        is_in_this_file
    }
}

impl Files {
    fn write(&mut self, chunks: &[Chunk]) -> io::Result<usize> {
        let limit = self.spec.size.unwrap_or(u64::MAX).max(self.header.len() as u64 + 1);
        if self.position >= limit && !chunks.is_empty() {
            self.start_over()?;
        }
        if self.position == 0 {
            self.file.rewind()?;
            self.file.write_all(&self.header)?;
            self.advance(self.header.len());
        }
        // The chunk that reaches the limit is the file's last.
        let mut end = self.position;
        let fitting = chunks.iter().take_while(|chunk| {
            let start = end;
            end += chunk.bytes.len() as u64;
            start < limit
        });
        let chunks = &chunks[..fitting.count()];
        if chunks.is_empty() {
            return Ok(0);
        }

        self.file.seek(SeekFrom::Start(self.position))?;
        let (count, written) = write_some(&mut self.file, chunks)?;
        let whole: usize = chunks[..count].iter().map(|chunk| chunk.bytes.len()).sum();
        self.advance(whole);
        if count > 0 {
            return Ok(count);
        }
        self.file.write_all(&chunks[0].bytes[written..])?;
        self.advance(chunks[0].bytes.len());
        Ok(1)
    }

    fn advance(&mut self, bytes: usize) {
        self.position += bytes as u64;
        self.length = self.length.max(self.position);
    }

    fn start_over(&mut self) -> io::Result<()> {
        if self.spec.generations > 1 {
            self.generation = (self.generation + 1) % self.spec.generations;
            self.file = (self.create)(&self.spec.path(self.generation))?;
            self.length = 0;
        }
        self.position = 0;
        Ok(())
    }
}

/// An output that cannot seek.
pub(in crate::engine) struct Sink {
    writer: Box<dyn Write + Send>,
    /// What must go out before the next chunk: the header, or the rest of a chunk that was begun.
    owed: Vec<u8>,
}

impl Sink {
    pub fn new(writer: Box<dyn Write + Send>, header: Vec<u8>) -> Self {
        Self { writer, owed: header }
    }
}

impl Output for Sink {
    fn append(&mut self, chunks: &[Chunk]) -> Result<usize, Error> {
        while !self.owed.is_empty() {
            let written = write_once(&mut self.writer, &[IoSlice::new(&self.owed)])?;
            self.owed.drain(..written);
        }
        if chunks.is_empty() {
            self.writer.flush()?;
            return Ok(0);
        }
        let (count, begun) = write_some(&mut self.writer, chunks)?;
        if begun > 0 {
            self.owed = chunks[count].bytes[begun..].to_vec();
        }
        Ok(count + usize::from(begun > 0))
    }

    fn step_back(&mut self, _: usize) -> bool {
        false
    }
}

/// Makes one write. Returns the number of whole chunks in it, and the bytes of the next one.
fn write_some(writer: &mut impl Write, chunks: &[Chunk]) -> io::Result<(usize, usize)> {
    const MAX_SLICES: usize = 128;
    let slices: Vec<_> = chunks.iter().take(MAX_SLICES).map(|it| IoSlice::new(&it.bytes)).collect();
    let mut written = write_once(writer, &slices)?;
    let mut count = 0;
    while let Some(rest) = slices.get(count).and_then(|slice| written.checked_sub(slice.len())) {
        (count, written) = (count + 1, rest);
    }
    Ok((count, written))
}

fn write_once(writer: &mut impl Write, slices: &[IoSlice<'_>]) -> io::Result<usize> {
    loop {
        match writer.write_vectored(slices) {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}
