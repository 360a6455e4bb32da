//! Calls to native methods.
//!
//! `unsafe`: `call` hands a buffer to the machine's trampoline. `new` bounds every place in it, and
//! the caller vouches for the function.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use vm_classfile::descriptor::MethodDescriptor;

use crate::env::Env;
use crate::kind::Kind;
use crate::machine::{self, FLOAT_REGISTERS, INTEGER_REGISTERS};
use crate::reference::Ref;

/// JVMS 4.3.3.
const MAX_PARAMETERS: usize = 255;
const REGISTERS: usize = INTEGER_REGISTERS + FLOAT_REGISTERS;

/// Where a native method's arguments go. It is prepared once, and serves any number of calls.
#[derive(Clone, Debug)]
pub struct Signature {
    parameters: Box<[Kind]>,
    /// For each parameter, its index among the trampoline's words.
    places: Box<[u16]>,
    stack_words: usize,
    result: Kind,
}

impl Signature {
    /// Assigns the registers and the stack.
    ///
    /// # Panics
    /// If there are more than 255 parameters, which the format check of a class refuses.
    pub fn new(descriptor: MethodDescriptor<'_>) -> Self {
        let parameters: Box<[_]> = descriptor.parameters().map(Some).map(Kind::of).collect();
        assert!(parameters.len() <= MAX_PARAMETERS, "a method has at most 255 parameters");
        // The environment and the receiver come first.
        let (mut integers, mut floats) = (2..INTEGER_REGISTERS, INTEGER_REGISTERS..REGISTERS);
        let mut stack_words = 0;
        let places = parameters.iter().map(|kind| {
            let register = if kind.is_floating() { floats.next() } else { integers.next() };
            register.unwrap_or_else(|| {
                stack_words += 1;
                REGISTERS + stack_words - 1
            }) as u16
        });
        let places = places.collect();
        let (stack_words, result) = (stack_words.next_multiple_of(2), descriptor.result());
        Self { parameters, places, stack_words, result: Kind::of(result) }
    }

    /// The kinds of the parameters, without the receiver.
    #[inline]
    pub fn parameters(&self) -> &[Kind] {
        &self.parameters
    }

    /// The kind of the result.
    #[inline]
    pub fn result(&self) -> Kind {
        self.result
    }

    /// Calls a native method, and gives its [narrowed](Kind::narrow) result. It allocates nothing.
    ///
    /// `this` is the receiver, or the class of a static method. There is one [word](Kind) for each
    /// parameter, `long` and `double` included. A reference, and a result that is one, is a
    /// [`jobject`](Ref::to_bits). The frame of locals and the thread's state are the caller's job.
    ///
    /// # Panics
    /// If the number of arguments is wrong.
    ///
    /// # Safety
    /// `function` must be a C function of this signature, and be safe to call with these arguments.
    #[inline]
    pub unsafe fn call(
        &self,
        function: NonNull<c_void>,
        env: &Env,
        this: Ref,
        arguments: &[u64],
    ) -> u64 {
        assert_eq!(arguments.len(), self.places.len(), "the number of arguments");
        let mut words = [const { MaybeUninit::<u64>::uninit() }; REGISTERS + MAX_PARAMETERS + 1];
        words[0].write(env.as_raw().expose_provenance() as u64);
        words[1].write(this.to_bits());
        for (&place, &argument) in self.places.iter().zip(arguments) {
            words[usize::from(place)].write(argument);
        }
        // SAFETY: the words that the function takes are set. Only assembly reads the others.
        let returned =
            unsafe { machine::call(function.as_ptr(), words.as_ptr().cast(), self.stack_words) };
        let is_floating = self.result.is_floating();
        self.result.narrow(if is_floating { returned.float.to_bits() } else { returned.integer })
    }
}
