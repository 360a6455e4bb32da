//! The constant pool (JVMS 4.4).
//!
//! ```
//! use vm_classfile::ClassFile;
//! # let bytes = vm_classfile::build::ClassBuilder::new("a/B").default_constructor().build()?;
//!
//! let class = ClassFile::parse(&bytes)?;
//! let pool = class.pool();
//! let used = pool.iter().find_map(|(index, _)| pool.member(index).ok()).unwrap();
//! assert_eq!(format!("{}.{}", used.class, used.name), "java/lang/Object.<init>");
//! # Ok::<(), vm_classfile::Error>(())
//! ```

use core::fmt;

use crate::flaw::{self, FormatFlaw, Usage};
use crate::reader::{array_at, padded_at};
pub use crate::tag::{HandleKind, Tag};
use crate::text::Text;
use crate::{Error, ErrorKind, JavaStr, PoolIndex, Result};

/// A constant as the class file has it. [`Pool`]'s other getters follow its indices.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Constant<'a> {
    Utf8(JavaStr<'a>),
    Integer(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    Class { name: PoolIndex },
    String { text: PoolIndex },
    Fieldref { class: PoolIndex, name_and_type: PoolIndex },
    Methodref { class: PoolIndex, name_and_type: PoolIndex },
    InterfaceMethodref { class: PoolIndex, name_and_type: PoolIndex },
    NameAndType { name: PoolIndex, descriptor: PoolIndex },
    MethodHandle { kind: u8, member: PoolIndex },
    MethodType { descriptor: PoolIndex },
    Dynamic { bootstrap_method: u16, name_and_type: PoolIndex },
    InvokeDynamic { bootstrap_method: u16, name_and_type: PoolIndex },
    Module { name: PoolIndex },
    Package { name: PoolIndex },
}

/// A symbolic reference to a field or a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MemberRef<'a> {
    /// `Fieldref`, `Methodref` or `InterfaceMethodref`.
    pub tag: Tag,
    /// The class constant, for a VM that caches what it has resolved.
    pub class_index: PoolIndex,
    /// The class or array type in which the search starts.
    pub class: JavaStr<'a>,
    /// The member's name.
    pub name: JavaStr<'a>,
    /// The member's descriptor.
    pub descriptor: JavaStr<'a>,
}

/// A dynamic constant or call site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DynamicRef<'a> {
    /// The position in the class's `BootstrapMethods` attribute.
    pub bootstrap_method: u16,
    /// The name that the bootstrap method is given.
    pub name: JavaStr<'a>,
    /// A field descriptor for a constant, a method descriptor for a call site.
    pub descriptor: JavaStr<'a>,
}

/// What the index holds of a constant. The default is that of an unusable index.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Slot {
    /// The position of the tag, which the body follows.
    position: u32,
    /// The first four bytes of the body: two indices, or the length and the start of a text.
    /// In this order a little-endian machine stores both at once.
    second: u16,
    first: u16,
    /// The nearest constant of the same kind before it, or an index past the end.
    pub previous: PoolIndex,
    tag: u8,
}

impl Slot {
    /// The constant whose tag is at this position.
    #[inline]
    pub(crate) fn at(bytes: &[u8], position: usize) -> Self {
        Self::new(&padded_at(bytes, position), position)
    }

    /// `start` is what the file has at `position`.
    #[inline(always)]
    pub(crate) fn new(start: &[u8; 5], position: usize) -> Self {
        let head = u32::from_be_bytes(array_at(start, 1));
        Self {
            position: position as u32,
            second: head as u16,
            first: (head >> 16) as u16,
            previous: PoolIndex(0),
            tag: start[0],
        }
    }

    #[inline]
    pub(crate) const fn tag_byte(self) -> u8 {
        self.tag
    }

    #[inline]
    pub(crate) const fn is(self, tag: Tag) -> bool {
        self.tag == tag as u8
    }

    /// `tags` comes from [`tag_set`].
    #[inline]
    pub(crate) const fn is_any(self, tags: u32) -> bool {
        tags.wrapping_shr(self.tag as u32) & 1 != 0
    }

    #[inline]
    pub(crate) const fn body(self) -> usize {
        self.position as usize + 1
    }

    /// The index with which its body starts.
    #[inline]
    pub(crate) const fn first(self) -> PoolIndex {
        PoolIndex(self.first)
    }

    /// The two indices that make up its body.
    #[inline]
    pub(crate) const fn pair(self) -> (PoolIndex, PoolIndex) {
        (self.first(), PoolIndex(self.second))
    }

    /// The length of a `Utf8` constant's text.
    #[inline]
    pub(crate) const fn text_length(self) -> usize {
        self.first as usize
    }
}

/// The size of a constant, its tag included, apart from a `Utf8`'s text. 0 for an unknown tag.
#[inline]
pub(crate) const fn fixed_size(tag: u8) -> usize {
    const SIZES: [u8; 21] = [0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3];
    if (tag as usize) < SIZES.len() { SIZES[tag as usize] as usize } else { 0 }
}

