//! The constant-pool cache, and its form that loads nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use vm_classfile::build::{ClassBuilder, Const};
use vm_classfile::instruction::Opcode::{Getfield, Getstatic, Invokevirtual, Putfield, Return};
use vm_classfile::pool::{Constant, HandleKind};
use vm_classfile::{AccessFlags, PoolIndex};
use vm_loader::simple::SimpleVm;
use vm_loader::{Error, ErrorKind, Loadable, Request};

use crate::support::{Class, STATIC, builder, bytes, loader};

fn api() -> vm_classfile::Bytes {
    let mut api = ClassBuilder::new("Api");
    api.field(AccessFlags::PUBLIC, "first", "J").field(
        AccessFlags::PUBLIC | AccessFlags::FINAL,
        "second",
        "J",
    );
    bytes(api.declare_method(AccessFlags::PUBLIC | AccessFlags::NATIVE, "m", "()V"))
}

/// A class with these constants, beside `Api`.
fn user<const N: usize>(vm: &SimpleVm, constants: [Const; N]) -> (Class, [PoolIndex; N]) {
    let mut user = ClassBuilder::new("User");
    let indices = constants.map(|it| user.constant(it));
    user.method(STATIC, "run", "()V", |code| _ = code.op(Return));
    let loader = loader(vm, vm.boot(), [api(), bytes(&mut user)]);
    (vm.load(&mut vm.attach(), loader, "User").unwrap(), indices)
}

fn bootstrap() -> Const {
    Const::method_handle(HandleKind::InvokeStatic, Const::method("User", "run", "()V"))
}

#[test]
fn a_compiler_gets_no_answer_until_the_class_is_loaded_and_then_the_interpreters() {
    let vm = builder().build();
    let (user, [class, field, method]) = user(
        &vm,
        [Const::class("Api"), Const::field("Api", "second", "J"), Const::method("Api", "m", "()V")],
    );
    let (run, thread) = (user.find_method("run", "()V").unwrap(), &mut vm.attach());
    assert_eq!(vm.try_class(user, class), None);
    assert_eq!(vm.try_field(user, field, Getfield, run), None);
    assert_eq!(vm.try_call(user, method, Invokevirtual), None);
    assert_eq!(user.loader().get("Api"), None);

    let api = vm.load(thread, user.loader(), "Api").unwrap();
    assert_eq!(vm.try_class(user, class), Some(api));
    let link = vm.try_field(user, field, Getfield, run).unwrap();
    assert_eq!((link.field.position(), link.offset), (1, 16));
    assert!(std::ptr::eq(link, vm.resolve_field(thread, user, field, Getfield, run).unwrap()));
    let call = vm.try_call(user, method, Invokevirtual).unwrap();
    assert_eq!((*call.call.method.class(), call.slot), (api, Some(0)));
    assert!(std::ptr::eq(call, vm.resolve_call(thread, user, method, Invokevirtual).unwrap()));

    // The entry is no licence for the instructions that must throw.
    assert_eq!(vm.try_field(user, field, Putfield, run), None);
    assert_eq!(vm.try_field(user, field, Getstatic, run), None);
}

#[test]
fn numbers_and_classes_need_no_vm_and_a_string_is_made_once() {
    let made = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&made);
    let vm =
        builder().constants(move |_, _, _| Ok(Box::new(counter.fetch_add(1, Relaxed)))).build();
    let (user, [long, class, text]) =
        user(&vm, [7_i64.into(), Const::class("[LApi;"), Const::string("text")]);
    let thread = &mut vm.attach();
    assert!(matches!(user.resolved_constant(long), Some(Loadable::Long(7))));
    assert!(
        matches!(vm.resolve_constant(thread, user, class), Ok(Loadable::Class(it)) if it.name() == "[LApi;")
    );
    assert!(user.resolved_constant(text).is_none());
    for _ in 0..2 {
        assert!(matches!(vm.resolve_constant(thread, user, text), Ok(Loadable::Made(_))));
    }
    assert_eq!((made.load(Relaxed), user.made_constants().count()), (1, 1));
}

