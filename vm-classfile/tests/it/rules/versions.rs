//! The header, and the file as a whole.

use vm_classfile::ErrorKind::{NoClassDefFound, UnsupportedClassVersion};
use vm_classfile::instruction::Opcode::Pop;
use vm_classfile::{Options, PoolIndex};

use super::case::*;

fn empty() -> Case {
    class(|class| class)
}

#[test]
fn a_file_starts_with_the_magic_number_and_ends_with_the_class() {
    empty().passes();
    empty().patch(|file| file[0] = 0).fails_format();
    empty().patch(Vec::clear).fails_format();
    empty().patch(|file| _ = file.pop()).fails_format();
    empty().patch(|file| file.push(0)).fails_format();
}

#[test]
fn versions_start_at_45() {
    empty().version(45, 3).passes();
    empty().version(44, 0).throws(UnsupportedClassVersion);
    empty().version(999, 0).throws(UnsupportedClassVersion);
}

#[test]
fn the_minor_version_is_free_before_java_12() {
    empty().version(55, 7).passes();
    empty().version(55, u16::MAX).passes();
    empty().version(56, 7).throws(UnsupportedClassVersion);
}

#[test]
fn the_release_limits_the_version() {
    let on = |release| empty().on(&[21]).verdict(Options::new().release(release));
    assert_eq!(on(21), Ok(()));
    assert_eq!(on(20).unwrap_err().kind(), UnsupportedClassVersion);
}

#[test]
fn versions_70_and_71_are_known_and_a_later_release_accepts_its_own() {
    let of = |major, options| empty().version(major, 0).verdict(options).map_err(|it| it.kind());
    assert_eq!(of(70, Options::new()), Ok(()));
    assert_eq!(of(71, Options::new()), Ok(()));
    let next = Options::NEWEST_RELEASE + 1;
    assert_eq!(of(next + 44, Options::new()), Err(UnsupportedClassVersion));
    assert_eq!(of(next + 44, Options::new().release(next)), Ok(()));
    assert_eq!(of(next + 45, Options::new().release(next)), Err(UnsupportedClassVersion));
}

#[test]
fn preview_classes_need_their_own_release_and_the_switch() {
    let with = |options| empty().version(65, u16::MAX).verdict(options).map_err(|it| it.kind());
    assert_eq!(with(Options::new().release(21).preview(true)), Ok(()));
    assert_eq!(with(Options::new().release(21)), Err(UnsupportedClassVersion));
    assert_eq!(with(Options::new().release(22).preview(true)), Err(UnsupportedClassVersion));
}

#[test]
fn the_version_is_judged_before_the_rest() {
    empty().version(999, 0).patch(|file| file.truncate(12)).throws(UnsupportedClassVersion);
}

#[test]
fn a_trusted_class_is_not_verified() {
    assert_eq!(ops("()V", &[Pop]).verdict(Options::new().trusted(true)), Ok(()));
}

#[test]
fn a_class_has_the_name_that_it_was_asked_for() {
    let renamed = || class(|class| class.rename("p/Other"));
    renamed().throws(NoClassDefFound);
    renamed().patch(|file| _ = file.pop()).throws(NoClassDefFound);
}

#[test]
fn the_header_names_classes_that_are_no_arrays() {
    class(|class| class.this_class(PoolIndex(0))).fails_format();
    class(|class| class.rename("[I")).fails_format();
    class(|class| class.superclass("[I")).fails_format();
    class(|class| class.interface("[I")).fails_format();
    class(|class| class.interface(PoolIndex(0))).fails_format();
}

#[test]
fn only_object_lacks_a_superclass() {
    class(|class| class.superclass(PoolIndex(0))).fails_format();
}

#[test]
fn an_interface_extends_object() {
    class(|class| class.flags(INTERFACE).superclass(BASE)).fails_format();
}

#[test]
fn no_interface_is_listed_twice() {
    empty().implements(FACE).passes();
    empty().implements(FACE).implements(FACE).fails_format();
}
