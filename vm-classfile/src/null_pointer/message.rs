//! What could not be done, and which expression was null.

use alloc::string::ToString;
use alloc::vec::Vec;

use super::origins::{Origins, State};
use crate::attribute::Code;
use crate::descriptor::{FieldType, MethodDescriptor};
use crate::instruction::{Instruction, Opcode, Operands, slots};
use crate::pool::MemberRef;
use crate::{CodeOffset, JavaStr, JavaString, LocalSlot, Method};

/// How many links of a chain such as `a.b[0].c` are shown, from its end.
const MAX_LINKS: u8 = 5;
/// How many parts an expression may have in all. Indices nest, and HotSpot sets them no limit.
const MAX_PARTS: usize = 256;

/// The message that `java` gives to a `NullPointerException` from the instruction at `offset`.
///
/// This is the result of `NullPointerException.getExtendedNPEMessage`, for the newest frame of the
/// stack trace. It is `None` for an instruction that checks no reference, and for a constructor's
/// call, where a program has made the exception itself. If a hidden frame has thrown, and so is not
/// in the trace, `java` gives no message either: that is for the VM to see.
///
/// Variables have the names of the `LocalVariableTable`, or else numbers. The code need not be
/// verified. Where it is broken, or too tangled to follow, the text has no "because".
///
/// ```
/// use vm_classfile::{ClassFile, CodeOffset, null_pointer_message};
/// # #[cfg(feature = "write")] {
/// # use vm_classfile::instruction::Opcode::*;
/// # let bytes = vm_classfile::build::ClassBuilder::new("A")
/// #     .method(vm_classfile::AccessFlags::NONE, "size", "()I", |code| {
/// #         code.op(Aload0).field(Getfield, "A", "items", "[I").ops([Arraylength, Ireturn]);
/// #     })
/// #     .build()?;
///
/// // class A { int size() { return items.length; } }
/// let class = ClassFile::parse(&bytes)?;
/// let method = class.find_method("size", "()I").unwrap();
/// let message = null_pointer_message(method, CodeOffset(4)).unwrap();
/// assert_eq!(message, r#"Cannot read the array length because "this.items" is null"#);
/// # }
/// # Ok::<(), vm_classfile::Error>(())
/// ```
pub fn null_pointer_message(method: Method<'_>, offset: CodeOffset) -> Option<JavaString> {
    let (code, pool) = (method.code()?, method.class().pool());
    let failed = Instruction::decode(code.bytecode(), offset).ok()?;
    let mut message = Message { method, code, text: Vec::new(), parts_left: MAX_PARTS };
    message.action(&failed)?;
    if let Some(origins) = Origins::up_to(pool, &message.code, offset) {
        // The reference is the deepest of the operands.
        message.cause(&origins, offset, slots::stack_effect(pool, &failed).0 - 1);
    }
    Some(JavaString::from_bytes(message.text))
}

struct Message<'a> {
    method: Method<'a>,
    code: Code<'a>,
    /// Modified UTF-8.
    text: Vec<u8>,
    parts_left: usize,
}

impl<'a> Message<'a> {
    fn action(&mut self, failed: &Instruction<'_>) -> Option<()> {
        use Opcode::*;
        /// In the order of the opcodes that load and store them.
        const ELEMENTS: [&str; 8] =
            ["int", "long", "float", "double", "object", "byte/boolean", "char", "short"];
        let elements = |first: Opcode| ELEMENTS[failed.opcode as usize - first as usize];
        let member = self.member(failed);
        match failed.opcode {
            Iaload | Laload | Faload | Daload | Aaload | Baload | Caload | Saload => {
                self.put("Cannot load from ").put(elements(Iaload)).put(" array")
            }
            Iastore | Lastore | Fastore | Dastore | Aastore | Bastore | Castore | Sastore => {
                self.put("Cannot store to ").put(elements(Iastore)).put(" array")
            }
            Arraylength => self.put("Cannot read the array length"),
            Athrow => self.put("Cannot throw exception"),
            Monitorenter => self.put("Cannot enter synchronized block"),
            Monitorexit => self.put("Cannot exit synchronized block"),
            Getfield => self.put("Cannot read field \"").put(member?.name).put("\""),
            Putfield => self.put("Cannot assign field \"").put(member?.name).put("\""),
            Invokevirtual | Invokespecial | Invokeinterface if member?.name != "<init>" => {
                self.put("Cannot invoke \"").signature(member?).put("\"")
            }
            _ => return None,
        };
        Some(())
    }

