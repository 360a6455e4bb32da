// The directory that the examples in the rustdoc sweep. `app/Bad.f` returns a float for an int.
{
    use vm_classfile::AccessFlags;
    use vm_classfile::build::ClassBuilder;
    use vm_classfile::instruction::Opcode::{Fconst0, Iconst0, Ireturn};

    let directory = tempfile::tempdir()?;
    for (name, constant) in [("app/Bad", Fconst0), ("app/Good", Iconst0), ("java/lang/Object", Iconst0)] {
        let mut class = ClassBuilder::new(name);
        class.method(AccessFlags::STATIC, "f", "()I", |code| _ = code.ops([constant, Ireturn]));
        let file = directory.path().join(name).with_extension("class");
        std::fs::create_dir_all(file.parent().unwrap())?;
        std::fs::write(file, class.build()?)?;
    }
    directory
}
