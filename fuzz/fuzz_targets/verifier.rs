//! Both verifiers, the types that they compute, frames and reference maps.
#![no_main]

use std::convert::Infallible;

use vm_classfile::build::ClassBuilder;
use vm_classfile::format::FormatChecker;
use vm_classfile::frames::{ControlFlow, Frames, Liveness, ReferenceMaps};
use vm_classfile::instruction::Operands;
use vm_classfile::verify::Verifier;
use vm_classfile::{AccessFlags, ClassFile, ErrorKind, Hierarchy, JavaStr, JavaString};
use vm_classfile::{Method, Options};

const OPTIONS: Options = Options::new().preview(true);
const OBJECT: &str = "java/lang/Object";
const THROWABLE: &str = "java/lang/Throwable";
/// The last version that is always verified by type inference.
const JAVA_5: [u8; 4] = [0, 0, 0, 49];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(class) = ClassFile::parse(bytes) else { return };
    // A VM may ask for these without a format check, as it does for its boot classes.
    class.methods().for_each(analyse);
    let _ = ClassBuilder::from(&class).recompute().build();
    verify(&class);

    let old = [&bytes[..4], &JAVA_5, &bytes[8..]].concat();
    if let Ok(class) = ClassFile::parse(&old) {
        verify(&class);
    }
});

fn analyse(method: Method<'_>) {
    let _ = Verifier::new().declared_types(method);
    let Ok(flow) = ControlFlow::of(method) else { return };
    let (frames, liveness) = (flow.frames(), Liveness::of(&flow));
    for (step, instruction) in flow.instructions().iter().enumerate() {
        if let Operands::Increment(slot, _) = instruction.operands {
            assert!(liveness.before(step).may_contain(liveness.number(slot).unwrap()));
        }
    }
    let Ok(maps) = ReferenceMaps::try_from(frames.clone()) else { return };
    for frame in frames.iter() {
        let map = maps.at(frame.path(), frame.offset()).expect("each frame has a map");
        let references = frame.locals().filter(|(_, kind)| kind.is_reference());
        assert!(references.map(|(slot, _)| slot).eq(map.locals()));
        let stack = frame.stack().iter().enumerate().filter(|(_, kind)| kind.is_reference());
        assert!(stack.map(|(slot, _)| slot).eq(map.stack()));
    }
}

/// A method that verifies must have frames, or no collector could run it.
fn verify(class: &ClassFile<'_>) {
    if FormatChecker::new().check(class, None, OPTIONS).is_err() {
        return;
    }
    let mut refused = Vec::new();
    let (this, vm) = (class.name().into(), &mut AnyClass(class));
    let _ = Verifier::new().verify_each(class, &this, vm, OPTIONS, |method, _| {
        refused.push(method.position());
        std::ops::ControlFlow::<()>::Continue(())
    });
    let verified = class.methods().filter(|method| !refused.contains(&method.position()));
    for method in verified.filter(|method| method.code().is_some()) {
        if let Err(error) = Frames::of(method) {
            assert_eq!(error.kind(), ErrorKind::Linkage, "it verifies, and yet: {error}");
        }
    }
}

/// A VM in which every name is a class, whose nature follows from the name.
struct AnyClass<'a>(&'a ClassFile<'a>);

impl AnyClass<'_> {
    fn is_this(&self, class: &JavaString) -> bool {
        self.0.name() == class.as_java_str()
    }
}

fn is_exception(class: &JavaString) -> bool {
    class.as_bytes().ends_with(b"Exception") || class.as_bytes().ends_with(b"Error")
}

fn member_flags(name: JavaStr<'_>) -> Option<AccessFlags> {
    [None, Some(AccessFlags::PUBLIC), Some(AccessFlags::PROTECTED)][name.len() % 3]
}

impl Hierarchy for AnyClass<'_> {
    type Class = JavaString;
    type Error = Infallible;

    fn load(&mut self, _: &JavaString, name: JavaStr<'_>) -> Result<JavaString, Infallible> {
        assert!(!name.as_bytes().starts_with(b"[") && name != self.0.name(), "asked for {name}");
        Ok(name.into())
    }

    fn name<'a>(&'a self, class: &'a JavaString) -> JavaStr<'a> {
        class.as_java_str()
    }

    fn flags(&self, class: &JavaString) -> AccessFlags {
        let name = class.as_java_str();
        let is_class = is_exception(class)
            || [OBJECT, THROWABLE].map(str::as_bytes).contains(&name.as_bytes())
            || self.0.superclass_name() == Some(name)
            || name.len().is_multiple_of(4);
        match (self.is_this(class), is_class) {
            (true, _) => self.0.flags(),
            (false, true) => AccessFlags::PUBLIC,
            (false, false) => AccessFlags::PUBLIC | AccessFlags::INTERFACE,
        }
    }

    fn superclass(&self, class: &JavaString) -> Option<JavaString> {
        if class.as_bytes() == OBJECT.as_bytes() {
            return None;
        }
        // No cycles: the class cannot extend itself, and Throwable always extends Object.
        let declared = self.0.superclass_name().filter(|&name| {
            self.is_this(class) && name != self.0.name() && class.as_bytes() != THROWABLE.as_bytes()
        });
        let usual = if is_exception(class) { THROWABLE } else { OBJECT };
        Some(declared.map_or_else(|| usual.into(), Into::into))
    }

    fn interfaces(&self, class: &JavaString) -> impl Iterator<Item = JavaString> {
        let is_this = self.is_this(class);
        self.0.interface_names().filter(move |_| is_this).map(Into::into)
    }

    fn field_flags(&self, _: &JavaString, name: JavaStr, _: JavaStr) -> Option<AccessFlags> {
        member_flags(name)
    }

    fn method_flags(&self, _: &JavaString, name: JavaStr, _: JavaStr) -> Option<AccessFlags> {
        member_flags(name)
    }

    fn same_package(&self, a: &JavaString, b: &JavaString) -> bool {
        a.as_java_str().package() == b.as_java_str().package()
    }

    fn permits(&self, _: &JavaString, _: JavaStr<'_>) -> Option<bool> {
        None
    }
}
