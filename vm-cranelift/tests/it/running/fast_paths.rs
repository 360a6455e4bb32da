//! What the code does by itself if the layout lets it, and when it still calls a helper.

use vm_classfile::AccessFlags;
use vm_classfile::instruction::Opcode::*;
use vm_cranelift::{
    Address, Bump, Callee, HeaderOffset, Helper, Itable, Layout, MethodWord, Probe, ThinLocks,
    TypeTest, VtableOffset, WriteBarrier,
};

use super::hinted::{CLASS, Hinted, Hints, word};
use super::toy::{MOVE, thrown_by};
use super::{address, int};
use crate::{class, class_with};

const BUMP: Layout = Layout::new().bump(Bump { cursor: word(0), limit: word(1), largest: 64 });
const REMEMBER: WriteBarrier = WriteBarrier::Remember { flags: HeaderOffset(8), mask: 2 };
const PROBE: Probe = Probe { offset: VtableOffset(0), value: 7 };

fn give_memory(vm: &Hinted, memory: &mut [u64]) -> u64 {
    let start = address(&mut memory[0]);
    vm.words[0].set(start);
    vm.words[1].set(start + size_of_val(memory) as u64);
    start
}

#[test]
fn instances_come_from_the_threads_memory_until_that_is_full() {
    let (new, keeps) = (
        class("()LT;", |code| _ = code.op_with(New, "T").op(Areturn)),
        class("(LT;)LT;", |code| _ = code.op_with(New, "T").ops([Pop, Aload0, Areturn])),
    );
    for vm in Hinted::all(BUMP, || Hints { size: Some(20), answer: 99, ..Hints::default() }) {
        let mut memory = [0; 7];
        let start = give_memory(&vm, &mut memory);
        assert_eq!((vm.run(&new, &[]), vm.run(&keeps, &[8])), (Ok(start), Ok(8)));
        assert_eq!((memory, vm.helpers_called()), ([CLASS.0, 0, 0, CLASS.0, 0, 0, 0], vec![]));
        assert_eq!((vm.run(&new, &[]), vm.run(&keeps, &[8])), (Ok(99), Ok(8 + MOVE)));
        assert_eq!(vm.calls.take()[0].1[0], CLASS.0);
    }
}

#[test]
fn an_array_that_is_long_or_negative_is_the_helpers() {
    let new =
        class("(I)LT;", |code| _ = code.limits(1, 1).op(Iload0).bytes([0xbc, 10]).op(Areturn));
    for vm in Hinted::all(BUMP, || Hints { answer: 99, ..Hints::default() }) {
        let mut memory = [0; 32];
        let start = give_memory(&vm, &mut memory);
        let results = [3, 12, 0, 13, -1].map(|length| vm.run(&new, &[int(length)]).unwrap());
        assert_eq!(results, [start, start + 32, start + 96, 99, 99]);
        assert_eq!([memory[0], memory[1], memory[5]], [CLASS.0, 3, 12]);
        assert_eq!(
            vm.calls.take(),
            [(Helper::NewArray, [10, 13]), (Helper::NewArray, [10, int(-1)])]
        );
    }
}

#[test]
fn the_collector_hears_of_a_store_into_a_flagged_object_unless_that_is_new() {
    let store = |value| {
        class("(LT;)V", |code| {
            _ = code.ops([Aload0, value]).field(Putfield, "T", "next", "LT;").op(Return)
        })
    };
    let into_new = class("(LT;)V", |code| {
        _ = code.op_with(New, "T").op(Aload0).field(Putfield, "T", "next", "LT;").op(Return)
    });
    for vm in
        Hinted::all(BUMP.write_barrier(REMEMBER), || Hints { size: Some(24), ..Hints::default() })
    {
        for (flags, value, is_heard) in
            [(1, Aload0, false), (2, Aload0, true), (2, AconstNull, false)]
        {
            let mut fields = [0u64, flags, 5];
            let object = address(&mut fields);
            vm.run(&store(value), &[object]).unwrap();
            assert_eq!(fields[2], if value == Aload0 { object } else { 0 });
            assert_eq!(
                Vec::from_iter(vm.calls.take().iter().map(|it| (it.0, it.1[0]))),
                Vec::from_iter(is_heard.then_some((Helper::Remember, object)))
            );
        }
        let mut memory = [0, 2, 0];
        give_memory(&vm, &mut memory);
        assert_eq!((vm.run(&into_new, &[8]), memory[2], vm.helpers_called()), (Ok(0), 8, vec![]));
    }
}

