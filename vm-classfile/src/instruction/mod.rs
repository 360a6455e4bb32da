//! The instruction set (JVMS 6.5), and a decoder that runs on any byte slice.
//!
//! ```
//! use vm_classfile::LocalSlot;
//! use vm_classfile::instruction::{Instructions, Opcode, Operands};
//!
//! let first = Instructions::new(&[0x1b, 0xac]).next().unwrap()?;
//! assert_eq!((first.opcode, first.opcode.general()), (Opcode::Iload1, Opcode::Iload));
//! assert_eq!(first.operands, Operands::Local(LocalSlot(1)));
//! # Ok::<(), vm_classfile::Error>(())
//! ```

// Lowest first: operands, whole instructions, and their effect on the stack.
mod switch;
mod decode;
pub(crate) mod slots;

pub use self::decode::{Instruction, Instructions, Operands};
pub use self::switch::Switch;
pub use crate::opcode::{Encoding, Opcode, StackEffect};
