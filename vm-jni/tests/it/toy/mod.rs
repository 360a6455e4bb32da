//! A VM whose collector moves every object at every chance, so that a stale word is a panic.
//!
//! One lock serves for its safepoints: a thread holds it while it is not in native code.

mod classes;
mod heap;

use std::ffi::c_void;
use std::num::NonZeroUsize;
use std::ptr::{self, NonNull};
use std::sync::{Mutex, MutexGuard};

use vm_classfile::descriptor::Primitive;
use vm_classfile::{Declaration, JavaStr, JavaString};
use vm_jni::sys::{JNI_ERR, jint};
use vm_jni::{AttachArgs, Chars, Env, JavaVm, Kind, Loader, Ref, Target, Thrown, Version, Vm};

use self::classes::{FIELDS, METHODS, ancestry};
use self::heap::{Attached, Body, Heap, Word};

#[repr(C)]
pub struct Toy {
    pub vm: JavaVm,
    heap: Mutex<Heap>,
}

impl Toy {
    /// A new VM, and the environment of this thread in it.
    pub fn start() -> (&'static Self, &'static Env) {
        let vm = JavaVm::new::<Self>(Version::LATEST);
        let toy: &Self = Box::leak(Box::new(Self { vm, heap: Mutex::default() }));
        ptr::from_ref(toy).expose_provenance();
        (toy, toy.add_thread("main".into()))
    }

    fn of(vm: &JavaVm) -> &'static Self {
        unsafe { &*ptr::with_exposed_provenance(ptr::from_ref(vm).addr()) }
    }

    pub fn heap(&self) -> MutexGuard<'_, Heap> {
        self.heap.lock().unwrap()
    }

    fn add_thread(&'static self, name: String) -> &'static Env {
        let env = Box::leak(Box::new(Env::new(&self.vm)));
        self.heap().log.push(format!("attach {name}"));
        self.heap().threads.insert(std::thread::current().id(), Attached { env, exception: 0 });
        env
    }
}

fn get(reference: Ref) -> Word {
    unsafe { reference.get() }.expect("a reference that the VM gets holds an object")
}

fn number(index: usize) -> Word {
    NonZeroUsize::MIN.saturating_add(index)
}

unsafe impl Vm for Toy {
    type Object = Word;
    type Method = usize;
    type Field = usize;
    type Thread<'a> = MutexGuard<'a, Heap>;

    fn object_to_word(object: Word) -> Word {
        object
    }

    unsafe fn object_from_word(word: Word) -> Word {
        word
    }

    fn method_to_word(method: usize) -> Word {
        number(method)
    }

    unsafe fn method_from_word(word: Word) -> usize {
        word.get() - 1
    }

    fn field_to_word(field: usize) -> Word {
        number(field)
    }

    unsafe fn field_from_word(word: Word) -> usize {
        word.get() - 1
    }

