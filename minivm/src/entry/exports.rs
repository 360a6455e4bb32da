//! The functions that the JDK's libraries import from `libjvm.so`. If one is missing, none loads.
//!
//! Each parameter and result is an integer or a pointer, and so a word here; the native that gets it
//! has the type. Where releases differ in their parameters, the longest list stands here, and the
//! native reads only those that its release passes. An `extern "C"` function never unwinds.
#![allow(unsafe_code, non_snake_case)]

use std::ffi::{c_char, c_int};

use vm_jni::Env;
use vm_jni::sys::va_list;

use crate::console::warning;
use crate::model::Slot;
use crate::natives::{
    Argument, Plain, array, class, class_loader, constant_pool, host, management, members, module,
    object, reference, reflection, security, stack_walker, system, thread, throwable,
};
use crate::process::LACKING;
use crate::state::{Result, Thread, ThreadData, Value};
use crate::{telemetry, threads};

/// Takes the thread out of native state. An object comes back as a local reference of the caller's.
#[inline]
fn enter(env: &Env, native: impl FnOnce(&mut Thread) -> Result<Value>) -> Slot {
    ThreadData::of_env(env).enter(|thread| {
        let result = thread
            .scope(|thread| native(thread).map(|value| (value.slot(), value.object().is_some())));
        match result {
            Ok((object, true)) => Slot(thread.hold_slot(object).map_or(0, |it| it.0.to_bits())),
            Ok((number, false)) => number,
            Err(_) => Slot::NULL,
        }
    })
}

/// The functions that take a `JNIEnv` first. Words in brackets are passed on as they are.
macro_rules! with_thread {
    ($($name:ident($($parameter:ident),*) $(-> $float:ty)?
        = $($path:ident)::+($($argument:ident),* $(; [$($word:ident),*])?);)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(env: &Env, $($parameter: u64),*) -> with_thread!(@type $($float)?) {
            let result = enter(env, |thread| {
                $(let $argument = Argument::from_word(thread, $argument)?;)*
                $($path)::+(thread, $($argument,)* $([$(Slot($word)),*])?).map(Value::from)
            });
            result $(.get::<$float>())?
        }
    )*};
    (@type) => { Slot };
    (@type $float:ty) => { $float };
}

/// The functions that touch no object, and stay in native state.
macro_rules! plain {
    ($($name:ident($($parameter:ident),*) = $($path:ident)::+($($argument:ident),*);)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameter: u64),*) -> Slot {
            Value::from($($path)::+($(Plain::from_bits($argument)),*)).slot()
        }
    )*};
}

/// The functions that do nothing, and give `false`, null or 0.
macro_rules! empty {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> Slot {
            Slot::NULL
        }
    )*};
}

/// The functions that end the process, with their name.
macro_rules! lacking {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> ! {
            lack(stringify!($name))
        }
    )*};
}

fn lack(name: &str) -> ! {
    ThreadData::current().inspect(|data| data.enter(|thread| thread.lack(name)));
    warning!("minivm has no {name}");
    telemetry::exit(LACKING.into())
}

