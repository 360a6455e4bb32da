//! Putting opened elements in the order in which `java` searches them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};

use super::element::{Element, Opener};
use super::reference::{Reference, resolve_all, resolve_url};
use crate::error::At;
use crate::jar::IndexedJar;
use crate::list::Node;
use crate::{Error, Result, Warning, WarningKind};

/// The references that are still to follow, each with the jar that made it. The last is next.
type Pending = Vec<(Result<Reference>, PathBuf)>;

pub(super) struct Order<'a> {
    opener: Opener<'a>,
    pub nodes: Vec<Node>,
    pub warnings: Vec<Warning>,
    /// Canonical paths that are in the list, or were tried.
    seen: HashSet<PathBuf>,
    /// The positions of the entries that only a manifest has asked for so far.
    referenced: HashMap<PathBuf, usize>,
    /// The canonical paths of the targets, which are wanted whole.
    targets: HashSet<PathBuf>,
}

impl<'a> Order<'a> {
    pub(super) fn new(opener: Opener<'a>, targets: HashSet<PathBuf>) -> Self {
        Self {
            targets,
            opener,
            nodes: vec![],
            warnings: vec![],
            seen: HashSet::new(),
            referenced: HashMap::new(),
        }
    }

    pub(super) fn push(&mut self, nodes: impl IntoIterator<Item = Node>) -> Range<usize> {
        let start = self.nodes.len();
        self.nodes.extend(nodes);
        start..self.nodes.len()
    }

    /// Adds a target, even a repeated one, and returns the positions of its entries.
    pub(super) fn add_target(&mut self, mut target: Element) -> Result<Vec<usize>> {
        let nested = std::mem::take(&mut target.nested);
        let identity = target.node.identity.clone();
        let mut pending = Pending::new();
        let position = match self.referenced.remove(&identity) {
            Some(position) => position,
            None => self.add(target, &identity, &mut pending)?,
        };
        self.seen.insert(identity);
        let mut positions = vec![position];
        for part in nested {
            match part {
                Ok(part) => {
                    self.warnings.extend(part.warning);
                    positions.extend(self.push([part.node]));
                }
                Err(error) => self.warnings.push(Warning::new(WarningKind::UnreadPart, error)),
            }
        }
        self.follow(pending);
        Ok(positions)
    }

    /// Adds an element of the search path, unless it is there already.
    pub(super) fn add_element(&mut self, element: Result<Element>) {
        let mut pending = Pending::new();
        let added = element.and_then(|element| {
            let identity = element.node.identity.clone();
            if self.seen.insert(identity.clone()) {
                self.add(element, &identity, &mut pending)?;
            }
            Ok(())
        });
        self.warnings.extend(added.err().map(|error| Warning::new(WarningKind::Skipped, error)));
        self.follow(pending);
    }

    /// Its references are relative to `base`.
    fn add(&mut self, element: Element, base: &Path, pending: &mut Pending) -> Result<usize> {
        let references = resolve_all(base, &element.class_path)?;
        let jar = element.node.entry.path();
        pending.extend(references.into_iter().rev().map(|reference| (reference, jar.into())));
        self.warnings.extend(element.warning);
        let position = self.push([element.node]).start;
        element.indexed_jars.iter().for_each(|index| self.add_indexed(base, index));
        Ok(position)
    }

    /// An index names its own jar too, often by a name that the file no longer has. So a name
    /// that leads nowhere is not worth a warning.
    fn add_indexed(&mut self, base: &Path, index: &IndexedJar) {
        if let Ok(Ok(Reference { path, .. })) = resolve_url(base, &index.url)
            && let Ok(identity) = path.canonicalize()
            && !self.targets.contains(&identity)
            && self.seen.insert(identity.clone())
        {
            match self.opener.indexed(&path, identity, index) {
                Ok(node) => self.nodes.push(node),
                Err(error) => self.warnings.push(Warning::new(WarningKind::Skipped, error)),
            }
        }
    }

    /// Depth first, on a stack of our own, as a chain of jars may be long.
    fn follow(&mut self, mut pending: Pending) {
        while let Some((reference, jar)) = pending.pop() {
            if let Err(error) = reference.and_then(|it| self.add_reference(&it, &mut pending)) {
                self.warnings.push(Warning::skipped_reference(jar, error));
            }
        }
    }

    fn add_reference(&mut self, reference: &Reference, pending: &mut Pending) -> Result<()> {
        let path = &reference.path;
        let identity = path.canonicalize().at(path)?;
        match (reference.is_directory, identity.is_dir()) {
            (false, true) => return Err(Error::malformed(path, "a directory needs a final /")),
            (true, false) => return Err(Error::malformed(path, "not a directory")),
            _ => {}
        }
        if self.seen.insert(identity.clone()) {
            let element = self.opener.known_element(path, identity.clone())?;
            // `java` resolves links only in the elements that it was given itself.
            let position = self.add(element, path, pending)?;
            self.referenced.insert(identity, position);
        }
        Ok(())
    }
}
