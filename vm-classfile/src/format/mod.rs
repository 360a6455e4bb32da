//! The format check (JVMS 4.8), with HotSpot's leniency towards old class versions.

mod attributes;
mod code;
mod constants;
mod flags;
mod inner_classes;
mod malformed;
mod members;
mod names;
mod utf8;
mod version;

use alloc::vec::Vec;

pub use self::malformed::Malformed;
use self::names::{Role, Spelling};
pub use self::version::check_version;
use crate::attribute::AttributeKind;
use crate::error::{ensure, error};
use crate::pool::{Pool, Tag};
use crate::{ClassFile, Error, JavaStr, Options, PoolIndex, Result};

/// Checks the format of classes. It is only scratch memory: keep one for each thread.
#[derive(Debug, Default)]
pub struct FormatChecker {
    /// For each constant, what has been learnt about its text.
    facts: Vec<TextFacts>,
    /// The texts of the pool, joined.
    text: Vec<u8>,
    /// The constants that have further rules.
    indices: Vec<PoolIndex>,
    /// Sort keys, for finding duplicates.
    keys: Vec<u64>,
    more_keys: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Default)]
struct TextFacts {
    /// The roles in which it is known to be legal, one bit each.
    roles: u8,
    attribute: Option<AttributeKind>,
    /// As a method descriptor.
    parameter_slots: u16,
}

impl FormatChecker {
    /// A checker that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Checks all that a VM checks before it loads the supertypes. `name` is the name under
    /// which the class was asked for, if any.
    pub fn check(
        &mut self,
        class: &ClassFile<'_>,
        name: Option<JavaStr<'_>>,
        options: Options,
    ) -> Result<()> {
        let checked = self.begin(class).all(name, options);
        checked.map_err(|error| error.in_class(name.unwrap_or(class.name())))
    }

    #[inline]
    fn begin<'a>(&'a mut self, class: &'a ClassFile<'a>) -> Check<'a> {
        let pool = class.pool();
        self.facts.clear();
        self.facts.resize(pool.count(), TextFacts::default());
        let release = class.version().release();
        let spelling = if release < 5 { Spelling::Identifiers } else { Spelling::Free };
        Check { class, pool, release, spelling, scratch: self }
    }
}

/// The check of one class.
struct Check<'a> {
    class: &'a ClassFile<'a>,
    pool: Pool<'a>,
    /// The Java release of the class's version, which decides the rules.
    release: u16,
    spelling: Spelling,
    scratch: &'a mut FormatChecker,
}

impl<'a> Check<'a> {
    fn all(&mut self, asked_for: Option<JavaStr<'_>>, options: Options) -> Result<()> {
        let bootstrap_methods_needed = self.start(asked_for, options)?;
        if options.trusted {
            return Ok(());
        }
        self.supertype_names()?;
        self.fields()?;
        self.methods()?;
        self.class_attributes(bootstrap_methods_needed)
    }

    /// Checks up to the class's own name. Returns how many bootstrap methods the constants need.
    fn start(&mut self, asked_for: Option<JavaStr<'_>>, options: Options) -> Result<usize> {
        let class = self.class;
        check_version(class.bytes(), options)?;
        if options.trusted {
            return self.own_name(asked_for).map(|()| 0);
        }
        let is_module = flags::is_module(class.flags(), self.release);
        let bootstrap_methods_needed = if is_module { 0 } else { self.constants()? };
        flags::check_class(class.raw_flags(), self.release)?;
        self.own_name(asked_for)?;
        Ok(bootstrap_methods_needed)
    }

    fn own_name(&self, asked_for: Option<JavaStr<'_>>) -> Result<()> {
        let name = self.class.name();
        ensure!(!is_array(name), ClassFormat, "the class is named like an array");
        let expected = asked_for.unwrap_or(name);
        ensure!(name == expected, NoClassDefFound, "{expected} (wrong name: {name})");
        Ok(())
    }

