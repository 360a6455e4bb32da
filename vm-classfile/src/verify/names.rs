//! Numbers for the class names that one class mentions, so that types compare as integers.

use alloc::vec;
use alloc::vec::Vec;
use core::hash::{BuildHasher, Hasher};
use core::ops::Range;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::ty::{ClassName, Type};
use crate::flaw::TypeName;
use crate::{CodeOffset, JavaStr, JavaString};

/// In the order of the constants of [`Type`].
const WELL_KNOWN: [&str; 8] = [
    "java/lang/Object",
    "java/lang/String",
    "java/lang/Class",
    "java/lang/Throwable",
    "java/lang/invoke/MethodHandle",
    "java/lang/invoke/MethodType",
    "java/lang/Cloneable",
    "java/io/Serializable",
];

// Nearly every name takes five bytes of a class file, so the numbers cannot run out.
const _: () = assert!(crate::ClassFile::MAX_SIZE / 5 + (1 << 20) < Type::MAX_CLASSES);

/// Emptying the table takes time in proportion to its capacity, so a larger one is given up.
const KEPT_CAPACITY: usize = 1024;

#[derive(Debug, Default)]
pub(super) struct Names {
    text: Vec<u8>,
    spans: Vec<Range<u32>>,
    /// Each name with its hash.
    table: HashTable<(ClassName, u32)>,
    hasher: DefaultHashBuilder,
    well_known_hashes: [u32; WELL_KNOWN.len()],
}

impl Names {
    /// Forgets all but the well-known names.
    pub fn reset(&mut self) {
        self.table.clear();
        if self.table.capacity() > KEPT_CAPACITY {
            self.table = HashTable::new();
        }
        if self.spans.is_empty() {
            for (name, hash) in WELL_KNOWN.into_iter().zip(&mut self.well_known_hashes) {
                append(&mut self.text, &mut self.spans, JavaStr::new(name.as_bytes()));
                *hash = hash_of(&self.hasher, name.as_bytes());
            }
        }
        self.spans.truncate(WELL_KNOWN.len());
        self.text.truncate(self.spans[WELL_KNOWN.len() - 1].end as usize);
        for (number, hash) in (0..).zip(self.well_known_hashes) {
            self.table.insert_unique(spread(hash), (ClassName(number), hash), |it| spread(it.1));
        }
    }

    #[inline]
    pub fn intern(&mut self, name: JavaStr<'_>) -> ClassName {
        let hash = hash_of(&self.hasher, name.as_bytes());
        let (text, spans) = (&mut self.text, &mut self.spans);
        let is_same =
            |&(known, known_hash): &_| known_hash == hash && slice(text, spans, known) == name;
        match self.table.entry(spread(hash), is_same, |&(_, hash)| spread(hash)) {
            Entry::Occupied(known) => known.get().0,
            Entry::Vacant(free) => free.insert((append(text, spans, name), hash)).get().0,
        }
    }

    /// A number for a class that this name need not mean to the class that is being verified.
    pub fn add_unlisted(&mut self, name: JavaStr<'_>) -> ClassName {
        append(&mut self.text, &mut self.spans, name)
    }

    pub fn get(&self, name: ClassName) -> JavaStr<'_> {
        slice(&self.text, &self.spans, name)
    }

    /// The name that a `Class` constant has for this class or array type.
    pub fn constant_name(&self, ty: Type) -> JavaString {
        let mut text = vec![b'['; ty.dimensions() as usize];
        match ty.element().class_name() {
            Some(name) if ty.is_array() => {
                text.extend([b"L", self.get(name).as_bytes(), b";"].concat());
            }
            Some(name) => text.extend(self.get(name).as_bytes()),
            None => text.push(b"?IF?J?D?ZBCS"[ty.element().0 as usize]),
        }
        JavaString::from_bytes(text)
    }

    /// A type, for a flaw to keep.
    #[cold]
    pub fn type_name(&self, ty: Type) -> TypeName {
        match ty {
            Type::TOP => TypeName::Top,
            Type::VOID => TypeName::Void,
            Type::INT => TypeName::Int,
            Type::FLOAT => TypeName::Float,
            Type::LONG => TypeName::Long,
            Type::DOUBLE => TypeName::Double,
            Type::NULL => TypeName::Null,
            Type::UNINITIALIZED_THIS => TypeName::UninitializedThis,
            _ if ty == Type::LONG.high_half() => TypeName::LongHalf,
            _ if ty == Type::DOUBLE.high_half() => TypeName::DoubleHalf,
            _ if ty.is_reference() => TypeName::Object(self.constant_name(ty)),
            _ => match ty.allocation_site() {
                Some(site) => TypeName::Uninitialized(CodeOffset(site as u32)),
                None => TypeName::ReturnAddress,
            },
        }
    }
}

#[inline]
fn hash_of(hasher: &DefaultHashBuilder, name: &[u8]) -> u32 {
    let mut hasher = hasher.build_hasher();
    hasher.write(name);
    hasher.finish() as u32
}

/// The table takes its position from the low bits and its filter from the high ones.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[inline]
fn slice<'a>(text: &'a [u8], spans: &[Range<u32>], name: ClassName) -> JavaStr<'a> {
    let span = &spans[name.0 as usize];
    JavaStr::new(&text[span.start as usize..span.end as usize])
}

#[inline]
fn append(text: &mut Vec<u8>, spans: &mut Vec<Range<u32>>, name: JavaStr<'_>) -> ClassName {
    let start = text.len() as u32;
    text.extend_from_slice(name.as_bytes());
    spans.push(start..text.len() as u32);
    ClassName(spans.len() as u32 - 1)
}
