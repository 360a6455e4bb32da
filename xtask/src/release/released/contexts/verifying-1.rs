use vm_classfile::format::FormatChecker;
use vm_classfile::verify::Verifier;
use vm_classfile::*;

trait Vm: Hierarchy {
    fn load_supertypes_and_create(&mut self, file: &OwnedClass) -> Result<Self::Class>;
}

impl<S: FnMut(JavaStr<'_>) -> Option<Bytes>> Vm for Loader<S> {
    fn load_supertypes_and_create(&mut self, file: &OwnedClass) -> Result<Self::Class> {
        self.load_class(file.name())
    }
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let path = CLASS_PATH;
    let mut vm = Loader::new(|name| Some(path.find_class(name).unwrap()?.bytes));
    let (name, options) = (JavaStr::new(b"app/Main"), Options::new());
    let bytes = path.find_class(name)?.ok_or("not found")?.bytes;
    let (mut checker, mut verifier) = (FormatChecker::new(), Verifier::new());
    FRAGMENT
    println!("{} verifies", file.name());
    Ok(())
}