    fn supertype_names(&mut self) -> Result<()> {
        let class = self.class;
        let is_object = class.name() == "java/lang/Object";
        match class.superclass_name() {
            None => ensure!(is_object, ClassFormat, "only java/lang/Object has no superclass"),
            Some(name) => {
                ensure!(!is_array(name), ClassFormat, "the superclass {name} is an array");
                let legal = !class.flags().is_interface() || name == "java/lang/Object";
                ensure!(legal, ClassFormat, "an interface has the superclass {name}");
            }
        }
        for name in class.interface_names() {
            ensure!(!is_array(name), ClassFormat, "the superinterface {name} is an array");
            ensure!(!is_object, ClassFormat, "java/lang/Object has a superinterface");
        }
        let pool = self.pool;
        let names = class.interfaces().map(|index| (pool.first(pool.slot(index)), PoolIndex(0)));
        match self.find_duplicate(names) {
            Some((name, _)) => {
                Err(error!(ClassFormat, "the superinterface {name} is listed twice"))
            }
            None => Ok(()),
        }
    }

    /// Checks that an index leads to text that is legal in a role, unless that is known already.
    #[inline(always)]
    fn text_as(&mut self, index: PoolIndex, role: Role) -> Result<()> {
        let known =
            self.scratch.facts.get(index.index()).is_some_and(|f| f.roles & role.bit() != 0);
        if known { Ok(()) } else { self.learn(index, role) }
    }

    /// Inlined, so that each caller gets the code for its own role.
    #[inline(always)]
    fn learn(&mut self, index: PoolIndex, role: Role) -> Result<()> {
        let text = self.pool.searchable(self.pool.expect(index, Tag::Utf8)?);
        let (facts, spelling) = (&mut self.scratch.facts[index.index()], self.spelling);
        let legal = match role {
            Role::ClassName => spelling.is_class_name(text),
            Role::FieldName => spelling.is_field_name(text),
            Role::MethodName => spelling.is_method_name(text),
            Role::FieldDescriptor => spelling.is_field_descriptor(text),
            Role::MethodDescriptor => {
                let slots = spelling.parameter_slots(text);
                facts.parameter_slots = slots.unwrap_or(0);
                slots.is_some()
            }
        };
        facts.roles |= role.bit();
        if legal { Ok(()) } else { Err(illegal(self.pool.text(index), role)) }
    }

    /// Finds two equal pairs of `Utf8` constants. Equal text may stand at different indices.
    fn find_duplicate(
        &mut self,
        pairs: impl ExactSizeIterator<Item = (PoolIndex, PoolIndex)>,
    ) -> Option<(JavaStr<'a>, JavaStr<'a>)> {
        if pairs.len() < 2 {
            return None;
        }
        let pool = self.pool;
        let keys = &mut self.scratch.keys;
        keys.clear();
        // A cheap digest above the two indices tells most pairs apart without their text.
        keys.extend(pairs.map(|(first, second)| {
            let digest = digest(pool.text(first)) << 16 | digest(pool.text(second));
            digest << 32 | u64::from(first.0) << 16 | u64::from(second.0)
        }));
        keys.sort_unstable();
        let texts = |key: &u64| {
            (pool.text(PoolIndex((key >> 16) as u16)), pool.text(PoolIndex(*key as u16)))
        };
        for alike in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|run| run.len() > 1) {
            alike.sort_unstable_by_key(texts);
            if let Some(twins) = alike.windows(2).find(|pair| texts(&pair[0]) == texts(&pair[1])) {
                return Some(texts(&twins[0]));
            }
        }
        None
    }

    #[inline]
    fn optional(&self, index: Option<PoolIndex>, tag: Tag) -> Result<()> {
        index.map_or(Ok(()), |index| self.pool.expect(index, tag).map(drop))
    }
}

/// 16 bits that equal texts share.
#[inline]
fn digest(text: JavaStr<'_>) -> u64 {
    let bytes = text.as_bytes();
    let at = |position: usize| u64::from(bytes.get(position).copied().unwrap_or(0));
    let length = bytes.len();
    ((length as u64) << 10 ^ at(length / 2) << 5 ^ at(length.wrapping_sub(1))) & 0xffff
}

#[cold]
fn illegal(text: JavaStr<'_>, role: Role) -> Error {
    error!(ClassFormat, "{text:?} is not a legal {role}")
}

fn is_array(name: JavaStr<'_>) -> bool {
    name.as_bytes().starts_with(b"[")
}
