//! The words of HotSpot's type checker.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::opcodes;
use crate::descriptor::{FieldType, MethodDescriptor, Primitive};
use crate::flaw::{Arrival, CodeFlaw, Mismatch, Operand, Site, TypeName, Wanted};
use crate::opcode::Opcode;
use crate::reader::u16_at;
use crate::{CodeOffset, Error, ErrorKind, PoolIndex};

const NO_FRAME: &str = "Expected stackmap frame at this location.";
const BAD_OPERAND: &str = "Bad type on operand stack";

pub(super) fn words(error: &Error, flaw: &CodeFlaw, code: &[u8], release: u16) -> Option<String> {
    if error.kind() == ErrorKind::ClassFormat {
        return malformed(error, flaw, release);
    }
    let (class, (method, descriptor)) = (error.class()?.to_string(), error.method()?);
    let at = error.offset().map_or(0, CodeOffset::index);
    let result = MethodDescriptor::parse(descriptor).ok()?.result();
    let place = Place { class: &class, code, at, opcode: error.opcode(), result, release };
    let Words { headline, reason, at } = place.words(flaw)?;
    let instruction = match code.get(at) {
        None => "<invalid>",
        Some(&byte) => opcodes::name(byte),
    };
    Some(format!(
        "{headline}\nException Details:\n  Location:\n    {class}.{method}{descriptor} @{at}: \
         {instruction}\n  Reason:\n    {reason}\n"
    ))
}

/// A `ClassFormatError` has no details.
fn malformed(error: &Error, flaw: &CodeFlaw, release: u16) -> Option<String> {
    use CodeFlaw::*;
    let in_table = |what| format!("StackMapTable format error: {what}");
    let what = match flaw {
        TooFewFrames if release >= 25 => return Some(in_table("wrong attribute size")),
        TableCutOff | TooFewFrames => return Some(in_table("access beyond the end of attribute")),
        TableTooLong => return Some(in_table("wrong attribute size")),
        ReservedFrame => return Some(in_table("reserved frame type")),
        UnknownFrameItem => return Some(in_table("bad verification type")),
        FrameItemClass => return Some(in_table("bad class index")),
        FrameSize | ChopsTooMany => in_table("bad type array size"),
        NoNew(_) => in_table("bad offset for Uninitialized"),
        HandlerRange(start, _, false) => format!("Illegal exception table start_pc {start}"),
        HandlerRange(_, end, true) => format!("Illegal exception table end_pc {end}"),
        HandlerTarget(target) => format!("Illegal exception table handler_pc {target}"),
        VariableRange(start, _, false) => format!("Illegal local variable table start_pc {start}"),
        VariableRange(start, end, true) => {
            format!("Illegal local variable table length {}", end - start)
        }
        _ => return None,
    };
    let (class, (name, descriptor)) = (error.class()?.to_dotted(), error.method()?);
    let descriptor = MethodDescriptor::parse(descriptor).ok()?;
    let result = descriptor.result().map_or("void".into(), |it| it.to_string());
    let parameters: Vec<_> = descriptor.parameters().map(|it| it.to_string()).collect();
    Some(format!("{what} in method '{result} {class}.{name}({})'", parameters.join(", ")))
}

struct Words {
    headline: String,
    reason: String,
    at: usize,
}

/// The instruction that was being checked.
struct Place<'a> {
    class: &'a str,
    code: &'a [u8],
    at: usize,
    opcode: Option<Opcode>,
    /// What the method returns.
    result: Option<FieldType<'a>>,
    release: u16,
}

