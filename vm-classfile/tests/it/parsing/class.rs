//! The header, the members, and the owning handle.

use vm_classfile::build::{Attr, ClassBuilder};
use vm_classfile::{AccessFlags, Bytes, ClassFile, Error, OwnedClass, Version};

use super::built;

#[test]
fn the_header_and_the_members_are_read_back() {
    let mut class = ClassBuilder::new("p/A");
    class.version(69, 65535).superclass("p/B").interface("I").interface("J");
    class.field(AccessFlags::PRIVATE, "x", "I").field(AccessFlags::VOLATILE, "x", "J");
    let class = built(class.declare_method(AccessFlags::NATIVE, "f", "()V").default_constructor());

    assert_eq!(class.version(), Version { major: 69, minor: 65535 });
    assert!(class.version().is_preview());
    assert_eq!(class.name(), "p/A");
    assert_eq!(class.superclass_name().unwrap(), "p/B");
    assert_eq!(Vec::from_iter(class.interface_names()), ["I", "J"]);

    let field = class.find_field("x", "J").unwrap();
    assert_eq!((field.position(), field.flags()), (1, AccessFlags::VOLATILE));
    assert!(class.find_field("x", "Z").is_none() && class.field(2).is_none());
    assert!(class.find_method("f", "()V").unwrap().code().is_none());
    let constructor = class.method(1).unwrap();
    assert!(constructor.is_constructor() && class.method(65536).is_none());
    assert_eq!(constructor.code().unwrap().bytecode().len(), 5);
}

#[test]
fn object_has_no_superclass() {
    assert_eq!(built(&ClassBuilder::new("java/lang/Object")).superclass(), None);
}

#[test]
fn flags_are_those_that_a_vm_goes_by() {
    let mut class = ClassBuilder::new("A");
    class.flags(AccessFlags::INTERFACE).declare_method(AccessFlags::NATIVE, "<clinit>", "()V");
    assert!(!built(class.release(6)).flags().is_abstract());
    let old = built(class.release(5));
    assert!(old.flags().is_abstract() && !old.raw_flags().is_abstract());
    let initializer = old.method(0).unwrap();
    assert_eq!(initializer.flags(), AccessFlags::STATIC);
    assert_eq!(initializer.raw_flags(), AccessFlags::NATIVE);
}

#[test]
fn bits_that_mean_nothing_for_a_class_are_no_modifiers() {
    let mut class = ClassBuilder::new("A");
    let top = built(class.flags(AccessFlags(0x09ef)));
    assert_eq!((top.flags().0, top.modifiers().0), (0x21, 0x01));

    let row = Attr::new("InnerClasses").u16(1).class("A").u32(0).u16(0x0bca);
    assert_eq!(built(class.attribute(row)).modifiers().0, 0x20a);
    assert_eq!(built(class.release(5)).modifiers().0, 0x60a);
}

#[test]
fn an_owned_class_shares_its_bytes_and_crosses_threads() {
    fn shareable<T: Send + Sync + 'static>(value: T) -> T {
        value
    }
    let bytes = Bytes::from(ClassBuilder::new("A").build().unwrap());
    let class = shareable(OwnedClass::parse(bytes.clone()).unwrap());
    assert_eq!([class.bytes().as_ptr(), class.to_bytes().as_ptr()], [bytes.as_ptr(); 2]);
    assert_eq!(std::thread::spawn(move || class.name().to_string()).join().unwrap(), "A");
    shareable(ClassFile::parse(&[]).unwrap_err());
}

#[test]
fn a_borrowed_class_becomes_one_that_outlives_its_buffer() {
    let source = Attr::new("SourceFile").utf8("A.java");
    let bytes = ClassBuilder::new("A").attribute(source).build().unwrap();
    let class = OwnedClass::from(ClassFile::parse(&bytes).unwrap());
    drop(bytes);
    assert_eq!(class.source_file().unwrap(), "A.java");
}

#[test]
fn an_error_is_one_pointer_wide() {
    assert_eq!(size_of::<Result<(), Error>>(), size_of::<usize>());
}
