//! `Math` and `StrictMath`.

use super::{Native, done};
use crate::memory::Slot;
use crate::vm::{Result, Vm};

/// `StrictMath` promises the results of fdlibm, from which the `libm` crate descends.
pub fn find_strict(name: &str) -> Option<Native> {
    Some(match name {
        "sin" => |vm| unary(vm, libm::sin),
        "cos" => |vm| unary(vm, libm::cos),
        "tan" => |vm| unary(vm, libm::tan),
        "asin" => |vm| unary(vm, libm::asin),
        "acos" => |vm| unary(vm, libm::acos),
        "atan" => |vm| unary(vm, libm::atan),
        "sinh" => |vm| unary(vm, libm::sinh),
        "cosh" => |vm| unary(vm, libm::cosh),
        "tanh" => |vm| unary(vm, libm::tanh),
        "log" => |vm| unary(vm, libm::log),
        "log10" => |vm| unary(vm, libm::log10),
        "log1p" => |vm| unary(vm, libm::log1p),
        "expm1" => |vm| unary(vm, libm::expm1),
        "sqrt" => |vm| unary(vm, f64::sqrt),
        "atan2" => |vm| binary(vm, libm::atan2),
        "IEEEremainder" => |vm| binary(vm, libm::remainder),
        _ => return None,
    })
}

/// For these, HotSpot has code that rounds better than `StrictMath`, as the system's does.
pub fn find_fast(name: &str) -> Option<Native> {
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
