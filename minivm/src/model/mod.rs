//! The object model: values, objects, and what the VM keeps for each class and method.

// Lowest first: a value, its places, the code that works on it, classes, and then objects.
mod slot;
mod place;
mod root;
mod program;
mod arena;
mod record;
mod method;
mod class;
mod object;
mod field;

pub use self::class::{
    ClassData, ClassExt, Constant, Linked, LoaderData, REGISTRY, all_statics, registry,
};
pub use self::field::{Field, Locate, Spot, declared_spot};
pub use self::method::{CODE, Method, MethodRef, Runs};
pub use self::object::{ARRAY_ELEMENTS, ARRAY_LENGTH, CLASS, HEADER_SIZE, Object, array_size};
pub use self::place::Place;
pub use self::program::{Code, Landing, Op, Pc, Program, Register, Site};
pub use self::record::{Class, Entry, Jvm, Loader, Record, RecordId, Shape, Strength};
pub use self::root::{Root, take_new_roots};
pub use self::slot::{Scalar, Slot, Storage};
