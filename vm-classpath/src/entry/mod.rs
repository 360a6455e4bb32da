//! What one element of a class path is.

// Lowest first: the values that an entry hands out, then the trait.
mod buffer;
mod member;
mod name_order;
mod class_list;
mod contract;

pub use buffer::ReadBuffer;
pub(crate) use buffer::{MAX_INFLATION, first_bytes};
pub use class_list::{ClassList, ListedClass};
pub(crate) use contract::not_listed;
pub use contract::{Entry, EntryKind};
pub use member::Member;
pub(crate) use member::sorted_by_name;
