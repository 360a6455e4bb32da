//! The writer: from a parsed class back to bytes. To change a class, use the
//! [builder](crate::build).

// Lowest first: a class holds attributes, which hold instructions.
mod constant;
mod instruction;
mod attribute;

use alloc::vec::Vec;

use self::attribute::{Place, put_attributes};
use crate::ClassFile;
use crate::encode::{Header, Put};

/// Encodes a class from its decoded constants, instructions and attributes.
///
/// The result equals the bytes that were parsed. Only what cannot be decoded is copied: unknown,
/// malformed or misplaced attributes, and the code from an illegal instruction on.
///
/// ```
/// # let bytes = vm_classfile::build::ClassBuilder::new("a/B").default_constructor().build()?;
/// let class = vm_classfile::ClassFile::parse(&bytes)?;
/// assert_eq!(vm_classfile::write::encode(&class), bytes);
/// # Ok::<(), vm_classfile::Error>(())
/// ```
pub fn encode(class: &ClassFile<'_>) -> Vec<u8> {
    let mut out = Vec::with_capacity(class.bytes().len());
    out.put(Header(class.version())).put(class.pool().count() as u16);
    for (_, constant) in class.pool().iter() {
        out.put(constant);
    }
    out.put((class.raw_flags(), class.this_class(), class.superclass())).put(class.interfaces());

    out.put(class.fields().len() as u16);
    for field in class.fields() {
        out.put((field.flags(), field.name_index(), field.descriptor_index()));
        put_attributes(&mut out, field.attributes(), Place::Other);
    }
    out.put(class.methods().len() as u16);
    for method in class.methods() {
        out.put((method.raw_flags(), method.name_index(), method.descriptor_index()));
        put_attributes(&mut out, method.attributes(), Place::Method);
    }
    put_attributes(&mut out, class.attributes(), Place::Class);
    out
}
