use vm_classfile::AccessFlags;
use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode::*;

fn main() -> Result<(), vm_classfile::Error> {
    FRAGMENT
    println!("{bytes:?}");
    Ok(())
}
