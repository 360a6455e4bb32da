//! What `vm-jni` asks of the VM.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::num::NonZeroUsize;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::Release;

use hashbrown::HashSet;
use vm_classfile::descriptor::Primitive;
use vm_classfile::{Declaration, JavaStr, JavaString};
use vm_jni::sys::{JNI_ENOMEM, JNI_ERR, jint};
use vm_jni::{AttachArgs, Chars, Env, JavaVm, Kind, Ref, Target};

use super::{crash, startup};
use crate::console;
use crate::invoke::FieldRef;
use crate::model::{
    ARRAY_ELEMENTS, Class, ClassExt, Jvm, Loader, Method, MethodRef, Object, Place, Slot, Storage,
    registry,
};
use crate::natives::class_loader::Definition;
use crate::natives::{class, members, reflection};
use crate::state::{Handle, Result, Thread, ThreadData, Value};
use crate::telemetry::telemetry;
use crate::threads;

/// Good until the next safepoint.
type Direct = Object<'static>;

fn direct(value: impl Into<Value>) -> Direct {
    Object::from_slot(value.into().slot()).expect("it is an object")
}

fn slot_of(object: Option<Direct>) -> Slot {
    object.map_or(Slot::NULL, Object::slot)
}

fn class_of(mirror: Ref) -> Class {
    Handle(mirror).as_class()
}

/// A class, then its superclasses, and then all its interfaces.
fn supertypes(class: Class) -> impl Iterator<Item = Class> {
    class.ancestry().chain(class.record().interfaces().map(|it| it.get().class))
}

/// In `JNI_OnLoad` the caller is the JDK, which knows for whom it loads.
fn caller_loader(thread: &mut Thread) -> Result<Loader> {
    const LIBRARIES: &str = "jdk/internal/loader/NativeLibraries";
    let Some(caller) = thread.callers(0).next() else {
        let system = thread.call_in(
            "java/lang/ClassLoader",
            "getSystemClassLoader()Ljava/lang/ClassLoader;",
            &[],
        )?;
        return Ok(thread.loader_of(system.object()));
    };
    let user = match caller.class.is_named(LIBRARIES) {
        true => thread
            .call_in(LIBRARIES, "getFromClass()Ljava/lang/Class;", &[])?
            .object()
            .map(Handle::as_class),
        false => None,
    };
    Ok(user.unwrap_or(caller.class).loader())
}

/// With its storage.
fn place_of(object: Option<Direct>, field: FieldRef) -> (Place<'static>, Storage) {
    let spot = field.spot();
    (
        object.map_or(field.class.static_place(spot.offset), |it| it.place(spot.offset as usize)),
        spot.storage,
    )
}

// SAFETY: objects move only while each thread is blocked or in native state, and the collector has
// the references among its roots. An `Env` lies in its thread's data.
unsafe impl vm_jni::Vm for Jvm {
    type Object = Direct;
    type Method = MethodRef;
    type Field = FieldRef;
    type Thread<'a> = Thread;

    fn object_to_word(object: Direct) -> NonZeroUsize {
        object.word()
    }

    unsafe fn object_from_word(word: NonZeroUsize) -> Direct {
        Object::from_word(word)
    }

    fn method_to_word(method: MethodRef) -> NonZeroUsize {
        NonZeroUsize::new(method.to_word() as usize).expect("it is an address")
    }

    unsafe fn method_from_word(word: NonZeroUsize) -> MethodRef {
        Method::from_word(word.get() as u64).expect("it is not 0")
    }

    fn field_to_word(field: FieldRef) -> NonZeroUsize {
        NonZeroUsize::new((field.class.record().id().0.get() as usize) << 32 | field.position)
            .expect("it has a class")
    }

    unsafe fn field_from_word(word: NonZeroUsize) -> FieldRef {
        let record = std::num::NonZeroU32::new((word.get() >> 32) as u32).expect("it has a class");
        FieldRef {
            class: crate::model::RecordId(record).get().class,
            position: word.get() as u32 as usize,
        }
    }

    #[inline]
    fn enter<R>(env: &Env, code: impl FnOnce(&mut Thread) -> R) -> R {
        ThreadData::of_env(env).enter(code)
    }

    fn fatal(message: &str) -> ! {
        crash::fatal(message)
    }

    fn exception(thread: &mut Thread) -> Option<Direct> {
        Object::from_slot(thread.data().exception.get())
    }

    fn set_exception(thread: &mut Thread, exception: Option<Direct>) {
        thread.data().exception.set(slot_of(exception));
    }

