//! Tells apart the wars and Spring Boot jars among the targets, which never see each other.

use hashbrown::{HashMap, HashSet};

use crate::Opened;
use crate::layout::application_of;
use crate::platform::path_bytes;

/// One of several wars or Spring Boot jars. Each has a loader of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Application(pub usize);

/// By position. Empty unless there are several, as one alone is a plain class path.
pub(super) fn find(opened: &Opened) -> HashMap<usize, Application> {
    let path_at = |&at: &usize| Some((at, trim(path_bytes(opened.path.entry(at)?.path()))));
    let targets = Vec::from_iter(opened.targets.iter().filter_map(path_at));
    let paths: HashSet<_> = targets.iter().map(|&(_, path)| path).collect();
    // Parts that are named one by one are a class path, wherever they lie.
    let is_in_a_target = |top: &&[u8]| {
        memchr::memchr_iter(b'/', top).any(|slash| paths.contains(trim(&top[..slash])))
    };
    let top_of = |path| application_of(path).filter(is_in_a_target).map(trim);

    let mut by_top = HashMap::new();
    for top in targets.iter().filter_map(|&(_, path)| top_of(path)) {
        let next = Application(by_top.len());
        by_top.entry(top).or_insert(next);
    }
    if by_top.len() < 2 {
        return HashMap::new();
    }
    let owned = |&(at, path)| Some((at, *by_top.get(top_of(path).unwrap_or(path))?));
    targets.iter().filter_map(owned).collect()
}

/// Without the `/` or `!/` that would lead into it.
fn trim(path: &[u8]) -> &[u8] {
    let path = path.strip_suffix(b"/").unwrap_or(path);
    path.strip_suffix(b"!").unwrap_or(path)
}
