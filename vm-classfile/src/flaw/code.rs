//! What can be wrong with the instructions of a method.

use alloc::boxed::Box;

use super::declare::flaws;
use super::mismatch::{Arrival, Mismatch, TypeName};
use crate::opcode::Opcode;
use crate::tag::Tag;
use crate::{CodeOffset, JavaString, PoolIndex};

/// One of the two verifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    Checking,
    Inference,
}

/// Which verifier met a flaw, and in which code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Scene {
    pub way: Way,
    pub code: Box<[u8]>,
}

flaws! {
    enum CodeFlaw {
        Verify {
            NoOpcode(byte: u8) => "{byte:#04x} is not an opcode";
            BadWide => "no whole load, store, iinc or ret follows wide";
            BadSwitch => "the switch's bounds are reversed, or it has more cases than the code";
            CutInstruction => "the code ends inside an instruction";
            PastEnd => "execution runs past the end of the code";
            SwitchPadding => "the padding of a switch must be zero before class version 51";
            SwitchOrder => "the keys of the switch do not ascend";
            NoTarget(target: i32, is_default: bool) => "no instruction starts at the target {target}";

            Mismatch(mismatch: Mismatch) => "{mismatch}";
            Overflow(max_stack: usize) => "the operand stack grows past max_stack, which is {max_stack}";
            Underflow => "the operand stack has too few values";
            Splits(position: usize, found: TypeName) => "the instruction would split a long or a double";
            MovesUnusable(position: usize, is_top: bool) => "the instruction would move an unusable value";
            NoLocal(first: usize, last: usize) => "local {last} is past max_locals";
            HalfOverwritten(slot: usize, is_set: bool) => "half of local {slot} was overwritten";
            NoRoomToThrow => "max_stack leaves no room for an exception";

            NoConstant(index: PoolIndex, in_pool: bool) => "there is no constant {index}";
            WrongConstant(index: PoolIndex, tag: Tag) =>
                "the instruction cannot use constant {index}, a {tag:?}";
            NoPrimitive(operand: u8) => "{operand} is no primitive type";
            TooManyDimensions => "an array has at most 255 dimensions";
            Lengths(lengths: u8, dimensions: u32, class: TypeName) =>
                "{lengths} lengths are given for a type with {dimensions} dimensions";
            NewArray(class: TypeName) => "new cannot make an array";
            NewAgain => "the object from the last run of this new is still on the stack";
            FieldOfArray(class: TypeName) => "an array has no fields";

            ArgumentCount(count: usize, expected: usize) =>
                "the instruction's third operand byte is {count}, not {expected}";
            LastByte => "the instruction's last byte is not zero";
            CallsSpecialName(opcode: Opcode, name: JavaString) => "{opcode} cannot call {name}";
            NoSupertype(name: JavaString) => "{name} is not a supertype of this class";
            IndirectInterface(name: JavaString) => "{name} is not a direct superinterface";
            NoSuperclass(name: JavaString) => "{name} is neither this class nor a superclass";
            ProtectedConstructor(constant: PoolIndex, class: TypeName) => "the constructor is protected";
            EarlyReturn => "the constructor returns before it has called super() or this()";
            ReturnAfterFailure => "the constructor returns after super() or this() has thrown";

            FrameOffset(offset: usize) => "a stack map frame is at {offset}, where no instruction starts";
            NoFrameAtTarget(target: i32) => "the stack map has no frame for the target {target}";
            NoFrameAfterJump(more_frames: bool) =>
                "the stack map has no frame for this instruction, which follows a jump";
            FrameDepth(arrival: Arrival, target: usize, depth: usize, declared: usize) =>
                "the stack has {depth} slots, and the frame at {target} declares {declared}";
            FrameHidesThis(arrival: Arrival, target: usize) =>
                "the frame at {target} takes this for initialized, and it is not";

            Depths(arriving: usize, known: usize) =>
                "paths meet with {arriving} and with {known} slots on the stack";
            NoSubroutines => "jsr and ret need a class version below 51";
            Recursion(subroutine: usize) => "the subroutine at {subroutine} calls itself";
            TwoReturns(subroutine: usize) => "two rets return from the subroutine at {subroutine}";
            StrayReturn(subroutine: usize) => "ret is reached outside the subroutine at {subroutine}";
        }
        ClassFormat {
            HandlerRange(start: usize, end: usize, start_fits: bool) =>
                "a handler's range {start}..{end} splits an instruction";
            HandlerTarget(target: usize) => "a handler is at {target}, where no instruction starts";
            HandlerAtStart => "a handler is at offset 0";
            VariableRange(start: usize, end: usize, start_fits: bool) =>
                "a local variable's range {start}..{end} splits an instruction";

            TableCutOff => "the StackMapTable is cut off";
            TooFewFrames => "the StackMapTable has fewer frames than it says";
            TableTooLong => "the StackMapTable has bytes after its last frame";
            ReservedFrame => "the StackMapTable has a reserved frame type";
            UnknownFrameItem => "the StackMapTable has an unknown type";
            FrameItemClass => "the StackMapTable names a constant that is no class";
            FrameSize => "a stack map frame exceeds max_locals or max_stack";
            ChopsTooMany => "a stack map frame drops more locals than there are";
            NoNew(site: CodeOffset) => "the stack map has an object from {site}, where there is no new";
        }
        Linkage {
            Unrewritable(what: &'static str) => "{what} if every jsr may be returned to";
        }
    }
}