    fn cause(&mut self, origins: &Origins, user: CodeOffset, depth: usize) -> Option<()> {
        let (_, origin) = self.origin(origins, user, depth)?;
        let what = if is_call(origin.opcode) { "the return value of " } else { "" };
        self.put(" because ").put(what).put("\"");
        // For what it cannot name, such as the result of `invokedynamic`, HotSpot breaks off here.
        self.operand(origins, user, depth, MAX_LINKS)?;
        self.put("\" is null");
        Some(())
    }

    /// Writes the expression that has given an operand to `user`, or else nothing.
    fn operand(
        &mut self,
        origins: &Origins,
        user: CodeOffset,
        depth: usize,
        links: u8,
    ) -> Option<()> {
        use Opcode::*;
        let links_left = links.checked_sub(1)?;
        self.parts_left = self.parts_left.checked_sub(1)?;
        let (state, origin) = self.origin(origins, user, depth)?;
        match (origin.opcode.general(), origin.operands) {
            (AconstNull, _) => self.put("null"),
            (_, Operands::Int(value)) => self.put(value.to_string()),
            (Iload | Aload, Operands::Local(slot)) => {
                self.variable(origin.offset, slot, state.is_untouched(slot))
            }
            (Iaload | Aaload, _) => {
                if self.operand(origins, origin.offset, 1, links_left).is_none() {
                    self.put("<array>");
                }
                self.put("[");
                if self.operand(origins, origin.offset, 0, links).is_none() {
                    self.put("...");
                }
                self.put("]")
            }
            (Getfield, _) => {
                let field = self.member(&origin)?;
                if self.operand(origins, origin.offset, 0, links_left).is_some() {
                    self.put(".");
                }
                self.put(field.name)
            }
            (Getstatic, _) => self.qualified(self.member(&origin)?),
            (opcode, _) if is_call(opcode) => self.signature(self.member(&origin)?),
            _ => return None,
        };
        Some(())
    }

    fn origin<'o>(
        &self,
        origins: &'o Origins,
        user: CodeOffset,
        depth: usize,
    ) -> Option<(&'o State, Instruction<'a>)> {
        let state = origins.before(user)?;
        Some((state, Instruction::decode(self.code.bytecode(), state.origin(depth)?).ok()?))
    }

    fn member(&self, instruction: &Instruction<'_>) -> Option<MemberRef<'a>> {
        self.method.class().pool().member(instruction.pool_index()?).ok()
    }

    fn variable(&mut self, load: CodeOffset, slot: LocalSlot, is_untouched: bool) -> &mut Self {
        let row = self.code.variable_at(load, slot);
        if let Some(name) = row.and_then(|row| self.method.class().pool().utf8(row.name).ok()) {
            return self.put(name);
        }
        let mut end = usize::from(!self.method.flags().is_static());
        if is_untouched && slot.index() < end {
            return self.put("this");
        }
        let position = parameters(self.method.descriptor()).position(|parameter| {
            end += parameter.kind().slots();
            slot.index() < end
        });
        match position.filter(|_| is_untouched) {
            Some(position) => self.put(alloc::format!("<parameter{}>", position + 1)),
            None => self.put(alloc::format!("<local{}>", slot.0)),
        }
    }

    fn qualified(&mut self, member: MemberRef<'_>) -> &mut Self {
        let is_short = ABRIDGED.iter().any(|name| member.class == *name);
        self.class(member.class, is_short).put(".").put(member.name)
    }

    fn signature(&mut self, method: MemberRef<'_>) -> &mut Self {
        self.qualified(method).put("(");
        for (position, parameter) in parameters(method.descriptor).enumerate() {
            self.put(if position > 0 { ", " } else { "" });
            match parameter.element() {
                FieldType::Object(name) => {
                    // Among parameters the start is enough, so `StringBuilder` is abridged too.
                    let is_short =
                        ABRIDGED.iter().any(|it| name.as_bytes().starts_with(it.as_bytes()));
                    self.class(name, is_short)
                }
                primitive => self.put(primitive.to_string()),
            };
            self.put("[]".repeat(parameter.dimensions()));
        }
        self.put(")")
    }

    fn class(&mut self, name: JavaStr<'_>, is_short: bool) -> &mut Self {
        let name = &name.as_bytes()[if is_short { "java/lang/".len() } else { 0 }..];
        self.text.extend(name.iter().map(|&byte| if byte == b'/' { b'.' } else { byte }));
        self
    }

    fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.text.extend_from_slice(text.as_ref());
        self
    }
}

/// The classes that are named without their package.
const ABRIDGED: [&str; 2] = ["java/lang/Object", "java/lang/String"];

fn is_call(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Invokevirtual | Invokespecial | Invokestatic | Invokeinterface)
}

fn parameters(descriptor: JavaStr<'_>) -> impl Iterator<Item = FieldType<'_>> {
    MethodDescriptor::parse(descriptor).into_iter().flat_map(MethodDescriptor::parameters)
}
