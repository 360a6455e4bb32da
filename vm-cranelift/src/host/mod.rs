//! Installs and runs compiled code in this process.
//!
//! A [`CodeCache`] holds the code, and a stub for each [`Helper`](crate::Helper). The stubs lead to one function
//! of the VM, its [`Service`]. The VM enters compiled code through a [`Gate`].
//!
//! ```text
//! Rust    Gate::call                                       Service
//! cache      └─ entry stub ─ method ─ method ─ helper's stub ─┘
//!                  ^exit       ^Frame   ^Frame, at Upcall::caller
//! ```
//!
//! A service that throws picks a [`Landing`]: a handler in one of the frames, or the exit. It
//! then returns as usual, and the stub goes on there. So no Rust frame is ever skipped.
//!
//! # Example
//!
//! A VM that has no heap and no handlers, and runs `static int divide(int, int)`:
//!
//! ```
//! use vm_classfile::descriptor::ValueKind::Int;
//! use vm_classfile::{AccessFlags, ClassFile, build::ClassBuilder, instruction::Opcode::*};
//! use vm_cranelift::host::{Bits, CodeCache, Thrown, Upcall};
//! use vm_cranelift::{Address, Compiler, Helper, Layout, Reference, Runtime, Thread};
//!
//! const ARITHMETIC_EXCEPTION: Reference = Reference(8);
//!
//! #[repr(C)]
//! struct Vm {
//!     // It comes first, so that the service finds the rest.
//!     thread: Thread,
//!     cache: CodeCache<()>,
//! }
//!
//! impl Runtime for &Vm {
//!     fn layout(&self) -> Layout {
//!         Layout::new()
//!     }
//! }
//!
//! unsafe extern "C" fn serve(upcall: &mut Upcall) -> Bits {
//!     assert_eq!(upcall.helper(), Helper::ThrowDivisionByZero);
//!     // SAFETY: the thread is a `Vm`, the upcall is under way, and the walk starts at its caller.
//!     unsafe {
//!         let cache = &(*upcall.thread().cast::<Vm>()).cache;
//!         let oldest = cache.frames(upcall.caller()).last().unwrap();
//!         upcall.throw_to(cache.exit(oldest.caller()).unwrap());
//!     }
//!     ARITHMETIC_EXCEPTION.into()
//! }
//!
//! let bytes = ClassBuilder::new("A")
//!     .method(AccessFlags::STATIC, "divide", "(II)I", |code| {
//!         code.ops([Iload0, Iload1, Idiv, Ireturn]);
//!     })
//!     .build()?;
//! let class = ClassFile::parse(&bytes)?;
//! let vm = Vm {
//!     thread: Thread::new(Address::of(&class).plus(-(64 << 10))),
//!     cache: CodeCache::new(1 << 20, Layout::new(), serve)?,
//! };
//! let compiled = Compiler::default().compile(class.method(0).unwrap(), &mut &vm)?;
//! let code = vm.cache.install(compiled, ())?;
//!
//! let gate = vm.cache.gate();
//! // SAFETY: the method would verify, and takes and gives what is said here.
//! let divide = |a: i32, b: i32| unsafe {
//!     gate.call((&raw const vm).cast(), code, [(Int, a.into()), (Int, b.into())], Some(Int))
//! };
//! assert_eq!(divide(-42, 6).map(Bits::int), Ok(-7));
//! assert_eq!(divide(1, 0), Err(Thrown(ARITHMETIC_EXCEPTION)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![allow(unsafe_code)]

// Lowest first: values and memory, the stack, the two ways across, the code of those, and the
// cache that has it all.
mod bits;
mod native;
mod space;
mod index;
mod memory;
mod frames;
mod upcall;
mod gate;
mod stubs;
mod cache;

pub use self::bits::Bits;
pub use self::cache::CodeCache;
pub use self::frames::{Frame, Landing, Position};
pub use self::gate::{Gate, Thrown};
pub use self::upcall::{Service, Upcall};
