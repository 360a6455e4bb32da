//! The compiler as the backend of a sweep.

use vm_classfile::instruction::Opcode;
use vm_classfile::link::{self, Dispatch, LayoutOptions, WritableFinals};
use vm_classfile::pool::{MemberRef, Tag};
use vm_classfile::{JavaStr, Method};
use vm_classpath::sweep::{Backend, BackendError, ClassId, Classes, Context};

use crate::escape::Escaped;
use crate::{
    Address, Callee, ClassWord, Compiler, Field, Layout, Listing, MethodWord, Options, Request,
    Runtime, Use, VtableOffset, WriteBarrier,
};

/// Stands for the addresses that a VM would give. Like those, it takes all of 64 bits to write.
const SOMEWHERE: Address = Address(0x7f00_0000_0000);
/// Where a class has its vtable.
const VTABLE: usize = 64;

/// Compiles each method of a sweep, and keeps no code.
///
/// It stands for a VM of many threads with a card table, which has loaded and initialised every
/// class that can be found. What cannot be linked is compiled as unresolved, and is no problem.
///
/// ```no_run
/// use std::ops::ControlFlow;
/// use vm_classpath::sweep::Sweep;
/// use vm_classpath::{ClassPath, Jdk};
/// use vm_cranelift::sweep::Cranelift;
/// use vm_cranelift::{Listing, Options};
///
/// let jdk = Jdk::open("/usr/lib/jvm/default-java")?;
/// let opened = ClassPath::builder().jdk(&jdk).targets(["app.jar"]).open()?;
/// let backend = Cranelift::new(Options::new()).listing(Listing::Assembly);
/// Sweep::new(&opened).plan()?.run(&backend, |verdict| {
///     print!("{}", verdict.output());
///     ControlFlow::Continue(())
/// })?;
/// # Ok::<(), vm_classpath::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Cranelift {
    options: Options,
    listing: Option<Listing>,
}

impl Cranelift {
    /// A backend whose compilers have these settings.
    pub fn new(options: Options) -> Self {
        Self { options, listing: None }
    }

    /// Adds a listing of each method to its class's output.
    pub fn listing(mut self, listing: impl Into<Option<Listing>>) -> Self {
        self.listing = listing.into();
        self
    }
}

impl Backend for Cranelift {
    type Worker = Compiler;

    fn worker(&self) -> Compiler {
        Compiler::new(self.options)
    }

    fn method(
        &self,
        compiler: &mut Compiler,
        class: &mut Context<'_>,
        method: Method<'_>,
    ) -> Result<(), BackendError> {
        let mut runtime = Linked { from: class.id(), classes: class.classes() };
        let compiled =
            compiler.compile(Request::new(method).listing(self.listing), &mut runtime)?;
        class.compiled(compiled.bytes().len());
        if let Some(listing) = compiled.listing() {
            let (owner, name, descriptor) =
                (method.class().name(), method.name(), method.descriptor());
            let title = Escaped(format_args!("{owner}.{name}{descriptor}"));
            class.print(format_args!("; {title}\n{listing}\n"));
        }
        Ok(())
    }

    fn compiles(&self) -> bool {
        true
    }
}

/// Answers from the sweep's classes. It loads them, so that the code does not depend on how far
/// other workers have come.
struct Linked<'a, 'sweep> {
    from: ClassId,
    classes: &'a mut Classes<'sweep>,
}

fn address_for(site: Use<'_>) -> Address {
    SOMEWHERE.plus(8 * i64::from(site.index.0))
}

impl Runtime for Linked<'_, '_> {
    fn layout(&self) -> Layout {
        let cards = WriteBarrier::Cards { base: SOMEWHERE, shift: 9 };
        Layout::new().boolean_array(ClassWord(SOMEWHERE.0)).write_barrier(cards)
    }

    fn field(&mut self, site: Use<'_>, reference: MemberRef<'_>) -> Option<Field> {
        let writable = WritableFinals::of(site.method);
        let member =
            link::link_field(self.classes, &self.from, site.opcode, reference, writable).ok()?;
        let offset = self
            .classes
            .layout(*member.class(), LayoutOptions::new())
            .ok()?
            .offset(member.position())?;
        let field = match member.flags().is_static() {
            true => Field::at_address(address_for(site)),
            false => Field::at_offset(offset),
        };
        Some(field.volatile(member.flags().is_volatile()))
    }

    fn callee(&mut self, site: Use<'_>, reference: MemberRef<'_>) -> Option<Callee> {
        let call = link::link_call(self.classes, &self.from, site.opcode, reference).ok()?;
        let word = MethodWord(address_for(site).0);
        let callee = match call.dispatch {
            Dispatch::Polymorphic => None,
            // The receiver's class must be checked, however the method is found.
            _ if call.interface.is_some() => Some(Callee::selected(word)),
            Dispatch::Virtual => {
                let slot = self.classes.tables(call.holder).slot(self.classes, &call.method)?;
                Some(Callee::in_vtable(VtableOffset(i32::try_from(VTABLE + 8 * slot).ok()?)))
            }
            _ => Some(Callee::direct(word)),
        };
        Some(callee?.native(call.method.flags().is_native()))
    }

    fn class(&mut self, site: Use<'_>, name: JavaStr<'_>) -> Option<ClassWord> {
        let is_linked = match site.opcode {
            Opcode::New => link::link_new(self.classes, &self.from, name).is_ok(),
            _ => link::resolve_class(self.classes, &self.from, name).is_ok(),
        };
        is_linked.then(|| ClassWord(address_for(site).0))
    }

    fn constant(&mut self, site: Use<'_>) -> Option<Address> {
        let pool = site.method.class().pool();
        match pool.tag(site.index)? {
            Tag::String => Some(address_for(site)),
            Tag::Class => {
                self.class(site, pool.class_name(site.index).ok()?).map(|_| address_for(site))
            }
            _ => None,
        }
    }

    fn resolution(&mut self, site: Use<'_>) -> Option<Address> {
        Some(address_for(site))
    }
}
