//! The JDK's methods that become a few instructions.

use vm_classfile::JavaStr;
use vm_classfile::descriptor::Primitive;

use super::facts::Constant;
use crate::{ClassWord, ThreadOffset, VtableOffset};

/// Code that takes the place of a [call](crate::Callee::intrinsic). The types of the operands are
/// the call's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Intrinsic {
    /// A `void` method that does nothing.
    Nothing,
    /// A method that only gives this.
    Constant(Constant),
    /// Gives the reference that the thread has at this offset, as `Thread.currentThread` does.
    OfThread(ThreadOffset),
    /// `Object.getClass`. At this offset, the class has the address of its `Class` object's root.
    GetClass(VtableOffset),
    /// `Class.isInstance` for this class, with its [test](crate::Runtime::type_test).
    IsInstance(ClassWord),
    /// `Unsafe.allocateInstance` for this class.
    Allocate(ClassWord),

    /// `Float.floatToRawIntBits` and its kin.
    SameBits,
    /// `Math.sqrt`.
    Sqrt,
    /// `Math.floor`.
    Floor,
    /// `Math.ceil`.
    Ceil,
    /// `Math.rint`.
    Rint,
    /// `Math.fma`.
    Fma,
    /// `Math.abs`.
    Abs,
    /// `Math.min`.
    Min,
    /// `Math.max`.
    Max,
    /// `Math.multiplyHigh`.
    MultiplyHigh,
    /// `Math.unsignedMultiplyHigh`.
    UnsignedMultiplyHigh,
    /// `bitCount` of `Integer` or `Long`.
    BitCount,
    /// Their `numberOfLeadingZeros`.
    LeadingZeros,
    /// Their `numberOfTrailingZeros`.
    TrailingZeros,
    /// Their `reverseBytes`.
    ReverseBytes,

    /// `StringUTF16.getChar`, which checks no bounds.
    GetChar,
    /// `StringUTF16.putChar`, likewise.
    PutChar,
    /// A method of `Unsafe` for an object and an offset, on this type or else on a reference.
    Unsafe(Access, Option<Primitive>),
    /// `Unsafe.fullFence`.
    FullFence,
    /// The fences that let a load pass an earlier store.
    WeakFence,
}

/// What a method of `Unsafe` does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// `getInt`.
    Get,
    /// `getIntVolatile`.
    GetVolatile,
    /// `putInt`.
    Put,
    /// `putIntRelease`.
    PutRelease,
    /// `putIntVolatile`.
    PutVolatile,
    /// `compareAndSetInt`.
    CompareAndSet,
    /// `compareAndExchangeInt`.
    CompareAndExchange,
    /// `getAndAddInt`.
    GetAndAdd,
    /// `getAndSetInt`.
    GetAndSet,
}

impl Intrinsic {
    /// That of a method of OpenJDK's boot loader, if it is the same in any VM.
    ///
    /// ```
    /// use vm_classfile::JavaStr;
    /// use vm_cranelift::Intrinsic;
    ///
    /// let [class, name, descriptor] = ["java/lang/Long", "bitCount", "(J)I"].map(|it| JavaStr::new(it.as_bytes()));
    /// assert_eq!(Intrinsic::of(class, name, descriptor), Some(Intrinsic::BitCount));
    /// ```
    pub fn of(class: JavaStr<'_>, name: JavaStr<'_>, descriptor: JavaStr<'_>) -> Option<Self> {
        let [class, name, descriptor] =
            [class, name, descriptor].map(|it| str::from_utf8(it.as_bytes()).unwrap_or_default());
        if class == "jdk/internal/misc/Unsafe" {
            return Self::of_unsafe(name, descriptor);
        }
        Some(match (class.strip_prefix("java/lang/")?, name) {
            ("Float", "floatToRawIntBits" | "intBitsToFloat") => Self::SameBits,
            ("Double", "doubleToRawLongBits" | "longBitsToDouble") => Self::SameBits,
            ("Math" | "StrictMath", "sqrt") => Self::Sqrt,
            ("Math", "floor") => Self::Floor,
            ("Math", "ceil") => Self::Ceil,
            ("Math", "rint") => Self::Rint,
            ("Math", "fma") => Self::Fma,
            ("Math", "abs") => Self::Abs,
            ("Math", "min") => Self::Min,
            ("Math", "max") => Self::Max,
            ("Math", "multiplyHigh") => Self::MultiplyHigh,
            ("Math", "unsignedMultiplyHigh") => Self::UnsignedMultiplyHigh,
            ("Integer" | "Long", "bitCount") => Self::BitCount,
            ("Integer" | "Long", "numberOfLeadingZeros") => Self::LeadingZeros,
            ("Integer" | "Long", "numberOfTrailingZeros") => Self::TrailingZeros,
            ("Integer" | "Long", "reverseBytes") => Self::ReverseBytes,
            ("StringUTF16", "getChar") => Self::GetChar,
            ("StringUTF16", "putChar") => Self::PutChar,
            _ => return None,
        })
    }

    fn of_unsafe(name: &str, descriptor: &str) -> Option<Self> {
        use Primitive::*;
        const VERBS: [&str; 6] =
            ["getAndAdd", "getAndSet", "compareAndSet", "compareAndExchange", "get", "put"];
        const TYPES: [(&str, Option<Primitive>); 9] = [
            ("Boolean", Some(Boolean)),
            ("Byte", Some(Byte)),
            ("Char", Some(Char)),
            ("Short", Some(Short)),
            ("Int", Some(Int)),
            ("Long", Some(Long)),
            ("Float", Some(Float)),
            ("Double", Some(Double)),
            ("Reference", None),
        ];
        match name {
            "fullFence" => return Some(Self::FullFence),
            "loadFence" | "storeFence" | "storeStoreFence" => return Some(Self::WeakFence),
            _ if !descriptor.starts_with("(Ljava/lang/Object;J") => return None,
            _ => {}
        }
        let (verb, rest) = VERBS.iter().find_map(|it| Some((*it, name.strip_prefix(it)?)))?;
        let (stored, order) = TYPES.iter().find_map(|it| Some((it.1, rest.strip_prefix(it.0)?)))?;
        // One with a last `boolean` may swap bytes.
        let is_plain = order.is_empty() || order == "Unaligned" && !descriptor.contains("Z)");
        let access = match (verb, order) {
            ("get", _) if is_plain => Access::Get,
            ("get", "Volatile" | "Acquire" | "Opaque") => Access::GetVolatile,
            ("put", _) if is_plain => Access::Put,
            ("put", "Release" | "Opaque") => Access::PutRelease,
            ("put", "Volatile") => Access::PutVolatile,
            _ if !matches!(stored, Some(Int | Long) | None) => return None,
            ("compareAndSet", _) => Access::CompareAndSet,
            ("compareAndExchange", _) => Access::CompareAndExchange,
            ("getAndAdd", _) => Access::GetAndAdd,
            ("getAndSet", _) => Access::GetAndSet,
            _ => return None,
        };
        Some(Self::Unsafe(access, stored))
    }
}
