//! Attributes (JVMS 4.7).
//!
//! Every [`Attribute`] gives its raw bytes. [`Attribute::decode`] checks the layout of one and
//! returns a view, whose lists are decoded as they are iterated. Nothing is allocated.
//!
//! ```
//! use vm_classfile::ClassFile;
//! use vm_classfile::attribute::AttributeValue;
//! # let bytes = vm_classfile::build::ClassBuilder::new("a/B").default_constructor().build()?;
//!
//! let class = ClassFile::parse(&bytes)?;
//! for attribute in class.methods().flat_map(|method| method.attributes()) {
//!     match attribute.decode()? {
//!         AttributeValue::Code(code) => assert_eq!(code.max_locals(), 1),
//!         _ => println!("{} has {} bytes", attribute.name(), attribute.bytes().len()),
//!     }
//! }
//! # Ok::<(), vm_classfile::Error>(())
//! ```

// Lowest first: lists and raw attributes, the contents of each kind, and the list of all kinds.
mod list;
mod raw;
mod annotation;
mod module;
mod stack_map;
mod tables;
mod code;
mod value;

pub use self::annotation::{
    Annotation, AnnotationTarget, ElementPair, ElementValue, LocalRange, TypeAnnotation,
    TypePathStep,
};
pub use self::code::{Code, Handler};
pub use self::list::List;
pub use self::module::{Module, PackageGrant, Provides, Requires};
pub use self::raw::{Attribute, Attributes};
pub use self::stack_map::{FrameChange, StackMapFrame, StackMapType};
pub use self::tables::{
    BootstrapMethod, InnerClass, LineNumber, LocalVariable, MethodParameter, RecordComponent,
    RecordComponents,
};
pub(crate) use self::value::AttributeKind;
pub use self::value::AttributeValue;
