//! The functions of `Math` that HotSpot does not leave to `StrictMath`.

use crate::state::Builtin;

macro_rules! functions {
    ($($name:literal => $function:ident($($register:literal $argument:ident),*) $body:block)*) => {
        $(extern "C" fn $function($($argument: f64),*) -> f64 $body)*

        pub fn find(name: &str) -> Option<Builtin> {
            Some(match name {
                $($name => |_, arguments| Ok($function($(arguments.get($register)),*).into()),)*
                _ => return None,
            })
        }

        /// The same for compiled code, so that a result does not depend on what runs the caller.
        pub fn function(name: &str) -> Option<*const ()> {
            Some(match name {
                $($name => $function as *const (),)*
                _ => return None,
            })
        }
    };
}

functions! {
    "sqrt" => square_root(0 x) { x.sqrt() }
    "sin" => sine(0 x) { of_angle(x, f64::sin, libm::sin) }
    "cos" => cosine(0 x) { of_angle(x, f64::cos, libm::cos) }
    "tan" => tangent(0 x) { of_angle(x, f64::tan, libm::tan) }
    "exp" => exponential(0 x) { x.exp() }
    "log" => logarithm(0 x) { x.ln() }
    "log10" => decimal_logarithm(0 x) { x.log10() }
    "pow" => power(0 base, 2 exponent) {
        // C has 1 for any power of 1.
        if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { base.powf(exponent) }
    }
}

/// For a huge angle near a multiple of a right one, glibc misses by more than Java allows.
fn of_angle(angle: f64, usual: fn(f64) -> f64, for_huge: fn(f64) -> f64) -> f64 {
    if angle.abs() < 1e7 { usual(angle) } else { for_huge(angle) }
}
