//! What can be seen without running: both targets, tables, errors and limits.

use std::error::Error as _;

use vm_classfile::OwnedClass;
use vm_classfile::build::CodeBuilder;
use vm_classfile::descriptor::ValueKind;
use vm_classfile::instruction::Opcode::{self, *};
use vm_classfile::pool::MemberRef;
use vm_cranelift::{
    Address, Callee, CompiledMethod, Compiler, ErrorKind, Field, Helper, Layout, Listing,
    Optimization, Options, Request, Result, Runtime, Symbol, Target, Use, VtableOffset,
};

use crate::class;

const TARGETS: [Target; 2] = [Target::X86_64, Target::Aarch64];

struct NothingLoaded;

impl Runtime for NothingLoaded {
    fn layout(&self) -> Layout {
        Layout::new()
    }
}

fn compile(class: &OwnedClass, options: Options) -> Result<CompiledMethod> {
    Compiler::new(options).compile(class.method(0).unwrap(), &mut NothingLoaded)
}

/// The kind of the error, and its text with that of its source.
fn error_of(class: &OwnedClass) -> (ErrorKind, String) {
    let error = compile(class, Options::new()).unwrap_err();
    (error.kind(), format!("{error}: {:?}", error.source().map(ToString::to_string)))
}

fn helpers(method: &CompiledMethod) -> Vec<Helper> {
    let symbols = method.relocations().iter().map(|it| it.symbol());
    let helper = |symbol| if let Symbol::Helper(helper) = symbol { Some(helper) } else { None };
    symbols.filter_map(helper).filter(|&it| it != Helper::ThrowStackOverflow).collect()
}

#[test]
fn each_instruction_without_operands_gives_sound_ir_for_both_targets() {
    let all = (0..=u8::MAX).filter_map(Opcode::from_byte);
    let plain = all.filter(|it| it.encoding() == Nop.encoding() && it.falls_through());
    let class = class("(IJFDLT;)V", |code| {
        for (opcode, effect) in plain.filter_map(|it| Some((it, it.stack_effect()?))) {
            for kind in effect.pops {
                match kind {
                    ValueKind::Int => code.local(Iload, 0),
                    ValueKind::Long => code.local(Lload, 1),
                    ValueKind::Float => code.local(Fload, 3),
                    ValueKind::Double => code.local(Dload, 4),
                    ValueKind::Reference => code.local(Aload, 6),
                };
            }
            code.op(opcode)
                .ops(effect.pushes.map(|kind| if kind.slots() == 2 { Pop2 } else { Pop }));
        }
        code.op(Return);
    });
    for target in TARGETS {
        for level in [Optimization::None, Optimization::Speed] {
            let options = Options::new().target(target).optimization(level).verify_ir(true);
            let called = helpers(&compile(&class, options).unwrap());
            assert!(
                called.contains(&Helper::ThrowNullPointer)
                    && called.contains(&Helper::ThrowDivisionByZero)
            );
        }
    }
}

#[test]
fn what_is_not_loaded_goes_through_helpers() {
    let class = class("()V", |code| {
        code.op_with(New, "A").op_with(Checkcast, "B").field(Getfield, "B", "x", "LC;");
        code.ldc("text").invoke(Invokeinterface, "C", "g", "(Ljava/lang/String;)V").op(Return);
    });
    for target in TARGETS {
        use Helper::*;
        let compiled = compile(&class, Options::new().target(target).verify_ir(true)).unwrap();
        let expected = [
            ResolveClass,
            New,
            ResolveTestedClass,
            CheckCast,
            ResolveField,
            LoadConstant,
            Invoke,
            Poll,
        ];
        assert_eq!(helpers(&compiled), expected);
        let sites = compiled.call_sites().iter().map(|it| (it.offset().0, it.roots().len()));
        assert_eq!(
            sites.collect::<Vec<_>>(),
            [(0, 0), (0, 0), (3, 1), (3, 1), (6, 1), (9, 1), (11, 0), (16, 0)]
        );
    }
}

