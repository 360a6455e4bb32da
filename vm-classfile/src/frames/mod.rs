//! What each local variable and stack slot holds before each instruction, and where control goes.
//!
//! | For | Use |
//! |---|---|
//! | A collector | [`ReferenceMaps`]: one bit for each slot |
//! | A tool | [`Frames`]: the kind of each slot |
//! | A compiler | [`ControlFlow`]: the frames, with blocks and edges. Then [`Liveness`] |
//!
//! All come from the bytecode of one method alone: they need no other class, no `StackMapTable`
//! and no verification. Code whose kinds do not fit gives a `VerifyError`.
//!
//! ```
//! # use vm_classfile::{AccessFlags, ClassFile, CodeOffset};
//! # use vm_classfile::{build::ClassBuilder, instruction::Opcode::*};
//! use vm_classfile::descriptor::ValueKind::{Int, Reference};
//! use vm_classfile::frames::{CallPath, Frames, SlotKind::Value};
//!
//! let bytes = ClassBuilder::new("A")
//!     .method(AccessFlags::STATIC, "get", "(I[I)I", |code| {
//!         code.ops([Aload1, Iload0, Iaload, Ireturn]);
//!     })
//!     .build()?;
//! let frames = Frames::of(ClassFile::parse(&bytes)?.method(0).unwrap())?;
//!
//! let before_iaload = frames.at(CallPath::MAIN, CodeOffset(2)).unwrap();
//! assert_eq!(before_iaload.stack(), [Value(Reference), Value(Int)]);
//! # Ok::<(), vm_classfile::Error>(())
//! ```
//!
//! # Subroutines
//!
//! Inside a `jsr` subroutine a slot can be a reference for one caller and an `int` for another.
//! So a subroutine is analysed once for each [`CallPath`] that leads to it, as if it were inlined.
//! In a method without `jsr` there is only [`CallPath::MAIN`].
//!
//! - An interpreter keeps one path in each frame, at first `MAIN`. At `jsr` it sets the path to
//!   what [`Subroutines::enter`] gives, and pushes that path's number as the return address. At
//!   `ret` it gives the address to [`Subroutines::leave`], for its next path and offset. A jump or
//!   an exception that leaves a subroutine needs no care.
//! - A compiler translates each of [`ControlFlow::blocks`]. Both `jsr` and `ret` are plain jumps.

// Lowest first: the plain data, the parts of the analysis, the analysis, and what is built on it.
mod subroutines;
mod kind;
mod columns;
mod table;
mod budget;
mod shape;
mod state;
mod trail;
mod analysis;
mod maps;
mod control;
mod liveness;

pub use self::control::{Block, BlockId, ControlFlow};
pub use self::kind::SlotKind;
pub use self::liveness::{Liveness, Locals};
pub use self::maps::{ReferenceMap, ReferenceMaps};
pub use self::subroutines::{CallPath, Subroutines};
pub use self::table::{Frame, Frames};