with_thread! {
    JVM_IHashCode(object) = object::hash_code(object);
    JVM_Clone(object) = object::clone(object);
    JVM_MonitorWait(object, time) = object::wait(object, time);
    JVM_MonitorNotify(object) = object::notify(object);
    JVM_MonitorNotifyAll(object) = object::notify_all(object);
    JVM_InternString(string) = object::intern(string);

    JVM_ArrayCopy(_class, source, from, destination, to, count) = array::copy(source, from, destination, to, count);
    JVM_GetArrayLength(array) = array::length(array);
    JVM_GetArrayElement(array, index) = array::get(array, index);
    JVM_GetPrimitiveArrayElement(array, index, wanted) = array::get_primitive(array, index, wanted);
    JVM_SetArrayElement(array, index, value) = array::set(array, index, value);
    JVM_SetPrimitiveArrayElement(array, index, value, given) = array::set_primitive(array, index, value, given);
    JVM_NewArray(component, length) = array::new(component, length);
    JVM_NewMultiArray(element, lengths) = array::new_multi(element, lengths);

    JVM_FindPrimitiveClass(name) = class::primitive(name);
    JVM_InitClassName(class) = class::name(class);
    JVM_GetClassInterfaces(class) = class::interfaces(class);
    JVM_IsInterface(class) = class::is_interface(class);
    JVM_IsArrayClass(class) = class::is_array(class);
    JVM_IsPrimitiveClass(class) = class::is_primitive(class);
    JVM_IsHiddenClass(class) = class::is_hidden(class);
    JVM_IsRecord(class) = class::is_record(class);
    JVM_GetClassModifiers(class) = class::modifiers(class);
    JVM_GetClassAccessFlags(class) = class::access_flags(class);
    JVM_GetClassFileVersion(class) = class::file_version(class);
    JVM_GetClassSigners(class) = class::signers(class);
    JVM_SetClassSigners(class, signers) = class::set_signers(class, signers);
    JVM_GetProtectionDomain(class) = class::protection_domain(class);
    JVM_GetClassSignature(class) = class::signature(class);
    JVM_GetClassAnnotations(class) = class::annotations(class);
    JVM_GetClassTypeAnnotations(class) = class::type_annotations(class);
    JVM_GetDeclaredClasses(class) = class::declared_classes(class);
    JVM_GetDeclaringClass(class) = class::declaring_class(class);
    JVM_GetSimpleBinaryName(class) = class::simple_name(class);
    JVM_GetEnclosingMethodInfo(class) = class::enclosing_method(class);
    JVM_GetNestHost(class) = class::nest_host(class);
    JVM_GetNestMembers(class) = class::nest_members(class);
    JVM_AreNestMates(one, other) = class::are_nest_mates(one, other);
    JVM_GetPermittedSubclasses(class) = class::permitted_subclasses(class);
    JVM_DesiredAssertionStatus(_class, class) = class::wants_assertions(class);
    JVM_AssertionStatusDirectives(_class) = class::assertion_directives();

    JVM_FindClassFromCaller(name, initializes, loader, _caller) = class_loader::for_name(name, initializes, loader);
    JVM_FindClassFromLoader(name, initializes, loader) = class_loader::for_name(name, initializes, loader);
    JVM_FindClassFromBootLoader(name) = class_loader::find_boot_class(name);
    JVM_FindLoadedClass(loader, name) = class_loader::find_loaded(loader, name);
    JVM_DefineClassWithSource(name, loader, bytes, length, domain, source)
        = class_loader::define(name, loader, bytes, length, domain, source);
    JVM_LookupDefineClass(lookup, name, bytes, length, domain, initializes, flags, data)
        = class_loader::define_beside(lookup, name, bytes, length, domain, initializes, flags, data);
    JVM_GetSystemPackage(name) = class_loader::system_package(name);
    JVM_GetSystemPackages() = class_loader::system_packages();
    JVM_LatestUserDefinedLoader() = class_loader::latest_user_defined();

    JVM_DefineModule(module, is_open, version, _location, packages) = module::define(module, is_open, version, packages);
    JVM_SetBootLoaderUnnamedModule(module) = module::set_boot_unnamed(module);
    JVM_AddReadsModule(reader, read) = module::add_read(reader, read);
    JVM_AddModuleExports(owner, package, user) = module::export_to(owner, package, user);
    JVM_AddModuleExportsToAll(owner, package) = module::export_to_all(owner, package);
    JVM_AddModuleExportsToAllUnnamed(owner, package) = module::export_to_unnamed(owner, package);

    JVM_GetClassDeclaredFields(class, only_public) = members::declared_fields(class, only_public);
    JVM_GetClassDeclaredMethods(class, only_public) = members::declared_methods(class, only_public);
    JVM_GetClassDeclaredConstructors(class, only_public) = members::declared_constructors(class, only_public);
    JVM_GetRecordComponents(class) = members::record_components(class);
    JVM_GetMethodParameters(method) = members::parameters(method);
    JVM_GetFieldTypeAnnotations(field) = members::field_type_annotations(field);
    JVM_GetMethodTypeAnnotations(method) = members::method_type_annotations(method);
    JVM_InvokeMethod(method, receiver, arguments) = reflection::invoke(method, receiver, arguments);
    JVM_NewInstanceFromConstructor(constructor, arguments) = reflection::new_instance(constructor, arguments);
    JVM_GetCallerClass() = reflection::caller_class();

    JVM_GetClassConstantPool(class) = constant_pool::of_class(class);
    JVM_ConstantPoolGetSize(pool, _holder) = constant_pool::size(pool);
    JVM_ConstantPoolGetTagAt(pool, _holder, index) = constant_pool::tag(pool, index);
    JVM_ConstantPoolGetClassAt(pool, _holder, index) = constant_pool::class(pool, index);
    JVM_ConstantPoolGetClassAtIfLoaded(pool, _holder, index) = constant_pool::loaded_class(pool, index);
    JVM_ConstantPoolGetClassRefIndexAt(pool, _holder, index) = constant_pool::class_index(pool, index);
    JVM_ConstantPoolGetFieldAt(pool, _holder, index) = constant_pool::field(pool, index);
    JVM_ConstantPoolGetFieldAtIfLoaded(pool, _holder, index) = constant_pool::loaded_field(pool, index);
    JVM_ConstantPoolGetMethodAt(pool, _holder, index) = constant_pool::method(pool, index);
    JVM_ConstantPoolGetMethodAtIfLoaded(pool, _holder, index) = constant_pool::loaded_method(pool, index);
    JVM_ConstantPoolGetMemberRefInfoAt(pool, _holder, index) = constant_pool::member_info(pool, index);
    JVM_ConstantPoolGetNameAndTypeRefIndexAt(pool, _holder, index) = constant_pool::name_and_type_index(pool, index);
    JVM_ConstantPoolGetNameAndTypeRefInfoAt(pool, _holder, index) = constant_pool::name_and_type(pool, index);
    JVM_ConstantPoolGetIntAt(pool, _holder, index) = constant_pool::int(pool, index);
    JVM_ConstantPoolGetLongAt(pool, _holder, index) = constant_pool::long(pool, index);
    JVM_ConstantPoolGetFloatAt(pool, _holder, index) -> f32 = constant_pool::float(pool, index);
    JVM_ConstantPoolGetDoubleAt(pool, _holder, index) -> f64 = constant_pool::double(pool, index);
    JVM_ConstantPoolGetStringAt(pool, _holder, index) = constant_pool::string(pool, index);
    JVM_ConstantPoolGetUTF8At(pool, _holder, index) = constant_pool::utf8(pool, index);

    JVM_FillInStackTrace(throwable) = Thread::fill_in_backtrace(throwable);
    JVM_InitStackTraceElementArray(elements, source) = throwable::describe_all(elements, source);
    JVM_GetExtendedNPEMessage(exception) = throwable::explain_null_pointer(exception);
    JVM_CallStackWalk(stream, mode, skip, a, b, c, d, e) = stack_walker::walk(stream, mode, skip; [a, b, c, d, e]);
    JVM_MoreStackWalk(_stream, mode, token, a, b, c, d) = stack_walker::more(mode, token; [a, b, c, d]);
    JVM_InitStackTraceElement(element, info) = stack_walker::describe(element, info);
    JVM_ExpandStackFrameInfo(info) = stack_walker::expand(info);
    JVM_GetStackAccessControlContext(_class) = security::stack_context();
    JVM_GetInheritedAccessControlContext(_class) = security::inherited_context();
    JVM_GetClassContext() = security::class_context();

    JVM_ReferenceGet(reference) = reference::get(reference);
    JVM_ReferenceRefersTo(reference, object) = reference::refers_to(reference, object);
    JVM_PhantomReferenceRefersTo(reference, object) = reference::refers_to(reference, object);
    JVM_ReferenceClear(reference) = reference::clear(reference);
    JVM_HasReferencePendingList() = reference::has_pending();
    JVM_GetAndClearReferencePendingList() = reference::take_pending();
    JVM_WaitForReferencePendingList() = reference::wait_for_pending();

    JVM_CurrentThread(_class) = thread::current();
    JVM_CurrentCarrierThread(_class) = thread::current();
    JVM_StartThread(object) = thread::start(object);
    JVM_IsThreadAlive(object) = thread::is_alive(object);
    JVM_Yield(_class) = thread::yield_now();
    JVM_Sleep(_class, time) = thread::sleep(time);
    JVM_SleepNanos(_class, time) = thread::sleep_nanoseconds(time);
    JVM_Interrupt(object) = thread::interrupt(object);
    JVM_HoldsLock(_class, object) = thread::holds_lock(object);
    JVM_SetThreadPriority(object, priority) = thread::set_priority(object, priority);
    JVM_SetNativeThreadName(object, name) = thread::set_name(object, name);
    JVM_StopThread(object, exception) = thread::stop(object, exception);
    JVM_SuspendThread(object) = thread::suspend(object);
    JVM_ResumeThread(object) = thread::resume(object);
    JVM_GetAllThreads(_class) = thread::all();
    JVM_DumpThreads(_class, objects) = thread::stack_traces(objects);
    JVM_GetStackTrace(object) = thread::stack_trace(object);
    JVM_CreateThreadSnapshot(_object) = thread::snapshot_for_file();
    JVM_ScopedValueCache(_class) = thread::scoped_value_cache();
    JVM_SetScopedValueCache(_class, cache) = thread::set_scoped_value_cache(cache);
    JVM_FindScopedValueBindings(_class) = thread::scoped_value_bindings();

    JVM_GetProperties() = system::properties();
    JVM_GetVmArguments() = system::arguments();
    JVM_InitAgentProperties(properties) = system::agent_properties(properties);
    JVM_GetTemporaryDirectory() = system::temporary_directory();
}

