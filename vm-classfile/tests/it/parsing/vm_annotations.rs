//! The annotations that a VM acts on.

use vm_classfile::build::{Attr, ClassBuilder};
use vm_classfile::{AccessFlags, Privilege, VmAnnotations as Vm};

use super::built;

const HIDDEN: &str = "jdk/internal/vm/annotation/Hidden";

fn annotations(attribute: &str, types: &[&str]) -> Attr {
    let start = Attr::new(attribute).u16(types.len() as u16);
    types.iter().fold(start, |all, name| all.utf8(&*format!("L{name};")).u16(0))
}

fn visible(types: &[&str]) -> Attr {
    annotations("RuntimeVisibleAnnotations", types)
}

/// What a class, a field and a method make of the same attribute.
fn read(release: u16, flags: AccessFlags, attribute: Attr, privilege: Privilege) -> [Vm; 3] {
    let class = built(
        ClassBuilder::new("A")
            .release(release)
            .field_with(flags, "f", "I", |it| _ = it.attribute(attribute.clone()))
            .method_with(flags | AccessFlags::NATIVE, "m", "()V", |it| {
                it.attribute(attribute.clone());
            })
            .attribute(attribute),
    );
    [
        Vm::of_class(&class, privilege),
        Vm::of_field(class.field(0).unwrap(), privilege),
        Vm::of_method(class.method(0).unwrap(), privilege),
    ]
}

fn privileged(attribute: Attr) -> [Vm; 3] {
    read(17, AccessFlags::NONE, attribute, Privilege::Privileged)
}

#[test]
fn each_counts_only_in_its_own_place() {
    let all = visible(&[
        "java/lang/Deprecated",
        "jdk/internal/ValueBased",
        "jdk/internal/reflect/CallerSensitive",
        "jdk/internal/vm/annotation/Contended",
        "jdk/internal/vm/annotation/Stable",
        HIDDEN,
    ]);
    let expected = [
        Vm::VALUE_BASED | Vm::CONTENDED,
        Vm::STABLE | Vm::CONTENDED,
        Vm::CALLER_SENSITIVE | Vm::HIDDEN,
    ];
    assert_eq!(privileged(all), expected);
    assert_eq!(format!("{:?}", expected[1]), "{STABLE, CONTENDED}");
}

#[test]
fn the_names_of_jdk_8_count() {
    let all = visible(&[
        "java/lang/invoke/DontInline",
        "java/lang/invoke/ForceInline",
        "java/lang/invoke/LambdaForm$Hidden",
        "java/lang/invoke/Stable",
        "sun/misc/Contended",
        "sun/reflect/CallerSensitive",
    ]);
    let of_method = Vm::DONT_INLINE | Vm::FORCE_INLINE | Vm::HIDDEN | Vm::CALLER_SENSITIVE;
    assert_eq!(privileged(all), [Vm::CONTENDED, Vm::STABLE | Vm::CONTENDED, of_method]);
}

#[test]
fn none_counts_if_it_is_unprivileged_invisible_or_from_before_java_5() {
    let (flags, none) = (AccessFlags::NONE, [Vm::NONE; 3]);
    assert_eq!(read(5, flags, visible(&[HIDDEN]), Privilege::Privileged)[2], Vm::HIDDEN);
    assert_eq!(read(4, flags, visible(&[HIDDEN]), Privilege::Privileged), none);
    assert_eq!(read(17, flags, visible(&[HIDDEN]), Privilege::Ordinary), none);
    assert_eq!(privileged(annotations("RuntimeInvisibleAnnotations", &[HIDDEN])), none);
}

#[test]
fn a_bridge_is_no_candidate_for_an_intrinsic() {
    let both = visible(&["jdk/internal/vm/annotation/IntrinsicCandidate", HIDDEN]);
    assert_eq!(privileged(both.clone())[2], Vm::INTRINSIC_CANDIDATE | Vm::HIDDEN);
    assert_eq!(read(17, AccessFlags::SYNTHETIC, both, Privilege::Privileged)[2], Vm::HIDDEN);
}

#[test]
fn reading_ends_at_a_malformed_annotation() {
    let attribute = Attr::new("RuntimeVisibleAnnotations")
        .u16(4)
        .utf8(&*format!("L{HIDDEN};"))
        .u16(0)
        .bytes([255, 255, 0, 0])
        .utf8("Ljdk/internal/vm/annotation/ForceInline;")
        .u16(0);
    assert_eq!(privileged(attribute)[2], Vm::HIDDEN);
    assert_eq!(privileged(Attr::new("RuntimeVisibleAnnotations").u8(0)), [Vm::NONE; 3]);
}
