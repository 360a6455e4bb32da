//! The calling convention: a trampoline into C, a shim that makes a `va_list`, and a reader of one.

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
compile_error!("vm-jni knows the calling conventions of Linux on x86-64 and AArch64 only");

#[cfg(target_arch = "x86_64")]
mod x86_64;
#[cfg(target_arch = "aarch64")]
mod aarch64;

#[cfg(target_arch = "aarch64")]
pub(crate) use self::aarch64::{FLOAT_REGISTERS, INTEGER_REGISTERS, VaList, call};
#[cfg(target_arch = "x86_64")]
pub(crate) use self::x86_64::{FLOAT_REGISTERS, INTEGER_REGISTERS, VaList, call};
