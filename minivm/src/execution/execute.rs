//! The interpreter's loop. It reaches no safepoint, and calls almost nothing, so that its state stays
//! in the processor's registers. Whatever else an op needs, it stops for.

use std::cmp::Ordering;
use std::num::NonZeroU32;

use super::linking::{CallLink, basic_target, known_target, member_target};
use crate::model::{
    Code, Linked, Method, Object, Place, Record, RecordId, Shape, Slot, Storage, array_size,
};
use crate::state::Thread;

/// Why the loop has stopped. The top frame is at the op that has not been done.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The op needs the slow path.
    Slow,
    Poll,
    NullPointer,
    OutOfBounds,
    ArrayStore,
    DivisionByZero,
    StackOverflow,
}

/// Runs the top frame, and the frames that it calls or returns to.
#[inline(never)]
pub fn execute(thread: &Thread) -> Stop {
    let data = thread.data();
    let stack = &data.stack;
    let (mut pc, mut r) = (stack.top().pc.get(), stack.top().registers);
    loop {
        let op = pc.op();

        macro_rules! stop {
            ($why:ident) => {{
                std::hint::cold_path();
                stack.top().pc.set(pc);
                return Stop::$why;
            }};
        }
        macro_rules! some {
            ($option:expr, $why:ident) => {
                match $option {
                    Some(value) => value,
                    None => stop!($why),
                }
            };
        }
        macro_rules! object {
            () => {
                some!(r.object(op.b), NullPointer)
            };
        }
        macro_rules! unary {
            (|$b:ident: $type:ty| $result:expr) => {{
                let $b: $type = r.get(op.b);
                r.set(op.a, $result)
            }};
        }
        macro_rules! binary {
            (|$b:ident: $first:ty, $c:ident: $second:ty| $result:expr) => {{
                let ($b, $c): ($first, $second) = (r.get(op.b), r.get(op.c()));
                r.set(op.a, $result)
            }};
        }
        macro_rules! divide {
            ($type:ty, $method:ident) => {
                binary!(|b: $type, c: $type| if c == 0 {
                    stop!(DivisionByZero)
                } else {
                    b.$method(c)
                })
            };
        }
        macro_rules! compare {
            ($type:ty, $unordered:ident) => {
                binary!(
                    |b: $type, c: $type| b.partial_cmp(&c).unwrap_or(Ordering::$unordered) as i32
                )
            };
        }
        macro_rules! branch {
            ($condition:expr) => {
                if $condition {
                    // A conditional move would have the next op wait for the comparison.
                    std::hint::black_box(());
                    pc = pc.target();
                    continue;
                }
            };
        }
        macro_rules! element {
            ($storage:ident) => {
                some!(object!().element(Storage::$storage, r.get(op.c())), OutOfBounds)
            };
        }
        macro_rules! field {
            () => {
                object!().place(op.operand() as usize)
            };
        }
        macro_rules! call {
            ($method:expr) => {{
                let method: &'static Method = $method;
                if data.compiled.is_poll_requested() {
                    stop!(Poll);
                }
                stack.top().pc.set(pc);
                (pc, r) = (method.entry(), r.from(op.b.into()));
                if !stack.push(Some(method), r, method.frame_size, pc) {
                    return Stop::StackOverflow;
                }
                continue;
            }};
        }
        macro_rules! leave {
            ($result:expr) => {{
                let result = $result;
                stack.pop();
                (pc, r) = (stack.top().pc.get(), stack.top().registers);
                r.set(pc.op().a, result);
            }};
        }
        let int = |register| r.get::<i32>(register);
        let storage = || Storage::from_number(op.c().into());
        let address = || Place::at(op.operand() as usize);
        let member = || r.from(op.b.into()).object(op.c()).and_then(member_target);

        match op.code() {
            Code::Move => r.set(op.a, r.slot(op.b)),
            Code::MoveTwo => {
                r.set(op.a, r.slot(op.b));
                r.set(op.c(), r.slot(op.operand() as u16));
            }
            Code::Constant => r.set(op.a, Slot(op.operand())),

            Code::Iadd => binary!(|b: i32, c: i32| b.wrapping_add(c)),
            Code::Isub => binary!(|b: i32, c: i32| b.wrapping_sub(c)),
            Code::Imul => binary!(|b: i32, c: i32| b.wrapping_mul(c)),
            Code::Idiv => divide!(i32, wrapping_div),
            Code::Irem => divide!(i32, wrapping_rem),
            Code::Iand => binary!(|b: i32, c: i32| b & c),
            Code::Ior => binary!(|b: i32, c: i32| b | c),
            Code::Ixor => binary!(|b: i32, c: i32| b ^ c),
            Code::Ishl => binary!(|b: i32, c: i32| b.wrapping_shl(c as u32)),
            Code::Ishr => binary!(|b: i32, c: i32| b.wrapping_shr(c as u32)),
            Code::Iushr => binary!(|b: i32, c: i32| (b as u32).wrapping_shr(c as u32) as i32),
            Code::Ineg => unary!(|b: i32| b.wrapping_neg()),
            Code::IaddK => unary!(|b: i32| b.wrapping_add(op.constant())),
            Code::ImulK => unary!(|b: i32| b.wrapping_mul(op.constant())),
            Code::IandK => unary!(|b: i32| b & op.constant()),
            Code::IshlK => unary!(|b: i32| b.wrapping_shl(op.constant() as u32)),
            Code::IshrK => unary!(|b: i32| b.wrapping_shr(op.constant() as u32)),
            Code::IushrK => unary!(|b: i32| (b as u32).wrapping_shr(op.constant() as u32) as i32),

            Code::Ladd => binary!(|b: i64, c: i64| b.wrapping_add(c)),
            Code::Lsub => binary!(|b: i64, c: i64| b.wrapping_sub(c)),
            Code::Lmul => binary!(|b: i64, c: i64| b.wrapping_mul(c)),
            Code::Ldiv => divide!(i64, wrapping_div),
            Code::Lrem => divide!(i64, wrapping_rem),
            Code::Land => binary!(|b: i64, c: i64| b & c),
            Code::Lor => binary!(|b: i64, c: i64| b | c),
            Code::Lxor => binary!(|b: i64, c: i64| b ^ c),
            Code::Lshl => binary!(|b: i64, c: i32| b.wrapping_shl(c as u32)),
            Code::Lshr => binary!(|b: i64, c: i32| b.wrapping_shr(c as u32)),
            Code::Lushr => binary!(|b: i64, c: i32| (b as u64).wrapping_shr(c as u32) as i64),
            Code::Lneg => unary!(|b: i64| b.wrapping_neg()),

            Code::Fadd => binary!(|b: f32, c: f32| b + c),
            Code::Fsub => binary!(|b: f32, c: f32| b - c),
            Code::Fmul => binary!(|b: f32, c: f32| b * c),
            Code::Fdiv => binary!(|b: f32, c: f32| b / c),
            Code::Frem => binary!(|b: f32, c: f32| b % c),
            Code::Fneg => unary!(|b: f32| -b),
            Code::Dadd => binary!(|b: f64, c: f64| b + c),
            Code::Dsub => binary!(|b: f64, c: f64| b - c),
            Code::Dmul => binary!(|b: f64, c: f64| b * c),
            Code::Ddiv => binary!(|b: f64, c: f64| b / c),
            Code::Drem => binary!(|b: f64, c: f64| b % c),
            Code::Dneg => unary!(|b: f64| -b),

            // Rust's casts saturate and turn NaN into 0, as Java's do.
            Code::I2l => unary!(|b: i32| i64::from(b)),
            Code::I2f => unary!(|b: i32| b as f32),
            Code::I2d => unary!(|b: i32| f64::from(b)),
            Code::L2i => unary!(|b: i64| b as i32),
            Code::L2f => unary!(|b: i64| b as f32),
            Code::L2d => unary!(|b: i64| b as f64),
            Code::F2i => unary!(|b: f32| b as i32),
            Code::F2l => unary!(|b: f32| b as i64),
            Code::F2d => unary!(|b: f32| f64::from(b)),
            Code::D2i => unary!(|b: f64| b as i32),
            Code::D2l => unary!(|b: f64| b as i64),
            Code::D2f => unary!(|b: f64| b as f32),
            Code::I2b => unary!(|b: i8| b),
            Code::I2c => unary!(|b: u16| b),
            Code::I2s => unary!(|b: i16| b),
            Code::Lcmp => compare!(i64, Equal),
            Code::Fcmpl => compare!(f32, Less),
            Code::Fcmpg => compare!(f32, Greater),
            Code::Dcmpl => compare!(f64, Less),
            Code::Dcmpg => compare!(f64, Greater),

            Code::IfEq => branch!(int(op.b) == int(op.c())),
            Code::IfNe => branch!(int(op.b) != int(op.c())),
            Code::IfLt => branch!(int(op.b) < int(op.c())),
            Code::IfGe => branch!(int(op.b) >= int(op.c())),
            Code::IfGt => branch!(int(op.b) > int(op.c())),
            Code::IfLe => branch!(int(op.b) <= int(op.c())),
            Code::IfEqK => branch!(int(op.b) == op.constant()),
            Code::IfNeK => branch!(int(op.b) != op.constant()),
            Code::IfLtK => branch!(int(op.b) < op.constant()),
            Code::IfGeK => branch!(int(op.b) >= op.constant()),
            Code::IfGtK => branch!(int(op.b) > op.constant()),
            Code::IfLeK => branch!(int(op.b) <= op.constant()),
            Code::IfSame => branch!(r.slot(op.b) == r.slot(op.c())),
            Code::IfNotSame => branch!(r.slot(op.b) != r.slot(op.c())),
            Code::IfNull => branch!(r.slot(op.b) == Slot::NULL),
            Code::IfNonNull => branch!(r.slot(op.b) != Slot::NULL),
            Code::JumpBack if data.compiled.is_poll_requested() => stop!(Poll),
            Code::Jump | Code::JumpBack => {
                pc = pc.target();
                continue;
            }
            Code::TableSwitch => {
                let case = int(op.b).wrapping_sub(op.constant()) as u32;
                pc = pc.plus(case.min(op.c().into()) as usize);
            }
            Code::LookupSwitch => {
                let case = pc.cases().binary_search_by_key(&int(op.b), |case| case.constant());
                pc = pc.plus(case.unwrap_or(op.c().into()));
            }

            Code::Count => _ = op.count(),
            Code::CountCall | Code::CountTurn => {
                if op.count() {
                    stop!(Slow);
                }
            }
            Code::Observe => {
                if let Some(receiver) = r.object(op.b) {
                    op.observe(receiver.record().id());
                }
            }

            Code::Arraylength => r.set(op.a, object!().length() as i32),
            Code::Baload => r.set(op.a, element!(Byte).load(Storage::Byte)),
            Code::Caload => r.set(op.a, element!(Char).load(Storage::Char)),
            Code::Saload => r.set(op.a, element!(Short).load(Storage::Short)),
            Code::Load32 => r.set(op.a, element!(Int).load(Storage::Int)),
            Code::Load64 => r.set(op.a, element!(Long).load(Storage::Long)),
            Code::Bastore => {
                let is_boolean = object!().record().shape == Shape::Array(Storage::Boolean);
                element!(Byte).write(int(op.a) as u8 & if is_boolean { 1 } else { u8::MAX });
            }
            Code::Store16 => element!(Short).store(Storage::Short, r.slot(op.a)),
            Code::Store32 => element!(Int).store(Storage::Int, r.slot(op.a)),
            Code::Store64 => element!(Long).store(Storage::Long, r.slot(op.a)),
            Code::Aastore => {
                let (array, element) = (object!(), element!(Reference));
                if !array.can_hold(r.object(op.a)) {
                    stop!(ArrayStore);
                }
                thread.store(Some(array), element, Storage::Reference, r.slot(op.a));
            }

            Code::GetField32 => r.set(op.a, field!().load(Storage::Int)),
            Code::GetField64 => r.set(op.a, field!().load(Storage::Long)),
            Code::GetField => r.set(op.a, field!().load_volatile(storage())),
            Code::PutField32 => field!().store(Storage::Int, r.slot(op.a)),
            Code::PutField64 => field!().store(Storage::Long, r.slot(op.a)),
            Code::PutReference => {
                thread.store(Some(object!()), field!(), Storage::Reference, r.slot(op.a))
            }
            Code::PutField => field!().store(storage(), r.slot(op.a)),
            Code::PutVolatile => {
                field!().store_volatile(storage(), r.slot(op.a));
                if storage() == Storage::Reference {
                    thread.remember(object!());
                }
            }
            Code::GetStatic64 => r.set(op.a, address().load(Storage::Long)),
            Code::GetStatic => r.set(op.a, address().load_volatile(storage())),
            Code::PutStatic => address().store(storage(), r.slot(op.a)),
            Code::PutStaticVolatile => address().store_volatile(storage(), r.slot(op.a)),

            Code::New => {
                let record: &Record = op.referent();
                r.set(
                    op.a,
                    some!(thread.try_allocate(record, record.instance_size as usize, 0), Slow)
                        .slot(),
                );
            }
            Code::NewArray => {
                // A negative length is a huge one here.
                let length = int(op.b) as u32 as usize;
                let array =
                    thread.try_allocate(op.referent(), array_size(storage(), length), length);
                r.set(op.a, some!(array, Slow).slot());
            }
            Code::Checkcast => {
                if r.object(op.b).is_some_and(|it| !it.record().is_subtype(op.referent())) {
                    stop!(Slow);
                }
            }
            Code::Instanceof => {
                r.set(op.a, r.object(op.b).is_some_and(|it| it.record().is_subtype(op.referent())));
            }

            Code::InvokeStatic => call!(op.referent()),
            Code::InvokeDirect => {
                let _: Object<'_> = object!();
                call!(op.referent())
            }
            Code::InvokeVirtual => {
                call!(some!(object!().record().entry(op.c().into()).method(), Slow))
            }
            Code::InvokeInterface => {
                let id = |half: u64| NonZeroU32::new(half as u32).map(RecordId);
                let (receiver, named) = (object!().record(), id(op.operand() >> 32));
                let start =
                    some!(id(op.operand()).and_then(|holder| receiver.itable(holder)), Slow);
                if named.is_some_and(|named| receiver.itable(named).is_none()) {
                    stop!(Slow);
                }
                call!(some!(receiver.entry(start + usize::from(op.c())).method(), Slow))
            }
            Code::InvokeChecked => {
                call!(some!(known_target(op.referent::<CallLink>(), object!().record()), Slow))
            }
            Code::InvokeAdapter => {
                let &Linked { method, appendix } = op.referent();
                if let Some(appendix) = appendix {
                    r.from(op.b.into())
                        .set(method.argument_slots as u16 - 1, appendix.read::<Slot>());
                }
                call!(method)
            }
            Code::InvokeBasic => call!(some!(basic_target(object!()), Slow)),
            Code::LinkToStatic => call!(some!(member(), Slow)),
            Code::LinkToSpecial => call!(some!(r.object(op.b).and_then(|_| member()), Slow)),
            Code::LinkToVirtual => {
                let (method, receiver) = (some!(member(), Slow), object!().record());
                let selected = |slot| receiver.entry_for(method, slot)?.method();
                call!(some!(method.slot.map_or(Some(method), selected), Slow))
            }
            Code::Construct => {
                if object!().record().has_finalizer {
                    stop!(Slow);
                }
            }

            Code::Return => leave!(r.slot(op.b)),
            Code::ReturnNarrow => leave!(storage().narrow(r.slot(op.b))),

            Code::Unresolved
            | Code::Throw
            | Code::Lock
            | Code::Unlock
            | Code::Enter
            | Code::Leave
            | Code::Prepare
            | Code::Builtin
            | Code::Native
            | Code::Compiled
            | Code::Called
            | Code::Finish
            | Code::Upcall => stop!(Slow),
        }
        pc = pc.plus(1);
    }
}
