//! Opcodes, and what the table says about each.

#[macro_use]
mod table;

use core::fmt;

use crate::value_kind::ValueKind;

/// How an instruction's operands follow its opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// No operands.
    None,
    /// No operands; the opcode stands for this number.
    ImpliedInt(i8),
    /// No operands; the opcode stands for this local variable.
    ImpliedLocal(u8),
    /// A signed byte.
    Byte,
    /// A signed 16-bit number.
    Short,
    /// A local variable in one byte, or in two after `wide`.
    Local,
    /// A local variable and a signed number, in one byte each, or in two after `wide`.
    Increment,
    /// A pool index in one byte.
    NarrowPool,
    /// A pool index.
    Pool,
    /// A pool index, a count of argument slots and a zero byte.
    InvokeInterface,
    /// A pool index and two zero bytes.
    InvokeDynamic,
    /// A primitive type in one byte.
    ArrayType,
    /// A pool index and a count of dimensions.
    MultiArray,
    /// A signed 16-bit distance.
    Branch,
    /// A signed 32-bit distance.
    WideBranch,
    /// Padding, a default, two bounds, and a distance for each key between them.
    TableSwitch,
    /// Padding, a default, a count, and pairs of key and distance.
    LookupSwitch,
    /// Another instruction, with wider operands.
    Wide,
}

impl Encoding {
    /// The length of the instruction with its opcode, unless it varies.
    #[inline]
    pub const fn length(self) -> Option<usize> {
        Some(match self {
            Self::None | Self::ImpliedInt(_) | Self::ImpliedLocal(_) => 1,
            Self::Byte | Self::Local | Self::NarrowPool | Self::ArrayType => 2,
            Self::Short | Self::Increment | Self::Pool | Self::Branch => 3,
            Self::MultiArray => 4,
            Self::InvokeInterface | Self::InvokeDynamic | Self::WideBranch => 5,
            Self::TableSwitch | Self::LookupSwitch | Self::Wide => return None,
        })
    }
}

/// What an instruction takes from the operand stack and leaves there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct StackEffect {
    /// The values that it pops, deepest first. `astore` may pop a return address instead.
    pub pops: &'static [ValueKind],
    /// The value that it pushes.
    pub pushes: Option<ValueKind>,
}

#[rustfmt::skip]
macro_rules! kind {
    (I) => { ValueKind::Int };
    (J) => { ValueKind::Long };
    (F) => { ValueKind::Float };
    (D) => { ValueKind::Double };
    (A) => { ValueKind::Reference };
}

macro_rules! effect {
    (?) => { None };
    (($($pop:ident)* =>)) => { Some(StackEffect { pops: &[$(kind!($pop)),*], pushes: None }) };
    (($($pop:ident)* => $push:ident)) => {
        Some(StackEffect { pops: &[$(kind!($pop)),*], pushes: Some(kind!($push)) })
    };
}

macro_rules! define_opcodes {
    ($($byte:literal $name:ident $mnemonic:literal [$($encoding:tt)*] $effect:tt;)*) => {
        /// The operation of an instruction. `opcode as u8` is its number.
        ///
        /// The enum is exhaustive, so that the compiler can tell an interpreter what it lacks.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Opcode {
            $(#[doc = concat!("`", $mnemonic, "`")] $name = $byte,)*
        }

        impl Opcode {
            /// The opcode with this number.
            #[inline(always)]
            pub const fn from_byte(byte: u8) -> Option<Self> {
                match byte {
                    $($byte => Some(Self::$name),)*
                    _ => None,
                }
            }

            /// Its name in the JVMS.
            pub const fn mnemonic(self) -> &'static str {
                match self {
                    $(Self::$name => $mnemonic,)*
                }
            }

            /// How its operands are encoded.
            #[inline]
            pub const fn encoding(self) -> Encoding {
                const TABLE: &[Encoding] = &[$(Encoding::$($encoding)*),*];
                TABLE[self as usize]
            }

            /// What it pops and pushes, unless that depends on its operands or on the stack.
            #[inline]
            pub const fn stack_effect(self) -> Option<StackEffect> {
                const TABLE: &[Option<StackEffect>] = &[$(effect!($effect)),*];
                TABLE[self as usize]
            }
        }
    };
}

for_each_opcode!(define_opcodes);

impl Opcode {
    /// The opcode that stands for all encodings of this operation: `iload` for `iload_1`, `ldc`
    /// for `ldc_w` and `ldc2_w`, `goto` for `goto_w`, `jsr` for `jsr_w`.
    #[inline]
    #[must_use]
    pub const fn general(self) -> Self {
        use Opcode::*;
        match self {
            Iload0 | Iload1 | Iload2 | Iload3 => Iload,
            Lload0 | Lload1 | Lload2 | Lload3 => Lload,
            Fload0 | Fload1 | Fload2 | Fload3 => Fload,
            Dload0 | Dload1 | Dload2 | Dload3 => Dload,
            Aload0 | Aload1 | Aload2 | Aload3 => Aload,
            Istore0 | Istore1 | Istore2 | Istore3 => Istore,
            Lstore0 | Lstore1 | Lstore2 | Lstore3 => Lstore,
            Fstore0 | Fstore1 | Fstore2 | Fstore3 => Fstore,
            Dstore0 | Dstore1 | Dstore2 | Dstore3 => Dstore,
            Astore0 | Astore1 | Astore2 | Astore3 => Astore,
            LdcW | Ldc2W => Ldc,
            GotoW => Goto,
            JsrW => Jsr,
            other => other,
        }
    }

    /// Whether execution can go straight on to the next instruction. After `jsr` it cannot: it
    /// gets there through a `ret`.
    #[inline]
    pub const fn falls_through(self) -> bool {
        use Opcode::*;
        let leaves =
            matches!(self, Ireturn | Lreturn | Freturn | Dreturn | Areturn | Return | Athrow);
        !leaves && !matches!(self.general(), Goto | Jsr | Ret | Tableswitch | Lookupswitch)
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.mnemonic())
    }
}
