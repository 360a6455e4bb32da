//! The library's native methods, and stand-ins for the few Java methods that would need more of
//! the JDK than is started. Each module has a table from a method's name to a Rust function.

mod arrays;
mod class;
mod math;
mod strict_math;
mod memory_access;
mod object;
mod system;
mod thread;
mod traces;
mod walker;

pub use self::system::system_properties;
use crate::classes::{ClassRef, MethodRef};
use crate::memory::{Ref, Slot, Value};
use crate::vm::{Result, Vm};

/// A method in Rust. It finds its arguments in the top frame.
pub type Native = fn(&mut Vm) -> Result<Slot>;

/// Does nothing, and returns null, zero or `false`.
const NOTHING: Native = |_| Ok(Slot::VOID);
const TRUE: Native = |_| done(true);

/// The Rust function that runs in place of this method, if there is one.
pub fn find(method: MethodRef) -> Option<Native> {
    if !method.class.is_in_library() {
        return None;
    }
    let (class, name) =
        (method.class.name().to_string_lossy(), method.file.name().to_string_lossy());
    let is_native = method.flags.is_native();
    match &*class {
        _ if is_native && matches!(&*name, "registerNatives" | "initIDs") => Some(NOTHING),
        "java/lang/Class" => class::find(&name),
        "java/lang/Math" => math::find(&name),
        "java/lang/StrictMath" => strict_math::find(&name),
        "java/lang/Thread" if is_native => thread::find(&name),
        "jdk/internal/misc/Unsafe" if is_native => memory_access::find(&name),
        _ => [object::find, arrays::find, system::find, traces::find, walker::find]
            .into_iter()
            .find_map(|find| find(&class, &name, is_native)),
    }
}

fn done(result: impl Into<Slot>) -> Result<Slot> {
    Ok(result.into())
}

/// A tuple of the first arguments of a method, `this` included.
trait Arguments {
    fn read(slots: &[Slot]) -> Self;
}

macro_rules! tuples {
    ($(($($type:ident),*))*) => {$(
        impl<$($type: Value),*> Arguments for ($($type,)*) {
            fn read(mut slots: &[Slot]) -> Self {
                ($(take::<$type>(&mut slots),)*)
            }
        }
    )*};
}

tuples! { (A, B) (A, B, C) (A, B, C, D) (A, B, C, D, E) (A, B, C, D, E, F) }

fn take<T: Value>(slots: &mut &[Slot]) -> T {
    let value = slots[0].get();
    *slots = &slots[T::SLOTS..];
    value
}

/// What a native method is called with. The frame is a root, so after anything that may collect,
/// asking again gives the objects' new addresses.
impl Vm {
    fn arguments<T: Arguments>(&self) -> T {
        T::read(self.argument_slots())
    }

    /// `this`, or the first argument of a static method.
    fn first<T: Value>(&self) -> T {
        self.argument_slots()[0].get()
    }

    /// The class whose mirror is the first argument.
    fn first_class(&self) -> ClassRef {
        self.mirrored(self.first())
    }

    fn argument_slots(&self) -> &[Slot] {
        &self.stack.slots[self.stack.frames.last().expect("a method is running").base..]
    }

    /// The mirror of a class, or null.
    fn mirror_or_null(&mut self, class: Option<ClassRef>) -> Result<Ref> {
        class.map_or(Ok(Ref::NULL), |class| self.mirror(class))
    }
}
