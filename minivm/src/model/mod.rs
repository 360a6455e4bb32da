//! The object model: values, objects, and what the VM keeps for each class and method.

// Lowest first: a value, its places, classes and their methods, objects, and compiled code.
mod slot;
mod place;
mod root;
mod arena;
mod entry;
mod record;
mod program;
mod method;
mod class;
mod object;
mod field;
mod compiled;

pub use self::class::{
    ClassData, ClassExt, Constant, Linked, LoaderData, REGISTRY, all_statics, registry,
};
pub use self::compiled::{
    CODE, Compiled, Resolutions, is_code_cache_full, note_code_cache_full, note_override,
    sweep_code,
};
pub use self::entry::Entry;
pub use self::field::{Field, Locate, STATIC_TAG, Spot, declared_spot};
pub use self::method::{Method, MethodRef, Runs};
pub use self::object::{ARRAY_ELEMENTS, ARRAY_LENGTH, CLASS, HEADER_SIZE, Object, array_size};
pub use self::place::Place;
pub use self::program::{Code, Landing, Op, Pc, Program, Register, Site};
pub use self::record::{Class, Jvm, Loader, Owner, Record, RecordId, Shape, Strength};
pub use self::root::{Root, take_new_roots};
pub use self::slot::{Scalar, Slot, Storage};
