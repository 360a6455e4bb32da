//! Local, global and weak references.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

use vm_jni::{Globals, Locals, WeakGlobals};

use crate::rules::text;
use crate::toy::Toy;

fn word(number: usize) -> NonZeroUsize {
    NonZeroUsize::new(number).unwrap()
}

#[test]
fn locals_agree_with_a_stack_of_lists() {
    let (locals, mut random) = (Locals::new(), fastrand::Rng::with_seed(1));
    let (mut marks, mut model) = (Vec::new(), Vec::new());
    for step in 1..20_000 {
        match random.u8(..20) {
            0 => marks.push(locals.mark()),
            1 | 2 if !marks.is_empty() => {
                // Sometimes several frames at once.
                let depth = marks.len().saturating_sub(random.usize(1..3));
                locals.release(marks.drain(depth..).next().unwrap());
                model.retain(|&(frame, _, _)| frame <= depth);
            }
            3..8 if !model.is_empty() => {
                let index = model.len() - 1 - random.usize(..model.len().min(8));
                let (_, reference, _) = model.remove(index);
                locals.delete(reference);
                locals.delete(reference);
            }
            _ => model.push((marks.len(), locals.push(word(step)), step)),
        }
        assert_eq!(locals.len(), model.len());
    }
    let mut seen = Vec::new();
    locals.visit(|slot| seen.push(slot.load(Relaxed)));
    seen.sort();
    assert!(seen.len() > 1000 && seen.iter().eq(model.iter().map(|(_, _, step)| step)));
    assert!(model.iter().all(|&(_, it, step)| unsafe { it.get() } == Some(word(step))));
}

#[test]
fn a_loop_that_deletes_does_not_grow() {
    let (locals, mut slots) = (Locals::new(), HashSet::new());
    let mut previous = locals.push(word(1));
    for _ in 0..1000 {
        let (next, inner) = (locals.push(word(2)), locals.mark());
        slots.extend([next, locals.push(word(3))]);
        locals.delete(std::mem::replace(&mut previous, next));
        locals.release(inner);
    }
    assert_eq!(slots.len(), 3);
}

#[test]
fn a_table_frees_each_of_its_own_slots_once() {
    let (globals, weak) = (Globals::new(), WeakGlobals::new());
    let (strong, cleared) = (globals.insert(word(1)), weak.insert(word(2)));
    weak.sweep(|_| None);
    assert_ne!(weak.insert(word(3)), cleared);
    [cleared, cleared, strong].into_iter().for_each(|it| weak.delete(it));
    assert_eq!((globals.len(), weak.len()), (1, 1));
    assert_eq!(weak.insert(word(4)), cleared);
    assert_ne!(weak.insert(word(5)), cleared);
}

#[test]
fn a_weak_reference_lasts_as_long_as_a_strong_one() {
    let (toy, env) = Toy::start();
    let env = env.as_raw();
    unsafe {
        let local = jni!(env, NewStringUTF, c"kept".as_ptr());
        let (global, weak) = (jni!(env, NewGlobalRef, local), jni!(env, NewWeakGlobalRef, local));
        jni!(env, DeleteLocalRef, local);
        assert_eq!(text(env, weak), "kept");
        jni!(env, DeleteGlobalRef, global);
        assert!(
            jni!(env, IsSameObject, weak, null_mut()) && jni!(env, NewLocalRef, weak).is_null()
        );
        jni!(env, DeleteWeakGlobalRef, weak);
    }
    assert!(toy.vm.globals().is_empty() && toy.vm.weak_globals().is_empty());
}

#[test]
fn a_frame_ends_with_all_but_its_result() {
    let (_, env) = Toy::start();
    let (locals, env) = (env.locals(), env.as_raw());
    unsafe {
        // One native method leaves a frame open, and the next pops one that it never pushed.
        let call = locals.mark();
        jni!(env, PushLocalFrame, 4);
        locals.release(call);
        let call = locals.mark();
        let outer = jni!(env, NewStringUTF, c"outer".as_ptr());
        jni!(env, PopLocalFrame, null_mut());

        assert_eq!(jni!(env, PushLocalFrame, 1), 0);
        let class = jni!(env, FindClass, c"OwnError".as_ptr());
        jni!(env, ThrowNew, class, c"makes temporaries".as_ptr());
        assert_eq!(locals.len(), 2);
        let inner = jni!(env, PopLocalFrame, jni!(env, NewStringUTF, c"inner".as_ptr()));
        assert_eq!((text(env, outer) + &text(env, inner), locals.len()), ("outerinner".into(), 2));
        locals.release(call);
    }
    assert!(locals.is_empty());
}
