//! Text from a class, made safe for a terminal.

use alloc::format;
use core::fmt::{self, Display, UpperExp, Write, from_fn};

use crate::JavaStr;
use crate::descriptor::FieldType;
use crate::string::first_unit;

/// Text with Java's escapes for all that is not plainly visible, and `\xNN` for a malformed byte.
pub(super) fn escaped(text: JavaStr<'_>) -> impl Display {
    from_fn(move |out| write_escaped(out, text, '/'))
}

/// An internal name, with dots for its slashes.
pub(super) fn dotted(name: JavaStr<'_>) -> impl Display {
    from_fn(move |out| write_escaped(out, name, '.'))
}

/// A name, in quotes unless it is made of identifiers and slashes.
pub(super) fn name(name: JavaStr<'_>) -> impl Display {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '/');
    let quote = if !name.is_empty() && name.chars_lossy().all(is_plain) { "" } else { "\"" };
    from_fn(move |out| write!(out, "{quote}{}{quote}", escaped(name)))
}

/// A type as Java source spells it.
pub(super) fn source_type(of: FieldType<'_>) -> impl Display {
    from_fn(move |out| {
        match of.element() {
            FieldType::Primitive(primitive) => out.write_str(primitive.name())?,
            FieldType::Object(class) | FieldType::Array(class) => dotted(class).fmt(out)?,
        }
        (0..of.dimensions()).try_for_each(|_| out.write_str("[]"))
    })
}

/// The type that a field descriptor stands for, or else the descriptor itself.
pub(super) fn described_type(descriptor: JavaStr<'_>) -> impl Display {
    from_fn(move |out| match FieldType::parse(descriptor) {
        Ok(parsed) => source_type(parsed).fmt(out),
        Err(_) => name(descriptor).fmt(out),
    })
}

pub(super) fn joined(
    items: impl Iterator<Item: Display> + Clone,
    separator: &'static str,
) -> impl Display {
    from_fn(move |out| {
        for (position, item) in items.clone().enumerate() {
            write!(out, "{}{item}", if position == 0 { "" } else { separator })?;
        }
        Ok(())
    })
}

/// A floating-point number in the notation of `Double.toString`.
pub(super) fn float<T: Into<f64> + UpperExp + fmt::Debug + Copy>(number: T) -> impl Display {
    from_fn(move |out| match number.into() {
        f64::INFINITY => out.write_str("Infinity"),
        f64::NEG_INFINITY => out.write_str("-Infinity"),
        value if value.is_nan() || value == 0.0 || (1e-3..1e7).contains(&value.abs()) => {
            write!(out, "{number:?}")
        }
        _ => {
            // Java shows at least two digits, and the nearest two: 4.9E-324, not 5.0E-324.
            let shortest = format!("{number:E}");
            if shortest.contains('.') {
                out.write_str(&shortest)
            } else {
                write!(out, "{number:.1E}")
            }
        }
    })
}

fn write_escaped(out: &mut fmt::Formatter<'_>, text: JavaStr<'_>, slash: char) -> fmt::Result {
    let mut rest = text.as_bytes();
    while let Some(byte) = rest.first() {
        let Some((unit, length)) = first_unit(rest) else {
            write!(out, "\\x{byte:02x}")?;
            rest = &rest[1..];
            continue;
        };
        rest = &rest[length..];
        match char::from_u32(unit.into()) {
            Some('/') => out.write_char(slash),
            Some(c @ ('\t' | '\n' | '\r' | '"' | '\'' | '\\')) => c.escape_default().fmt(out),
            Some('\x08') => out.write_str("\\b"),
            Some('\x0c') => out.write_str("\\f"),
            // Rust leaves alone just the characters that show as themselves.
            Some(c) if c.escape_debug().len() == 1 => out.write_char(c),
            _ => write!(out, "\\u{unit:04x}"),
        }?;
    }
    Ok(())
}
