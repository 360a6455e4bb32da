//! Finding the items of a file whose line breaks have become spaces.

use crate::Kind;
use crate::text::strip_prefix_ignoring_case;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Item,
    Comment,
    /// A tracepoint right after `//`. An empty comment before a live one would look the same.
    DisabledTracepoint,
}

/// The offsets at which lines began. A comment runs up to the next header or tracepoint.
pub(super) fn line_starts(text: &str) -> Vec<(usize, Start)> {
    let mut starts = Vec::new();
    let (mut in_comment, mut in_quotes) = (false, false);
    let mut previous_word = "";
    let mut offset = 0;
    for word in text.split([' ', '\t']) {
        let start = match word {
            _ if in_quotes => None,
            _ if word.starts_with("//") => Some(Start::Comment),
            _ if is_tracepoint(word) && previous_word == "//" => Some(Start::DisabledTracepoint),
            _ if is_tracepoint(word) || is_header(word) => Some(Start::Item),
            _ if !in_comment && word.eq_ignore_ascii_case("Auxiliary") => Some(Start::Item),
            // A misspelt kind must be an error, not more attributes of the tracepoint before it.
            _ if !in_comment && word.starts_with("Trace") && word.contains('=') => {
                Some(Start::Item)
            }
            _ if starts.is_empty() && !word.is_empty() => Some(Start::Item),
            _ => None,
        };
        if let Some(start) = start {
            starts.push((offset, start));
            in_comment = start != Start::Item;
        }
        in_quotes ^= !in_comment && word.matches('"').count() % 2 == 1;
        offset += word.len() + 1;
        if !word.is_empty() {
            previous_word = word;
        }
    }
    starts
}

fn is_tracepoint(word: &str) -> bool {
    word.split_once('=').is_some_and(|(keyword, _)| Kind::from_keyword(keyword).is_some())
}

fn is_header(word: &str) -> bool {
    let keys = ["Executable=", "DATFileName=", "Submodules="];
    keys.iter().any(|key| strip_prefix_ignoring_case(word, key).is_some())
}
