//! What the scenarios cannot show: the start of the module system, and the JDK's map.

use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode::{Pop, Putstatic, Return};
use vm_classfile::module::{Audience, Declaration};
use vm_classfile::{AccessFlags, JavaStr};
use vm_loader::{LoaderMap, Role};

use crate::support::{builder, bytes, loader};

#[test]
fn no_module_rule_holds_until_the_base_module_is_defined_and_earlier_classes_are_in_it() {
    let vm = builder().build();
    let (loader, thread) =
        (loader(&vm, vm.boot(), [bytes(&mut ClassBuilder::new("A"))]), &mut vm.attach());
    let (user, name) = (vm.load(thread, loader, "A").unwrap(), JavaStr::new(b"java/lang/String"));
    let string = vm.link_class(thread, user, name).unwrap();

    let mut base = Declaration::new("java.base");
    base.packages.push("java/lang".into());
    let refused = vm.define_module(loader, &base).unwrap_err();
    assert_eq!(refused.message(), Some("Class loader must be the boot class loader"));
    let base = vm.define_module(vm.boot(), &base).unwrap();
    assert_eq!((string.module(), vm.find_module(vm.boot(), "java.base")), (base, Some(base)));
    assert_eq!(
        vm.link_class(thread, user, name).unwrap_err().class_name(),
        "java/lang/IllegalAccessError"
    );

    vm.add_open(base, "java/lang", Audience::AllUnnamed).unwrap();
    assert!(vm.is_open(base, "java/lang", user.module()) && vm.reads(user.module(), base));
    assert_eq!(vm.link_class(thread, user, name), Ok(string));
    let absent = vm.add_export(base, "java/absent", Audience::Everyone).unwrap_err();
    assert_eq!(absent.message(), Some("Package java/absent not found in from_module java.base"));
    assert_eq!(
        vm.load(thread, vm.boot(), "java/later/B")
            .map_err(|it| it.class_name().to_owned())
            .map(|it| it.module()),
        Ok(vm.boot().unnamed_module())
    );
}

#[test]
fn the_map_is_read_from_the_code_that_fills_its_fields() {
    let sets: [(_, &[&str]); 3] = [
        ("bootModules", &["java.base", "java.xml"]),
        ("platformModules", &["java.sql"]),
        ("nativeAccessModules", &["java.sql", "jdk.jpackage"]),
    ];
    let mut class = ClassBuilder::new(LoaderMap::CLASS);
    class.method(AccessFlags::STATIC, "<clinit>", "()V", |code| {
        for (field, modules) in sets {
            modules.iter().for_each(|&module| _ = code.ldc(module).op(Pop));
            code.int(0).field(Putstatic, LoaderMap::CLASS, field, "I");
        }
        code.op(Return);
    });
    let map = LoaderMap::parse(&bytes(&mut class)).unwrap();
    assert_eq!(
        ["java.xml", "java.sql", "jdk.jpackage"].map(|it| map.role_of(it)),
        [Role::Boot, Role::Platform, Role::System]
    );
    let other = LoaderMap::parse(&bytes(&mut ClassBuilder::new("A"))).unwrap_err();
    assert_eq!(other.message(), "it has no map of modules");
}
