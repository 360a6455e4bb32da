//! Threads run compiled code while another compiles, frees code and moves their objects.
//!
//! Each round stops them all in one kind of helper, so each kind of site meets a collection.
#![allow(unsafe_code)]

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;
use std::{ptr, thread};

use vm_classfile::descriptor::ValueKind;
use vm_classfile::instruction::Opcode::*;
use vm_classfile::pool::MemberRef;
use vm_classfile::{AccessFlags, CodeOffset, OwnedClass};
use vm_cranelift::host::{Bits, CodeCache, Position, Upcall};
use vm_cranelift::{
    Address, Callee, ClassWord, Compiler, FieldOffset, Helper, Layout, MethodWord, Optimization,
    Options, Reference, Resolution, Resolved, Runtime, Thread, Use,
};

use crate::{class, class_with};

const THREADS: usize = 3;
const ROUNDS: usize = 32;
const DEPTH: i32 = 5;
const VALUE: FieldOffset = FieldOffset(8);
const STOPS: [Helper; 4] =
    [Helper::Poll, Helper::CheckCast, Helper::CheckStore, Helper::SelectMethod];

/// The class, then `value` or an array's length, then its element.
type Object = [AtomicU64; 3];

/// It has no loop, so only its return can poll.
///
/// ```java
/// static int f(T object, T[] array, int n) {
///     try { int unused = 1 / n; } catch (Throwable e) { return object.value; }
///     array[0] = (T) object;
///     int stored = array[0].value;
///     array[0] = null;
///     return stored + object.get() + f(object, array, n - 1);
/// }
/// ```
fn recursive() -> OwnedClass {
    class("(LT;[LT;I)I", |code| {
        let (start, handler) = (code.here(), code.label());
        let end = code.ops([Iconst1, Iload2, Idiv, Pop]).here();
        code.ops([Aload1, Iconst0, Aload0]).op_with(Checkcast, "T").op(Aastore);
        code.ops([Aload1, Iconst0, Aaload]).field(Getfield, "T", "value", "I");
        code.ops([Aload1, Iconst0, AconstNull, Aastore]);
        code.op(Aload0).invoke(Invokeinterface, "T", "get", "()I").op(Iadd);
        code.ops([Aload0, Aload1, Iload2, Iconst1, Isub]);
        code.invoke(Invokestatic, "T", "f", "(LT;[LT;I)I").ops([Iadd, Ireturn]);
        code.place(handler).ops([Pop, Aload0]).field(Getfield, "T", "value", "I").op(Ireturn);
        code.catch_all(start, end, handler);
    })
}

struct Vm {
    /// Each method has the round that compiled it.
    cache: CodeCache<usize>,
    /// The code of `f` and of `get`.
    cells: [AtomicU64; 2],
    /// That of `f`.
    handler: CodeOffset,
    field: Resolution,
    class: Resolution,
    resolving_calls: AtomicU64,
    world: Mutex<World>,
    changed: Condvar,
    is_over: AtomicBool,
}

#[derive(Default)]
struct World {
    stops_in: Option<Helper>,
    stopped: Vec<Position>,
    restarts: usize,
}

#[repr(C)]
struct Mutator<'a> {
    thread: Thread,
    vm: &'a Vm,
    value: i32,
    /// Its object and its array.
    roots: [AtomicU64; 2],
}

/// Objects are never reused, so that a stale reference finds what the collector left.
#[derive(Default)]
struct Heap(Vec<Arc<Object>>);

impl Heap {
    fn allocate(&mut self, words: [u64; 3]) -> u64 {
        self.0.push(words.map(AtomicU64::new).into());
        Address::of(&raw const *self.0[self.0.len() - 1]).0
    }

    /// Copies an object once in a collection, and spoils the old one.
    fn evacuate(&mut self, old: u64, moved: &mut HashMap<u64, u64>) -> u64 {
        if old != 0 && !moved.contains_key(&old) {
            // SAFETY: each reference is the address of an object of this heap.
            let [class, value, element] = unsafe { &*Address(old).as_ptr::<Object>() };
            let element = self.evacuate(element.swap(0, Relaxed), moved);
            let new = self.allocate([class.load(Relaxed), value.swap(1, Relaxed), element]);
            moved.insert(old, new);
        }
        moved.get(&old).copied().unwrap_or(0)
    }
}