/// One bit for each of these tags.
pub(crate) const fn tag_set(tags: &[Tag]) -> u32 {
    match tags {
        [] => 0,
        [first, rest @ ..] => 1 << *first as u32 | tag_set(rest),
    }
}

/// A class's constants. Every access is O(1).
#[derive(Clone, Copy)]
pub struct Pool<'a> {
    /// The whole class file.
    pub(crate) bytes: &'a [u8],
    pub(crate) slots: &'a [Slot],
}

impl<'a> Pool<'a> {
    /// One more than the highest index: the class file's `constant_pool_count`.
    #[inline]
    pub const fn count(self) -> usize {
        self.slots.len()
    }

    /// The kind of a constant; `None` for 0, past the end, and after a `long` or `double`.
    #[inline]
    pub fn tag(self, index: PoolIndex) -> Option<Tag> {
        Tag::from_byte(self.slot(index).tag_byte())
    }

    /// The constant at an index.
    pub fn get(self, index: PoolIndex) -> Result<Constant<'a>> {
        self.decode(self.slot(index)).ok_or_else(|| self.wrong(index, "a constant"))
    }

    /// All constants, in order.
    pub fn iter(self) -> impl Iterator<Item = (PoolIndex, Constant<'a>)> + use<'a> {
        self.slots().filter_map(move |(index, slot, _)| Some((index, self.decode(slot)?)))
    }

    /// The text of a `Utf8` constant.
    #[inline]
    pub fn utf8(self, index: PoolIndex) -> Result<JavaStr<'a>> {
        Ok(self.text_of(self.expect(index, Tag::Utf8)?))
    }

    /// The name of a `Class` constant: an internal name, or the descriptor of an array.
    #[inline]
    pub fn class_name(self, index: PoolIndex) -> Result<JavaStr<'a>> {
        self.text_behind(index, Tag::Class)
    }

    /// The text of a `String` constant.
    pub fn string(self, index: PoolIndex) -> Result<JavaStr<'a>> {
        self.text_behind(index, Tag::String)
    }

    /// The descriptor of a `MethodType` constant.
    pub fn method_type(self, index: PoolIndex) -> Result<JavaStr<'a>> {
        self.text_behind(index, Tag::MethodType)
    }

    /// The name of a `Module` constant.
    pub fn module_name(self, index: PoolIndex) -> Result<JavaStr<'a>> {
        self.text_behind(index, Tag::Module)
    }

    /// The name of a `Package` constant, with slashes.
    pub fn package_name(self, index: PoolIndex) -> Result<JavaStr<'a>> {
        self.text_behind(index, Tag::Package)
    }

    /// The name and the descriptor of a `NameAndType` constant.
    #[inline]
    pub fn name_and_type(self, index: PoolIndex) -> Result<(JavaStr<'a>, JavaStr<'a>)> {
        let (name, descriptor) = self.expect(index, Tag::NameAndType)?.pair();
        Ok((self.utf8(name)?, self.utf8(descriptor)?))
    }

    /// A `Fieldref`, `Methodref` or `InterfaceMethodref` constant.
    #[inline]
    pub fn member(self, index: PoolIndex) -> Result<MemberRef<'a>> {
        let Some(tag @ (Tag::Fieldref | Tag::Methodref | Tag::InterfaceMethodref)) =
            self.tag(index)
        else {
            return Err(self.wrong(index, "a field or method reference"));
        };
        let (class_index, name_and_type) = self.slot(index).pair();
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Ok(MemberRef { tag, class_index, class: self.class_name(class_index)?, name, descriptor })
    }

    /// A `MethodHandle` constant: what it does, and to which member.
    pub fn method_handle(self, index: PoolIndex) -> Result<(HandleKind, MemberRef<'a>)> {
        let Ok(Constant::MethodHandle { kind, member }) = self.get(index) else {
            return Err(self.wrong(index, "MethodHandle"));
        };
        Ok((
            HandleKind::from_byte(kind)
                .ok_or_else(|| Error::from(FormatFlaw::UnknownHandle(index, kind)))?,
            self.member(member)?,
        ))
    }

    /// A `Dynamic` or `InvokeDynamic` constant.
    pub fn dynamic(self, index: PoolIndex) -> Result<DynamicRef<'a>> {
        if !matches!(self.tag(index), Some(Tag::Dynamic | Tag::InvokeDynamic)) {
            return Err(self.wrong(index, "Dynamic or InvokeDynamic"));
        }
        let (PoolIndex(bootstrap_method), name_and_type) = self.slot(index).pair();
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Ok(DynamicRef { bootstrap_method, name, descriptor })
    }

    /// All constants, in order and undecoded.
    pub(crate) fn slots(self) -> impl Iterator<Item = (PoolIndex, Slot, Tag)> + use<'a> {
        let numbered = self.slots.iter().zip((0..=u16::MAX).map(PoolIndex));
        numbered.filter_map(|(&slot, index)| Some((index, slot, Tag::from_byte(slot.tag)?)))
    }

    #[inline]
    pub(crate) fn slot(self, index: PoolIndex) -> Slot {
        self.slots.get(index.index()).copied().unwrap_or_default()
    }

    /// Whether the index leads to a constant of this kind.
    #[inline]
    pub(crate) fn has(self, index: PoolIndex, tag: Tag) -> bool {
        self.slots.get(index.index()).is_some_and(|slot| slot.tag == tag as u8)
    }

    #[inline]
    pub(crate) fn expect(self, index: PoolIndex, tag: Tag) -> Result<Slot> {
        self.expect_as(index, tag, Usage::Link)
    }

    #[inline]
    pub(crate) fn expect_as(self, index: PoolIndex, tag: Tag, usage: Usage) -> Result<Slot> {
        let slot = self.slot(index);
        if slot.is(tag) { Ok(slot) } else { Err(wrong_tag(index, slot.tag, tag, usage)) }
    }

    /// The text at an index that the parser has checked; empty in a class that it refused.
    #[inline]
    pub(crate) fn text(self, index: PoolIndex) -> JavaStr<'a> {
        let slot = self.slot(index);
        if slot.is(Tag::Utf8) { self.text_of(slot) } else { JavaStr::default() }
    }

    /// Like a comparison with [`text`](Self::text), but most texts differ in their length.
    #[inline(always)]
    pub(crate) fn text_is(self, index: PoolIndex, text: &str) -> bool {
        self.slot(index).text_length() == text.len() && self.text(index) == text
    }

    #[inline]
    pub(crate) fn text_of(self, utf8: Slot) -> JavaStr<'a> {
        let start = utf8.body() + 2;
        JavaStr::new(self.bytes.get(start..start + utf8.text_length()).unwrap_or_default())
    }

    /// The same text in a class file, for searching.
    #[inline]
    pub(crate) fn searchable(self, utf8: Slot) -> Text<'a> {
        Text::new(self.bytes, utf8.body() + 2, utf8.text_length())
    }

    /// The first byte of the text at an index that the parser has checked. For an empty text it
    /// is the tag of the next constant or part of the flags, and means nothing.
    #[inline]
    pub(crate) fn initial(self, utf8: PoolIndex) -> u8 {
        (self.slot(utf8).second >> 8) as u8
    }

    /// The kind and the member in the body of a `MethodHandle`.
    pub(crate) fn handle(self, slot: Slot) -> (u8, PoolIndex) {
        let [kind, high, low] = array_at(self.bytes, slot.body());
        (kind, PoolIndex(u16::from_be_bytes([high, low])))
    }

    #[inline]
    fn text_behind(self, index: PoolIndex, tag: Tag) -> Result<JavaStr<'a>> {
        self.utf8(self.expect(index, tag)?.first())
    }

    fn decode(self, slot: Slot) -> Option<Constant<'a>> {
        let (bytes, at) = (self.bytes, slot.body());
        let (first, second) = slot.pair();
        let (class, bootstrap_method, name_and_type) = (first, first.0, second);
        Some(match Tag::from_byte(slot.tag_byte())? {
            Tag::Utf8 => Constant::Utf8(self.text_of(slot)),
            Tag::Integer => Constant::Integer(i32::from_be_bytes(array_at(bytes, at))),
            Tag::Float => Constant::Float(f32::from_be_bytes(array_at(bytes, at))),
            Tag::Long => Constant::Long(i64::from_be_bytes(array_at(bytes, at))),
            Tag::Double => Constant::Double(f64::from_be_bytes(array_at(bytes, at))),
            Tag::Class => Constant::Class { name: first },
            Tag::String => Constant::String { text: first },
            Tag::Fieldref => Constant::Fieldref { class, name_and_type },
            Tag::Methodref => Constant::Methodref { class, name_and_type },
            Tag::InterfaceMethodref => Constant::InterfaceMethodref { class, name_and_type },
            Tag::NameAndType => Constant::NameAndType { name: first, descriptor: second },
            Tag::MethodHandle => {
                let (kind, member) = self.handle(slot);
                Constant::MethodHandle { kind, member }
            }
            Tag::MethodType => Constant::MethodType { descriptor: first },
            Tag::Dynamic => Constant::Dynamic { bootstrap_method, name_and_type },
            Tag::InvokeDynamic => Constant::InvokeDynamic { bootstrap_method, name_and_type },
            Tag::Module => Constant::Module { name: first },
            Tag::Package => Constant::Package { name: first },
        })
    }

    #[cold]
    fn wrong(self, index: PoolIndex, expected: &str) -> Error {
        Error::new(ErrorKind::ClassFormat, flaw::wrong(index, self.tag(index), expected))
    }
}

#[cold]
#[inline(never)]
fn wrong_tag(index: PoolIndex, found: u8, expected: Tag, usage: Usage) -> Error {
    FormatFlaw::WrongConstant(usage, index, Tag::from_byte(found), expected).into()
}

impl fmt::Debug for Pool<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Pool").field("count", &self.count()).finish_non_exhaustive()
    }
}