plain! {
    JVM_GC() = system::collect();
    JVM_CurrentTimeMillis() = system::milliseconds();
    JVM_NanoTime() = system::nano_time();
    JVM_GetNanoTimeAdjustment(_env, _class, second) = system::nanoseconds_since(second);
    JVM_TotalMemory() = system::total_memory();
    JVM_FreeMemory() = system::free_memory();
    JVM_MaxMemory() = system::max_memory();
    JVM_MaxObjectInspectionAge() = system::milliseconds_since_collection();
    JVM_ActiveProcessorCount() = system::processors();
    JVM_IsUseContainerSupport() = system::uses_container();
    JVM_IsContainerized() = system::is_containerized();
    JVM_IsPreviewEnabled() = system::has_preview();
    JVM_IsFinalizationEnabled() = system::has_finalization();
    JVM_SupportsCX8() = system::has_long_atomics();
    JVM_GetNextThreadIdOffset() = thread::next_id_address();

    JVM_GetManagement(_version) = management::interface();

    JVM_Halt(status) = host::halt(status);
    JVM_LoadLibrary(path, throws) = host::load_library(path, throws);
    JVM_LoadZipLibrary() = host::load_zip_library();
    JVM_UnloadLibrary(library) = host::unload_library(library);
    JVM_FindLibraryEntry(library, name) = host::find_symbol(library, name);
    JVM_IsSupportedJNIVersion(version) = host::supports_jni(version);
    JVM_NativePath(path) = host::native_path(path);
    JVM_RawMonitorCreate() = host::new_lock();
    JVM_RawMonitorDestroy(lock) = host::free_lock(lock);
    JVM_RawMonitorEnter(lock) = host::lock(lock);
    JVM_RawMonitorExit(lock) = host::unlock(lock);
    JVM_FindSignal(name) = host::find_signal(name);
    JVM_RegisterSignal(signal, handler) = host::register_signal(signal, handler);
    JVM_RaiseSignal(signal) = threads::raise_signal(signal);
}