impl Vm {
    fn install(&self, class: &OwnedClass, round: usize) -> Address {
        let level = [Optimization::None, Optimization::Speed][round / STOPS.len() % 2];
        let mut compiler = Compiler::new(Options::new().optimization(level));
        let compiled = compiler.compile(class.method(0).unwrap(), &mut &*self).unwrap();
        self.cache.install(compiled, round).unwrap()
    }

    fn safepoint(&self, upcall: &Upcall) {
        let mut world = self.world.lock().unwrap();
        if world.stops_in == Some(upcall.helper()) {
            world.stopped.push(upcall.caller());
            self.changed.notify_all();
            let restarts = world.restarts;
            drop(self.changed.wait_while(world, |it| it.restarts == restarts));
        }
    }

    fn stop(&self, helper: Helper, mutators: &[Mutator<'_>]) -> Vec<Position> {
        self.world.lock().unwrap().stops_in = Some(helper);
        mutators.iter().for_each(|it| it.thread.request_poll());
        let (world, patience) = (self.world.lock().unwrap(), Duration::from_secs(30));
        let waited =
            self.changed.wait_timeout_while(world, patience, |it| it.stopped.len() < THREADS);
        let stopped = waited.unwrap().0.stopped.clone();
        assert_eq!(stopped.len(), THREADS, "threads that stopped in {helper:?}");
        stopped
    }

    fn restart(&self) {
        let mut world = self.world.lock().unwrap();
        *world = World { restarts: world.restarts + 1, ..World::default() };
        self.changed.notify_all();
    }

    /// Gives the addresses at which `f` has been.
    fn compile_collect_and_free(&self, mutators: &[Mutator<'_>], heap: &mut Heap) -> HashSet<u64> {
        let (f, mut addresses) = (recursive(), HashSet::new());
        let mut rounds = HashMap::from([(Address(self.cells[0].load(Relaxed)), 0)]);
        for round in 1..=ROUNDS {
            let current = self.install(&f, round);
            assert_eq!(rounds.insert(current, round), None);
            addresses.insert(current.0);
            self.cells[0].store(current.0, Release);

            let (mut in_use, mut moved) = (HashSet::from([current]), HashMap::new());
            for position in self.stop(STOPS[round % STOPS.len()], mutators) {
                // SAFETY: its thread waits in the upcall.
                for frame in unsafe { self.cache.frames(position) } {
                    assert_eq!(*frame.data(), rounds[&frame.code()]);
                    in_use.insert(frame.code());
                    frame.update_roots(|it| Reference(heap.evacuate(it.0, &mut moved)));
                }
            }
            for root in mutators.iter().flat_map(|it| &it.roots) {
                root.store(heap.evacuate(root.load(Relaxed), &mut moved), Relaxed);
            }
            self.restart();

            rounds.retain(|code, round| {
                if !in_use.contains(code) {
                    // SAFETY: it left its cell before the stop, at which it had no frame.
                    assert_eq!(unsafe { self.cache.free(*code) }, Some(*round));
                }
                in_use.contains(code)
            });
        }
        addresses
    }
}

impl Mutator<'_> {
    /// Gives the first wrong result. It goes on after one, since the others wait for it to stop.
    fn run(&self) -> Option<String> {
        let mut wrong = None;
        while !self.vm.is_over.load(Relaxed) {
            wrong = wrong.or(self.call());
        }
        wrong
    }

    /// Calls `f`, and gives its result if that is wrong.
    fn call(&self) -> Option<String> {
        let [object, array] =
            self.roots.each_ref().map(|it| (ValueKind::Reference, Bits(it.load(Relaxed))));
        let arguments = [object, array, (ValueKind::Int, DEPTH.into())];
        let (thread, code) = (ptr::from_ref(self).cast(), Address(self.vm.cells[0].load(Acquire)));
        // SAFETY: these are the arguments of `f`, and no safepoint has passed since the loads.
        let result =
            unsafe { self.vm.cache.gate().call(thread, code, arguments, Some(ValueKind::Int)) };
        (result != Ok((self.value * (2 * DEPTH + 1)).into())).then(|| format!("{result:?}"))
    }
}

unsafe extern "C" fn serve(upcall: &mut Upcall) -> Bits {
    // SAFETY: `run` gave its mutator as the thread.
    let Mutator { thread, vm, .. } = unsafe { &*upcall.thread().cast::<Mutator<'_>>() };
    if upcall.helper() == Helper::Poll {
        thread.take_poll_request();
    }
    vm.safepoint(upcall);
    let resolve = |resolution: &Resolution, resolved| {
        vm.resolving_calls.fetch_add(1, Relaxed);
        resolution.set(resolved);
    };
    match upcall.helper() {
        Helper::Poll | Helper::CheckCast | Helper::CheckStore => Bits::VOID,
        Helper::SelectMethod => Bits(vm.cells[1].load(Acquire)),
        Helper::ResolveField => {
            resolve(&vm.field, Resolved::Field(VALUE));
            VALUE.into()
        }
        Helper::ResolveTestedClass => {
            // No object is of this very class, so the stub leaves each cast to the service.
            resolve(&vm.class, Resolved::Class(ClassWord(2)));
            ClassWord(2).into()
        }
        // SAFETY: the upcall is under way, and the walk starts at its caller.
        thrower => unsafe {
            let frames: Vec<_> = vm.cache.frames(upcall.caller()).collect();
            let exit = || vm.cache.exit(frames.last()?.caller());
            upcall.throw_to(frames[0].handler(vm.handler).or_else(exit).unwrap());
            Bits(thrower as u64)
        },
    }
}

impl Runtime for &Vm {
    fn layout(&self) -> Layout {
        Layout::new()
    }

    fn callee(&mut self, _: Use<'_>, method: MemberRef<'_>) -> Option<Callee> {
        Some(match method.name == "f" {
            true => Callee::through(Address::of(&self.cells[0])),
            false => Callee::selected(MethodWord(0)),
        })
    }

    fn resolution(&mut self, site: Use<'_>) -> Option<Address> {
        Some(Address::of(if site.opcode == Getfield { &self.field } else { &self.class }))
    }
}

/// Lets the threads end, also when the test fails.
struct Ending<'a>(&'a Vm);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.is_over.store(true, Relaxed);
        self.0.restart();
    }
}