#[test]
fn an_index_that_is_no_such_constant_is_an_error() {
    let vm = builder().build();
    let (user, [text]) = user(&vm, [Const::utf8("text")]);
    let thread = &mut vm.attach();
    for index in [text, PoolIndex(0), PoolIndex(999)] {
        let errors = [
            vm.resolve_constant(thread, user, index).err(),
            vm.resolve_class(thread, user, index).err(),
            vm.resolve_call(thread, user, index, Invokevirtual).err(),
        ];
        assert!(
            errors
                .iter()
                .all(|it| it.as_ref().unwrap().class_name() == "java/lang/ClassFormatError")
        );
    }
}

fn counting_arguments() -> SimpleVm {
    let count = |request: Request<'_, Class, vm_loader::simple::Constant>| match request {
        Request::Dynamic(call) => match call.arguments {
            [Loadable::Made(inner)] => inner.downcast_ref::<u32>().unwrap() + 1,
            _ => 1,
        },
        _ => 0,
    };
    builder().constants(move |_, _, request| Ok(Box::new(count(request)))).build()
}

#[test]
fn a_chain_of_thousands_of_dynamic_constants_takes_no_stack() {
    let (vm, mut class) = (counting_arguments(), ClassBuilder::new("User"));
    let first = class.constant(Const::dynamic(bootstrap(), [], "x", "I"));
    let last = (1..3000).fold(first, |inner, _| {
        class.constant(Const::dynamic(bootstrap(), [inner.into()], "x", "I"))
    });
    class.release(17).method(STATIC, "run", "()V", |code| _ = code.op(Return));
    let (loader, thread) = (loader(&vm, vm.boot(), [bytes(&mut class)]), &mut vm.attach());
    let user = vm.load(thread, loader, "User").unwrap();
    let Ok(Loadable::Made(depth)) = vm.resolve_constant(thread, user, last) else { panic!() };
    assert_eq!(depth.downcast_ref::<u32>(), Some(&3000));
}

#[test]
fn a_dynamic_constant_that_is_its_own_argument_overflows_the_stack_each_time() {
    let (vm, mut class) = (counting_arguments(), ClassBuilder::new("User"));
    let own = class.constant(Const::string("to be replaced"));
    let outer = class.constant(Const::dynamic(bootstrap(), [own.into()], "x", "I"));
    let built = class.release(17).build().unwrap();
    let file = vm_classfile::ClassFile::parse(&built).unwrap();
    let same @ Constant::Dynamic { .. } = file.pool().get(outer).unwrap() else { panic!() };
    class.replace_constant(own, same).method(STATIC, "run", "()V", |code| _ = code.op(Return));
    let (loader, thread) = (loader(&vm, vm.boot(), [bytes(&mut class)]), &mut vm.attach());
    let user = vm.load(thread, loader, "User").unwrap();
    for index in [outer, own, outer] {
        let error = vm.resolve_constant(thread, user, index).unwrap_err();
        assert_eq!(error.to_string(), "java.lang.StackOverflowError");
    }
}

#[test]
fn a_failure_without_a_message_comes_again_with_the_name_of_its_constant() {
    const FAILURE: &str = "java/lang/ExceptionInInitializerError";
    let vm = builder()
        .constants(|_, _, request| match request {
            Request::Dynamic(_) => Err(Error::new(ErrorKind::Linkage, FAILURE)),
            _ => Ok(Box::new(())),
        })
        .build();
    let mut class = ClassBuilder::new("User");
    let index = class.constant(Const::dynamic(bootstrap(), [], "data", "I"));
    class.release(17).method(STATIC, "run", "()V", |code| _ = code.op(Return));
    let (loader, thread) = (loader(&vm, vm.boot(), [bytes(&mut class)]), &mut vm.attach());
    let user = vm.load(thread, loader, "User").unwrap();
    let errors = [(); 2].map(|()| vm.resolve_constant(thread, user, index).unwrap_err());
    assert_eq!(errors.each_ref().map(Error::message), [None, Some("data")]);
}