    fn announce_exception(thread: &mut Thread) -> Result<()> {
        console::print_error(&format!("Exception in thread \"{}\" ", thread.thread_name()));
        Ok(())
    }

    fn find_class(
        thread: &mut Thread,
        name: JavaStr<'_>,
        loader: vm_jni::Loader,
    ) -> Result<Direct> {
        let loader =
            if loader == vm_jni::Loader::Boot { registry().boot() } else { caller_loader(thread)? };
        registry().load(thread, loader, name).map(direct)
    }

    fn define_class(
        thread: &mut Thread,
        name: Option<JavaStr<'_>>,
        loader: Option<Ref>,
        bytes: &[u8],
    ) -> Result<Direct> {
        telemetry().classes.unlocked_jni_define_calls.increment();
        let definition =
            Definition { name: name.unwrap_or_default(), domain: None, source: JavaStr::default() };
        definition.define(thread, thread.loader_of(loader.map(Handle)), bytes).map(direct)
    }

    fn initialize(thread: &mut Thread, class: Ref) -> Result<()> {
        thread.initialize(class_of(class))
    }

    fn class_of(_: &mut Thread, object: Ref) -> Result<Direct> {
        Ok(direct(Handle(object).class()))
    }

    fn superclass(thread: &mut Thread, mirror: Ref) -> Result<Option<Direct>> {
        Ok(class::superclass(thread, class_of(mirror))?.map(direct))
    }

    fn is_subtype(_: &mut Thread, class: Direct, supertype: Direct) -> bool {
        class.as_class().is_subtype(supertype.as_class())
    }

    fn class_name(_: &mut Thread, class: Direct) -> JavaString {
        class.as_class().name().into()
    }

