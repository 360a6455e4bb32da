//! Calls from the VM to compiled code.

use std::mem;

use vm_classfile::descriptor::ValueKind;

use super::bits::Bits;
use super::native::{self, INTEGER_REGISTERS, Places, REGISTERS};
use crate::{Address, Reference, Thread};

/// How many arguments each entry stub passes on the stack. A method has at most 255.
pub(super) const STACK_WORDS: [usize; 2] = [2, 255];

/// Calls code with the arguments in `words`, and puts its result there. Gives 1 for an exception.
type Entry = unsafe extern "C" fn(thread: *const Thread, code: Address, words: *mut Bits) -> u64;

/// The way into the code of a [`CodeCache`](super::CodeCache).
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    pub(super) entries: [Address; STACK_WORDS.len()],
}

/// An exception that no compiled frame caught.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thrown(pub Reference);

impl Gate {
    /// Runs the method at the address `code`, and gives its result.
    /// The arguments are all read before it starts.
    ///
    /// # Panics
    /// If there are more arguments than a method can have.
    ///
    /// # Safety
    /// - The cache and the thread outlive the call, and `code` is a method in that cache.
    /// - The arguments, with the receiver, and the result are those of the method.
    /// - The method would verify; and all that the [`Runtime`](crate::Runtime) answered and that
    ///   the [`Service`](super::Service) does is true to the VM's objects.
    pub unsafe fn call(
        self,
        thread: *const Thread,
        code: Address,
        arguments: impl IntoIterator<Item = (ValueKind, Bits)>,
        result: Option<ValueKind>,
    ) -> Result<Bits, Thrown> {
        let (mut few, mut many) = ([Bits::VOID; REGISTERS + STACK_WORDS[0]], Vec::new());
        let mut places = Places::default();
        for (kind, bits) in arguments {
            let place = places.next(kind);
            match few.get_mut(place) {
                Some(word) => *word = bits,
                None => many.push(bits),
            }
        }
        assert!(places.on_stack <= STACK_WORDS[1], "no method has that many arguments");
        let (entry, words) = if many.is_empty() {
            (self.entries[0], &mut few[..])
        } else {
            many.splice(..0, few);
            many.resize(REGISTERS + STACK_WORDS[1], Bits::VOID);
            (self.entries[1], &mut many[..])
        };
        // SAFETY: the stub has this signature, and gets as many words as it reads. The caller
        // vouches for the rest.
        let has_thrown = unsafe {
            let entry: Entry = mem::transmute(entry.as_ptr::<()>());
            entry(thread, code, words.as_mut_ptr()) != 0
        };
        match result {
            _ if has_thrown => Err(Thrown(words[0].reference())),
            Some(kind) if native::is_float(kind) => Ok(words[INTEGER_REGISTERS].of_kind(kind)),
            Some(kind) => Ok(words[0].of_kind(kind)),
            None => Ok(Bits::VOID),
        }
    }
}
