//! Cases that `javac` does not write.

use anyhow::Result;
use vm_classfile::AccessFlags;
use vm_classfile::build::{ClassBuilder, CodeBuilder, Const};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::pool::HandleKind;

type Body = fn(&mut CodeBuilder<'_>);

const BOOTSTRAP: &str = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;\
    Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;";

/// Each leaves a `Node` on the stack, which the method then calls. Its parameters are two `Node`s.
const OLD: &[Body] = &[
    |code| _ = code.ops([Aload0, Aload1, Swap]),
    |code| _ = code.ops([Aload0, Aload1, Iconst0, Dup2X1, Pop2, Pop2]),
    |code| _ = code.ops([Aload0, Iconst0, Aload1, Iconst1, Dup2X2, Pop2, Pop2, Pop]),
    |code| _ = code.op(Aload0).local(Astore, 300).local(Aload, 300),
    |code| _ = code.ops([Aload0, Monitorexit, Aload1]),
    |code| {
        let [subroutine, after] = code.labels();
        code.op(Aload0).jump(Jsr, subroutine).jump(Goto, after);
        code.place(subroutine).ops([Astore2, Aload1]).invoke(Invokevirtual, "Node", "run", "()V");
        code.local(Ret, 2).place(after);
    },
    |code| {
        let [first, second, third] = code.labels();
        code.jump(Goto, first).place(second).field(Getfield, "Node", "left", "LNode;");
        code.jump(Goto, third).place(first).op(Aload1).jump(Goto, second).place(third);
    },
    |code| {
        let [join, other] = code.labels();
        code.ops([Aload0, Aload1]).jump(Ifnull, other).place(join).op(Dup);
        code.invoke(Invokevirtual, "Node", "run", "()V").op(Return);
        code.place(other).ops([Pop, AconstNull]).jump(Goto, join).op(Aload0);
    },
];

const NEW: &[Body] = &[|code| {
    let bootstrap = Const::method("Node", "nothing", BOOTSTRAP);
    let bootstrap = Const::method_handle(HandleKind::InvokeStatic, bootstrap);
    code.op_with(Invokedynamic, Const::call_site(bootstrap, [], "get", "()LNode;"));
}];

pub fn classes() -> Result<[(&'static str, Vec<u8>); 2]> {
    Ok([("Old", class("Old", 5, OLD)?), ("New", class("New", 17, NEW)?)])
}

fn class(name: &str, release: u16, bodies: &[Body]) -> Result<Vec<u8>> {
    let mut class = ClassBuilder::new(name);
    class.release(release);
    for (number, body) in bodies.iter().enumerate() {
        class.method(AccessFlags::STATIC, format!("case{number}"), "(LNode;LNode;)V", |code| {
            body(code);
            code.invoke(Invokevirtual, "Node", "run", "()V").op(Return);
        });
    }
    Ok(class.build()?)
}