empty! {
    // There is no archive of classes to read or to write.
    JVM_IsSharingEnabled JVM_IsCDSDumpingEnabled JVM_IsDumpingClassList JVM_GetCDSConfigStatus
    JVM_GetRandomSeedForDumping JVM_InitializeFromArchive JVM_LogLambdaFormInvoker JVM_NeedsClassInitBarrierForCDS
    JVM_LookupLambdaProxyClassFromArchive JVM_RegisterLambdaProxyClassForArchiving JVM_AOTEndRecording
    // The JDK has its own answers to these.
    JVM_IsContinuationsSupported JVM_RegisterContinuationMethods JVM_IsForeignLinkerSupported JVM_IsStaticallyLinked
    // No agent or recorder listens.
    JVM_BeforeHalt JVM_ReportFinalizationComplete JVM_PrintWarningAtDynamicAgentLoad JVM_VirtualThreadPinnedEvent
    JVM_VirtualThreadStart JVM_VirtualThreadEnd JVM_VirtualThreadMount JVM_VirtualThreadUnmount
    JVM_VirtualThreadHideFrames JVM_VirtualThreadDisableSuspend JVM_VirtualThreadStartTransition
    JVM_VirtualThreadEndTransition JVM_VirtualThreadStartFinalTransition JVM_VirtualThreadEndFirstTransition
    // No object is optimised away.
    JVM_EnsureMaterializedForStackWalk_func
}

