//! Linking (JVMS 5.4, 5.5), over the VM's own class handles.
//!
//! Each stage is a call of its own that returns plain data. Nothing is cached, and nothing needs
//! the class to be verified. The VM implements [`Members`], or uses [`Loader`](crate::Loader).
//!
//! | When | Call |
//! |---|---|
//! | A class is prepared | [`ClassLayout::of_class`], [`Tables::new`] |
//! | An instruction first runs | [`resolve_class`], [`link_new`], [`link_field`], [`link_call`] |
//! | The same, for any instruction | [`link_constant`], with a [`Site`] |
//! | A constant is first loaded | [`resolve_method_handle`], [`resolve_descriptor`] |
//! | A lambda is made | [`Lambda::link`], [`functional_methods`] |
//! | A compiler meets an instruction | the same, on [`LoadedOnly`] |
//! | A call has its receiver | [`Tables::select`], or [`select`] in a VM without tables |
//! | A class is first used | [`initialized_before`], [`initialization_order`] |
//! | Two loaders meet | [`LoaderConstraints`] |
//! | An error is thrown | [`Error::refusal`](crate::Error::refusal), to word it yourself |
//!
//! With a `Loader`, no trait is written by hand. An error names the class that made the reference,
//! and then the target:
//!
//! ```
//! use vm_classfile::build::ClassBuilder;
//! use vm_classfile::instruction::Opcode::{Invokestatic, Return};
//! use vm_classfile::link::{LayoutOptions, Reason};
//! use vm_classfile::{AccessFlags, Loader, OwnedClass, PoolIndex};
//!
//! let object = ClassBuilder::new("java/lang/Object").superclass(PoolIndex(0)).build()?;
//! let api = ClassBuilder::new("Api").field(AccessFlags::PUBLIC, "count", "J").build()?;
//! let main = ClassBuilder::new("Main")
//!     .method(AccessFlags::STATIC, "run", "()V", |code| {
//!         code.invoke(Invokestatic, "Api", "gone", "()V").op(Return);
//!     })
//!     .build()?;
//! let files = [object, api, main].into_iter().map(OwnedClass::parse);
//! let mut loader = Loader::over(files.collect::<Result<Vec<_>, _>>()?);
//!
//! let (main, api) = (loader.load_class("Main")?, loader.load_class("Api")?);
//! let errors = loader.link(main);
//! assert_eq!(
//!     errors[0].to_string(),
//!     "NoSuchMethodError in Main.run()V at 0 (invokestatic): there is no method Api.gone()V"
//! );
//! assert_eq!(errors[0].refusal().map(|it| it.reason()), Some(Reason::NoSuchMember));
//! assert_eq!(loader.layout(api, LayoutOptions::new())?.offset(0), Some(8));
//! # Ok::<(), vm_classfile::Error>(())
//! ```
//!
//! A VM calls the stages one by one:
//!
//! ```
//! use vm_classfile::instruction::Opcode;
//! use vm_classfile::link::{self, Members, Tables};
//! use vm_classfile::pool::MemberRef;
//!
//! /// The first run of an `invokevirtual`. Later ones keep `call` and `slot`.
//! fn dispatch<'t, V: Members<Class: 't, Error: From<vm_classfile::Error>>>(
//!     vm: &mut V,
//!     tables_of: impl Fn(&V::Class) -> &'t Tables<V::Class>,
//!     caller: &V::Class,
//!     method: MemberRef<'_>,
//!     receiver: &V::Class,
//! ) -> Result<link::Member<V::Class>, V::Error> {
//!     let linked = link::link_call(vm, caller, Opcode::Invokevirtual, method);
//!     let call = linked.map_err(vm_classfile::Failure::flatten)?;
//!     let slot = tables_of(&call.holder).slot(vm, &call.method);
//!     Ok(tables_of(receiver).select(vm, &call, slot)?.clone())
//! }
//! ```

// Lowest first: members as data, what a VM is asked, searches, indexes, then resolution, and what
// follows from it for calls, instructions and classes.
mod member;
mod ancestry;
mod members;
mod errors;
mod loaded_only;
mod lookup;
mod inherit;
mod ancestries;
mod access;
mod resolve;
mod call;
mod target;
mod hotspot;
mod select;
mod instruction;
mod constant;
mod lambda;
mod tables;
mod layout;
mod initialize;
mod constraints;

pub use self::access::is_nest_host;
pub use self::ancestries::Ancestries;
pub use self::ancestry::Ancestry;
pub use self::call::{Call, Dispatch};
pub use self::constant::{Resolved, Site, Use, link_constant};
pub use self::constraints::{LoaderConstraints, constrained_types};
pub use self::initialize::{initialization_order, initialized_before};
pub use self::instruction::{
    Handle, WritableFinals, admits_field, link_call, link_field, link_new, resolve_method_handle,
};
pub use self::lambda::{Lambda, functional_methods};
pub use self::layout::{Area, ClassLayout, LayoutOptions};
pub use self::loaded_only::{LoadedOnly, NotLoaded};
pub use self::lookup::is_subtype;
pub use self::member::Member;
pub use self::members::Members;
pub use self::resolve::{Type, resolve_class, resolve_descriptor, resolve_field, resolve_method};
pub use self::select::{implementation, select};
pub use self::tables::Tables;
pub use self::target::Target;
pub use crate::declaration::Declaration;
pub use crate::violation::{Reason, Violation};
