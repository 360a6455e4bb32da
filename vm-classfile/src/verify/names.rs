//! Numbers for the class names that classes mention, so that types compare as integers.

use alloc::vec;
use alloc::vec::Vec;
use core::hash::{BuildHasher, Hasher};
use core::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::recent::{ROWS, row_of};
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
const _: () = assert!(crate::ClassFile::MAX_SIZE / 5 + KEPT_NAMES + (1 << 20) < Type::MAX_CLASSES);

/// Neighbouring classes mention the same names. Past this many, they are forgotten.
const KEPT_NAMES: usize = 4096;
const KEPT_TEXT: usize = 256 << 10;

#[derive(Debug, Default)]
pub(super) struct Names {
    text: Vec<u8>,
    rows: Vec<Row>,
    table: HashTable<ClassName>,
    hasher: DefaultHashBuilder,
    /// For each of [`row_of`]'s rows, the name that had it last. It spares most hashing.
    recent: Vec<ClassName>,
}

#[derive(Debug)]
struct Row {
    text: Range<u32>,
    hash: u32,
    note: u32,
}

impl Names {
    /// Whether it is time to [`reset`](Self::reset).
    pub fn is_stale(&self) -> bool {
        self.rows.is_empty() || self.rows.len() > KEPT_NAMES || self.text.len() > KEPT_TEXT
    }

    /// Forgets all but the well-known names.
    pub fn reset(&mut self) {
        // A verifier that serves one class should not pay for this table.
        self.recent.clear();
        self.recent.resize(if self.rows.is_empty() { 0 } else { ROWS }, ClassName(0));
        self.text.clear();
        self.rows.clear();
        self.table.clear();
        // Emptying the table takes time in proportion to its capacity.
        self.table.shrink_to(2 * KEPT_NAMES, |_| 0);
        for name in WELL_KNOWN {
            self.find_or_add(JavaStr::new(name.as_bytes()));
        }
    }

    #[inline(always)]
    pub fn intern(&mut self, name: JavaStr<'_>) -> ClassName {
        let row = row_of(name.as_bytes());
        match self.recent.get(row) {
            Some(&known) if self.get(known) == name => known,
            _ => self.look_up(name, row),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, name: JavaStr<'_>, row: usize) -> ClassName {
        let found = self.find_or_add(name);
        if let Some(recent) = self.recent.get_mut(row) {
            *recent = found;
        }
        found
    }

    fn find_or_add(&mut self, name: JavaStr<'_>) -> ClassName {
        let hash = hash_of(&self.hasher, name.as_bytes());
        let is_same = |&known: &ClassName| self.get(known) == name;
        if let Some(&known) = self.table.find(spread(hash), is_same) {
            return known;
        }
        let new = self.add_unlisted(name);
        self.rows[new.0 as usize].hash = hash;
        self.table.insert_unique(spread(hash), new, |it| spread(self.rows[it.0 as usize].hash));
        new
    }

    /// A number that the oracle keeps with a name. It may be left from an earlier class.
    #[inline]
    pub fn note(&mut self, name: ClassName) -> &mut u32 {
        &mut self.rows[name.0 as usize].note
    }

    /// A number for a class that this name need not mean to the class that is being verified.
    pub fn add_unlisted(&mut self, name: JavaStr<'_>) -> ClassName {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(name.as_bytes());
        self.rows.push(Row { text: start..self.text.len() as u32, hash: 0, note: 0 });
        ClassName(self.rows.len() as u32 - 1)
    }

    #[inline]
    pub fn get(&self, name: ClassName) -> JavaStr<'_> {
        let span = &self.rows[name.0 as usize].text;
        JavaStr::new(&self.text[span.start as usize..span.end as usize])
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
