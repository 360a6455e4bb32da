//! An agent that writes whole files, in rotation if asked.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;

use chrono::NaiveDateTime;

use super::log_file::{Limit, LogFile};
use super::sink::{Record, Sink};
use crate::create_log::create_log;
use crate::record::Block;
use crate::{Error, Format};

pub(super) struct Files {
    options: LogFile,
    format: Format,
    opened: NaiveDateTime,
    /// What each file begins with: the header, and the `initialized` record.
    preamble: String,
    number: u32,
    /// Absent if the file could not be created. The next record tries again.
    current: Option<OpenFile>,
}

struct OpenFile {
    file: File,
    bytes: u64,
    records: u64,
    pauses: u64,
}

impl Files {
    pub fn open(options: LogFile, format: Format, opened: NaiveDateTime) -> Result<Self, Error> {
        let preamble = format.header();
        let mut files = Self { options, format, opened, preamble, number: 1, current: None };
        files.number = files.first_number();
        let mut first = files
            .create()
            .map_err(|error| Error::io("cannot create the GC log", error).in_file(&files.path()))?;
        // A full disk is no reason to refuse to run: the first record tries the header again.
        let _ = first.begin(&files.preamble);
        files.current = Some(first);
        Ok(files)
    }

    /// The first missing file, or else the one modified longest ago.
    fn first_number(&self) -> u32 {
        let mut oldest = None;
        for number in 1..=self.options.rotation.map_or(1, |rotation| rotation.files) {
            let metadata = self.options.path(self.opened, number).metadata();
            let Ok(modified) = metadata.and_then(|file| file.modified()) else { return number };
            if oldest.is_none_or(|(time, _)| modified < time) {
                oldest = Some((modified, number));
            }
        }
        oldest.map_or(1, |(_, number)| number)
    }

    fn path(&self) -> PathBuf {
        self.options.path(self.opened, self.number)
    }

    fn create(&self) -> io::Result<OpenFile> {
        let path = self.path();
        if let Some(directory) = path.parent() {
            fs::create_dir_all(directory)?;
        }
        Ok(OpenFile { file: create_log(path.as_ref())?, bytes: 0, records: 0, pauses: 0 })
    }

    /// Moves on to the next file if this one has no room for the record.
    fn rotate(&mut self, record: &Record<'_>) {
        let (Some(rotation), Some(current)) = (self.options.rotation, &self.current) else {
            return;
        };
        let needed = (record.text.len() + self.format.footer().len()) as u64;
        let is_full = match rotation.limit {
            Limit::Pauses(pauses) => current.pauses >= pauses,
            Limit::Bytes(bytes) => current.records > 0 && current.bytes + needed > bytes,
        };
        if is_full {
            // Readers cope without a footer, and emptying the next file may free the disk.
            let _ = self.close();
            self.number = self.number % rotation.files + 1;
        }
    }
}

impl Sink for Files {
    fn write(&mut self, record: &Record<'_>) -> io::Result<()> {
        if record.text.is_empty() {
            return Ok(());
        }
        self.rotate(record);
        let current = match self.current.take() {
            Some(current) => current,
            None => self.create()?,
        };
        let current = self.current.insert(current);
        let written = current.begin(&self.preamble).and_then(|()| current.append(record.text));
        if matches!(record.block, Some(Block::Initialized(..))) {
            self.preamble.push_str(record.text);
        } else if written.is_ok() {
            current.records += 1;
            current.pauses += u64::from(matches!(record.block, Some(Block::Pause(_))));
        }
        written
    }

    fn close(&mut self) -> io::Result<()> {
        let Some(mut current) = self.current.take() else { return Ok(()) };
        current.begin(&self.preamble)?;
        current.append(self.format.footer())
    }
}

impl OpenFile {
    fn begin(&mut self, preamble: &str) -> io::Result<()> {
        if self.bytes == 0 { self.append(preamble) } else { Ok(()) }
    }

    /// Writes all of the text or, as far as the file allows, none of it.
    fn append(&mut self, text: &str) -> io::Result<()> {
        if let Err(error) = self.file.write_all(text.as_bytes()) {
            let _ = self.file.set_len(self.bytes);
            let _ = self.file.seek(SeekFrom::Start(self.bytes));
            return Err(error);
        }
        self.bytes += text.len() as u64;
        Ok(())
    }
}
