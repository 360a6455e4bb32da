//! Compiled frames, for the collector, for stack traces and for exceptions.

use vm_classfile::descriptor::{MethodDescriptor, ValueKind};
use vm_classfile::instruction::Opcode;
use vm_cranelift::host::{Frame, Landing, Position};

use super::{Jit, kinds};
use crate::classes::{Bytecode, Site};
use crate::memory::{Ref, Slot};
use crate::runtime::Activity;
use crate::vm::{Unwind, Vm};

/// The compiled frames from one of them down to where the VM called in. There may be none.
///
/// The service puts one in the top frame of the Java stack before it does anything else. The VM
/// runs only inside the service, so each that it finds on that stack is current.
#[derive(Clone, Copy)]
pub struct CompiledFrames {
    pub(super) jit: &'static Jit,
    pub(super) position: Position,
}

impl CompiledFrames {
    fn with_newest<T>(self, read: impl FnOnce(Frame<'_, &'static Bytecode>) -> T) -> Option<T> {
        let cache = &self.jit.cache;
        // SAFETY: the position is that of an upcall that has not returned, or of a caller of it.
        unsafe { cache.frame(self.position) }.map(read)
    }

    /// The instruction that the newest frame is at, and the frames below that one.
    pub fn split(self) -> Option<(&'static Site, Self)> {
        self.with_newest(|frame| {
            let site = &frame.data().sites_from(frame.site().offset())[0];
            (site, Self { position: frame.caller(), ..self })
        })
    }

    /// The instruction that has called the VM.
    pub(super) fn site(self) -> &'static Site {
        self.split().expect("compiled code has called").0
    }

    /// Replaces each reference in the frames with what `visit` makes of it. `arguments` are those
    /// of the newest frame's call, while the VM looks for the method; or else there are none.
    pub fn for_each_root(self, arguments: &mut [Slot], mut visit: impl FnMut(Ref) -> Ref) {
        let cache = &self.jit.cache;
        // SAFETY: as in `with_newest`.
        for frame in unsafe { cache.frames(self.position) } {
            frame.update_roots(|object| visit(object.into()).into());
        }
        if arguments.is_empty() {
            return;
        }
        let mut position = 0;
        for kind in argument_kinds(self.site()) {
            if kind == ValueKind::Reference {
                arguments[position] = visit(arguments[position].get()).into();
            }
            position += kind.slots();
        }
    }
}

/// What a call instruction passes, whether it is resolved or not.
pub(super) fn argument_kinds(site: &'static Site) -> impl Iterator<Item = ValueKind> + Clone {
    let (pool, opcode) = (site.method.class.file().pool(), site.instruction.opcode);
    let index = site.instruction.pool_index().expect("a call has a constant");
    let descriptor = match opcode {
        Opcode::Invokedynamic => pool.dynamic(index).map(|it| it.descriptor),
        _ => pool.member(index).map(|it| it.descriptor),
    };
    let descriptor = descriptor.and_then(MethodDescriptor::parse).expect("it has been compiled");
    kinds(descriptor, !matches!(opcode, Opcode::Invokestatic | Opcode::Invokedynamic))
}

impl Vm {
    /// Drops compiled frames until one catches the exception, or none is left.
    pub(super) fn unwind(&mut self, mut frames: CompiledFrames, mut why: Unwind) -> Landing {
        let base = self.stack.top().base;
        self.stack.slots.truncate(base);
        while let Some((site, older)) = frames.split() {
            self.stack.top().activity = Activity::Compiled(frames);
            let catcher =
                frames.with_newest(|frame| frame.site().has_handlers().then(|| *frame.data()));
            if let (Unwind::Exception, Some(Some(bytecode))) = (why, catcher) {
                match self.find_handler(site.method.class, &bytecode.code, site.instruction.offset)
                {
                    Ok(target) => {
                        let landing = frames.with_newest(|frame| frame.handler(target));
                        return landing.flatten().expect("the handler covers the instruction");
                    }
                    Err(uncaught) => why = uncaught,
                }
            }
            if let (Unwind::Exception, Some(Some(object))) =
                (why, frames.with_newest(|it| it.locked_object()))
            {
                why = self.exit_monitor(object.into()).err().unwrap_or(why);
            }
            frames = older;
        }
        if let Unwind::Exit(status) = why {
            frames.jit.exit.set(Some(status));
        }
        frames.jit.cache.exit(frames.position).expect("the VM called the oldest frame")
    }
}
