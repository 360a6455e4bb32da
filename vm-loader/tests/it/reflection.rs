//! What reflection, JNI and method handles need beyond an instruction's rules.

use vm_classfile::build::{ClassBuilder, Const};
use vm_classfile::instruction::Opcode::{
    Iconst1, Invokestatic, Invokevirtual, Pop, Putstatic, Return,
};
use vm_classfile::link::Dispatch;
use vm_classfile::pool::HandleKind::{
    self, GetStatic, InvokeInterface, InvokeStatic, InvokeVirtual, PutField,
};
use vm_classfile::{AccessFlags, JavaStr};
use vm_loader::simple::SimpleVm;
use vm_loader::{Error, HiddenOptions, Loadable, LoaderOptions, MemberLink, Request};

use crate::support::{Class, STATIC, builder, bytes, loader};

const NATIVE: AccessFlags = AccessFlags::NATIVE;

fn with_secret(name: &str) -> vm_classfile::Bytes {
    let mut class = ClassBuilder::new(name);
    class.field(AccessFlags::PUBLIC | AccessFlags::FINAL, "fixed", "I");
    bytes(class.declare_method(
        AccessFlags::PRIVATE | AccessFlags::STATIC | NATIVE,
        "secret",
        "()V",
    ))
}

/// The class that declares the member.
fn declarer(
    vm: &SimpleVm,
    caller: Option<Class>,
    kind: HandleKind,
    holder: Class,
    member: [&str; 2],
) -> Result<Class, Error> {
    let [name, descriptor] = member.map(|it| JavaStr::new(it.as_bytes()));
    Ok(match vm.link_member(&mut vm.attach(), caller, kind, holder, (name, descriptor))? {
        MemberLink::Field(link) => *link.field.class(),
        MemberLink::Call(link) => *link.call.method.class(),
    })
}

#[test]
fn a_member_is_found_in_the_holder_that_is_given_even_if_the_caller_has_its_name() {
    let vm = builder().build();
    let [caller, holder] = [(); 2].map(|()| {
        vm.load(&mut vm.attach(), loader(&vm, vm.boot(), [with_secret("A")]), "A").unwrap()
    });
    assert_eq!(declarer(&vm, Some(caller), PutField, holder, ["fixed", "I"]), Ok(holder));
    assert_eq!(declarer(&vm, Some(caller), GetStatic, holder, ["fixed", "I"]), Ok(holder));
    assert_eq!(declarer(&vm, None, InvokeStatic, holder, ["secret", "()V"]), Ok(holder));
    let message = |kind, member| {
        declarer(&vm, Some(caller), kind, holder, member).unwrap_err().message().unwrap().to_owned()
    };
    assert!(
        message(InvokeStatic, ["secret", "()V"])
            .starts_with("class A tried to access private method 'void A.secret()'")
    );
    assert_eq!(message(InvokeVirtual, ["absent", "()V"]), "'void A.absent()'");
    assert_eq!(
        message(InvokeInterface, ["secret", "()V"]),
        "Found class A, but interface was expected"
    );
}

#[test]
fn a_final_field_is_settled_unless_an_old_class_writes_it_outside_an_initialiser() {
    for (version, expected) in [(52, [true, false, false]), (53, [true, true, false])] {
        let mut class = ClassBuilder::new("A");
        let fixed = STATIC | AccessFlags::FINAL;
        class.version(version, 0).field(fixed, "early", "I").field(fixed, "late", "I");
        class.field(STATIC, "plain", "I");
        for (method, field) in [("<clinit>", "early"), ("set", "late")] {
            class.method(STATIC, method, "()V", |code| {
                code.op(Iconst1).field(Putstatic, "A", field, "I").op(Return);
            });
        }
        let vm = builder().build();
        let class = vm.load(&mut vm.attach(), loader(&vm, vm.boot(), [bytes(&mut class)]), "A");
        let class = class.unwrap();
        assert_eq!([0, 1, 2].map(|position| class.is_settled_field(position)), expected);
    }
}

