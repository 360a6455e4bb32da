//! The intrinsics that depend on minivm's objects, or on an argument that is a constant.

use vm_classfile::AccessFlags;
use vm_cranelift::{Constant, Facts, Intrinsic};
use vm_loader::State;

use super::compilation::Compilation;
use super::constants::{class_known, object_of};
use super::layout::{CURRENT_THREAD, word_of};
use crate::model::{ClassExt, MethodRef, Record, Shape, registry};
use crate::state::Thread;

impl Compilation {
    pub fn intrinsic(
        &mut self,
        thread: &Thread,
        method: MethodRef,
        arguments: &[Facts],
    ) -> Option<Intrinsic> {
        if method.class.loader() != registry().boot() {
            return None;
        }
        let exact_receiver =
            || class_known(thread, arguments.first()?).filter(|it| it.1).map(|it| it.0);
        let class_at = |position: usize| {
            let mirror = object_of(thread, arguments.get(position)?)?;
            (mirror.record().shape == Shape::Mirror).then(|| mirror.as_class())
        };
        let answer = |answer: bool| Intrinsic::Constant(Constant::Int(answer.into()));
        Some(match (method.class.name().as_bytes(), method.name().as_bytes()) {
            (b"java/lang/Object", b"<init>") => exact_receiver()
                .filter(|it| !it.record().has_finalizer)
                .map(|_| Intrinsic::Nothing)?,
            (b"java/lang/Object", b"getClass") => match exact_receiver() {
                Some(class) => Intrinsic::Constant(self.mirror(class)),
                None => Intrinsic::GetClass(Record::MIRROR),
            },
            (b"java/lang/Thread", b"currentThread" | b"currentCarrierThread") => {
                Intrinsic::OfThread(CURRENT_THREAD)
            }
            (b"java/lang/Class", b"isInstance") => Intrinsic::IsInstance(word_of(class_at(0)?)),
            (b"java/lang/Class", b"isAssignableFrom") => {
                answer(class_at(1)?.is_subtype(class_at(0)?))
            }
            (b"java/lang/Class", b"isArray") => answer(class_at(0)?.component().is_some()),
            (b"java/lang/Class", b"isInterface") => answer(class_at(0)?.is_interface()),
            (b"java/lang/Class", b"isPrimitive") => answer(class_at(0)?.is_primitive()),
            (b"java/lang/invoke/MethodHandleImpl", b"isCompileConstant") => {
                answer(arguments.first()?.constant.is_some())
            }
            (b"jdk/internal/misc/Unsafe", b"allocateInstance") => {
                let class = class_at(1).filter(|it| {
                    it.state() == State::Initialized && it.record().shape == Shape::Plain
                })?;
                let is_concrete = class.file().is_some()
                    && !class.flags().intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE);
                is_concrete.then(|| Intrinsic::Allocate(word_of(class)))?
            }
            _ => Intrinsic::of(method.class.name(), method.name(), method.file.descriptor())?,
        })
    }
}