impl Place<'_> {
    fn words(&self, flaw: &CodeFlaw) -> Option<Words> {
        use CodeFlaw::*;
        let (dotted, operand) = (self.class.replace('/', "."), self.operand());
        let in_constant = |ty| format!("Invalid type: {} (constant pool {operand})", spelled(ty));
        let no_constant = |what, PoolIndex(index)| {
            self.say(
                &format!("{what} {index} in class {dotted}"),
                &format!("Constant pool index {index} is invalid"),
            )
        };
        Some(match flaw {
            NoOpcode(byte) if opcodes::is_whole_internal(&self.code[self.at..]) => self.bad_code(&format!("Bad instruction: {byte:02x}")),
            NoOpcode(_) | BadWide | BadSwitch | CutInstruction => self.bad_code("Bad instruction"),
            NoSubroutines if self.code[self.at] == Opcode::Wide as u8 => self.bad_code("Bad wide instruction"),
            NoSubroutines => self.bad_code(&format!("Bad instruction: {:02x}", self.opcode? as u8)),
            PastEnd => Words { at: self.code.len(), ..self.bad_code("Control flow falls through code end") },
            SwitchPadding => self.bad_code("Nonzero padding byte in lookupswitch or tableswitch"),
            SwitchOrder => self.bad_code("Bad lookupswitch instruction"),

            Mismatch(mismatch) => self.mismatch(mismatch)?,
            Overflow(_) | NoRoomToThrow => self.say("Operand stack overflow", "Exceeded max stack size."),
            Underflow => self.say("Operand stack underflow", "Attempt to pop empty stack."),
            Splits(position, found) => self.unassignable(BAD_OPERAND, &on_stack(found, *position), "category1 type"),
            MovesUnusable(position, is_top) => {
                let found = on_stack(&TypeName::Top, *position);
                match self.opcode? {
                    Opcode::Pop2 | Opcode::Dup2 | Opcode::Dup2X1 | Opcode::Dup2X2 if *is_top => self.invalid_operand(&found)?,
                    _ => self.unassignable(BAD_OPERAND, &found, "category1 type"),
                }
            }
            NoLocal(slot, _) if matches!(self.opcode?.general(), Opcode::Lload | Opcode::Dload) => self.wide_overflow(*slot),
            NoLocal(slot, _) => self.say("Local variable table overflow", &format!("Local index {slot} is invalid")),
            HalfOverwritten(slot, false) => self.wide_overflow(*slot),
            HalfOverwritten(slot, true) => {
                let wanted = if self.opcode?.general() == Opcode::Lload { "long" } else { "double" };
                self.unassignable("Bad local variable type", &in_local(&TypeName::Top, *slot), wanted)
            }

            NoConstant(index, false) => no_constant("Illegal constant pool index", *index),
            NoConstant(index, true) | WrongConstant(index, _) => no_constant("Illegal type at constant pool entry", *index),
            NoPrimitive(_) => self.bad_code("Illegal newarray instruction"),
            TooManyDimensions => self.bad_code("Illegal anewarray instruction, array has more than 255 dimensions"),
            Lengths(_, 0, class) => self.say("Illegal constant pool index in multianewarray instruction", &in_constant(class)),
            Lengths(lengths, ..) => self.bad_code(&format!("Illegal dimension in multianewarray instruction: {lengths}")),
            NewArray(class) => self.say("Illegal new instruction", &in_constant(class)),
            FieldOfArray(class) => self.say(
                &format!("Expecting reference to class in class {dotted} at constant pool index {operand}"),
                &in_constant(class),
            ),

            ArgumentCount(..) | LastByte if self.opcode? == Opcode::Invokedynamic => {
                self.bad_code("Third and fourth operand bytes of invokedynamic must be zero")
            }
            ArgumentCount(..) => self.bad_code("Inconsistent args count operand in invokeinterface"),
            LastByte => self.bad_code("Fourth operand byte of invokeinterface must be zero"),
            CallsSpecialName(..) => self.bad_code("Illegal call to internal method"),
            NoSupertype(_) => self.bad_special("current class isn't assignable to reference class"),
            IndirectInterface(_) if self.release < 25 => {
                self.bad_special("interface method reference is in an indirect superinterface")
            }
            IndirectInterface(_) => self.bad_special("interface method to invoke is not in a direct superinterface"),
            ProtectedConstructor(constant, class) => self.unassignable(
                "Bad access to protected <init> method",
                &in_pool(class, *constant),
                &format!("'{}'", self.class),
            ),
            EarlyReturn => self.bad_code("Constructor must call super() or this() before return"),

            FrameOffset(_) => self.say("StackMapTable error: bad offset", "Invalid stackmap specification."),
            NoFrameAtTarget(target) => self.no_frame(*target),
            NoFrameAfterJump(true) => self.say("Expecting a stack map frame", NO_FRAME),
            NoFrameAfterJump(false) => self.bad_code("Expecting a stack map frame"),
            FrameDepth(arrival, target, ..) => {
                self.say(&unfit_frame(*arrival, *target), "Current frame's stack size doesn't match stackmap.")
            }
            FrameHidesThis(arrival, target) => {
                let reason = "Current frame's flags are not assignable to stack map frame's.";
                Words { at: *target, ..self.say(&unfit_frame(*arrival, *target), reason) }
            }
            _ => return None,
        })
    }

    fn mismatch(&self, Mismatch { site, expected, found }: &Mismatch) -> Option<Words> {
        let wanted = &match expected {
            Wanted::Type(ty) => spelled(ty),
            Wanted::Initialized => "'java/lang/Object'".into(),
            _ => "reference type".into(),
        };
        let declared = |arrival: Arrival, target: usize, part: &str, slot: usize| {
            let found = format!("{} (current frame, {part}[{slot}])", spelled(found));
            let wanted = format!("{wanted} (stack map, {part}[{slot}])");
            Words {
                at: target,
                ..self.unassignable(&unfit_frame(arrival, target), &found, &wanted)
            }
        };
        Some(match *site {
            Site::Stack(operand, position) => {
                self.operand_mismatch(operand, expected, wanted, found, position)?
            }
            Site::Local { slot, is_set: false }
                if matches!(expected, Wanted::Type(TypeName::Long | TypeName::Double)) =>
            {
                self.wide_overflow(slot)
            }
            Site::Local { slot, .. } => {
                self.unassignable("Bad local variable type", &in_local(found, slot), wanted)
            }
            Site::ProtectedReceiver(_, position) => {
                let headline = format!("Bad access to protected data in {}", self.opcode?);
                self.unassignable(&headline, &on_stack(found, position), wanted)
            }
            Site::OwnConstructor => self.unassignable(
                "Bad <init> method call",
                &spelled(found),
                &format!("'{}'", self.class),
            ),
            Site::Constructor(PoolIndex(made)) => self.unassignable(
                "Call to wrong <init> method",
                &format!("{wanted} (constant pool {made})"),
                &in_pool(found, PoolIndex(self.operand())),
            ),
            // Except for a result, it goes on to the slot below, and the last objection stands.
            Site::SecondHalf(position, ref below) => {
                let goes_on = !matches!(self.opcode?, Opcode::Lreturn | Opcode::Dreturn);
                match below {
                    None if goes_on => self.words(&CodeFlaw::Underflow)?,
                    Some(below) if goes_on && spelled(below) != *wanted => {
                        self.unassignable(BAD_OPERAND, &on_stack(below, position - 1), wanted)
                    }
                    _ => self.unassignable(
                        BAD_OPERAND,
                        &on_stack(found, position),
                        &format!("{wanted}_2nd"),
                    ),
                }
            }
            Site::CatchType(class) => {
                let headline = format!(
                    "Catch type is not a subclass of Throwable in exception handler {}",
                    self.at
                );
                self.unassignable(&headline, &in_pool(found, class), wanted)
            }
            Site::DeclaredLocal(arrival, target, slot) => declared(arrival, target, "locals", slot),
            Site::DeclaredStack(arrival, target, slot) => declared(arrival, target, "stack", slot),
            Site::Merge => return None,
        })
    }

    fn operand_mismatch(
        &self,
        operand: Operand,
        expected: &Wanted,
        wanted: &str,
        ty: &TypeName,
        position: usize,
    ) -> Option<Words> {
        let (opcode, found) = (self.opcode?, &on_stack(ty, position));
        let in_opcode = &format!("{BAD_OPERAND} in {opcode}");
        // These pop any reference, and then look at it.
        let looks_twice =
            operand == Operand::Array || matches!(expected, Wanted::Array | Wanted::Uninitialized);
        Some(match (operand, opcode) {
            _ if looks_twice && !ty.is_reference() && !ty.is_uninitialized() => {
                self.unassignable(BAD_OPERAND, found, "reference type")
            }
            (_, Opcode::Arraylength) | (Operand::Array, Opcode::Baload | Opcode::Bastore) => {
                self.invalid_operand(found)?
            }
            (Operand::Array, Opcode::Aaload | Opcode::Aastore) => {
                self.unassignable(in_opcode, found, "reference type")
            }
            (Operand::Array, _) => self.unassignable(in_opcode, found, wanted),
            _ if looks_twice => {
                self.say("Bad operand type when invoking <init>", &format!("Invalid type: {found}"))
            }
            (Operand::Receiver, Opcode::Putfield) => self.unassignable(
                in_opcode,
                found,
                &format!("{wanted} (constant pool {})", self.operand()),
            ),
            (Operand::Result, Opcode::Return) => self.bad_code("Method expects a return value"),
            (Operand::Result, _) => {
                let is_void = *expected == Wanted::Type(TypeName::Void);
                let headline = if is_void {
                    "Method does not expect a return value"
                } else {
                    "Bad return type"
                };
                let wanted = match self.result {
                    Some(FieldType::Primitive(small)) if small != Primitive::Int => small.name(),
                    _ => wanted,
                };
                self.unassignable(headline, found, &format!("{wanted} (from method signature)"))
            }
            _ => self.unassignable(BAD_OPERAND, found, wanted),
        })
    }

    fn no_frame(&self, target: i32) -> Words {
        let distance = target.wrapping_sub(self.at as i32);
        if self.release >= 25 && distance.unsigned_abs() > u16::MAX.into() {
            let headline =
                format!("Illegal target of jump or branch (bci {} + offset {distance})", self.at);
            return Words { at: 0, ..self.say(&headline, "Invalid stackmap specification.") };
        }
        let headline = format!("Expecting a stackmap frame at branch target {target}");
        self.say(&headline, NO_FRAME)
    }

    fn operand(&self) -> u16 {
        u16_at(self.code, self.at + 1)
    }

    fn say(&self, headline: &str, reason: &str) -> Words {
        Words { headline: headline.into(), reason: reason.into(), at: self.at }
    }

    fn bad_code(&self, headline: &str) -> Words {
        self.say(headline, "Error exists in the bytecode")
    }

    fn bad_special(&self, why: &str) -> Words {
        self.bad_code(&format!("Bad invokespecial instruction: {why}."))
    }

    fn wide_overflow(&self, slot: usize) -> Words {
        self.say("get long/double overflows locals", &format!("Local index {slot} is invalid"))
    }

    fn invalid_operand(&self, found: &str) -> Option<Words> {
        Some(
            self.say(
                &format!("{BAD_OPERAND} in {}", self.opcode?),
                &format!("Invalid type: {found}"),
            ),
        )
    }

    fn unassignable(&self, headline: &str, found: &str, wanted: &str) -> Words {
        self.say(headline, &format!("Type {found} is not assignable to {wanted}"))
    }
}