lacking! {
    JVM_DefineArchivedModules JVM_DumpClassListToFile JVM_DumpDynamicArchive
    JVM_SetCurrentThread JVM_SetStackWalkContinuation JVM_TakeVirtualThreadListToUnblock
    // Only the JDK's old verifier calls these, and `vm-classfile` does its work.
    JVM_FindClassFromClass JVM_GetCPClassNameUTF JVM_GetCPFieldClassNameUTF JVM_GetCPFieldModifiers
    JVM_GetCPFieldSignatureUTF JVM_GetCPMethodClassNameUTF JVM_GetCPMethodModifiers JVM_GetCPMethodNameUTF
    JVM_GetCPMethodSignatureUTF JVM_GetClassCPEntriesCount JVM_GetClassCPTypes JVM_GetClassFieldsCount
    JVM_GetClassMethodsCount JVM_GetClassNameUTF JVM_GetFieldIxModifiers JVM_GetMethodIxArgsSize
    JVM_GetMethodIxByteCode JVM_GetMethodIxByteCodeLength JVM_GetMethodIxExceptionIndexes
    JVM_GetMethodIxExceptionTableEntry JVM_GetMethodIxExceptionTableLength JVM_GetMethodIxExceptionsCount
    JVM_GetMethodIxLocalsCount JVM_GetMethodIxMaxStack JVM_GetMethodIxModifiers JVM_GetMethodIxNameUTF
    JVM_GetMethodIxSignatureUTF JVM_IsConstructorIx JVM_IsSameClassPackage JVM_IsVMGeneratedMethodIx JVM_ReleaseUTF
}

unsafe extern "C" {
    fn vsnprintf(out: *mut c_char, size: usize, format: *const c_char, arguments: va_list)
    -> c_int;
    fn vfprintf(file: *mut libc::FILE, format: *const c_char, arguments: va_list) -> c_int;
}

/// `vsnprintf`, with -1 for a text that does not fit.
#[unsafe(no_mangle)]
unsafe extern "C" fn jio_vsnprintf(
    out: *mut c_char,
    size: usize,
    format: *const c_char,
    arguments: va_list,
) -> c_int {
    // SAFETY: the caller's duties are the same.
    let length = unsafe { vsnprintf(out, size, format, arguments) };
    if length as usize >= size { -1 } else { length }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn jio_vfprintf(
    file: *mut libc::FILE,
    format: *const c_char,
    arguments: va_list,
) -> c_int {
    // SAFETY: the caller's duties are the same.
    unsafe { vfprintf(file, format, arguments) }
}

vm_jni::variadic! {
    #[unsafe(no_mangle)]
    fn jio_snprintf(out: *mut c_char, size: usize, format: *const c_char, ...) -> c_int = jio_vsnprintf;
    #[unsafe(no_mangle)]
    fn jio_fprintf(file: *mut libc::FILE, format: *const c_char, ...) -> c_int = jio_vfprintf;
}
