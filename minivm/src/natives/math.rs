//! The functions of `Math` that HotSpot does not leave to `StrictMath`, and the bits of numbers.

use crate::state::Builtin;

pub fn find(name: &str) -> Option<Builtin> {
    macro_rules! unary {
        ($function:ident) => {
            |_, arguments| Ok(arguments.get::<f64>(0).$function().into())
        };
    }
    Some(match name {
        "sqrt" => unary!(sqrt),
        "sin" => unary!(sin),
        "cos" => unary!(cos),
        "tan" => unary!(tan),
        "exp" => unary!(exp),
        "log" => unary!(ln),
        "log10" => unary!(log10),
        "pow" => |_, arguments| Ok(power(arguments.get(0), arguments.get(2)).into()),
        _ => return None,
    })
}

/// C has 1 for any power of 1.
fn power(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { base.powf(exponent) }
}
