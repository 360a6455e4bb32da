use vm_classfile::build::{ClassBuilder, common_superclass};
use vm_classfile::{ClassFile, Loader};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = CLASS_PATH;
    let mut loader = Loader::new(|name| Some(path.find_class(name).unwrap()?.bytes));
    let from = loader.load_class("app/Main")?;
    let bytes = std::fs::read("Main.class")?;
    let mut class = ClassBuilder::from(&ClassFile::parse(&bytes)?);
    class.recompute();
    println!("{:?}", FRAGMENT);
    Ok(())
}
