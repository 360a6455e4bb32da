//! The specifiers in a template, and the arguments that those call for.

/// The template of every assertion. Its arguments are the file, the line and the condition.
pub(crate) const ASSERTION: &str = "** ASSERTION FAILED ** at %s:%d: %s";

/// Wider fields and longer precisions are cut to this.
const MAX_WIDTH: usize = 1024;

/// The type of one argument of a tracepoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArgType {
    /// `%c`.
    Char,
    /// `%hd`.
    I16,
    /// `%hu`, `%hx`.
    U16,
    /// `%d`, `%i`.
    I32,
    /// `%u`, `%x`, `%X`, `%o`.
    U32,
    /// `%lld`.
    I64,
    /// `%llu`, `%llx`.
    U64,
    /// `%zd`.
    Isize,
    /// `%zu`, `%zx`.
    Usize,
    /// `%p`, `%J`.
    Pointer,
    /// `%f`, `%e`, `%g`.
    Double,
    /// `%Lf`, which Rust can neither write nor read.
    LongDouble,
    /// `%s`.
    Text,
    /// `%.*s`: a string that is stored with its length.
    CountedText,
}

impl ArgType {
    /// OpenJ9's type codes for the argument. Types with equal codes are stored alike.
    pub fn codes(self) -> &'static [u8] {
        match self {
            Self::Char => &[1],
            Self::I16 | Self::U16 => &[2],
            Self::I32 | Self::U32 => &[4],
            Self::I64 | Self::U64 => &[8],
            Self::Isize | Self::Usize | Self::Pointer => &[6],
            Self::Double => &[7],
            Self::LongDouble => &[9],
            Self::Text => &[255],
            Self::CountedText => &[10, 255],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Spec<'a> {
    pub flags: &'a str,
    pub width: usize,
    pub precision: Option<usize>,
    pub conversion: char,
    pub arg: ArgType,
}

pub(crate) enum Piece<'a> {
    Literal(&'a str),
    Spec(Spec<'a>),
    /// A `%` at this offset that begins no specifier.
    Stray(usize),
}

pub(crate) fn pieces(template: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = template;
    std::iter::from_fn(move || {
        let (piece, after) = match rest.strip_prefix('%') {
            None if rest.is_empty() => return None,
            None => {
                let (literal, after) = rest.split_at(rest.find('%').unwrap_or(rest.len()));
                (Piece::Literal(literal), after)
            }
            Some(after) if after.starts_with('%') => (Piece::Literal("%"), &after[1..]),
            Some(after) => match parse_spec(after) {
                Some((spec, after)) => (Piece::Spec(spec), after),
                None => (Piece::Stray(template.len() - rest.len()), after),
            },
        };
        rest = after;
        Some(piece)
    })
}

pub(crate) fn arg_types(template: &str) -> impl Iterator<Item = ArgType> {
    pieces(template).filter_map(|piece| match piece {
        Piece::Spec(spec) => Some(spec.arg),
        Piece::Literal(_) | Piece::Stray(_) => None,
    })
}

/// Whether the text before a specifier already says that a hexadecimal number follows.
pub(crate) fn announces_hex(literal: &str) -> bool {
    literal.ends_with("0x") || literal.ends_with("0X")
}

/// Parses what follows a `%`, and returns the text after it.
fn parse_spec(mut rest: &str) -> Option<(Spec<'_>, &str)> {
    let is_count = |c: char| c.is_ascii_digit() || c == '*';
    let flags = take_while(&mut rest, |c| "-+ #0".contains(c));
    let width = take_while(&mut rest, is_count);
    let precision = rest.strip_prefix('.').map(|after| {
        rest = after;
        take_while(&mut rest, is_count)
    });
    let modifier = take_while(&mut rest, |c| "hlLzP".contains(c));
    let conversion = rest.chars().next()?;

    let counted = precision.is_some_and(|digits| digits.contains('*'));
    let arg = match arg_type(modifier, conversion)? {
        ArgType::Text if counted => ArgType::CountedText,
        _ if counted => return None,
        arg => arg,
    };
    let number = |digits: &str| digits.parse().unwrap_or(0).min(MAX_WIDTH);
    let precision = precision.filter(|_| !counted).map(number);
    Some((Spec { flags, width: number(width), precision, conversion, arg }, &rest[1..]))
}

fn arg_type(modifier: &str, conversion: char) -> Option<ArgType> {
    let (signed, unsigned) = match modifier {
        "" => (ArgType::I32, ArgType::U32),
        "h" => (ArgType::I16, ArgType::U16),
        "l" | "ll" | "L" => (ArgType::I64, ArgType::U64),
        "z" | "P" => (ArgType::Isize, ArgType::Usize),
        _ => return None,
    };
    Some(match (conversion, modifier) {
        ('d' | 'i', _) => signed,
        ('u' | 'x' | 'X' | 'o', _) => unsigned,
        ('e' | 'E' | 'f' | 'g' | 'G', "") => ArgType::Double,
        ('e' | 'E' | 'f' | 'g' | 'G', "L") => ArgType::LongDouble,
        ('c', _) => ArgType::Char,
        ('p' | 'J', _) => ArgType::Pointer,
        ('s', _) => ArgType::Text,
        _ => return None,
    })
}

fn take_while<'a>(rest: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()));
    *rest = after;
    taken
}
