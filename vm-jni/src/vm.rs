//! What a VM supplies.
//!
//! `unsafe`: only declared here. The trait's answers are addresses that this crate follows.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::num::NonZeroUsize;
use std::ptr::NonNull;

use jni_sys::jint;
use vm_classfile::descriptor::Primitive;
use vm_classfile::{Declaration, JavaStr, JavaString};

use crate::chars::Chars;
use crate::env::{Env, JavaVm};
use crate::kind::Kind;
use crate::reference::Ref;

/// A call failed, and its exception is pending on the thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thrown;

/// Which loader to ask for a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loader {
    /// That of the running native method's class. In `JNI_OnLoad` it is that of the class which
    /// loads the library, and with no Java frame it is the system class loader.
    Caller,
    /// The boot loader, for the JDK's classes that this crate needs itself.
    Boot,
}

/// On what a method is called, and how it is selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A static method.
    Static,
    /// The method that the receiver's class selects, as by `invokevirtual` or `invokeinterface`.
    /// It may be a private or final method, or a constructor, and then it is that very one.
    Virtual(Ref),
    /// The very method, whatever overrides it.
    Nonvirtual(Ref),
}

/// What `AttachCurrentThread` was given.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AttachArgs<'a> {
    /// The thread's name.
    pub name: Option<JavaStr<'a>>,
    /// A global reference to its `ThreadGroup`.
    pub group: Option<Ref>,
    /// Whether `DestroyJavaVM` does not wait for it.
    pub is_daemon: bool,
}