    fn enter<R>(env: &Env, code: impl FnOnce(&mut Self::Thread<'_>) -> R) -> R {
        let mut heap = Self::of(env.vm()).heap();
        heap.collect();
        code(&mut heap)
    }

    fn fatal(message: &str) -> ! {
        eprintln!("the toy ends: {message}");
        std::process::exit(70)
    }

    fn exception(heap: &mut Self::Thread<'_>) -> Option<Word> {
        Word::new(heap.current().exception)
    }

    fn set_exception(heap: &mut Self::Thread<'_>, exception: Option<Word>) {
        heap.current().exception = exception.map_or(0, Word::get);
    }

    fn announce_exception(heap: &mut Self::Thread<'_>) -> Result<(), Thrown> {
        heap.collect();
        heap.log.push("announce".into());
        Ok(())
    }

    fn find_class(heap: &mut Self::Thread<'_>, name: JavaStr, _: Loader) -> Result<Word, Thrown> {
        match name.to_string() {
            name if name == "Missing" => Err(heap.throw("java/lang/NoClassDefFoundError")),
            name => Ok(heap.class(&name)),
        }
    }

    fn define_class(
        heap: &mut Self::Thread<'_>,
        name: Option<JavaStr>,
        loader: Option<Ref>,
        bytes: &[u8],
    ) -> Result<Word, Thrown> {
        heap.log.push(format!("define {name:?} {} {bytes:?}", loader.is_some()));
        Ok(heap.class("Defined"))
    }

    fn initialize(heap: &mut Self::Thread<'_>, class: Ref) -> Result<(), Thrown> {
        heap.collect();
        match heap.name(get(class)).as_str() {
            "Broken" => Err(heap.throw("java/lang/ExceptionInInitializerError")),
            _ => Ok(()),
        }
    }

    fn class_of(heap: &mut Self::Thread<'_>, object: Ref) -> Result<Word, Thrown> {
        let name = heap.object(get(object)).class.clone();
        Ok(heap.class(&name))
    }

    fn superclass(heap: &mut Self::Thread<'_>, class: Ref) -> Result<Option<Word>, Thrown> {
        Ok(ancestry(&heap.name(get(class))).nth(1).map(|name| heap.class(name)))
    }

    fn is_subtype(heap: &mut Self::Thread<'_>, class: Word, supertype: Word) -> bool {
        ancestry(&heap.name(class)).any(|name| name == heap.name(supertype))
    }

    fn class_name(heap: &mut Self::Thread<'_>, class: Word) -> JavaString {
        heap.name(class).into()
    }

    fn find_method(
        heap: &mut Self::Thread<'_>,
        class: Ref,
        name: JavaStr,
        descriptor: JavaStr,
    ) -> Result<Option<usize>, Thrown> {
        heap.collect();
        Ok(classes::find_method(&heap.name(get(class)), name, descriptor))
    }

    fn declaration<'t>(_: &'t Self::Thread<'_>, method: usize) -> Declaration<'t> {
        METHODS[method].declaration()
    }

    fn call(
        heap: &mut Self::Thread<'_>,
        mut method: usize,
        target: Target,
        arguments: &[u64],
    ) -> Result<u64, Thrown> {
        heap.collect();
        let this = match target {
            Target::Static => None,
            Target::Nonvirtual(this) => Some(get(this)),
            Target::Virtual(this) => {
                let Declaration { name, descriptor, .. } = METHODS[method].declaration();
                let class = &heap.object(get(this)).class;
                method = classes::find_method(class, name, descriptor).unwrap();
                Some(get(this))
            }
        };
        (METHODS[method].code)(heap, this, arguments)
    }

    fn register_native(heap: &mut Self::Thread<'_>, method: usize, at: Option<NonNull<c_void>>) {
        heap.log.push(format!("register {} {at:?}", METHODS[method].declaration().name));
    }

    fn unregister_natives(heap: &mut Self::Thread<'_>, class: Word) {
        let name = heap.name(class);
        heap.log.push(format!("unregister {name}"));
    }

    fn find_field(
        heap: &mut Self::Thread<'_>,
        _: Ref,
        name: JavaStr,
        descriptor: JavaStr,
        is_static: bool,
    ) -> Result<Option<usize>, Thrown> {
        heap.collect();
        let wanted = format!("{}{name} {descriptor}", if is_static { "static " } else { "" });
        Ok(FIELDS.iter().position(|&field| field == wanted))
    }

    fn field(heap: &mut Self::Thread<'_>, object: Option<Word>, field: usize, _: Kind) -> u64 {
        heap.fields(object).get(FIELDS[field]).copied().unwrap_or(0)
    }

    fn set_field(heap: &mut Self::Thread<'_>, of: Option<Word>, field: usize, _: Kind, to: u64) {
        heap.fields(of).insert(FIELDS[field], to);
    }

    fn reflect_method(heap: &mut Self::Thread<'_>, method: usize) -> Result<Word, Thrown> {
        Ok(heap.allocate("java/lang/reflect/Method", Body::Member(method)))
    }

    fn reflect_field(heap: &mut Self::Thread<'_>, field: usize) -> Result<Word, Thrown> {
        Ok(heap.allocate("java/lang/reflect/Field", Body::Member(field)))
    }

    fn unreflect_method(heap: &mut Self::Thread<'_>, method: Ref) -> Result<usize, Thrown> {
        Ok(heap.member(get(method), "java/lang/reflect/Method"))
    }

    fn unreflect_field(heap: &mut Self::Thread<'_>, field: Ref) -> Result<usize, Thrown> {
        Ok(heap.member(get(field), "java/lang/reflect/Field"))
    }

    fn allocate(heap: &mut Self::Thread<'_>, class: Ref) -> Result<Word, Thrown> {
        let name = heap.name(get(class));
        Ok(heap.allocate(&name, Body::Plain))
    }

    fn new_string(heap: &mut Self::Thread<'_>, chars: Chars) -> Result<Word, Thrown> {
        let body = match chars {
            Chars::Latin1(bytes) => Body::Latin1(bytes.into()),
            Chars::Utf16(units) => {
                assert!(units.iter().any(|&unit| unit > 0xff));
                Body::Utf16(units.into())
            }
        };
        Ok(heap.allocate("java/lang/String", body))
    }

    fn chars<'t>(heap: &'t Self::Thread<'_>, string: Word) -> Chars<'t> {
        match &heap.object(string).body {
            Body::Latin1(bytes) => Chars::Latin1(bytes),
            Body::Utf16(units) => Chars::Utf16(units),
            _ => panic!("no string"),
        }
    }

    fn new_array(
        heap: &mut Self::Thread<'_>,
        of: Primitive,
        length: usize,
    ) -> Result<Word, Thrown> {
        let body = Body::Primitives(of, vec![0; length]);
        Ok(heap.allocate(&format!("[{}", char::from(of.descriptor())), body))
    }

    fn new_object_array(
        heap: &mut Self::Thread<'_>,
        of: Ref,
        length: usize,
    ) -> Result<Word, Thrown> {
        let of = heap.name(get(of));
        let class = if of.starts_with('[') { format!("[{of}") } else { format!("[L{of};") };
        Ok(heap.allocate(&class, Body::References(of, vec![0; length])))
    }

    fn array_length(heap: &mut Self::Thread<'_>, array: Word) -> usize {
        match &heap.object(array).body {
            Body::Primitives(_, room) => room.len(),
            Body::References(_, words) => words.len(),
            _ => panic!("no array"),
        }
    }

    fn elements(heap: &mut Self::Thread<'_>, array: Word) -> Option<(Primitive, NonNull<u8>)> {
        let Body::Primitives(of, room) = &mut heap.object_mut(array).body else { return None };
        Some((*of, NonNull::new(room.as_mut_ptr())?.cast()))
    }

    fn element(heap: &mut Self::Thread<'_>, array: Word, index: usize) -> Option<Word> {
        let Body::References(_, words) = &heap.object(array).body else { panic!("no array") };
        Word::new(words[index])
    }

    fn set_element(heap: &mut Self::Thread<'_>, array: Word, at: usize, to: Option<Word>) -> bool {
        let class = to.map(|value| heap.object(value).class.clone());
        let Body::References(of, words) = &mut heap.object_mut(array).body else { panic!() };
        let fits = class.is_none_or(|class| ancestry(&class).any(|name| name == of));
        if fits {
            words[at] = to.map_or(0, Word::get);
        }
        fits
    }

    fn pin(heap: &mut Self::Thread<'_>, array: Ref) -> bool {
        let can_pin = heap.can_pin;
        heap.object_mut(get(array)).pins += usize::from(can_pin);
        can_pin
    }

    fn unpin(heap: &mut Self::Thread<'_>, array: Word) {
        heap.object_mut(array).pins -= 1;
    }

    fn lock(heap: &mut Self::Thread<'_>, object: Ref) -> Result<(), Thrown> {
        heap.object_mut(get(object)).locks += 1;
        Ok(())
    }

    fn unlock(heap: &mut Self::Thread<'_>, object: Ref) -> Result<(), Thrown> {
        if heap.object(get(object)).locks == 0 {
            return Err(heap.throw("java/lang/IllegalMonitorStateException"));
        }
        heap.object_mut(get(object)).locks -= 1;
        Ok(())
    }

    fn current_env(vm: &JavaVm) -> Option<NonNull<Env>> {
        Some(Self::of(vm).heap().threads.get(&std::thread::current().id())?.env.into())
    }

    fn attach(vm: &JavaVm, args: AttachArgs) -> Result<NonNull<Env>, jint> {
        let AttachArgs { name, group, is_daemon, .. } = args;
        if name.is_some_and(|name| name == "unwanted") {
            return Err(JNI_ERR);
        }
        Ok(Self::of(vm).add_thread(format!("{name:?} {} {is_daemon}", group.is_some())).into())
    }

    fn detach(vm: &JavaVm) -> Result<(), jint> {
        Self::of(vm).heap().threads.remove(&std::thread::current().id()).unwrap();
        Ok(())
    }

    fn destroy(vm: &JavaVm) -> Result<(), jint> {
        Self::of(vm).heap().log.push("destroy".into());
        Ok(())
    }
}
