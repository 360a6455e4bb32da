//! The words of HotSpot's old verifier.

use alloc::format;
use alloc::string::String;

use crate::Error;
use crate::flaw::{CodeFlaw, Mismatch, Operand, Site, TypeName, Wanted};
use crate::opcode::Opcode;
use crate::reader::Reader;

pub(super) fn words(error: &Error, flaw: &CodeFlaw, code: &[u8], release: u16) -> Option<String> {
    use CodeFlaw::*;
    let (at, opcode) = (error.offset().unwrap_or_default(), error.opcode());
    let is_switch = matches!(opcode, Some(Opcode::Tableswitch | Opcode::Lookupswitch));
    let what = match flaw {
        _ if opcode == Some(Opcode::Invokedynamic) && *flaw != CutInstruction => {
            "invokedynamic bytecode is not supported in this class file version"
        }
        BadWide if widens_something(code, at.index()) => &cut_off(at.index()),
        BadSwitch if has_sound_bounds(code, at.index()) => &cut_off(at.index()),
        CutInstruction => &cut_off(at.index()),
        NoOpcode(_) | BadWide | BadSwitch => &format!("Illegal instruction found at offset {at}"),
        PastEnd => "Falling off the end of the code",
        SwitchPadding => "Non zero padding bytes in switch",
        SwitchOrder => "Unsorted lookup switch",
        NoTarget(_, true) if is_switch => "Illegal default target in switch",
        NoTarget(..) if is_switch => "Illegal branch in tableswitch",
        NoTarget(..) => "Illegal target of jump or branch",

        Mismatch(it) => &mismatch(it, opcode, release)?,
        Overflow(_) | NoRoomToThrow => "Stack size too large",
        Underflow => "Unable to pop operand off an empty stack",
        Splits(..) => "Attempt to split long or double on the stack",
        NoLocal(..) => "Illegal local variable number",
        HalfOverwritten(slot, is_set) => &wrong_pair(*slot, *is_set),

        NoConstant(_, false) => "Illegal constant pool index",
        NoConstant(_, true) | WrongConstant(..) => "Illegal type in constant pool",
        NoPrimitive(_) => "Bad type passed to newarray",
        TooManyDimensions => "Array with too many dimensions",
        Lengths(..) => "Illegal dimension argument",
        NewArray(_) => "Illegal creation of multi-dimensional array",
        NewAgain => "Uninitialized object on stack at creating point",

        ArgumentCount(..) => "Inconsistent args_size for invokeinterface",
        LastByte => "Fourth operand byte of invokeinterface must be zero",
        CallsSpecialName(_, name) if *name == "<init>" => {
            "Must call initializers using invokespecial"
        }
        CallsSpecialName(..) => "Illegal call to internal method",
        NoSuperclass(_) => "Illegal use of nonvirtual function call",
        ProtectedConstructor(..) => "Bad access to protected data",
        EarlyReturn => "Constructor must call super() or this()",
        ReturnAfterFailure => "Cannot return normally",

        Depths(arriving, known) => &format!("Inconsistent stack height {arriving} != {known}"),
        Recursion(_) => "Recursive call to jsr entry",
        TwoReturns(_) => "Multiple returns to single jsr",
        StrayReturn(_) => "Illegal return from subroutine",
        HandlerRange(..) => "Illegal exception table range",
        HandlerTarget(_) | HandlerAtStart => "Illegal exception table handler",
        _ => return None,
    };
    let (class, (method, descriptor)) = (error.class()?, error.method()?);
    Some(format!("(class: {class}, method: {method} signature: {descriptor}) {what}"))
}

fn widens_something(code: &[u8], at: usize) -> bool {
    use crate::opcode::Encoding::{Increment, Local};
    let widened = code.get(at + 1).copied().and_then(Opcode::from_byte);
    matches!(widened.map(Opcode::encoding), Some(Local | Increment))
}

/// Whether a switch has a number of cases that a method could have.
fn has_sound_bounds(code: &[u8], at: usize) -> bool {
    let mut operands = Reader::new(code.get((at + 4) / 4 * 4 + 4..).unwrap_or_default());
    let (first, second) = (operands.i32(), operands.i32());
    let is_table = code[at] == Opcode::Tableswitch as u8;
    let span = if is_table {
        second.zip(first).and_then(|(high, low)| high.checked_sub(low))
    } else {
        first
    };
    span.is_some_and(|span| u16::try_from(span).is_ok())
}

