//! Programs that `javac` would never emit.

use vm_classfile::build::{ClassBuilder, CodeBuilder};
use vm_classfile::descriptor::Primitive;
use vm_classfile::instruction::Opcode::*;
use vm_classfile::{AccessFlags, Result};

const BUILDER: &str = "java/lang/StringBuilder";

/// Each program's name and class file.
pub fn programs() -> Result<[(&'static str, Vec<u8>); 4]> {
    Ok([
        ("Subroutines", subroutines()?),
        ("RareInstructions", rare_instructions()?),
        ("OldFinal", old_final()?),
        ("StrayFlags", stray_flags()?),
    ])
}

/// A class from before stack maps, with this `main`.
pub fn with_main(name: &str, main: impl FnOnce(&mut CodeBuilder<'_>)) -> ClassBuilder {
    let mut class = ClassBuilder::new(name);
    let flags = AccessFlags::PUBLIC | AccessFlags::STATIC;
    class.version(49, 0).method(flags, "main", "([Ljava/lang/String;)V", main);
    class
}

/// Prints the one-slot value on the stack, whose type has this descriptor.
fn print(code: &mut CodeBuilder<'_>, descriptor: &str) {
    code.field(Getstatic, "java/lang/System", "out", "Ljava/io/PrintStream;").op(Swap);
    code.invoke(Invokevirtual, "java/io/PrintStream", "println", format!("({descriptor})V"));
}

/// Collects inside two nested subroutines. Local 1 is an `int` for one caller and an object for
/// the other: a collector that follows the first crashes, and one that misses the second prints
/// from a stale address.
fn subroutines() -> Result<Vec<u8>> {
    with_main("Subroutines", |code| {
        let [outer, inner] = code.labels();
        code.int(0x1234_5678).local(Istore, 1).jump(Jsr, outer).local(Iload, 1);
        print(code, "I");
        code.op_with(New, BUILDER).op(Dup).ldc("moved");
        code.invoke(Invokespecial, BUILDER, "<init>", "(Ljava/lang/String;)V");
        code.local(Astore, 1).jump(Jsr, outer).local(Aload, 1);
        print(code, "Ljava/lang/Object;");
        code.op(Return);

        code.place(outer).local(Astore, 2).int(100).newarray(Primitive::Long).op(Pop);
        code.jump(Jsr, inner).local(Ret, 2);
        code.place(inner).local(Astore, 3).invoke(Invokestatic, "java/lang/System", "gc", "()V");
        code.local(Ret, 3);
    })
    .build()
}

/// Prints its modifiers. It is marked private, protected, static and more, which no class can be.
fn stray_flags() -> Result<Vec<u8>> {
    let mut class = with_main("StrayFlags", |code| {
        code.op_with(Ldc, "StrayFlags");
        code.invoke(Invokevirtual, "java/lang/Class", "getModifiers", "()I");
        print(code, "I");
        code.op(Return);
    });
    class.flags(AccessFlags(0x89ef)).build()
}

/// Changes a final field, as an old class may, after code that reads it has become hot.
fn old_final() -> Result<Vec<u8>> {
    const NAME: &str = "OldFinal";
    let mut class = with_main(NAME, |code| {
        let again = code.int(3_000_000).local(Istore, 1).here();
        code.invoke(Invokestatic, NAME, "get", "()I").op(Pop);
        code.iinc(1, -1).local(Iload, 1).jump(Ifne, again);
        code.int(7).field(Putstatic, NAME, "value", "I").invoke(Invokestatic, NAME, "get", "()I");
        print(code, "I");
        code.op(Return);
    });
    class.field(AccessFlags::STATIC | AccessFlags::FINAL, "value", "I");
    class.method(AccessFlags::STATIC, "get", "()I", |code| {
        code.field(Getstatic, NAME, "value", "I").op(Ireturn);
    });
    class.build()
}

/// Wide locals, far jumps, the deepest `dup`s, and values too large for a `boolean` or a `byte`.
fn rare_instructions() -> Result<Vec<u8>> {
    let mut class = with_main("RareInstructions", |code| {
        let [far, back] = code.labels();
        code.int(7).local(Istore, 300).iinc(300, -1000).jump(Goto, far).place(back);
        code.local(Iload, 300);
        print(code, "I");
        for (shuffle, depth) in [(DupX1, 5), (DupX2, 5), (Dup2X1, 6), (Dup2X2, 6)] {
            code.int(1).int(2).int(3).int(4).op(shuffle);
            (0..depth).for_each(|_| print(code, "I"));
        }
        code.int(1)
            .newarray(Primitive::Boolean)
            .op(Dup)
            .int(0)
            .int(2)
            .op(Bastore)
            .int(0)
            .op(Baload);
        print(code, "I");
        code.invoke(Invokestatic, "RareInstructions", "narrow", "()B");
        print(code, "I");
        code.op(Return).ops([Nop; 33_000]).place(far).jump(Goto, back);
    });
    class.method(AccessFlags::STATIC, "narrow", "()B", |code| {
        code.int(0x1ff).op(Ireturn);
    });
    class.build()
}
