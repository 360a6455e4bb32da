//! What is gathered while one method is compiled.

use std::cell::Cell;

use hashbrown::HashMap;
use vm_classfile::CodeOffset;
use vm_cranelift::{Address, Body, Guess, Initialization, MethodWord, Use};

use super::super::entering::ROOM_FOR_EXIT;
use super::super::linking::can_rely_on;
use super::layout::word_of;
use crate::model::{Class, ClassExt, Entry, Method, MethodRef, Op, Resolutions, Slot};
use crate::state::{Frame, Thread, ThreadData};

/// Each time that a method's code is retired, the next is compiled with more care. From these numbers
/// on it has all blocks, then a call for any receiver, and at last no exit at all.
const RETIREMENTS_TO_STOP_PRUNING: u8 = 4;
const RETIREMENTS_TO_STOP_GUESSING: u8 = 8;
const RETIREMENTS_TO_STOP_EXITS: u8 = 24;

/// The most slots of a method with exits, and of one that is inlined.
const LARGEST_FRAME: usize = 512;
pub const LARGEST_INLINED_FRAME: usize = 64;
const _: () = {
    let slots = Method::SPARE_REGISTERS + LARGEST_FRAME + Body::MAX_DEPTH * LARGEST_INLINED_FRAME;
    let frames = Body::MAX_DEPTH + 2;
    assert!(slots * size_of::<Slot>() + frames * size_of::<Frame>() <= ROOM_FOR_EXIT);
};

thread_local! {
    /// Set while only the compiler's own state is in use, which can be thrown away.
    pub static CAN_SURVIVE_PANIC: Cell<bool> = const { Cell::new(false) };
}

/// Where a constant object comes from.
#[derive(Clone, Copy)]
pub struct Origin {
    /// The class that keeps it alive, and so may have roots for what it leads to.
    pub owner: Class,
    /// If it is an array: in how many dimensions its elements stay as they are, once they are set.
    pub stable_dimensions: usize,
}

pub struct Compilation {
    /// The compiler's own thread, which is in native state.
    pub thread: &'static ThreadData,
    pub method: MethodRef,
    retirements: u8,
    pub mortal: Vec<Class>,
    pub assumptions: Vec<&'static Entry>,
    pub resolutions: Resolutions,
    /// By the address of the root.
    pub origins: HashMap<Address, Origin>,
    /// Those for the call that was last asked about.
    pub guesses: Vec<Guess>,
}

impl Compilation {
    pub fn new(thread: &'static ThreadData, method: MethodRef) -> Self {
        let mut compilation = Self {
            thread,
            method,
            retirements: method.retirements(),
            mortal: Vec::new(),
            assumptions: Vec::new(),
            resolutions: Resolutions::new(),
            origins: HashMap::new(),
            guesses: Vec::new(),
        };
        compilation.running(|this, thread| this.keep(thread, method.class));
        compilation
    }

    /// Holds off collections, which move objects and free classes.
    pub fn running<R>(&mut self, work: impl FnOnce(&mut Self, &Thread) -> R) -> R {
        let could_survive = CAN_SURVIVE_PANIC.replace(false);
        let result = self.thread.enter(|thread| work(self, thread));
        CAN_SURVIVE_PANIC.set(could_survive);
        result
    }

    /// Notes a class that the code names, but that its method may not keep alive.
    pub fn keep(&mut self, thread: &Thread, class: Class) {
        if class.record().mark.is_some() && !self.mortal.contains(&class) {
            // The handle lasts until the code is installed.
            thread.mirror(class);
            self.mortal.push(class);
        }
    }

    pub fn has_exits(&self) -> bool {
        self.method.program.get().is_some_and(|it| it.is_profiled())
            && self.method.frame_size <= LARGEST_FRAME
            && self.retirements < RETIREMENTS_TO_STOP_EXITS
    }

    pub fn prunes(&self) -> bool {
        self.retirements < RETIREMENTS_TO_STOP_PRUNING
    }

    pub fn trusts_guesses(&self) -> bool {
        self.retirements < RETIREMENTS_TO_STOP_GUESSING
    }

    pub fn is_first(&self) -> bool {
        self.retirements == 0
    }

    /// The class whose instruction it is.
    pub fn user(&self, site: Use<'_>) -> Class {
        self.method.or_inlined(site.inlined).class
    }

    /// The interpreter's ops for an instruction, if it has a profile.
    pub fn ops_at(
        &self,
        inlined: Option<MethodWord>,
        offset: CodeOffset,
    ) -> impl Iterator<Item = &'static Op> + use<> {
        self.method
            .or_inlined(inlined)
            .program
            .get()
            .into_iter()
            .flat_map(move |program| program.ops_at(offset))
    }

    /// What must happen before an instruction uses a static member of this class.
    pub fn initialization(&self, site: Use<'_>, class: Class) -> Option<Initialization> {
        let flag = Address::of(&class.record().is_initialized);
        (!can_rely_on(self.method.or_inlined(site.inlined), class))
            .then(|| Initialization::new(word_of(class), flag))
    }
}
