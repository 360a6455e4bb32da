//! The class as a whole.

use alloc::vec::Vec;
use core::convert::Infallible;

use super::attr::{AttrTable, EncodedAttr};
use super::count::{count, too_large};
use super::member::Member;
use super::pool::PoolBuilder;
use super::stack_map::OBJECT;
use super::{Attr, CodeBuilder, Const, MemberBuilder, stack_map};
use crate::encode::{Header, Put};
use crate::error::error;
use crate::instruction::Opcode;
use crate::verify::Verifier;
use crate::{AccessFlags, ClassFile, Failure, JavaStr, JavaString, PoolIndex, Result, Version};

/// A class under construction: a [new](Self::new) one, or one made [`From`] a parsed class.
#[derive(Clone, Debug)]
pub struct ClassBuilder {
    pool: PoolBuilder,
    version: Version,
    flags: AccessFlags,
    this_class: PoolIndex,
    superclass: PoolIndex,
    interfaces: Vec<PoolIndex>,
    fields: Vec<Member>,
    methods: Vec<Member>,
    attributes: AttrTable,
}

/// Every constant keeps its index. Left unchanged, the class is built byte for byte.
impl From<&ClassFile<'_>> for ClassBuilder {
    fn from(class: &ClassFile<'_>) -> Self {
        Self {
            pool: PoolBuilder::of(class),
            version: class.version(),
            flags: class.raw_flags(),
            this_class: class.this_class(),
            superclass: class.superclass().unwrap_or_default(),
            interfaces: class.interfaces().collect(),
            fields: class.fields().map(Member::of_field).collect(),
            methods: class.methods().map(Member::of_method).collect(),
            attributes: AttrTable::of(class.attributes()),
        }
    }
}

/// The header, the constants and the attributes.
impl ClassBuilder {
    /// An empty public class for Java 17. It extends `java/lang/Object`, unless it is that class.
    pub fn new(name: impl Into<Const>) -> Self {
        let mut pool = PoolBuilder::new();
        let (this_class, object) = (pool.class(name), pool.class(OBJECT));
        Self {
            pool,
            version: Version::of_release(17),
            flags: AccessFlags::PUBLIC | AccessFlags::SUPER,
            this_class,
            superclass: if object == this_class { PoolIndex(0) } else { object },
            interfaces: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
            attributes: AttrTable::default(),
        }
    }

    /// An empty public interface for Java 17.
    pub fn new_interface(name: impl Into<Const>) -> Self {
        let flags = AccessFlags::PUBLIC | AccessFlags::INTERFACE | AccessFlags::ABSTRACT;
        Self { flags, ..Self::new(name) }
    }

    /// Sets the version.
    pub fn version(&mut self, major: u16, minor: u16) -> &mut Self {
        self.version = Version { major, minor };
        self
    }

    /// Sets the version to that of a Java release.
    pub fn release(&mut self, release: u16) -> &mut Self {
        self.version = Version::of_release(release);
        self
    }

    /// Sets the flags.
    pub fn flags(&mut self, flags: AccessFlags) -> &mut Self {
        self.flags = flags;
        self
    }

    /// Changes the name in the class's own constant, so that the references to its members
    /// follow. Descriptors and signatures keep the old name.
    pub fn rename(&mut self, name: impl Into<Const>) -> &mut Self {
        self.replace_constant(self.this_class, Const::class(name))
    }

    /// Makes another constant the class's own. No reference follows.
    pub fn this_class(&mut self, class: impl Into<Const>) -> &mut Self {
        self.this_class = self.pool.class(class);
        self
    }

    /// Sets the superclass. `PoolIndex(0)` means none.
    pub fn superclass(&mut self, class: impl Into<Const>) -> &mut Self {
        self.superclass = self.pool.class(class);
        self
    }

    /// Adds a direct superinterface.
    pub fn interface(&mut self, class: impl Into<Const>) -> &mut Self {
        self.interfaces.push(self.pool.class(class));
        self
    }

    /// Removes the direct superinterface that has this name.
    pub fn remove_interface(&mut self, name: impl AsRef<[u8]>) -> &mut Self {
        let (pool, name) = (self.pool.view(), JavaStr::new(name.as_ref()));
        self.interfaces.retain(|&class| pool.class_name(class) != Ok(name));
        self
    }

    /// Adds a constant unless it is there, and returns its index. Text becomes a `Utf8`.
    pub fn constant(&mut self, constant: impl Into<Const>) -> PoolIndex {
        self.pool.name(constant)
    }