fn unfit_frame(arrival: Arrival, target: usize) -> String {
    match arrival {
        Arrival::Fall => "Instruction type does not match stack map".into(),
        Arrival::Jump => format!("Inconsistent stackmap frames at branch target {target}"),
        Arrival::Throw => format!("Stack map does not match the one at exception handler {target}"),
    }
}

fn on_stack(ty: &TypeName, position: usize) -> String {
    format!("{} (current frame, stack[{position}])", spelled(ty))
}

fn in_local(ty: &TypeName, slot: usize) -> String {
    format!("{} (current frame, locals[{slot}])", spelled(ty))
}

fn in_pool(ty: &TypeName, PoolIndex(index): PoolIndex) -> String {
    format!("{} (constant pool {index})", spelled(ty))
}

fn spelled(ty: &TypeName) -> String {
    match ty {
        TypeName::Top | TypeName::Void | TypeName::ReturnAddress => "top".into(),
        TypeName::Int => "integer".into(),
        TypeName::LongHalf | TypeName::DoubleHalf => format!("{ty}_2nd"),
        TypeName::Float | TypeName::Long | TypeName::Double | TypeName::Null => ty.to_string(),
        TypeName::UninitializedThis => "uninitializedThis".into(),
        TypeName::Uninitialized(at) => format!("uninitialized {at}"),
        TypeName::Object(name) => format!("'{name}'"),
    }
}
