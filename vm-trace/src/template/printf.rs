//! Expanding a template as C's `printf` does.

use std::iter::repeat_n;

use super::spec::{ArgType, Piece, Spec, announces_hex, pieces};
use super::value::{Decoder, Value};

/// How `%p` prints, which C leaves open.
#[derive(Clone, Copy)]
pub(crate) enum Pointers {
    /// `0x7f00ab`, without the `0x` if the template has one.
    Prefixed,
    /// `00000000007F00AB`, as in OpenJ9's `print` lines.
    FullWidth,
}

/// Appends the template with its specifiers replaced by the arguments.
pub(crate) fn expand(out: &mut String, template: &str, mut args: Decoder<'_>, pointers: Pointers) {
    let mut absent = args.rest.is_empty().then_some("???");
    let mut literal = "";
    for piece in pieces(template) {
        let before = std::mem::take(&mut literal);
        let spec = match piece {
            Piece::Spec(spec) => spec,
            Piece::Literal(text) => {
                literal = text;
                out.push_str(text);
                continue;
            }
            Piece::Stray(_) => {
                out.push('%');
                continue;
            }
        };
        let value = if absent.is_none() { args.value(spec.arg) } else { None };
        let (sign, body) = match value {
            Some(Value::Signed(number)) => {
                (spec.sign(number < 0), spec.digits(number.unsigned_abs()))
            }
            Some(Value::Unsigned(number)) => (spec.radix_prefix(number), spec.digits(number)),
            Some(Value::Double(number)) => {
                (spec.sign(number.is_sign_negative()), spec.real(number.abs()))
            }
            Some(Value::Char(byte)) => ("", char::from(byte).to_string()),
            Some(Value::Text(bytes)) => {
                let length = spec.precision.unwrap_or(usize::MAX).min(bytes.len());
                ("", String::from_utf8_lossy(&bytes[..length]).into_owned())
            }
            Some(Value::Pointer(address)) => match pointers {
                Pointers::Prefixed if announces_hex(before) => ("", format!("{address:x}")),
                Pointers::Prefixed => ("0x", format!("{address:x}")),
                Pointers::FullWidth => ("", format!("{address:00$X}", 2 * args.wire.pointer_size)),
            },
            None => {
                if absent.is_none() && matches!(spec.arg, ArgType::Text | ArgType::CountedText) {
                    // The record was cut within this string.
                    out.push_str(&String::from_utf8_lossy(args.rest));
                }
                out.push_str(absent.get_or_insert("<missing in trace>"));
                continue;
            }
        };
        let takes_zeros = match value {
            Some(Value::Signed(_) | Value::Unsigned(_)) => spec.precision.is_none(),
            Some(Value::Double(number)) => number.is_finite(),
            _ => false,
        };
        if takes_zeros && spec.has('0') && !spec.has('-') {
            out.push_str(sign);
            pad(out, &body, spec.width.saturating_sub(sign.len()), '0', false);
        } else {
            pad(out, &(sign.to_owned() + &body), spec.width, ' ', spec.has('-'));
        }
    }
}

pub(crate) fn pad(out: &mut String, text: &str, width: usize, filler: char, align_left: bool) {
    let filling = repeat_n(filler, width.saturating_sub(text.len()));
    if align_left {
        out.push_str(text);
        out.extend(filling);
    } else {
        out.extend(filling);
        out.push_str(text);
    }
}

impl Spec<'_> {
    pub fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn sign(&self, negative: bool) -> &'static str {
        match negative {
            true => "-",
            false if self.has('+') => "+",
            false if self.has(' ') => " ",
            false => "",
        }
    }

    fn radix_prefix(&self, number: u64) -> &'static str {
        match self.conversion {
            _ if number == 0 || !self.has('#') => "",
            'x' => "0x",
            'X' => "0X",
            _ => "",
        }
    }

    fn digits(&self, number: u64) -> String {
        let width = self.precision.unwrap_or(0);
        let digits = match self.conversion {
            _ if number == 0 && self.precision == Some(0) => String::new(),
            'x' => format!("{number:0width$x}"),
            'X' => format!("{number:0width$X}"),
            'o' => format!("{number:0width$o}"),
            _ => format!("{number:0width$}"),
        };
        let lacks_zero = self.conversion == 'o' && self.has('#') && !digits.starts_with('0');
        if lacks_zero { format!("0{digits}") } else { digits }
    }

    /// `%f`, `%e` or `%g` of a number that is not negative.
    fn real(&self, number: f64) -> String {
        let precision = self.precision.unwrap_or(6);
        let text = match self.conversion {
            _ if number.is_nan() => "nan".to_owned(),
            _ if number.is_infinite() => "inf".to_owned(),
            'f' => self.with_point(format!("{number:.precision$}")),
            'e' | 'E' => {
                let (mantissa, exponent) = scientific(number, precision);
                format!("{}e{exponent:+03}", self.with_point(mantissa))
            }
            _ => self.general(number, precision.max(1)),
        };
        if self.conversion.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    fn general(&self, number: f64, significant: usize) -> String {
        let shorten = |digits: String| {
            if self.has('#') || !digits.contains('.') {
                return self.with_point(digits);
            }
            digits.trim_end_matches('0').trim_end_matches('.').to_owned()
        };
        let (mantissa, exponent) = scientific(number, significant - 1);
        if (-4..significant as i32).contains(&exponent) {
            let decimals = (significant as i32 - 1 - exponent) as usize;
            shorten(format!("{number:.decimals$}"))
        } else {
            format!("{}e{exponent:+03}", shorten(mantissa))
        }
    }

    fn with_point(&self, digits: String) -> String {
        if self.has('#') && !digits.contains('.') { digits + "." } else { digits }
    }
}

fn scientific(number: f64, decimals: usize) -> (String, i32) {
    let text = format!("{number:.decimals$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned(), exponent.parse().unwrap_or(0))
}
