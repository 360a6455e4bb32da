//! The one way out for every file that a command writes.
//!
//! An output is written beside its target and then renamed, so a failure leaves the old file
//! whole. It never takes the place of an input, nor of a file of another kind.

// Lowest first: what a file holds, which files are spared, and where the bytes go.
mod kind;
mod guard;
mod place;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub(crate) use kind::FileKind;
use place::Place;

/// A path that may be written. Nothing is touched before [`write`](Self::write).
pub(crate) struct Output {
    path: PathBuf,
    kind: FileKind,
    inputs: Vec<PathBuf>,
}

impl Output {
    /// Refuses at once what `write` would refuse, so that no long work is wasted. `-` is standard
    /// output, and among the inputs it is standard input.
    pub(crate) fn new(
        path: &Path,
        kind: FileKind,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Self> {
        let inputs = inputs.into_iter().map(|input| input.as_ref().to_owned()).collect();
        let output = Self { path: path.to_owned(), kind, inputs };
        output.place().with_context(|| output.name())?;
        Ok(output)
    }

    /// Has `fill` write the output, which replaces the old file only if all went well. A failure
    /// to write is given the output's name; other errors of `fill` pass as they are.
    pub(crate) fn write<T>(&self, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
        let name = || self.name();
        match self.place().with_context(name)? {
            Place::StandardOutput => self.fill(io::stdout().lock(), fill),
            Place::Stream => self.fill(place::open_stream(&self.path).with_context(name)?, fill),
            Place::File(target) => {
                let draft = place::draft(&target).with_context(name)?;
                let filled = self.fill(draft.as_file(), fill)?;
                // Some file systems tell of a full disk only now.
                draft.as_file().sync_all().with_context(name)?;
                draft.persist(target).map_err(io::Error::from).with_context(name)?;
                Ok(filled)
            }
        }
    }

    pub(crate) fn is_standard_output(&self) -> bool {
        matches!(Place::of(&self.path), Ok(Place::StandardOutput))
    }

    /// [`write`](Self::write), for bytes that are at hand.
    pub(crate) fn save(&self, bytes: &[u8]) -> Result<()> {
        self.write(|out| Ok(out.write_all(bytes)?))
    }

    /// For a record that must outlive a crash: the new file is renamed into place while empty.
    #[cfg(feature = "trace")]
    pub(crate) fn start_record(
        path: &Path,
        kind: FileKind,
        inputs: &[PathBuf],
    ) -> Result<std::fs::File> {
        let output = Self { path: path.to_owned(), kind, inputs: inputs.to_vec() };
        Ok(match output.place()? {
            Place::StandardOutput => place::open_stream(Path::new("/dev/stdout"))?,
            Place::Stream => place::open_stream(path)?,
            Place::File(target) => {
                place::draft(&target)?.persist(target).map_err(io::Error::from)?
            }
        })
    }

    fn place(&self) -> Result<Place> {
        let place = Place::of(&self.path)?;
        if self.path != Path::new("-") {
            guard::spare_inputs(&self.path, &self.inputs)?;
        }
        if let Place::File(target) = &place
            && target.exists()
        {
            guard::spare_other_kinds(target, self.kind, &self.inputs)?;
        }
        Ok(place)
    }

    fn fill<T>(
        &self,
        out: impl Write,
        fill: impl FnOnce(&mut dyn Write) -> Result<T>,
    ) -> Result<T> {
        let mut out = BufWriter::with_capacity(64 << 10, Watched { out, failure: None });
        let filled = fill(&mut out).and_then(|filled| Ok(out.flush().map(|()| filled)?));
        match out.into_parts().0.failure {
            Some(failure) => Err(failure).with_context(|| self.name()),
            None => filled,
        }
    }

    fn name(&self) -> String {
        match self.path == Path::new("-") {
            true => "standard output".to_owned(),
            false => self.path.display().to_string(),
        }
    }
}

/// Keeps a failure to write, which the libraries would wrap, each in an error of its own.
struct Watched<W> {
    out: W,
    failure: Option<io::Error>,
}

impl<W> Watched<W> {
    fn keep(&mut self, error: io::Error) -> io::Error {
        let kind = error.kind();
        if kind != io::ErrorKind::Interrupted {
            self.failure = Some(error);
        }
        kind.into()
    }
}

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).map_err(|error| self.keep(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|error| self.keep(error))
    }
}