fn cut_off(at: usize) -> String {
    format!("Code stops in the middle of instruction  starting at offset {at}")
}

fn wrong_pair(slot: usize, is_set: bool) -> String {
    match is_set {
        true => format!("Register pair {slot}/{} contains wrong type", slot + 1),
        false => format!("Accessing value from uninitialized register pair {slot}/{}", slot + 1),
    }
}

fn mismatch(
    Mismatch { site, expected, found }: &Mismatch,
    opcode: Option<Opcode>,
    release: u16,
) -> Option<String> {
    Some(match *site {
        Site::Stack(operand, _) => {
            return operand_mismatch(operand, expected, found, opcode?, release);
        }
        Site::SecondHalf(..) => {
            return operand_mismatch(Operand::Plain, expected, found, opcode?, release);
        }
        Site::Local { slot, is_set } => match (expected, found) {
            (Wanted::Type(TypeName::Long | TypeName::Double), _) => wrong_pair(slot, is_set),
            _ if !is_set => format!("Accessing value from uninitialized register {slot}"),
            (_, TypeName::ReturnAddress) => {
                format!("Cannot load return address from register {slot}")
            }
            _ => format!("Register {slot} contains wrong type"),
        },
        Site::ProtectedReceiver(..) => "Bad access to protected data".into(),
        Site::OwnConstructor | Site::Constructor(_) => "Call to wrong initialization method".into(),
        Site::CatchType(_) => "catch_type not a subclass of Throwable".into(),
        Site::Merge => "Mismatched stack types".into(),
        Site::DeclaredLocal(..) | Site::DeclaredStack(..) => return None,
    })
}

fn operand_mismatch(
    operand: Operand,
    expected: &Wanted,
    found: &TypeName,
    opcode: Opcode,
    release: u16,
) -> Option<String> {
    use Opcode::*;
    let is_array = matches!(found, TypeName::Object(name) if name.as_bytes().starts_with(b"["));
    let missing = match (operand, expected) {
        (Operand::Result, _) if !found.is_uninitialized() => {
            return Some("Wrong return type in function".into());
        }
        (Operand::Array, _) => match opcode {
            Iaload | Iastore => "array of ints",
            Laload | Lastore => "array of longs",
            Faload | Fastore => "array of floats",
            Daload | Dastore => "array of doubles",
            Baload | Bastore => "array of bytes or Booleans",
            Caload | Castore => "array of chars",
            Saload | Sastore => "array of shorts",
            _ => "array of objects or arrays",
        },
        (_, Wanted::Array) => "array",
        (_, Wanted::Uninitialized) if release < 25 => "unitialized object",
        (_, Wanted::Uninitialized) => "uninitialized object",
        (Operand::Result, _) => "object/array",
        (_, Wanted::Type(TypeName::Int)) => "integer",
        (_, Wanted::Type(TypeName::Float)) => "float",
        (_, Wanted::Type(TypeName::Long | TypeName::LongHalf)) => "long",
        (_, Wanted::Type(TypeName::Double | TypeName::DoubleHalf)) => "double",
        _ if opcode == Athrow && (is_array || !found.is_reference()) => "object",
        _ if !found.is_reference() => "object/array",
        _ => return Some(wrong_class(operand, opcode)?.into()),
    };
    Some(format!("Expecting to find {missing} on stack"))
}

fn wrong_class(operand: Operand, opcode: Opcode) -> Option<&'static str> {
    use Opcode::*;
    Some(match (operand, opcode) {
        (Operand::Argument, _) => "Incompatible argument to function",
        (Operand::Receiver, Getfield | Putfield) => {
            "Incompatible type for getting or setting field"
        }
        (Operand::OwnReceiver, _) => "Incompatible object argument for invokespecial",
        (Operand::Receiver, _) => "Incompatible object argument for function call",
        (_, Putfield | Putstatic) => "Bad type in putfield/putstatic",
        (_, Athrow) => "Can only throw Throwable objects",
        _ => return None,
    })
}
