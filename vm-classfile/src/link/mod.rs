//! Linking (JVMS 5.4, 5.5), over the VM's own class handles.
//!
//! Each stage is a call of its own that returns plain data. Nothing is cached, and nothing needs
//! the class to be verified. The VM implements [`Members`], or uses [`Loader`](crate::Loader).
//!
//! | When | Call |
//! |---|---|
//! | A class is prepared | [`ClassLayout::of_class`], [`Tables::new`] |
//! | An instruction first runs | [`resolve_class`], [`link_new`], [`link_field`], [`link_call`] |
//! | A constant is first loaded | [`resolve_method_handle`], [`resolve_descriptor`] |
//! | A compiler meets an instruction | the same, on [`LoadedOnly`] |
//! | A call has its receiver | [`Tables::select`], or [`select`] in a VM without tables |
//! | A class is first used | [`initialized_before`], [`initialization_order`] |
//! | Two loaders meet | [`LoaderConstraints`] |
//! | An error is thrown | [`Error::refusal`](crate::Error::refusal), to word it yourself |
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

mod access;
mod ancestries;
mod ancestry;
mod inherit;
mod member;
mod constraints;
mod hotspot;
mod initialize;
mod instruction;
mod layout;
mod loaded_only;
mod lookup;
mod members;
mod refusal;
mod resolve;
mod select;
mod tables;

pub use self::access::is_nest_host;
pub use self::ancestries::Ancestries;
pub use self::ancestry::Ancestry;
pub use self::constraints::LoaderConstraints;
pub use self::initialize::{initialization_order, initialized_before};
pub use self::instruction::{
    Call, Dispatch, Handle, WritableFinals, link_call, link_field, link_new, resolve_method_handle,
};
pub use self::layout::{Area, ClassLayout, LayoutOptions};
pub use self::loaded_only::{LoadedOnly, NotLoaded};
pub use self::lookup::is_subtype;
pub use self::member::{Declaration, Member};
pub use self::members::Members;
pub use self::refusal::{Reason, Refusal};
pub use self::resolve::{Type, resolve_class, resolve_descriptor, resolve_field, resolve_method};
pub use self::select::{Target, select};
pub use self::tables::Tables;

/// The result of a stage that may call back into the VM.
type Linked<T, V> = Result<T, crate::Failure<<V as crate::Hierarchy>::Error>>;
