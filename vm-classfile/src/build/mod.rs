//! The builder: makes classes, sound or broken, and edits parsed ones.
//!
//! ```
//! use vm_classfile::build::ClassBuilder;
//! use vm_classfile::instruction::Opcode::*;
//! use vm_classfile::{AccessFlags, ClassFile};
//!
//! let bytes = ClassBuilder::new("demo/Hello")
//!     .default_constructor()
//!     .method(AccessFlags::PUBLIC | AccessFlags::STATIC, "main", "([Ljava/lang/String;)V", |code| {
//!         code.field(Getstatic, "java/lang/System", "out", "Ljava/io/PrintStream;")
//!             .ldc("Hello")
//!             .invoke(Invokevirtual, "java/io/PrintStream", "println", "(Ljava/lang/String;)V")
//!             .op(Return);
//!     })
//!     .build()?;
//!
//! let class = ClassFile::parse(&bytes)?;
//! let renamed = ClassBuilder::from(&class).rename("demo/Greeting").release(8).build()?;
//! assert_eq!(ClassFile::parse(&renamed)?.name(), "demo/Greeting");
//! # Ok::<(), vm_classfile::Error>(())
//! ```
//!
//! The builder judges nothing: any version, flags, name or instruction is written as given. It
//! fails only where it cannot encode or compute something, and says so in
//! [`build`](ClassBuilder::build), so that the calls before need no `?`.

// Lowest first: constants, attributes, code, members, and the class that holds them.
mod count;
mod constant;
mod pool;
mod attr;
mod assemble;
mod body;
mod frame;
mod limits;
mod code;
mod member;
mod stack_map;
mod class;

pub use self::assemble::Label;
pub use self::attr::Attr;
pub use self::class::ClassBuilder;
pub use self::code::CodeBuilder;
pub use self::constant::Const;
pub use self::frame::FrameType;
pub use self::member::MemberBuilder;
pub use self::stack_map::common_superclass;