#[test]
fn threads_run_while_another_compiles_frees_and_moves() {
    let f = recursive();
    let vm = Vm {
        cache: CodeCache::new(1 << 20, Layout::new(), serve).unwrap(),
        cells: Default::default(),
        handler: f
            .method(0)
            .unwrap()
            .code()
            .unwrap()
            .handlers_at(CodeOffset(0))
            .next()
            .unwrap()
            .target,
        field: Resolution::new(),
        class: Resolution::new(),
        resolving_calls: AtomicU64::new(0),
        world: Mutex::default(),
        changed: Condvar::new(),
        is_over: AtomicBool::new(false),
    };
    let get = class_with(AccessFlags::PUBLIC, "()I", |code| {
        code.op(Aload0).field(Getfield, "T", "value", "I").op(Ireturn);
    });
    for (cell, class) in vm.cells.iter().zip([f.clone(), get]) {
        cell.store(vm.install(&class, 0).0, Release);
    }
    let mut heap = Heap::default();
    let mutators: [_; THREADS] = std::array::from_fn(|number| {
        let value = 1000 + number as i32;
        let roots = [value as u64, 1].map(|second| heap.allocate([1, second, 0]).into());
        Mutator { thread: Thread::new(Address(0)), vm: &vm, value, roots }
    });

    let (addresses, wrong) = thread::scope(|scope| {
        let ending = Ending(&vm);
        let running = mutators.each_ref().map(|mutator| scope.spawn(|| mutator.run()));
        let addresses = vm.compile_collect_and_free(&mutators, &mut heap);
        drop(ending);
        (addresses, running.map(|it| it.join().unwrap()))
    });
    assert_eq!(wrong, [const { None }; THREADS]);
    assert!(addresses.len() < ROUNDS, "freed memory is used again");
    assert!(vm.resolving_calls.swap(0, Relaxed) >= 2);
    assert_eq!((mutators[0].call(), vm.resolving_calls.load(Relaxed)), (None, 0));
}
