//! Compiled code, joined to the safepoints of `vm-threads`.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::{ptr, thread};

use vm_classfile::descriptor::ValueKind;
use vm_classfile::instruction::Opcode::*;
use vm_classfile::pool::MemberRef;
use vm_cranelift::host::{Bits, CodeCache, Position, Upcall};
use vm_cranelift::{Address, Callee, Compiler, Field, Helper, Layout, Reference, Runtime, Use};
use vm_threads::{Header, Heap, Root, Threads, Vm};

use crate::class;

/// A VM whose objects have no monitors.
#[derive(Clone)]
enum Joined {}

struct ThreadData {
    compiled: vm_cranelift::Thread,
    /// The newest compiled frame, while the thread is in a helper.
    last_frame: Mutex<Option<Position>>,
}

impl Vm for Joined {
    type Object<'h> = &'h Header;
    type Weak = Self;
    type ThreadData = ThreadData;

    fn header<'h>(object: Self::Object<'h>) -> &'h Header {
        object
    }

    fn downgrade(_: &Header) -> Self {
        unreachable!("nothing is locked")
    }

    fn poll_requested(thread: &ThreadData) {
        thread.compiled.request_poll();
    }
}

impl Root<Self> for Joined {
    fn get<'h>(&'h self, _: Heap<'h>) -> &'h Header {
        match *self {}
    }
}

thread_local! {
    /// The running thread, which is lent to the service.
    static CURRENT: Cell<*mut vm_threads::Thread<Joined>> = const { Cell::new(ptr::null_mut()) };
}

unsafe extern "C" fn serve(upcall: &mut Upcall) -> Bits {
    assert_eq!(upcall.helper(), Helper::Poll);
    // SAFETY: the thread does not use it until the gate returns.
    let thread = unsafe { &mut *CURRENT.get() };
    let data = thread.handle().data();
    *data.last_frame.lock().unwrap() = Some(upcall.caller());
    data.compiled.take_poll_request();
    thread.poll();
    Bits::VOID
}

#[derive(Default)]
struct Statics {
    code: AtomicU64,
    is_over: AtomicU64,
}

impl Runtime for &Statics {
    fn layout(&self) -> Layout {
        Layout::new()
    }

    fn field(&mut self, _: Use<'_>, _: MemberRef<'_>) -> Option<Field> {
        Some(Field::at_address(Address::of(&self.is_over)).volatile(true))
    }

    fn callee(&mut self, _: Use<'_>, _: MemberRef<'_>) -> Option<Callee> {
        Some(Callee::through(Address::of(&self.code)))
    }
}

#[test]
fn the_world_stops_in_a_recursion_that_would_never_end() {
    // `return n == 0 || isOver ? object : f(f(object, n - 1), n - 1);`
    let class = class("(LT;I)LT;", |code| {
        let end = code.label();
        code.op(Iload1).jump(Ifeq, end);
        code.field(Getstatic, "T", "isOver", "J").op(L2i).jump(Ifne, end).iinc(1, -1).op(Aload0);
        for _ in 0..2 {
            code.op(Iload1).invoke(Invokestatic, "T", "f", "(LT;I)LT;");
        }
        code.op(Areturn).place(end).ops([Aload0, Areturn]);
    });
    let (statics, threads) = (Statics::default(), Threads::<Joined>::new());
    let cache = CodeCache::new(1 << 20, Layout::new(), serve).unwrap();
    let compiled = Compiler::default().compile(class.method(0).unwrap(), &mut &statics).unwrap();
    let code = cache.install(compiled, ()).unwrap();
    statics.code.store(code.0, Relaxed);

    let (entered, has_entered) = mpsc::channel();
    let run = || {
        let compiled = vm_cranelift::Thread::new(Address(0));
        let mut attached =
            threads.attach(ThreadData { compiled, last_frame: None.into() }).unwrap();
        attached.enter(|thread| {
            entered.send(()).unwrap();
            let compiled = ptr::from_ref(&thread.handle().data().compiled);
            let arguments = [(ValueKind::Reference, Bits(8)), (ValueKind::Int, 100.into())];
            CURRENT.set(thread);
            // SAFETY: these are its arguments, and it does not look into the object.
            unsafe { cache.gate().call(compiled, code, arguments, Some(ValueKind::Reference)) }
        })
    };
    thread::scope(|scope| {
        let running = [(); 2].map(|()| scope.spawn(run));
        assert_eq!(has_entered.iter().take(2).count(), 2);
        for is_last in [false, false, true] {
            let world = threads.stop();
            for thread in world.threads() {
                let position = thread.data().last_frame.lock().unwrap().unwrap();
                // SAFETY: the thread waits in its upcall.
                for frame in unsafe { cache.frames(position) } {
                    frame.update_roots(|object| Reference(object.0 + 8));
                }
            }
            statics.is_over.store(is_last.into(), Relaxed);
        }
        assert_eq!(running.map(|it| it.join().unwrap()), [Ok(Bits(32)); 2]);
    });
}