#[test]
fn a_hidden_class_takes_the_name_and_package_that_it_is_given() {
    let vm = builder().build();
    let (loader, thread) = (loader(&vm, vm.boot(), [with_secret("p/A")]), &mut vm.attach());
    let (beside, name) = (vm.load(thread, loader, "p/A").unwrap(), JavaStr::new(b"p/A$$Invoker"));
    let hidden = vm
        .define_hidden(thread, beside, Some(name), with_secret("Template"), HiddenOptions::new())
        .unwrap();
    assert_eq!(hidden.to_string(), "p.A$$Invoker/0x0000000000000001");
    assert_eq!(vm.resolve_class(thread, hidden, hidden.file().unwrap().this_class()), Ok(hidden));
    assert!(vm.link_class(thread, hidden, JavaStr::new(b"Template")).is_err());
    assert_eq!(declarer(&vm, Some(beside), PutField, hidden, ["fixed", "I"]), Ok(hidden));
    assert_eq!(vm.packages(loader), ["p"]);
}

#[test]
fn only_the_loader_for_reflection_gets_classes_that_no_rule_binds() {
    const ROOT: &str = "jdk/internal/reflect/MagicAccessorImpl";
    let vm = SimpleVm::builder(|name| {
        Some(bytes(ClassBuilder::new(name).flags(if name == ROOT {
            AccessFlags::NONE
        } else {
            AccessFlags::PUBLIC
        })))
    })
    .build();
    let (app, thread) = (loader(&vm, vm.boot(), []), &mut vm.attach());
    vm.define(thread, app, None, with_secret("A")).unwrap();
    let mut accessor = ClassBuilder::new("Accessor");
    let secret = accessor.constant(Const::method("A", "secret", "()V"));
    let accessor =
        bytes(accessor.superclass(ROOT).method(STATIC, "unverifiable", "()V", |code| {
            _ = code.limits(1, 0).ops([Pop, Return])
        }));

    let refused = vm.define(thread, app, None, accessor.clone()).unwrap_err();
    assert_eq!(refused.class_name(), "java/lang/IllegalAccessError");
    let special = vm.add_source(app, LoaderOptions::new("'delegating'").for_reflection(), |_| None);
    let class = vm.define(thread, special, None, accessor).unwrap();
    vm.link(thread, class).unwrap();
    assert_eq!(
        vm.resolve_call(thread, class, secret, Invokestatic).unwrap().call.method.class().loader(),
        app
    );
}

#[test]
fn a_signature_polymorphic_call_gets_one_adapter_which_is_a_root() {
    const HANDLE: &str = "java/lang/invoke/MethodHandle";
    let flags = AccessFlags::PUBLIC | AccessFlags::VARARGS | NATIVE;
    let boot = move |name: JavaStr<'_>| {
        let mut class = ClassBuilder::new(name);
        class.declare_method(flags, "invokeExact", "([Ljava/lang/Object;)Ljava/lang/Object;");
        name.as_bytes().starts_with(b"java/").then(|| bytes(&mut class))
    };
    let vm = SimpleVm::builder(boot).constants(|_, _, request| match request {
        Request::Adapter { reference, .. } => Ok(Box::new(reference.descriptor.to_string())),
        _ => panic!("only an adapter is asked for"),
    });
    let (vm, mut user) = (vm.build(), ClassBuilder::new("User"));
    let call = user.constant(Const::method(HANDLE, "invokeExact", "(I)J"));
    let thread = &mut vm.attach();
    let user = vm.load(thread, loader(&vm, vm.boot(), [bytes(&mut user)]), "User").unwrap();

    assert_eq!(
        vm.resolve_call(thread, user, call, Invokevirtual).unwrap().call.dispatch,
        Dispatch::Polymorphic
    );
    let [first, second] =
        [(); 2].map(|()| vm.resolve_adapter(thread, user, call, Invokevirtual).unwrap());
    assert_eq!(
        (first.downcast_ref(), std::ptr::eq(first, second)),
        (Some(&String::from("(I)J")), true)
    );
    assert!(user.made_constants().any(|it| std::ptr::eq(it, first)));
    assert!(!matches!(user.resolved_constant(call), Some(Loadable::Made(_))));
}
