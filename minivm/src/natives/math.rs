//! The functions of `Math` that HotSpot does not leave to `StrictMath`.

use crate::state::Builtin;

pub fn find(name: &str) -> Option<Builtin> {
    macro_rules! unary {
        ($function:ident) => {
            |_, arguments| Ok(arguments.get::<f64>(0).$function().into())
        };
    }
    Some(match name {
        "sqrt" => unary!(sqrt),
        "sin" => |_, it| Ok(of_angle(it.get(0), f64::sin, libm::sin).into()),
        "cos" => |_, it| Ok(of_angle(it.get(0), f64::cos, libm::cos).into()),
        "tan" => |_, it| Ok(of_angle(it.get(0), f64::tan, libm::tan).into()),
        "exp" => unary!(exp),
        "log" => unary!(ln),
        "log10" => unary!(log10),
        "pow" => |_, arguments| Ok(power(arguments.get(0), arguments.get(2)).into()),
        _ => return None,
    })
}

/// For a huge angle near a multiple of a right one, glibc misses by more than Java allows.
fn of_angle(angle: f64, usual: fn(f64) -> f64, for_huge: fn(f64) -> f64) -> f64 {
    if angle.abs() < 1e7 { usual(angle) } else { for_huge(angle) }
}

/// C has 1 for any power of 1.
fn power(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { base.powf(exponent) }
}
