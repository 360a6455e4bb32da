//! Sizes and times as HotSpot prints them.

use std::time::Duration;

use memchr::{memchr_iter, memrchr};

use crate::event::Heap;
use crate::read::number::{integer, millis, scaled};

/// Where `mark` occurs. On text this short, setting up `str`'s own search costs more than it saves.
pub(super) fn positions(text: &str, mark: &str) -> impl Iterator<Item = usize> {
    let (text, mark) = (text.as_bytes(), mark.as_bytes());
    memchr_iter(mark[0], text).filter(move |&at| text[at..].starts_with(mark))
}

pub(super) fn split_once<'a>(text: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    positions(text, mark).next().map(|at| (&text[..at], &text[at + mark.len()..]))
}

pub(super) fn has(text: &str, mark: &str) -> bool {
    positions(text, mark).next().is_some()
}

/// What comes before the last word, and that word.
pub(super) fn split_last_word(text: &str) -> (&str, &str) {
    memrchr(b' ', text.as_bytes()).map_or(("", text), |at| (&text[..at], &text[at + 1..]))
}

pub(super) fn seconds(text: &str) -> Option<Duration> {
    scaled(text, 9).map(Duration::from_nanos)
}

/// Takes `22.022ms` or `0.018s` off the end.
pub(super) fn split_duration(text: &str) -> Option<(&str, Duration)> {
    let (rest, word) = split_last_word(text);
    let word = word.strip_suffix('s')?;
    Some((rest, word.strip_suffix('m').map_or_else(|| seconds(word), millis)?))
}

/// `12M`, or `7168.0K`.
pub(super) fn bytes(text: &str) -> Option<u64> {
    let (unit, number) = text.as_bytes().split_last()?;
    let power = b"BKMGT".iter().position(|known| known == unit)?;
    let number = &text[..number.len()];
    let tenths = integer(number).map_or_else(|| scaled(number, 1), |it| it.checked_mul(10))?;
    Some(tenths.checked_mul(1 << (10 * power))? / 10)
}

/// `2M(46M)` as its two parts, or `2M` alone.
pub(super) fn with_bracket(text: &str) -> Option<(u64, Option<&str>)> {
    match text.bytes().position(|byte| byte == b'(') {
        Some(at) => Some((bytes(&text[..at])?, Some(text[at + 1..].strip_suffix(')')?))),
        None => Some((bytes(text)?, None)),
    }
}

/// `2M(46M)`
pub(super) fn occupancy(text: &str) -> Option<Heap> {
    let (used, total) = with_bracket(text)?;
    Some(Heap::new(used, used.max(bytes(total?)?)))
}

/// `12M->2M(46M)`, or `12M(40M)->2M(46M)`.
pub(super) fn change(word: &str) -> Option<(Heap, Heap)> {
    let at = word.bytes().position(|byte| byte == b'-')?;
    let after = occupancy(word[at..].strip_prefix("->")?)?;
    let (used, total) = with_bracket(&word[..at])?;
    // The heap may have shrunk since.
    let total = total.map_or(Some(after.total()), bytes)?;
    Some((Heap::new(used, used.max(total)), after))
}

/// Takes a [`change`] off the end, if there is one.
pub(super) fn split_change(text: &str) -> (&str, Option<(Heap, Heap)>) {
    let (rest, word) = split_last_word(text);
    change(word).map_or((text, None), |sizes| (rest, Some(sizes)))
}

/// The first [`change`] in the text, which may run straight on into something else.
pub(super) fn find_change(text: &str) -> Option<(Heap, Heap)> {
    positions(text, "->").find_map(|arrow| {
        let near =
            |bytes: &mut dyn Iterator<Item = u8>, mark| bytes.take(40).position(|it| it == mark);
        let start = near(&mut text[..arrow].bytes().rev(), b' ').map_or(0, |back| arrow - back);
        change(&text[start..=arrow + near(&mut text[arrow..].bytes(), b')')?])
    })
}