    /// Puts another constant at an index, for all of its users. Both must take the same number
    /// of indices. Text keeps the kind of a `Utf8`, `Class` or `String`.
    pub fn replace_constant(&mut self, index: PoolIndex, constant: impl Into<Const>) -> &mut Self {
        self.pool.replace(index, constant.into());
        self
    }

    /// Adds an attribute, even if there is one of that name.
    pub fn attribute(&mut self, attribute: Attr) -> &mut Self {
        self.attributes.add(&mut self.pool, attribute);
        self
    }

    /// Removes the attributes that have this name.
    pub fn remove_attribute(&mut self, name: impl AsRef<[u8]>) -> &mut Self {
        self.attributes.remove(&self.pool, name.as_ref());
        self
    }
}

/// Fields and methods. Adding one never replaces another. Editing or removing one that is not
/// there is an error.
impl ClassBuilder {
    /// Adds a field.
    pub fn field(
        &mut self,
        flags: AccessFlags,
        name: impl Into<Const>,
        descriptor: impl Into<Const>,
    ) -> &mut Self {
        self.field_with(flags, name, descriptor, |_| {})
    }

    /// Adds a field, to which `edit` may give attributes.
    pub fn field_with(
        &mut self,
        flags: AccessFlags,
        name: impl Into<Const>,
        descriptor: impl Into<Const>,
        edit: impl FnOnce(&mut MemberBuilder<'_>),
    ) -> &mut Self {
        let mut field = Member::new(flags, self.pool.name(name), self.pool.name(descriptor));
        edit(&mut MemberBuilder { pool: &mut self.pool, member: &mut field });
        self.fields.push(field);
        self
    }

    /// Adds a method with a body.
    pub fn method(
        &mut self,
        flags: AccessFlags,
        name: impl Into<Const>,
        descriptor: impl Into<Const>,
        write: impl FnOnce(&mut CodeBuilder<'_>),
    ) -> &mut Self {
        self.method_with(flags, name, descriptor, |method| _ = method.code(write))
    }

    /// Adds a method without a body. The flags should say `ABSTRACT` or `NATIVE`.
    pub fn declare_method(
        &mut self,
        flags: AccessFlags,
        name: impl Into<Const>,
        descriptor: impl Into<Const>,
    ) -> &mut Self {
        self.method_with(flags, name, descriptor, |_| {})
    }

    /// Adds a method, to which `edit` may give a body and attributes.
    pub fn method_with(
        &mut self,
        flags: AccessFlags,
        name: impl Into<Const>,
        descriptor: impl Into<Const>,
        edit: impl FnOnce(&mut MemberBuilder<'_>),
    ) -> &mut Self {
        let mut method = Member::new(flags, self.pool.name(name), self.pool.name(descriptor));
        edit(&mut MemberBuilder { pool: &mut self.pool, member: &mut method });
        self.methods.push(method);
        self
    }

    /// Adds a public constructor that calls that of the superclass set so far.
    pub fn default_constructor(&mut self) -> &mut Self {
        let superclass = self.superclass;
        self.method(AccessFlags::PUBLIC, "<init>", "()V", |code| {
            if superclass.0 != 0 {
                code.op(Opcode::Aload0).invoke(Opcode::Invokespecial, superclass, "<init>", "()V");
            }
            code.op(Opcode::Return);
        })
    }

    /// Changes a field.
    pub fn edit_field(
        &mut self,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
        edit: impl FnOnce(&mut MemberBuilder<'_>),
    ) -> &mut Self {
        if let Some(at) = find(&mut self.pool, &self.fields, name.as_ref(), descriptor.as_ref()) {
            edit(&mut MemberBuilder { pool: &mut self.pool, member: &mut self.fields[at] });
        }
        self
    }

    /// Changes a method.
    pub fn edit_method(
        &mut self,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
        edit: impl FnOnce(&mut MemberBuilder<'_>),
    ) -> &mut Self {
        if let Some(at) = find(&mut self.pool, &self.methods, name.as_ref(), descriptor.as_ref()) {
            edit(&mut MemberBuilder { pool: &mut self.pool, member: &mut self.methods[at] });
        }
        self
    }

    /// Removes a field.
    pub fn remove_field(
        &mut self,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
    ) -> &mut Self {
        if let Some(at) = find(&mut self.pool, &self.fields, name.as_ref(), descriptor.as_ref()) {
            self.fields.remove(at);
        }
        self
    }

    /// Removes a method.
    pub fn remove_method(
        &mut self,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
    ) -> &mut Self {
        if let Some(at) = find(&mut self.pool, &self.methods, name.as_ref(), descriptor.as_ref()) {
            self.methods.remove(at);
        }
        self
    }

    /// Drops the limits and the stack maps of all methods, so that they are computed.
    pub fn recompute(&mut self) -> &mut Self {
        for member in self.methods.iter_mut().filter(|method| method.body.is_some()) {
            MemberBuilder { pool: &mut self.pool, member }.edit_code(|code| _ = code.recompute());
        }
        self
    }
}

/// The result.
impl ClassBuilder {
    /// The class file.
    ///
    /// Where two paths bring different classes to one place, a computed frame says
    /// `java/lang/Object`. If the code then relies on more, use [`build_with`](Self::build_with).
    pub fn build(&self) -> Result<Vec<u8>> {
        let object = |_: JavaStr<'_>, _: JavaStr<'_>| Ok::<_, Infallible>(OBJECT.into());
        self.build_with(object).map_err(|Failure::Java(error)| error)
    }

    /// The class file, with frames computed from the [common superclass](super::common_superclass)
    /// of two classes. `common_superclass` is never asked about arrays.
    pub fn build_with<E>(
        &self,
        common_superclass: impl FnMut(JavaStr<'_>, JavaStr<'_>) -> Result<JavaString, E>,
    ) -> Result<Vec<u8>, Failure<E>> {
        let name = self.pool.view().class_name(self.this_class).unwrap_or_default();
        self.clone().finish(common_superclass).map_err(|failure| match failure {
            Failure::Java(error) => Failure::Java(error.in_class(name)),
            Failure::Vm(error) => Failure::Vm(error),
        })
    }

    fn finish<E>(
        mut self,
        mut common_superclass: impl FnMut(JavaStr<'_>, JavaStr<'_>) -> Result<JavaString, E>,
    ) -> Result<Vec<u8>, Failure<E>> {
        self.update_bootstrap_methods();
        for member in self.fields.iter_mut().chain(&mut self.methods) {
            member.compute_limits(&self.pool).map_err(|error| member.blame(&self.pool, error))?;
        }
        let draft = self.write()?;
        let wants_frames = |method: &Member| {
            method.body.as_ref().is_some_and(|body| stack_map::is_wanted(body, self.version))
        };
        let wanted: Vec<bool> = self.methods.iter().map(wants_frames).collect();
        if !wanted.contains(&true) {
            return Ok(draft);
        }

        // Type inference works on parsed methods, so the class is written once without frames.
        let (draft, mut verifier) = (ClassFile::parse(&draft)?, Verifier::new());
        for ((member, method), wanted) in self.methods.iter_mut().zip(draft.methods()).zip(wanted) {
            if let Some(body) = member.body.as_mut().filter(|_| wanted) {
                let types = verifier.infer_types(method, &mut common_superclass)?;
                stack_map::add(&mut self.pool, body, method, &types)
                    .map_err(|error| method.blame(error))?;
            }
        }
        Ok(self.write()?)
    }

    fn update_bootstrap_methods(&mut self) {
        const NAME: &str = "BootstrapMethods";
        let Some(contents) = self.pool.changed_bootstrap_methods() else { return };
        match self.attributes.position(&self.pool, NAME) {
            Some(position) => self.attributes.0[position].contents = contents,
            None => self.attributes.0.push(EncodedAttr::new(self.pool.name(NAME), contents)),
        }
    }

    fn write(&self) -> Result<Vec<u8>> {
        if let Some(error) = &self.pool.error {
            return Err(error.clone());
        }
        let mut out = Vec::new();
        self.pool.write(out.put(Header(self.version)));
        out.put((self.flags, self.this_class, self.superclass));
        out.put(count(self.interfaces.len(), "interfaces")?);
        out.put_all(self.interfaces.iter().copied());
        for (members, what) in [(&self.fields, "fields"), (&self.methods, "methods")] {
            out.put(count(members.len(), what)?);
            for member in members {
                member.write(&mut out).map_err(|error| member.blame(&self.pool, error))?;
            }
        }
        self.attributes.write(&mut out)?;
        if out.len() > ClassFile::MAX_SIZE { Err(too_large()) } else { Ok(out) }
    }
}

fn find(
    pool: &mut PoolBuilder,
    members: &[Member],
    name: &[u8],
    descriptor: &[u8],
) -> Option<usize> {
    let position = members.iter().position(|member| member.is(pool, name, descriptor));
    let (name, descriptor) = (JavaStr::new(name), JavaStr::new(descriptor));
    position.or_else(|| pool.fail(error!(ClassFormat, "there is no member {name}:{descriptor}")))
}
