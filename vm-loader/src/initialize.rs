//! Initialising a class (JVMS 5.5).

use std::vec;

use vm_classfile::link::initialized_before;

use crate::claims::{Claimed, Turn};
use crate::class::State;
use crate::counters::Phase;
use crate::error::{Error, ErrorKind};
use crate::handle::Class;
use crate::placeholders::Task;
use crate::registry::Registry;
use crate::vm::Vm;

const INITIALIZER_ERROR: &str = "java/lang/ExceptionInInitializerError";

/// A class that this thread is initialising. Unless it is finished, dropping this leaves it
/// erroneous. Either way, the threads that wait for it then go on.
struct InProgress<'a, V: Vm> {
    class: Class<V>,
    supertypes: vec::IntoIter<Class<V>>,
    outcome: State,
    _claim: Claimed<'a, V>,
}

impl<V: Vm> Drop for InProgress<'_, V> {
    fn drop(&mut self) {
        self.class.set_state(self.outcome);
    }
}

impl<V: Vm> Registry<V> {
    /// Makes a class ready for use: links it, and runs the initialisers that are due.
    ///
    /// It waits while another thread initialises the class, and returns at once if this one does.
    /// For a class that is ready it is one acquire load.
    #[inline]
    pub fn initialize(&self, thread: &mut V::Thread, class: Class<V>) -> Result<(), V::Error> {
        if class.is_ready_for(thread) { Ok(()) } else { self.initialize_now(thread, class) }
    }

    #[cold]
    fn initialize_now(&self, thread: &mut V::Thread, class: Class<V>) -> Result<(), V::Error> {
        self.link(thread, class)?;
        let mut waiting = Vec::new();
        let result = self.run_initializers(thread, class, &mut waiting);
        if let Err(thrown) = &result {
            while let Some(failed) = waiting.pop() {
                self.remember_failure(thread, failed.class, thrown);
            }
        }
        result
    }

    /// Depth first, on a stack of our own. After an error, that has the classes that it fails.
    fn run_initializers<'a>(
        &'a self,
        thread: &mut V::Thread,
        class: Class<V>,
        waiting: &mut Vec<InProgress<'a, V>>,
    ) -> Result<(), V::Error> {
        self.start(thread, class, waiting)?;
        while let Some(innermost) = waiting.last_mut() {
            if let Some(supertype) =
                innermost.supertypes.find(|it| it.state() != State::Initialized)
            {
                self.start(thread, supertype, waiting)?;
                continue;
            }
            let class = innermost.class;
            let ran = self.options.timed::<V, _>(thread, Phase::Initialize, |thread| {
                V::run_initializer(thread, class)
            });
            match ran {
                Ok(()) => innermost.outcome = State::Initialized,
                Err(ref thrown) => self.remember_failure(thread, class, thrown),
            }
            waiting.pop();
            ran.map_err(|thrown| match V::describe(thread, &thrown) {
                Some(error) if !error.kind().is_error() => V::throw(
                    thread,
                    &Error::new(ErrorKind::Linkage, INITIALIZER_ERROR),
                    Some(thrown),
                ),
                _ => thrown,
            })?;
        }
        Ok(())
    }

    /// Steps 1 to 6: puts the class on the stack, if it is this thread's to initialise.
    fn start<'a>(
        &'a self,
        thread: &mut V::Thread,
        class: Class<V>,
        waiting: &mut Vec<InProgress<'a, V>>,
    ) -> Result<(), V::Error> {
        let settled = || Some(class.state()).filter(|&state| state > State::Initializing);
        match self.take_turn(thread, Task::Initialize(class), settled) {
            Turn::Done(State::Erroneous) => Err(self.throw_failed_before(thread, class)),
            Turn::Done(_) | Turn::Nested => Ok(()),
            Turn::Ours(_claim) => {
                class.record().lazy.initializer.keep_first(V::thread_id(thread));
                class.set_state(State::Initializing);
                let supertypes = initialized_before(&self.hierarchy(), &class).into_iter();
                waiting.push(InProgress { class, supertypes, outcome: State::Erroneous, _claim });
                V::set_constant_fields(thread, class)
            }
        }
    }

    /// The exception itself would keep its stack's classes alive, so HotSpot keeps only its text.
    #[cold]
    fn remember_failure(&self, thread: &mut V::Thread, class: Class<V>, thrown: &V::Error) {
        let Some(error) = V::describe(thread, thrown) else { return };
        let text = format!("Exception {error} [in thread \"{}\"]", V::thread_name(thread));
        let summary = Error::new(ErrorKind::Linkage, INITIALIZER_ERROR).with_message(text);
        V::initialization_failed(
            thread,
            class,
            thrown,
            class.record().lazy.failure.keep_first(summary),
        );
    }

    #[cold]
    fn throw_failed_before(&self, thread: &mut V::Thread, class: Class<V>) -> V::Error {
        let cause = class.record().lazy.failure.get().map(|it| V::throw_summary(thread, class, it));
        let message = format_args!("Could not initialize class {class}");
        V::throw(thread, &Error::linkage(vm_classfile::ErrorKind::NoClassDefFound, message), cause)
    }
}
