//! Values, the heap, and the collector that moves objects in it.

mod collector;
mod handles;
mod heap;
mod objects;
mod strings;
mod value;

pub use self::handles::{Handle, Handles};
pub use self::heap::{ARRAY_ELEMENTS, ARRAY_LENGTH, CLASS_ID, Global, HEADER_SIZE, Heap};
pub use self::value::{Address, Ref, Slot, Storage, Value};