#[test]
fn each_type_test_asks_a_helper_only_when_it_must() {
    let (tests, casts) = (
        class("(LT;)I", |code| _ = code.op(Aload0).op_with(Instanceof, "T").op(Ireturn)),
        class("(LT;)I", |code| _ = code.op(Aload0).op_with(Checkcast, "T").ops([Iconst1, Ireturn])),
    );
    for (test, mut found, is_instance, asks) in [
        (TypeTest::Always, 0u32, true, false),
        (TypeTest::Never, 7, false, false),
        (TypeTest::Exact, 7, false, false),
        (TypeTest::Probe(PROBE), 7, true, false),
        (TypeTest::Probe(PROBE), 8, false, false),
        (TypeTest::Hashed(PROBE), 7, true, false),
        (TypeTest::Hashed(PROBE), 0, false, false),
        (TypeTest::Hashed(PROBE), 8, true, true),
    ] {
        let mut object = address(&mut found);
        let object = address(&mut object);
        for vm in
            Hinted::all(Layout::new(), || Hints { test: Some(test), answer: 1, ..Hints::default() })
        {
            assert_eq!(
                (vm.run(&tests, &[object]), vm.run(&tests, &[0])),
                (Ok(is_instance.into()), Ok(0)),
                "{test:?}"
            );
            assert_eq!(
                vm.helpers_called(),
                Vec::from_iter(asks.then_some(Helper::InstanceOf)),
                "{test:?}"
            );
            let cast = if is_instance { Ok(1) } else { thrown_by(Helper::CheckCast) };
            assert_eq!(
                (vm.run(&casts, &[object]), vm.run(&casts, &[0])),
                (cast, Ok(1)),
                "{test:?}"
            );
            if test == TypeTest::Exact {
                assert_eq!(vm.run(&tests, &[address(&mut { CLASS.0 })]), Ok(1));
            }
        }
    }
}

#[test]
fn an_arrays_probe_spares_the_check_of_a_store() {
    let store =
        class("([LT;LT;)V", |code| _ = code.ops([Aload0, Iconst0, Aload1, Aastore, Return]));
    let mut array_class = PROBE;
    for (mut found, may_hold, helpers) in [
        (7u32, 0, &[][..]),
        (8, 1, &[Helper::CanStore]),
        (8, 0, &[Helper::CanStore, Helper::CheckStore]),
    ] {
        for vm in Hinted::all(Layout::new().element_probe(VtableOffset(0)), || Hints {
            answer: may_hold,
            ..Hints::default()
        }) {
            let (mut array, mut value) = ([address(&mut array_class), 1, 0], address(&mut found));
            let is_stored = vm.run(&store, &[address(&mut array), address(&mut value)]).is_ok();
            assert_eq!(
                (is_stored, array[2] != 0, &*vm.helpers_called()),
                (helpers.len() < 2, is_stored, helpers)
            );
        }
    }
}

#[test]
fn an_index_is_checked_once() {
    let class = class("([II)I", |code| {
        _ = code.ops([
            Aload0, Iload1, Dup2, Iaload, Iastore, Aload0, Iconst1, Iaload, Aload0, Iconst0,
            Iaload, Iadd, Ireturn,
        ])
    });
    let compiled = vm_cranelift::Compiler::default()
        .compile(class.method(0).unwrap(), &mut &Hinted::all(Layout::new(), Hints::default)[0]);
    let symbols = compiled.unwrap().relocations().iter().map(|it| it.symbol()).collect::<Vec<_>>();
    assert_eq!(symbols.iter().filter(|&&it| it == Helper::ThrowIndexOutOfBounds.into()).count(), 2);
}

const OWNER: u64 = 0x40;

fn thin_locks(nesting: u32) -> Layout {
    let (owner, cursor, limit) = (word(2), word(0), word(1));
    Layout::new().thin_locks(ThinLocks { word: HeaderOffset(16), owner, nesting, cursor, limit })
}

#[test]
fn a_free_lock_is_taken_and_noted_without_a_helper() {
    // It reads the lock word while it holds the lock.
    let method = class_with(AccessFlags::SYNCHRONIZED, "()I", |code| {
        _ = code.op(Aload0).field(Getfield, "T", "lock", "I").op(Ireturn)
    });
    let enters = class("(LT;)V", |code| _ = code.ops([Aload0, Monitorenter, Return]));
    let leaves = class("(LT;)V", |code| _ = code.ops([Aload0, Monitorexit, Return]));
    for vm in Hinted::all(thin_locks(0), Hints::default) {
        let (mut held, mut objects) = ([0u64; 4], [[0u64; 3]; 2]);
        let (start, [one, other]) =
            (give_memory(&vm, &mut held[2..]), objects.each_mut().map(address));
        vm.words[2].set(OWNER);
        assert_eq!(
            (vm.run(&method, &[one]), vm.words[0].get(), objects[0][2]),
            (Ok(OWNER), start, 0)
        );
        vm.run(&enters, &[one]).unwrap();
        assert_eq!(
            (vm.words[0].get(), held[2], objects[0][2], vm.helpers_called()),
            (start + 16, one, OWNER, vec![])
        );

        // The stack is full, and then has another lock on top.
        [&enters, &leaves].into_iter().for_each(|it| _ = vm.run(it, &[other]));
        assert_eq!(vm.helpers_called(), [Helper::MonitorEnter, Helper::MonitorExit]);
        vm.run(&leaves, &[one]).unwrap();
        assert_eq!((vm.words[0].get(), objects[0][2], vm.helpers_called()), (start, 0, vec![]));
        let mut taken = [0, 0, 2 * OWNER];
        vm.run(&enters, &[address(&mut taken)]).unwrap();
        assert_eq!((taken[2], vm.helpers_called()), (2 * OWNER, vec![Helper::MonitorEnter]));
    }
}