/// A VM, as JNI needs it. A class is its `java.lang.Class` object.
///
/// Each function that takes a thread is called on that thread, inside [`enter`](Self::enter), with
/// no lock of this crate held. Its type says what it may do:
///
/// - One that returns a `Result` may collect, block and run Java. It gets objects as [`Ref`]s,
///   which are strong and hold an object until it returns.
/// - Any other gets direct [objects](Self::Object), and must not reach a safepoint.
///
/// Any may push [locals](Env::locals), which end with the JNI function. A panic goes to
/// [`fatal`](Self::fatal). As in HotSpot, nothing checks that C passes objects of the right class.
///
/// # Safety
/// No object may move while a thread is in `enter`, except in the functions that may collect. A
/// collector must update each [`Env`]'s locals and the [`JavaVm`]'s tables. The addresses from
/// [`elements`](Self::elements), [`current_env`](Self::current_env) and [`attach`](Self::attach)
/// must be as those functions say.
pub unsafe trait Vm: Sized + 'static {
    /// A direct reference, which is not null and is good until the next safepoint.
    type Object: Copy;
    /// A method, good for as long as its class.
    type Method: Copy;
    /// A field, good for as long as its class.
    type Field: Copy;
    /// The current thread, while it may touch the heap.
    type Thread<'a>;

    /// The word that a slot holds for an object.
    fn object_to_word(object: Self::Object) -> NonZeroUsize;

    /// The object in a slot.
    ///
    /// # Safety
    /// The word is from [`object_to_word`](Self::object_to_word), or the collector's update of one.
    unsafe fn object_from_word(word: NonZeroUsize) -> Self::Object;

    /// The method's `jmethodID`.
    fn method_to_word(method: Self::Method) -> NonZeroUsize;

    /// The method of a `jmethodID`.
    ///
    /// # Safety
    /// The word is from [`method_to_word`](Self::method_to_word), and the class is still loaded.
    unsafe fn method_from_word(word: NonZeroUsize) -> Self::Method;

    /// The field's `jfieldID`.
    fn field_to_word(field: Self::Field) -> NonZeroUsize;

    /// The field of a `jfieldID`.
    ///
    /// # Safety
    /// The word is from [`field_to_word`](Self::field_to_word), and the class is still loaded.
    unsafe fn field_from_word(word: NonZeroUsize) -> Self::Field;

    /// Takes the thread of `env` from native state to where it may touch the heap, runs `code`,
    /// and takes it back. Each JNI function calls it at most once, on that thread.
    fn enter<R>(env: &Env, code: impl FnOnce(&mut Self::Thread<'_>) -> R) -> R;

    /// Reports `FatalError` or a panic, and ends the process. The thread may be in any state.
    fn fatal(message: &str) -> !;

    /// The pending exception.
    fn exception(thread: &mut Self::Thread<'_>) -> Option<Self::Object>;

    /// Replaces the pending exception, or with `None` clears it.
    fn set_exception(thread: &mut Self::Thread<'_>, exception: Option<Self::Object>);

    /// Called by `ExceptionDescribe` before it runs `printStackTrace`. HotSpot prints
    /// `Exception in thread "NAME" ` here.
    fn announce_exception(_thread: &mut Self::Thread<'_>) -> Result<(), Thrown> {
        Ok(())
    }

    /// Loads a class or an array class by its internal name, or throws `NoClassDefFoundError`.
    fn find_class(
        thread: &mut Self::Thread<'_>,
        name: JavaStr<'_>,
        loader: Loader,
    ) -> Result<Self::Object, Thrown>;

    /// Defines a class. With no `name` any will do, and no `loader` is the boot loader.
    fn define_class(
        thread: &mut Self::Thread<'_>,
        name: Option<JavaStr<'_>>,
        loader: Option<Ref>,
        bytes: &[u8],
    ) -> Result<Self::Object, Thrown>;

    /// Links and initialises a class. For an array or a primitive type it does nothing.
    fn initialize(thread: &mut Self::Thread<'_>, class: Ref) -> Result<(), Thrown>;

    /// An object's class.
    fn class_of(thread: &mut Self::Thread<'_>, object: Ref) -> Result<Self::Object, Thrown>;

    /// `Class.getSuperclass`: an interface has none.
    fn superclass(
        thread: &mut Self::Thread<'_>,
        class: Ref,
    ) -> Result<Option<Self::Object>, Thrown>;

    /// Whether `class` is `supertype` or a subtype of it. Either may be a primitive type.
    fn is_subtype(
        thread: &mut Self::Thread<'_>,
        class: Self::Object,
        supertype: Self::Object,
    ) -> bool;

    /// A class's internal name, such as `java/lang/String`, `[I` or `int`. It goes into messages.
    fn class_name(thread: &mut Self::Thread<'_>, class: Self::Object) -> JavaString;

    /// Looks for a method, static or not, in a class, its superclasses and then its interfaces. A
    /// constructor must be the class's own. It checks no access and initialises nothing.
    fn find_method(
        thread: &mut Self::Thread<'_>,
        class: Ref,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Result<Option<Self::Method>, Thrown>;

    /// A method's name, descriptor and flags.
    fn declaration<'t>(thread: &'t Self::Thread<'_>, method: Self::Method) -> Declaration<'t>;

    /// Runs a method. There is one [word](Kind) for each parameter, `long` and `double` included.
    ///
    /// A reference among the arguments is a [`Ref`](Ref::from_bits), or 0. A result that is a
    /// reference is the object's own [word](Self::object_to_word), or 0.
    fn call(
        thread: &mut Self::Thread<'_>,
        method: Self::Method,
        target: Target,
        arguments: &[u64],
    ) -> Result<u64, Thrown>;

    /// Sets the function of a native method.
    fn register_native(
        thread: &mut Self::Thread<'_>,
        method: Self::Method,
        function: Option<NonNull<c_void>>,
    );

    /// Forgets the functions of all the class's native methods, so that they are looked up again.
    fn unregister_natives(thread: &mut Self::Thread<'_>, class: Self::Object);

    /// Looks for a field in a class and its supertypes. It checks no access and initialises nothing.
    fn find_field(
        thread: &mut Self::Thread<'_>,
        class: Ref,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
        is_static: bool,
    ) -> Result<Option<Self::Field>, Thrown>;

    /// Reads a field, which is static if there is no `object`. A reference is the object's own
    /// [word](Self::object_to_word), or 0. Bits beyond the kind's width are ignored.
    fn field(
        thread: &mut Self::Thread<'_>,
        object: Option<Self::Object>,
        field: Self::Field,
        kind: Kind,
    ) -> u64;

    /// Writes a field, with the collector's barrier. The rest is as for [`field`](Self::field).
    fn set_field(
        thread: &mut Self::Thread<'_>,
        object: Option<Self::Object>,
        field: Self::Field,
        kind: Kind,
        value: u64,
    );

    /// Makes the `java.lang.reflect.Method` or `Constructor`.
    fn reflect_method(
        thread: &mut Self::Thread<'_>,
        method: Self::Method,
    ) -> Result<Self::Object, Thrown>;

    /// Makes the `java.lang.reflect.Field`.
    fn reflect_field(
        thread: &mut Self::Thread<'_>,
        field: Self::Field,
    ) -> Result<Self::Object, Thrown>;

    /// The method of a `java.lang.reflect.Method` or `Constructor`. It initialises the class.
    fn unreflect_method(thread: &mut Self::Thread<'_>, method: Ref)
    -> Result<Self::Method, Thrown>;

    /// The field of a `java.lang.reflect.Field`. It initialises the class.
    fn unreflect_field(thread: &mut Self::Thread<'_>, field: Ref) -> Result<Self::Field, Thrown>;

    /// Makes a zeroed instance of an initialised class. It throws `InstantiationException` for an
    /// abstract class, an interface, an array or a primitive type.
    fn allocate(thread: &mut Self::Thread<'_>, class: Ref) -> Result<Self::Object, Thrown>;

    /// Makes a string. The characters are [`Latin1`](Chars::Latin1) whenever they all fit that.
    fn new_string(thread: &mut Self::Thread<'_>, chars: Chars<'_>) -> Result<Self::Object, Thrown>;

    /// A string's characters, where they are.
    fn chars<'t>(thread: &'t Self::Thread<'_>, string: Self::Object) -> Chars<'t>;

    /// Makes an array of zeros. The length is at most `i32::MAX`.
    fn new_array(
        thread: &mut Self::Thread<'_>,
        element: Primitive,
        length: usize,
    ) -> Result<Self::Object, Thrown>;

    /// Makes an array of nulls, whose components are of the class `component`.
    fn new_object_array(
        thread: &mut Self::Thread<'_>,
        component: Ref,
        length: usize,
    ) -> Result<Self::Object, Thrown>;

    /// The length of any array.
    fn array_length(thread: &mut Self::Thread<'_>, array: Self::Object) -> usize;

    /// The type of a primitive array's elements and the address of the first, or `None` for any
    /// other array. They lie side by side, and may be read and written until the next safepoint.
    fn elements(
        thread: &mut Self::Thread<'_>,
        array: Self::Object,
    ) -> Option<(Primitive, NonNull<u8>)>;

    /// Reads an array of references. The index is in bounds.
    fn element(
        thread: &mut Self::Thread<'_>,
        array: Self::Object,
        index: usize,
    ) -> Option<Self::Object>;

    /// Writes an array of references, with the collector's barrier. The index is in bounds. If the
    /// value is of the wrong class it returns `false` instead, and this crate throws.
    fn set_element(
        thread: &mut Self::Thread<'_>,
        array: Self::Object,
        index: usize,
        value: Option<Self::Object>,
    ) -> bool;

    /// Keeps a primitive array in place until [`unpin`](Self::unpin), so that
    /// `GetPrimitiveArrayCritical` need not copy it. It may first wait for a collection. Pins of one
    /// array nest, also across threads. An array that never moves needs only the answer `true`.
    ///
    /// With `false`, all of the copy is written back, over what other threads have written meanwhile.
    /// JNI allows that, but the JDK's zip code does not expect it: a VM with threads must pin.
    fn pin(_thread: &mut Self::Thread<'_>, _array: Ref) -> bool {
        false
    }

    /// Undoes one [`pin`](Self::pin) that returned `true`. An exception may be pending.
    fn unpin(_thread: &mut Self::Thread<'_>, _array: Self::Object) {}

    /// `MonitorEnter`. The lock belongs to no frame, and a thread that detaches gives it up.
    fn lock(thread: &mut Self::Thread<'_>, object: Ref) -> Result<(), Thrown>;

    /// `MonitorExit`, which throws `IllegalMonitorStateException`. An exception may be pending.
    fn unlock(thread: &mut Self::Thread<'_>, object: Ref) -> Result<(), Thrown>;

    /// The calling thread's environment, if it is attached. Any thread may ask, in native state.
    fn current_env(vm: &JavaVm) -> Option<NonNull<Env>>;

    /// Attaches the calling thread, which is not attached, and leaves it in native state. The
    /// environment stays in place until it detaches. An error is a code such as `JNI_ERR`.
    fn attach(vm: &JavaVm, args: AttachArgs<'_>) -> Result<NonNull<Env>, jint>;

    /// Detaches the calling thread, which is attached and in native state. It fails with `JNI_ERR`
    /// if the thread has Java frames.
    fn detach(vm: &JavaVm) -> Result<(), jint>;

    /// `DestroyJavaVM`: waits for the other threads that are no daemons, and shuts down. This crate
    /// has attached the calling thread, as `DestroyJavaVM` if it was not, and it is in native state.
    fn destroy(vm: &JavaVm) -> Result<(), jint>;
}
