//! Classes at run time: finding them, and the objects and calls that the VM makes with the JDK's.

// Lowest first: what needs no Java code, then calls, exceptions, and the loading that uses those.
mod known;
mod strings;
mod mirrors;
mod loaders;
mod records;
mod walk;
mod calls;
mod backtrace;
mod exceptions;
mod arrays;
mod boxes;
mod boot;
mod callbacks;

pub use self::backtrace::{Backtrace, element_of};
pub use self::boot::{boot_package_location, boot_packages, open_boot_path};
pub use self::known::{Known, STRINGS};
pub use self::mirrors::modifiers;
pub use self::walk::{Cursor, JavaFrame};