#[test]
fn a_lock_counts_its_owners_holds_while_they_fit() {
    let enters = class("(LT;)V", |code| _ = code.ops([Aload0, Monitorenter, Return]));
    let leaves = class("(LT;)V", |code| _ = code.ops([Aload0, Monitorexit, Return]));
    // The word before, and after unless the helper is called. The two lowest bits are not the count's.
    let cases = [
        (0x3c, &enters, OWNER, Some(OWNER + 4)),
        (0x3c, &enters, OWNER + 0x38, Some(OWNER + 0x3c)),
        (0x3c, &enters, OWNER + 0x3c, None),
        (0x3c, &enters, 0x3c, None),
        (0x3c, &enters, OWNER + 1, None),
        (0x3c, &leaves, OWNER + 4, Some(OWNER)),
        (0x3c, &leaves, 2 * OWNER, None),
        (0x3c, &leaves, 0, None),
        (0, &enters, OWNER, None),
        (0, &leaves, OWNER + 1, None),
    ];
    for (nesting, method, before, after) in cases {
        for vm in Hinted::all(thin_locks(nesting), Hints::default) {
            let mut object = [0, 0, before];
            let mut held = [address(&mut object), 0, 0, 0];
            give_memory(&vm, &mut held[2..]);
            vm.words[2].set(OWNER);
            vm.run(method, &[held[0]]).unwrap();
            let outcome = (object[2], vm.helpers_called().is_empty());
            assert_eq!(outcome, (after.unwrap_or(before), after.is_some()), "{before:#x}");
        }
    }
}

#[test]
fn a_static_method_locks_its_class_without_a_helper() {
    let flags = AccessFlags::STATIC | AccessFlags::SYNCHRONIZED;
    let method = class_with(flags, "(LT;)I", |code| {
        _ = code.op(Aload0).field(Getfield, "T", "lock", "I").op(Ireturn)
    });
    let (mut held, mut object) = ([0u64; 4], [0u64; 3]);
    let mut root = address(&mut object);
    let class_object = Some(Address(address(&mut root)));
    for vm in Hinted::all(thin_locks(0), || Hints { class_object, ..Hints::default() }) {
        give_memory(&vm, &mut held[2..]);
        vm.words[2].set(OWNER);
        let outcome = (vm.run(&method, &[root]), object[2], vm.helpers_called());
        assert_eq!(outcome, (Ok(OWNER), 0, vec![]));
    }
}

#[test]
fn an_itable_spares_the_finder_and_the_thread_gets_the_cell() {
    extern "C" fn method(_: u64, number: i32) -> i32 {
        number + 1
    }
    extern "C" fn finder(_: u64, last: u64, word: u64) -> u64 {
        assert_eq!(last, 0);
        word
    }
    let call = class("(LT;)I", |code| {
        _ = code.ops([Aload0, Iconst4]).invoke(Invokeinterface, "T", "f", "(I)I").op(Ireturn)
    });
    let mut cells = [Address::of(method as *const ()).0; 2];
    let [in_table, found] = cells.each_mut().map(address);
    let itable =
        Itable { probe: PROBE, entry: 8, named: Some(Probe { offset: VtableOffset(8), value: 9 }) };
    let callee = Callee::found(Address::of(finder as *const ()), MethodWord(found)).itable(itable);
    for (interface, named, cell) in [(7, 9, in_table), (6, 9, found), (7, 0, found)] {
        let mut class = [interface | 16 << 32, named, 0, in_table];
        for vm in Hinted::all(Layout::new().cells(word(3)), || Hints {
            callee: Some(callee),
            ..Hints::default()
        }) {
            assert_eq!(
                (vm.run(&call, &[address(&mut address(&mut class))]), vm.words[3].get()),
                (Ok(5), cell)
            );
        }
    }
}

#[test]
fn a_shortcut_may_decline_and_a_leaf_has_no_safepoint() {
    extern "C" fn halve(number: i32) -> u64 {
        if number % 2 == 0 { int(number / 2) } else { Callee::DECLINED }
    }
    let call = class("(I)I", |code| {
        _ = code.op(Iload0).invoke(Invokestatic, "T", "f", "(I)I").op(Ireturn)
    });
    let function = Address::of(halve as *const ());
    for mut vm in Hinted::all(Layout::new(), || Hints { answer: 99, ..Hints::default() }) {
        vm.hints.callee = Some(Callee::direct(MethodWord(vm.way_in())).shortcut(function));
        assert_eq!([-2, 3].map(|it| vm.run(&call, &[int(it)])), [Ok(int(-1)), Ok(99)]);
        assert_eq!(vm.helpers_called(), [Helper::Invoke]);
        vm.hints.callee = Some(Callee::leaf(function));
        vm.thread.request_poll();
        assert_eq!((vm.run(&call, &[8]), vm.helpers_called()), (Ok(4), vec![]));
    }
}