    fn find_method(
        _: &mut Thread,
        class: Ref,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Result<Option<MethodRef>> {
        let (class, is_own) = (class_of(class), name.as_bytes().starts_with(b"<"));
        let holders = supertypes(class).take(if is_own { 1 } else { usize::MAX });
        let mut methods = holders.filter_map(|holder| holder.declared_method(name, descriptor));
        Ok(methods
            .find(|it| it.class == class || !it.class.is_interface() || !it.flags.is_static()))
    }

    fn declaration<'t>(_: &'t Thread, method: MethodRef) -> Declaration<'t> {
        method.file.into()
    }

    fn call(thread: &mut Thread, method: MethodRef, target: Target, words: &[u64]) -> Result<u64> {
        let (callee, receiver) = match target {
            Target::Static => (method, None),
            Target::Nonvirtual(receiver) => (method, Some(receiver)),
            Target::Virtual(receiver) => {
                (thread.select(method, Handle(receiver).class())?, Some(receiver))
            }
        };
        let words = receiver.map(Ref::to_bits).into_iter().chain(words.iter().copied());
        let value = |(&storage, word): (&Storage, u64)| match storage {
            Storage::Reference => Ref::from_bits(word).map(Handle).into(),
            _ => Value::Plain(storage.narrow(Slot(word))),
        };
        let arguments: smallvec::SmallVec<[Value; 8]> =
            method.parameters.iter().zip(words).map(value).collect();
        // JNI forbids a call while an exception is pending, but libraries clean up that way.
        let pending = thread.hold_slot(thread.data().exception.take());
        let result = thread.run(callee, &arguments)?;
        pending.map(|exception| thread.rethrow(exception));
        Ok(result.slot().0)
    }

    fn register_native(_: &mut Thread, method: MethodRef, function: Option<NonNull<c_void>>) {
        method.native.function.store(function.map_or(ptr::null_mut(), NonNull::as_ptr), Release);
    }

    fn unregister_natives(thread: &mut Thread, class: Direct) {
        class
            .as_class()
            .used_methods()
            .for_each(|method| Self::register_native(thread, method, None));
    }

    fn find_field(
        _: &mut Thread,
        class: Ref,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
        is_static: bool,
    ) -> Result<Option<FieldRef>> {
        // As fields are resolved: a class, its interfaces, and then its superclass.
        let (mut holders, mut seen) = (vec![class_of(class)], HashSet::new());
        while let Some(class) = holders.pop() {
            if let Some(field) =
                class.find_field(name, descriptor).filter(|it| it.flags().is_static() == is_static)
            {
                return Ok(Some(FieldRef { class, position: field.position() }));
            }
            let above =
                class.superclass().into_iter().chain(class.interfaces().iter().rev().copied());
            holders.extend(above.filter(|&it| seen.insert(it)));
        }
        Ok(None)
    }

    fn field(_: &mut Thread, object: Option<Direct>, field: FieldRef, _: Kind) -> u64 {
        let (place, storage) = place_of(object, field);
        place.load_volatile(storage).0
    }

    fn set_field(
        thread: &mut Thread,
        object: Option<Direct>,
        field: FieldRef,
        _: Kind,
        value: u64,
    ) {
        let (place, storage) = place_of(object, field);
        thread.store(object, place, storage, Slot(value));
    }

    fn reflect_method(thread: &mut Thread, method: MethodRef) -> Result<Direct> {
        members::reflect_method(thread, method).map(direct)
    }

    fn reflect_field(thread: &mut Thread, field: FieldRef) -> Result<Direct> {
        members::reflect_field(thread, field).map(direct)
    }

    fn unreflect_method(thread: &mut Thread, method: Ref) -> Result<MethodRef> {
        let method = members::method_of(thread, Handle(method));
        thread.initialize(method.class).map(|()| method)
    }

    fn unreflect_field(thread: &mut Thread, field: Ref) -> Result<FieldRef> {
        let field = members::field_of(thread, Handle(field));
        thread.initialize(field.class).map(|()| field)
    }

    fn allocate(thread: &mut Thread, class: Ref) -> Result<Direct> {
        reflection::allocate(thread, class_of(class)).map(direct)
    }

    fn new_string(thread: &mut Thread, chars: Chars<'_>) -> Result<Direct> {
        thread.new_string_of_chars(chars).map(direct)
    }

    fn chars<'t>(_: &'t Thread, string: Direct) -> Chars<'t> {
        string.chars()
    }

    fn new_array(thread: &mut Thread, element: Primitive, length: usize) -> Result<Direct> {
        let class = thread.primitive_array(element)?;
        thread.new_array(class, length).map(direct)
    }

    fn new_object_array(thread: &mut Thread, component: Ref, length: usize) -> Result<Direct> {
        let class = thread.array_of(class_of(component))?;
        thread.new_array(class, length).map(direct)
    }

    fn array_length(_: &mut Thread, array: Direct) -> usize {
        array.length()
    }

    fn elements(_: &mut Thread, array: Direct) -> Option<(Primitive, NonNull<u8>)> {
        let first = ptr::with_exposed_provenance_mut(array.place(ARRAY_ELEMENTS).address());
        array.class().elements()?.primitive().zip(NonNull::new(first))
    }

    fn element(_: &mut Thread, array: Direct, index: usize) -> Option<Direct> {
        Object::from_slot(array.elements()[index])
    }

    fn set_element(
        thread: &mut Thread,
        array: Direct,
        index: usize,
        value: Option<Direct>,
    ) -> bool {
        let place =
            array.element(Storage::Reference, index as i32).filter(|_| array.can_hold(value));
        place
            .map(|place| thread.store(Some(array), place, Storage::Reference, slot_of(value)))
            .is_some()
    }

    fn pin(thread: &mut Thread, _: Ref) -> bool {
        thread.enter_critical_region();
        true
    }

    fn unpin(thread: &mut Thread, _: Direct) {
        thread.leave_critical_region();
    }

    fn lock(thread: &mut Thread, object: Ref) -> Result<()> {
        thread.lock_unscoped(&Handle(object));
        Ok(())
    }

    fn unlock(thread: &mut Thread, object: Ref) -> Result<()> {
        thread.unlock(thread.object(Handle(object))).map_err(|error| {
            thread.data().exception.take();
            thread.throw_for(&error)
        })
    }

    fn current_env(_: &JavaVm) -> Option<NonNull<Env>> {
        ThreadData::current().map(|data| NonNull::from(&data.env))
    }

    fn attach(_: &JavaVm, args: AttachArgs<'_>) -> std::result::Result<NonNull<Env>, jint> {
        let data = threads::attach(args.is_daemon).map_err(|_| JNI_ENOMEM)?;
        let named = data.enter(|thread| {
            thread.scope(|thread| startup::name_attached(thread, args.group.map(Handle), args.name))
        });
        named.map(|()| NonNull::from(&data.env)).map_err(|_| {
            threads::detach(data);
            JNI_ERR
        })
    }

    fn detach(_: &JavaVm) -> std::result::Result<(), jint> {
        ThreadData::current()
            .filter(|data| data.stack.depth() == 0)
            .map(threads::detach)
            .ok_or(JNI_ERR)
    }

    fn destroy(_: &JavaVm) -> std::result::Result<(), jint> {
        ThreadData::current()
            .filter(|data| data.stack.depth() == 0)
            .map(startup::shut_down)
            .ok_or(JNI_ERR)
    }
}