#[test]
fn on_arm_a_fence_lies_between_an_allocation_and_what_publishes_it() {
    let allocations: [fn(&mut CodeBuilder<'_>); 3] = [
        |code| _ = code.op_with(New, "A"),
        |code| _ = code.op(Iconst1).bytes([0xbc, 10]),
        |code| _ = code.op(Iconst1).op_with(Anewarray, "A"),
    ];
    for allocate in allocations {
        let class = class("()Ljava/lang/Object;", |code| {
            allocate(code.limits(1, 0));
            code.op(Areturn);
        });
        let fences = TARGETS.map(|target| {
            let request = Request::new(class.method(0).unwrap()).listing(Listing::Clif);
            let compiled =
                Compiler::new(Options::new().target(target)).compile(request, &mut NothingLoaded);
            let compiled = compiled.unwrap();
            compiled.listing().unwrap().rsplit_once(" = call ").unwrap().1.matches("fence").count()
        });
        assert_eq!(fences, [0, 1]);
    }
}

#[test]
fn late_resolution_gives_sound_ir_for_both_targets() {
    struct Late;
    impl Runtime for Late {
        fn layout(&self) -> Layout {
            Layout::new().load_barrier(true)
        }

        fn resolution(&mut self, _: Use<'_>) -> Option<Address> {
            Some(Address(64))
        }
    }
    let class = class("(LT;)V", |code| {
        let start = code.here();
        code.op_with(New, "A").op_with(Checkcast, "B").field(Getfield, "B", "x", "LC;");
        code.ldc("text").invoke(Invokeinterface, "C", "g", "(Ljava/lang/String;)D");
        let end = code.invoke(Invokestatic, "C", "h", "(D)V").op(Return).here();
        code.catch_all(start, end, end).ops([Aload0, Athrow]);
    });
    for target in TARGETS {
        for level in [Optimization::None, Optimization::Speed] {
            let options = Options::new().target(target).optimization(level).verify_ir(true);
            let compiled = Compiler::new(options).compile(class.method(0).unwrap(), &mut Late);
            let compiled = compiled.unwrap();
            let sites = compiled.call_sites().iter().filter(|it| it.offset().0 == 11);
            // `SelectMethod` has the call's arguments as roots; `Invoke` and the callee get them.
            let mut roots: Vec<_> = sites.map(|it| it.roots().len()).collect();
            roots.sort();
            // The local lies once where the handler expects it, and once where the code does.
            assert_eq!(roots, [2, 2, 4]);
        }
    }
}

#[test]
fn a_reference_is_checked_once() {
    let class = class("([I)I", |code| {
        code.ops([Aload0, Arraylength, Aload0, Arraylength, Iadd, Ireturn]);
    });
    assert_eq!(helpers(&compile(&class, Options::new()).unwrap()), [Helper::ThrowNullPointer]);
}

#[test]
fn listings_name_what_is_called() {
    let class = class("(II)I", |code| _ = code.ops([Iload0, Iload1, Irem, Ireturn]));
    let mut compiler = Compiler::new(Options::new().target(Target::X86_64));
    for (listing, word) in [(Listing::Clif, "srem"), (Listing::Assembly, "%rbp")] {
        let request = Request::new(class.method(0).unwrap()).listing(listing);
        let compiled = compiler.compile(request, &mut NothingLoaded).unwrap();
        let text = compiled.listing().unwrap();
        assert!(text.contains(word) && text.contains("bytecode 2, roots []"), "{text}");
    }
}

#[test]
fn a_relocation_has_a_reach() {
    let class = class("()V", |code| _ = code.op(Return));
    for (target, reach) in [(Target::X86_64, 2 << 30), (Target::Aarch64, 128 << 20)] {
        let compiled = compile(&class, Options::new().target(target)).unwrap();
        let apply = |to| {
            compiled.relocations()[0].apply(&mut compiled.bytes().to_vec(), Address(0), Address(to))
        };
        assert_eq!((apply(reach), apply(reach + 64)), (Some(()), None));
    }
}

#[test]
fn code_that_would_not_verify_is_refused() {
    let underflow = class("()V", |code| _ = code.limits(1, 0).ops([Pop, Return]));
    let bad_array =
        class("()V", |code| _ = code.limits(1, 0).op(Iconst0).bytes([0xbc, 3]).op(Return));
    for (class, cause) in [(underflow, "underflows"), (bad_array, "unknown type 3")] {
        let (kind, message) = error_of(&class);
        assert_eq!((kind, message.matches(cause).count()), (ErrorKind::Bytecode, 1), "{message}");
    }
}

#[test]
fn an_answer_that_does_not_fit_its_instruction_is_refused() {
    struct Confused;
    impl Runtime for Confused {
        fn layout(&self) -> Layout {
            Layout::new()
        }

        fn field(&mut self, site: Use<'_>, _: MemberRef<'_>) -> Option<Field> {
            let is_static = site.opcode == Getstatic;
            Some(if is_static { Field::at_offset(8) } else { Field::at_address(Address(8)) })
        }

        fn callee(&mut self, _: Use<'_>, _: MemberRef<'_>) -> Option<Callee> {
            Some(Callee::in_vtable(VtableOffset(8)))
        }
    }
    for class in [
        class("()V", |code| _ = code.field(Getstatic, "T", "x", "I").op(Return)),
        class("(LT;)V", |code| _ = code.op(Aload0).field(Getfield, "T", "x", "I").op(Return)),
        class("()V", |code| _ = code.invoke(Invokestatic, "T", "f", "()V").op(Return)),
    ] {
        let compiled = Compiler::default().compile(class.method(0).unwrap(), &mut Confused);
        assert_eq!(compiled.unwrap_err().kind(), ErrorKind::Answer);
    }
}

#[test]
fn too_much_ir_is_refused() {
    let class = class("(I)V", |code| {
        let subroutine = code.label();
        for _ in 0..100 {
            code.jump(Jsr, subroutine);
        }
        code.op(Return).place(subroutine).ops([Astore1, Iload0]);
        for _ in 0..400 {
            code.ops([Dup, Idiv].repeat(2));
        }
        code.op(Pop).local(Ret, 1);
    });
    let (kind, message) = error_of(&class);
    assert!(kind == ErrorKind::TooLarge && message.contains("524288 instructions"), "{message}");
}

#[test]
fn too_many_instructions_for_their_slots_are_refused() {
    let class = class("()V", |code| {
        code.ops([Lconst0; 5_000]).op(Return).limits(10_000, 0);
    });
    assert!(compile(&class, Options::new()).is_ok());
    let class = crate::class("()V", |code| _ = code.ops([Lconst0; 11_600]).op(Return));
    let (kind, message) = error_of(&class);
    assert!(kind == ErrorKind::TooLarge && message.contains("for its slots"), "{message}");
}

#[test]
fn jumps_that_pass_too_many_values_are_refused() {
    let class = class("(I)V", |code| {
        let cases = Vec::from_iter((0..3_000).map(|_| code.label()));
        code.ops([Iconst0; 1_000]).op(Iload0).tableswitch(0, cases.clone(), cases[0]);
        cases.into_iter().for_each(|case| _ = code.place(case).op(Nop));
        code.op(Return);
    });
    let (kind, message) = error_of(&class);
    assert!(kind == ErrorKind::TooLarge && message.contains("2097152 values"), "{message}");
}

#[test]
fn too_many_handlers_are_refused() {
    let class = class("()V", |code| {
        let starts: Vec<_> = (0..3_000).map(|_| code.op(Nop).here()).collect();
        let end = code.op(Return).here();
        for start in starts {
            code.catch_all(start, end, end);
        }
        code.op(Athrow).limits(1, 0);
    });
    let (kind, message) = error_of(&class);
    assert!(kind == ErrorKind::TooLarge && message.contains("handlers"), "{message}");
}
