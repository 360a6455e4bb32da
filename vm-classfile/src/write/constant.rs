//! Encodes constants (JVMS 4.4).

use alloc::vec::Vec;

use crate::encode::{Encode, Put};
use crate::pool::{Constant, Tag};

impl Encode for Tag {
    fn encode(self, out: &mut Vec<u8>) {
        out.push(self as u8);
    }
}

impl Encode for Constant<'_> {
    fn encode(self, out: &mut Vec<u8>) {
        match self {
            Self::Utf8(text) => out.put((Tag::Utf8, text.len() as u16, text.as_bytes())),
            Self::Integer(value) => out.put((Tag::Integer, value)),
            Self::Float(value) => out.put((Tag::Float, value)),
            Self::Long(value) => out.put((Tag::Long, value)),
            Self::Double(value) => out.put((Tag::Double, value)),
            Self::Class { name } => out.put((Tag::Class, name)),
            Self::String { text } => out.put((Tag::String, text)),
            Self::Fieldref { class, name_and_type } => {
                out.put((Tag::Fieldref, class, name_and_type))
            }
            Self::Methodref { class, name_and_type } => {
                out.put((Tag::Methodref, class, name_and_type))
            }
            Self::InterfaceMethodref { class, name_and_type } => {
                out.put((Tag::InterfaceMethodref, class, name_and_type))
            }
            Self::NameAndType { name, descriptor } => out.put((Tag::NameAndType, name, descriptor)),
            Self::MethodHandle { kind, member } => out.put((Tag::MethodHandle, kind, member)),
            Self::MethodType { descriptor } => out.put((Tag::MethodType, descriptor)),
            Self::Dynamic { bootstrap_method, name_and_type } => {
                out.put((Tag::Dynamic, bootstrap_method, name_and_type))
            }
            Self::InvokeDynamic { bootstrap_method, name_and_type } => {
                out.put((Tag::InvokeDynamic, bootstrap_method, name_and_type))
            }
            Self::Module { name } => out.put((Tag::Module, name)),
            Self::Package { name } => out.put((Tag::Package, name)),
        };
    }
}
