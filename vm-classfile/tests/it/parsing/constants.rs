//! Every kind of constant, from bytes that are spelled out (JVMS 4.4).

use vm_classfile::build::{ClassBuilder, Const};
use vm_classfile::pool::{Constant, HandleKind, Tag};
use vm_classfile::{JavaStr, OwnedClass, PoolIndex};

use super::built;

const NAME: PoolIndex = PoolIndex(1);
const CLASS: PoolIndex = PoolIndex(2);
const NAME_AND_TYPE: PoolIndex = PoolIndex(5);
const FIELD: PoolIndex = PoolIndex(6);

/// The class `A`, with the constants above and one more.
fn with_constant(tag: u8, body: &[u8]) -> (OwnedClass, PoolIndex) {
    let mut class = ClassBuilder::new("A");
    assert_eq!(class.constant(Const::field("A", "A", "java/lang/Object")), FIELD);
    let index = class.constant(Const::raw(tag, body));
    (built(&class), index)
}

#[test]
fn every_kind_is_read_back() {
    use Constant as C;
    let (class, name_and_type) = (CLASS, NAME_AND_TYPE);
    let rows: [(u8, &[u8], C<'_>); 17] = [
        (1, b"\0\x02\xc0\x80", C::Utf8(JavaStr::new(b"\xc0\x80"))),
        (3, b"\xff\xff\xff\xfe", C::Integer(-2)),
        (4, b"\x3f\xc0\0\0", C::Float(1.5)),
        (5, b"\0\0\0\x01\0\0\0\x02", C::Long((1 << 32) + 2)),
        (6, b"\xc0\x04\0\0\0\0\0\0", C::Double(-2.5)),
        (7, &[0, 1], C::Class { name: NAME }),
        (8, &[0, 1], C::String { text: NAME }),
        (9, &[0, 2, 0, 5], C::Fieldref { class, name_and_type }),
        (10, &[0, 2, 0, 5], C::Methodref { class, name_and_type }),
        (11, &[0, 2, 0, 5], C::InterfaceMethodref { class, name_and_type }),
        (12, &[0, 3, 0, 1], C::NameAndType { name: PoolIndex(3), descriptor: NAME }),
        (15, &[2, 0, 6], C::MethodHandle { kind: 2, member: FIELD }),
        (16, &[0, 1], C::MethodType { descriptor: NAME }),
        (17, &[1, 0, 0, 5], C::Dynamic { bootstrap_method: 256, name_and_type }),
        (18, &[0, 9, 0, 5], C::InvokeDynamic { bootstrap_method: 9, name_and_type }),
        (19, &[0, 1], C::Module { name: NAME }),
        (20, &[0, 1], C::Package { name: NAME }),
    ];
    for (tag, body, expected) in rows {
        let (class, index) = with_constant(tag, body);
        assert_eq!(class.pool().get(index), Ok(expected));
        assert_eq!(class.pool().tag(index).map(|found| found as u8), Some(tag));
    }
}

#[test]
fn getters_follow_the_indices() {
    let (class, index) = with_constant(15, &[2, 0, 6]);
    let (kind, member) = class.pool().method_handle(index).unwrap();
    assert_eq!(
        (kind, member.tag, member.class_index),
        (HandleKind::GetStatic, Tag::Fieldref, CLASS)
    );
    assert_eq!([member.class, member.name, member.descriptor], ["A", "A", "java/lang/Object"]);

    let (class, index) = with_constant(18, &[0, 9, 0, 5]);
    let site = class.pool().dynamic(index).unwrap();
    assert_eq!(site.bootstrap_method, 9);
    assert_eq!([site.name, site.descriptor], ["A", "java/lang/Object"]);
}

#[test]
fn a_wrong_index_is_an_error_that_says_what_is_there() {
    let (class, long) = with_constant(5, &[0; 8]);
    let pool = class.pool();
    assert_eq!((pool.count(), pool.iter().count()), (9, 7));
    assert_eq!(pool.utf8(long).unwrap_err().message(), "constant #7 is Long, not Utf8");
    for index in [0, 8, 9, u16::MAX] {
        let message = format!("there is no constant #{index}; expected Class");
        assert_eq!(pool.class_name(PoolIndex(index)).unwrap_err().message(), message);
    }
    let (class, index) = with_constant(15, &[10, 0, 6]);
    let error = class.pool().method_handle(index).unwrap_err();
    assert_eq!(error.message(), "method handle #7 has the unknown kind 10");
}

#[test]
fn a_signalling_nan_keeps_its_bits() {
    let (class, index) = with_constant(4, &[0x7f, 0x80, 0, 1]);
    let Ok(Constant::Float(nan)) = class.pool().get(index) else { panic!() };
    assert_eq!(nan.to_bits(), 0x7f80_0001);
}
