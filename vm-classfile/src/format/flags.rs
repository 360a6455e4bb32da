//! Legal combinations of access flags (JVMS 4.1, 4.5, 4.6). `release` is that of the class's version.

use crate::error::ensure;
use crate::flaw::FormatFlaw::{ClassFlags, IsModule};
use crate::{AccessFlags as F, Result};

pub(super) fn is_module(flags: F, release: u16) -> bool {
    release >= 9 && flags.contains(F::MODULE)
}

pub(super) fn check_class(flags: F, known: F, release: u16) -> Result<()> {
    ensure!(!is_module(flags, release), IsModule);
    let legal = if flags.is_interface() {
        let since_5 = if release >= 5 { F::SUPER | F::ENUM } else { F::NONE };
        (flags.is_abstract() || release < 6) && !flags.intersects(F::FINAL | since_5)
    } else {
        !flags.contains(F::ABSTRACT | F::FINAL) && (release < 5 || !flags.contains(F::ANNOTATION))
    };
    let implied = if flags.is_interface() && release < 6 { F::ABSTRACT } else { F::NONE };
    ensure!(legal, ClassFlags(flags, flags & known | implied));
    Ok(())
}

pub(super) fn are_legal_for_field(flags: F, in_interface: bool, release: u16) -> bool {
    if in_interface {
        let since_5 = if release >= 5 { F::ENUM } else { F::NONE };
        let forbidden = F::PRIVATE | F::PROTECTED | F::VOLATILE | F::TRANSIENT | since_5;
        flags.contains(F::PUBLIC | F::STATIC | F::FINAL) && !flags.intersects(forbidden)
    } else {
        has_one_visibility(flags) && !flags.contains(F::FINAL | F::VOLATILE)
    }
}

pub(super) fn are_legal_for_interface_method(flags: F, release: u16) -> bool {
    if release >= 8 {
        let forbidden = F::PROTECTED | F::FINAL | F::SYNCHRONIZED | F::NATIVE;
        return flags.is_public() != flags.is_private()
            && !flags.intersects(forbidden)
            && may_be_abstract(flags, release);
    }
    let since_5 = if release >= 5 {
        F::PRIVATE | F::PROTECTED | F::SYNCHRONIZED | F::STRICT
    } else {
        F::NONE
    };
    flags.contains(F::PUBLIC | F::ABSTRACT)
        && !flags.intersects(F::STATIC | F::FINAL | F::NATIVE | since_5)
}

pub(super) fn are_legal_for_constructor(flags: F, release: u16) -> bool {
    let since_5 = if release >= 5 { F::BRIDGE } else { F::NONE };
    let forbidden = F::STATIC | F::FINAL | F::SYNCHRONIZED | F::NATIVE | F::ABSTRACT | since_5;
    has_one_visibility(flags) && !flags.intersects(forbidden)
}

pub(super) fn are_legal_for_class_method(flags: F, release: u16) -> bool {
    has_one_visibility(flags) && may_be_abstract(flags, release)
}

fn may_be_abstract(flags: F, release: u16) -> bool {
    let by_release = match release {
        ..5 => F::NONE,
        5..17 => F::SYNCHRONIZED | F::STRICT,
        17.. => F::SYNCHRONIZED,
    };
    !flags.is_abstract()
        || !flags.intersects(F::FINAL | F::NATIVE | F::PRIVATE | F::STATIC | by_release)
}

fn has_one_visibility(flags: F) -> bool {
    let visibility = (flags & (F::PUBLIC | F::PRIVATE | F::PROTECTED)).0;
    visibility == 0 || visibility.is_power_of_two()
}
