//! `Math`, where it does not pass a call on to `StrictMath`.

use super::{Native, done};
use crate::memory::Slot;
use crate::vm::{Result, Vm};

/// For these, HotSpot has code that rounds better than `StrictMath`, as the system's does.
pub fn find(name: &str) -> Option<Native> {
    Some(match name {
        "sin" => |vm| unary(vm, f64::sin),
        "cos" => |vm| unary(vm, f64::cos),
        "tan" => |vm| unary(vm, f64::tan),
        "exp" => |vm| unary(vm, f64::exp),
        "log" => |vm| unary(vm, f64::ln),
        "log10" => |vm| unary(vm, f64::log10),
        "sqrt" => |vm| unary(vm, f64::sqrt),
        "pow" => |vm| binary(vm, pow),
        _ => return None,
    })
}

/// Unlike C, Java has no value for 1 to a power that is infinite or NaN.
fn pow(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { base.powf(exponent) }
}

fn unary(vm: &Vm, function: fn(f64) -> f64) -> Result<Slot> {
    done(function(vm.first()))
}

fn binary(vm: &Vm, function: fn(f64, f64) -> f64) -> Result<Slot> {
    let (a, b) = vm.arguments();
    done(function(a, b))
}
