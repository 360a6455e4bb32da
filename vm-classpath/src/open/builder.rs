//! The builder, which joins the steps of opening.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;

use super::archive::Archive;
use super::element::{Element, Opener};
use super::order::Order;
use super::search_path::SearchPath;
use super::target;
use crate::list::Node;
use crate::{ClassPath, Entry, EntryKind, ErrorKind, Jdk, Options, Result, Warning, WarningKind};

/// Opens a class path. The order of search is: targets that are images or jmods, the JDK, the
/// other targets, the search path. What a manifest's `Class-Path` names follows its jar.
///
/// ```
/// use vm_classpath::{ClassPath, Options, SearchPath, WarningKind};
///
/// # let dir = tempfile::tempdir()?;
/// # let classes = dir.path();
/// # std::fs::create_dir(classes.join("app"))?;
/// # std::fs::write(classes.join("app/Main.class"), vm_classfile::build::ClassBuilder::new("app/Main").build()?)?;
/// // An application loader of Java 17, whose parent has the JDK.
/// let opened = ClassPath::builder()
///     .options(Options::new().release(17))
///     .search_path(SearchPath::from_iter([classes, "gone.jar".as_ref()]))
///     .open()?;
/// assert_eq!(opened.path.locate_class("app/Main")?, Some(0));
/// assert_eq!(opened.warnings[0].kind(), WarningKind::Skipped);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ClassPathBuilder {
    options: Options,
    jdk: Option<Jdk>,
    targets: Vec<PathBuf>,
    elements: Vec<PathBuf>,
    archive: Option<PathBuf>,
    threads: usize,
}

/// A class path that a [`ClassPathBuilder`] has opened.
#[derive(Debug)]
#[non_exhaustive]
pub struct Opened {
    /// The list of entries.
    pub path: ClassPath,
    /// The positions of the JDK's image or boot jars.
    pub jdk_positions: Range<usize>,
    /// The positions of the targets in the order given, each followed by its nested entries.
    pub targets: Vec<usize>,
    /// What was left out or worked around, and why.
    pub warnings: Vec<Warning>,
    /// The JDK that the builder was given.
    pub jdk: Option<Jdk>,
}

impl ClassPath {
    /// Opens a whole class path at once: a JDK, targets, and what `java -cp` accepts.
    pub fn builder() -> ClassPathBuilder {
        ClassPathBuilder::default()
    }
}

impl ClassPathBuilder {
    /// Opens the entries with these options.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Includes this JDK's classes.
    pub fn jdk(self, jdk: &Jdk) -> Self {
        Self { jdk: Some(jdk.clone()), ..self }
    }

    /// Adds files whose classes are wanted for their own sake: jars, directories, class files,
    /// jmods, images, and `dir/*` for the jars in `dir`. A directory brings the archives below it.
    /// A Spring Boot jar, a war or an ear, packed or not, brings its classes and libraries.
    pub fn targets(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.targets.extend(paths.into_iter().map(Into::into));
        self
    }

    /// Adds jars and directories as `java -cp` does. Those that it would skip become warnings.
    pub fn search_path(mut self, search_path: SearchPath) -> Self {
        self.elements.extend_from_slice(search_path.elements());
        self
    }

    /// Uses a shared archive: a jar that it describes is not opened until bytes are needed from
    /// it, and the package table is restored. An archive that is missing, damaged or out of date
    /// is written anew. A file that is no archive is left alone.
    pub fn archive(self, file: impl Into<PathBuf>) -> Self {
        Self { archive: Some(file.into()), ..self }
    }

    /// Opens jars on this many threads, the caller's among them. Default: only the caller's.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Opens it all. Only a target that cannot be opened is an error.
    pub fn open(mut self) -> Result<Opened> {
        self.options.release = self.options.release.or(self.jdk.as_ref().map(Jdk::release));
        let Some(file) = &self.archive else { return self.open_with(None) };

        let archive = Archive::read(file, &self.options);
        let mut opened = self.open_with(archive.as_ref().ok())?;
        let restored = archive.and_then(|it| it.restore_packages(&opened.path).map(|()| it));
        let must_save = match restored {
            Ok(archive) => !archive.is_current,
            Err(error) if error.kind() == ErrorKind::NotFound => true,
            Err(error) => {
                let is_ours = matches!(error.kind(), ErrorKind::Malformed | ErrorKind::Changed);
                opened.warnings.push(Warning::new(WarningKind::StaleArchive, error));
                is_ours
            }
        };
        if must_save && let Err(error) = opened.path.save_archive(file) {
            opened.warnings.push(Warning::new(WarningKind::UnsavedArchive, error));
        }
        Ok(opened)
    }

    fn open_with(&self, archive: Option<&Archive>) -> Result<Opened> {
        let opener = Opener { options: &self.options, archive };
        let (targets, unread) = self.open_targets(opener)?;
        let identities = targets.iter().map(|it| it.node.identity.clone()).collect();
        let is_modular =
            |it: &Element| matches!(it.node.entry.kind(), EntryKind::Image | EntryKind::Jmod);
        let mut positions = vec![Vec::new(); targets.len()];
        let (modular, others): (Vec<_>, Vec<_>) =
            targets.into_iter().enumerate().partition(|(_, target)| is_modular(target));

        let mut order = Order::new(opener, identities);
        order.warnings = unread;
        for (number, target) in modular {
            positions[number] = order.add_target(target)?;
        }
        let node = |entry: &Arc<dyn Entry>| Node::new(Arc::clone(entry));
        let jdk_positions = order.push(self.jdk.iter().flat_map(Jdk::boot_entries).map(node));
        order.push(self.jdk.iter().flat_map(Jdk::extension_entries).map(node));
        for (number, target) in others {
            positions[number] = order.add_target(target)?;
        }
        for element in map_on_threads(&self.elements, self.threads, |path| opener.element(path)) {
            order.add_element(element);
        }
        let path = ClassPath::from_nodes(order.nodes, self.options.clone());
        let (targets, jdk) = (positions.concat(), self.jdk.clone());
        Ok(Opened { path, jdk, jdk_positions, targets, warnings: order.warnings })
    }

    /// The targets with what lies in their folders, and a warning for each part that is unreadable.
    fn open_targets(&self, opener: Opener<'_>) -> Result<(Vec<Element>, Vec<Warning>)> {
        let mut targets = Vec::new();
        for expanded in map_on_threads(&self.targets, self.threads, |path| target::expand(path)) {
            targets.extend(expanded?);
        }
        let (mut elements, mut unread) = (Vec::new(), Vec::new());
        let opened = map_on_threads(&targets, self.threads, |it| opener.target(&it.path));
        for (target, element) in targets.iter().zip(opened) {
            match element {
                Err(it) if target.is_part => unread.push(Warning::new(WarningKind::UnreadPart, it)),
                element => elements.push(element?),
            }
        }
        Ok((elements, unread))
    }
}

/// The results in the order of the paths.
fn map_on_threads<P: Sync, T: Send + Sync>(
    paths: &[P],
    threads: usize,
    open: impl Fn(&P) -> T + Sync,
) -> impl Iterator<Item = T> {
    let results: Vec<_> = paths.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let Some(path) = paths.get(number) else { break };
            results[number].get_or_init(|| open(path));
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads.min(paths.len()) {
            // If the system has no thread to spare, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    results.into_iter().filter_map(OnceLock::into_inner)
}
