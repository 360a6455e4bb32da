//! `StackWalker`. The JDK's own stream asks for frames a batch at a time. Between batches Java code
//! runs on the same stack, so the walk is parked.

use vm_stackwalk::{MethodFlags, Mode, ParkedWalks, Token, WalkOptions, Walker};

use super::arguments::Argument;
use crate::classes::{Cursor, JavaFrame};
use crate::execution::TARGET;
use crate::invoke::method_flags;
use crate::model::{Class, ClassExt, Method, MethodRef, Slot};
use crate::process::release;
use crate::state::{Handle, Result, Thread, Thrown, Value};

const TRAVERSAL: &str = "java/lang/StackStreamFactory$AbstractStackWalker";
/// Set for `getCallerClass`, up to Java 21.
const FOR_CALLER: u64 = 4;

type Walks = ParkedWalks<Walker<Cursor>, 64>;

fn with_walks<R>(thread: &Thread, work: impl FnOnce(&mut Walks) -> R) -> R {
    let mut walks = thread.data().stack_walks.borrow_mut();
    let walks = walks.get_or_insert_with(|| Box::new(Walks::new(1)));
    work(walks.downcast_mut().expect("only this has set it"))
}

/// Where the next frames go.
struct Batch {
    mode: u64,
    /// What the JDK has passed for the size.
    size: i32,
    start: i32,
    array: Handle,
}

impl Batch {
    fn new(thread: &mut Thread, mode: Slot, rest: &[Slot]) -> Result<Self> {
        let array = Handle::from_word(thread, rest[2].0)?;
        Ok(Self { mode: mode.0 as u32 as u64, size: rest[0].get(), start: rest[1].get(), array })
    }

    /// It gives what the JDK expects: the number of frames, or the index after them.
    fn fill(&self, thread: &mut Thread, token: Token) -> Result<i32> {
        let count = if release().has_frame_infos() { self.size - self.start } else { self.size };
        if self.start < 0 || count < 0 || (self.start + count) as usize > self.array.length() {
            return Err(thread.throw_illegal_argument("not enough space in buffers"));
        }
        let mut frames = Vec::new();
        with_walks(thread, |walks| {
            walks.get_mut(token)?.fill_in_frames(&mut frames, 0, count as usize)
        })
        .map_err(|error| throw(thread, &error))?;
        for (index, &frame) in (self.start as usize..).zip(&frames) {
            thread.scope(|thread| self.put(thread, index, frame))?;
        }
        Ok(frames.len() as i32 + if release().has_frame_infos() { 0 } else { self.start })
    }

    fn put(&self, thread: &mut Thread, index: usize, frame: JavaFrame) -> Result<()> {
        let (method, mode) = (*frame.method(), Mode::from_mode_bits(self.mode));
        if mode == Mode::Live {
            thread.lack("live stack frames");
        }
        if mode == Mode::Classes && !release().has_frame_infos() {
            let is_asker = self.mode & FOR_CALLER != 0 && index == self.start as usize;
            if is_asker && frame.flags().intersects(MethodFlags::CALLER_SENSITIVE) {
                let message = format_args!(
                    "StackWalker::getCallerClass called from @CallerSensitive '{method}' method"
                );
                return Err(thread.throw("java/lang/UnsupportedOperationException", message));
            }
            thread.set_element(self.array, index, method.class);
            return Ok(());
        }
        let info = thread.non_null(thread.element(self.array, index))?;
        if !release().has_frame_infos() {
            let member = thread.non_null(thread.field(info, "memberName"))?;
            thread.set_method(member, method, Some(method.class));
        } else {
            let what = if mode == Mode::Classes {
                method.class.into()
            } else {
                resolved_name(thread, method)?
            };
            thread.set_field(info, "classOrMemberName", what);
            thread.set_field(
                info,
                "flags",
                info.get::<i32>("flags") & !0x00ff_ffff | method_flags(method),
            );
        }
        if mode != Mode::Classes {
            thread.set_field(info, "bci", i32::from(frame.offset().unwrap_or(0)));
        }
        Ok(())
    }
}

fn resolved_name(thread: &mut Thread, method: MethodRef) -> Result<Value> {
    let name = thread.new_blank("java/lang/invoke/ResolvedMethodName")?;
    thread.set_field(name, "vmholder", method.class);
    thread.set_field(name, "vmtarget", method.to_word() as i64);
    Ok(name.into())
}

/// Starts a walk, fills the first batch, and calls back into Java for as long as the walk lasts.
/// From Java 19 on, the batch comes after a scope and a continuation.
pub fn walk(
    thread: &mut Thread,
    stream: Handle,
    mode: Slot,
    skip: i32,
    rest: [Slot; 5],
) -> Result<Value> {
    let batch =
        Batch::new(thread, mode, &rest[if release().has_virtual_threads() { 2 } else { 0 }..])?;
    let options = WalkOptions::from_mode_bits(batch.mode).skip(skip as usize);
    let mut walker = Walker::new(thread.cursor(), options);
    let parked = walker.drop_while(|_, frame| is_part_of_walking(frame.method().class));
    let token = parked
        .and_then(|()| with_walks(thread, |walks| walks.park(walker)))
        .map_err(|error| throw(thread, &error))?;

    let result = batch.fill(thread, token).and_then(|filled| {
        let (size, end) = if release().has_frame_infos() {
            (filled, batch.start + filled)
        } else {
            (batch.size, filled)
        };
        let arguments = [
            stream.into(),
            i64::from(token).into(),
            skip.into(),
            size.into(),
            batch.start.into(),
            end.into(),
        ];
        thread.call_in(TRAVERSAL, "doStackWalk(JIIII)Ljava/lang/Object;", &arguments)
    });
    with_walks(thread, |walks| walks.finish(token)).expect("only this call ends the walk");
    result
}

/// From Java 22 on, the batch comes after the size of the last one.
pub fn more(thread: &mut Thread, mode: Slot, token: i64, rest: [Slot; 4]) -> Result<i32> {
    Batch::new(thread, mode, &rest[usize::from(release().has_frame_infos())..])?
        .fill(thread, token.into())
}

fn is_part_of_walking(class: Class) -> bool {
    class.ancestry().any(|it| it.is_named("java/lang/StackWalker") || it.is_named(TRAVERSAL))
}

fn throw(thread: &mut Thread, error: &vm_stackwalk::Error) -> Thrown {
    thread.throw(error.kind().class_name().unwrap_or("java/lang/InternalError"), error)
}

/// Of a `StackFrameInfo`.
fn method_of(thread: &mut Thread, info: Handle) -> Result<MethodRef> {
    let word = match release().has_frame_infos() {
        true => thread.field(info, "classOrMemberName").map(|name| name.get::<i64>("vmtarget")),
        false => thread.field(info, "memberName").map(|member| member.get(&TARGET)),
    };
    thread.non_null(word.and_then(|word| Method::from_word(word as u64)))
}

pub fn describe(thread: &mut Thread, element: Handle, info: Handle) -> Result<()> {
    let method = method_of(thread, info)?;
    thread.describe_frame(JavaFrame::new(method, info.get::<i32>("bci") as u16), element)
}

pub fn expand(thread: &mut Thread, info: Handle) -> Result<()> {
    let method = method_of(thread, info)?;
    for (field, text) in [("name", method.name()), ("type", method.file.descriptor())] {
        if thread.field(info, field).is_none() {
            let text = thread.interned_string(text)?;
            thread.set_field(info, field, text);
        }
    }
    Ok(())
}
