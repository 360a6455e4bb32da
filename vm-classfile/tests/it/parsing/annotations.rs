//! Annotations, their values and their targets (JVMS 4.7.16 to 4.7.22).

use vm_classfile::PoolIndex;
use vm_classfile::attribute::AttributeValue as Value;
use vm_classfile::build::Attr;

use super::{only_attribute, with_attribute};

/// `@#7(#8 = "#9")`
const ANNOTATION: &[u8] = b"\0\x07\0\x01\0\x08s\0\x09";

#[test]
fn every_kind_of_value_is_read_back() {
    let rows: [(&[u8], &str); 7] = [
        (b"Z\0\x07", "Primitive(Boolean, PoolIndex(7))"),
        (b"J\0\x07", "Primitive(Long, PoolIndex(7))"),
        (b"s\0\x07", "String(PoolIndex(7))"),
        (b"e\0\x07\0\x08", "Enum { descriptor: PoolIndex(7), name: PoolIndex(8) }"),
        (b"c\0\x07", "Class(PoolIndex(7))"),
        (b"@\0\x07\0\0", "Annotation(Annotation { descriptor: PoolIndex(7), elements: [] })"),
        (b"[\0\x02[\0\0s\0\x07", "Array([Array([]), String(PoolIndex(7))])"),
    ];
    for (bytes, expected) in rows {
        let class = with_attribute(Attr::new("AnnotationDefault").bytes(bytes));
        let Value::AnnotationDefault(value) = only_attribute(&class) else { panic!() };
        assert_eq!(format!("{value:?}"), expected);
    }
}

#[test]
fn a_malformed_annotation_fails_only_when_it_is_decoded() {
    let class = with_attribute(Attr::new("AnnotationDefault").bytes(b"V\0\x07"));
    assert!(class.attributes().next().unwrap().decode().is_err());
}

#[test]
fn declarations_and_parameters_have_lists_of_annotations() {
    for visibility in ["Visible", "Invisible"] {
        let name = format!("Runtime{visibility}Annotations");
        let class = with_attribute(Attr::new(&name).u16(1).bytes(ANNOTATION));
        let ((Value::RuntimeVisibleAnnotations(mut all), "Visible")
        | (Value::RuntimeInvisibleAnnotations(mut all), "Invisible")) =
            (only_attribute(&class), visibility)
        else {
            panic!()
        };
        let mut first = all.next().unwrap();
        assert_eq!((first.descriptor.0, first.elements.next().unwrap().name.0), (7, 8));

        let name = format!("Runtime{visibility}ParameterAnnotations");
        let class = with_attribute(Attr::new(&name).u8(2).u16(0).u16(1).bytes(ANNOTATION));
        let ((Value::RuntimeVisibleParameterAnnotations(parameters), "Visible")
        | (Value::RuntimeInvisibleParameterAnnotations(parameters), "Invisible")) =
            (only_attribute(&class), visibility)
        else {
            panic!()
        };
        assert!(parameters.map(|all| all.len()).eq([0, 1]));
    }
}

#[test]
fn every_kind_of_target_is_read_back() {
    let rows: [(&[u8], &str); 10] = [
        (&[0x01, 2], "TypeParameter(2)"),
        (&[0x10, 255, 255], "Supertype(65535)"),
        (&[0x12, 2, 3], "TypeParameterBound { parameter: 2, bound: 3 }"),
        (&[0x15], "Empty"),
        (&[0x16, 2], "FormalParameter(2)"),
        (&[0x17, 0, 2], "Throws(2)"),
        (
            &[0x41, 0, 1, 0, 2, 0, 3, 0, 4],
            "LocalVariable([LocalRange { start: CodeOffset(2), length: 3, slot: LocalSlot(4) }])",
        ),
        (&[0x42, 0, 2], "Catch(2)"),
        (&[0x46, 0, 2], "Offset(CodeOffset(2))"),
        (&[0x4b, 0, 2, 3], "TypeArgument { offset: CodeOffset(2), argument: 3 }"),
    ];
    let names = ["RuntimeVisibleTypeAnnotations", "RuntimeInvisibleTypeAnnotations"];
    for ((target, expected), name) in rows.into_iter().zip(names.into_iter().cycle()) {
        let class =
            with_attribute(Attr::new(name).u16(1).bytes([target, &[1, 3, 5], ANNOTATION].concat()));
        let (Value::RuntimeVisibleTypeAnnotations(mut all)
        | Value::RuntimeInvisibleTypeAnnotations(mut all)) = only_attribute(&class)
        else {
            panic!()
        };
        let found = all.next().unwrap();
        assert_eq!(format!("{:?}", found.target), expected);
        assert_eq!((found.target_type, found.annotation.descriptor), (target[0], PoolIndex(7)));
        assert!(found.path.map(|step| (step.kind, step.argument)).eq([(3, 5)]));
    }
}
