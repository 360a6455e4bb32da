//! What this processor adds to its target.

use crate::{Options, Target};

/// What the translator must know of the processor that it writes for.
#[derive(Clone, Copy)]
pub(crate) struct Processor {
    /// Whether stores are seen in their order, and loads are made in theirs.
    pub(crate) keeps_order: bool,
    /// Whether it has instructions for `floor` and its kin.
    pub(crate) can_round: bool,
    pub(crate) has_fma: bool,
}

impl Processor {
    pub(crate) fn of(options: Options) -> Self {
        let is_arm = options.target == Target::Aarch64;
        let has = |name| is_arm || extensions(options).any(|it| it == name);
        Self { keeps_order: !is_arm, can_round: has("has_sse41"), has_fma: has("has_fma") }
    }
}

/// Those that the code may use, as Cranelift's settings name them.
pub(crate) fn extensions(options: Options) -> impl Iterator<Item = &'static str> {
    let is_native = options.is_native && Some(options.target) == Target::HOST;
    detect().into_iter().filter(move |it| is_native && it.1).map(|it| it.0)
}

#[cfg(target_arch = "x86_64")]
fn detect() -> [(&'static str, bool); 11] {
    use std::is_x86_feature_detected as has;
    [
        ("has_sse3", has!("sse3")),
        ("has_ssse3", has!("ssse3")),
        ("has_sse41", has!("sse4.1")),
        ("has_sse42", has!("sse4.2")),
        ("has_popcnt", has!("popcnt")),
        ("has_lzcnt", has!("lzcnt")),
        ("has_bmi1", has!("bmi1")),
        ("has_bmi2", has!("bmi2")),
        ("has_avx", has!("avx")),
        ("has_avx2", has!("avx2")),
        ("has_fma", has!("fma")),
    ]
}

#[cfg(target_arch = "aarch64")]
fn detect() -> [(&'static str, bool); 1] {
    [("has_lse", std::arch::is_aarch64_feature_detected!("lse"))]
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn detect() -> [(&'static str, bool); 0] {
    []
}
