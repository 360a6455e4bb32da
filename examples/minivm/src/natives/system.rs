//! The process: properties, standard streams, clocks, memory and the exit.

use std::env;
use std::io::{self, Read, Write};
use std::time::{SystemTime, UNIX_EPOCH};

use vm_classpath::Jdk;

use super::{NOTHING, Native, TRUE, done};
use crate::memory::{ARRAY_ELEMENTS, Address, Ref, Slot};
use crate::options::Options;
use crate::vm::{Result, Unwind, Vm};

pub fn find(class: &str, name: &str, is_native: bool) -> Option<Native> {
    Some(match (class, name) {
        ("java/lang/System", "setIn0") => |vm| set_stream(vm, "in"),
        ("java/lang/System", "setOut0") => |vm| set_stream(vm, "out"),
        ("java/lang/System", "setErr0") => |vm| set_stream(vm, "err"),
        ("java/lang/System", "nanoTime") => {
            |vm| done(vm.telemetry.started.elapsed().as_nanos() as i64)
        }
        ("java/lang/System", "currentTimeMillis") => |_| {
            done(SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |it| it.as_millis() as i64))
        },
        ("java/lang/Runtime", "availableProcessors") => |_| done(1),
        ("java/lang/Runtime", "maxMemory") => |vm| done(vm.heap.max_capacity as i64),
        ("java/lang/Runtime", "totalMemory") => |vm| done(vm.heap.capacity() as i64),
        ("java/lang/Runtime", "freeMemory") => {
            |vm| done((vm.heap.capacity() - vm.heap.used()) as i64)
        }
        ("java/lang/Runtime", "gc") => |vm| {
            vm.collect(None);
            Ok(Slot::VOID)
        },
        ("java/lang/Shutdown", "beforeHalt") => NOTHING,
        ("java/lang/Shutdown", "halt0") => |vm| Err(Unwind::Exit(vm.first::<i32>() as u8)),

        ("java/io/FileDescriptor", "getHandle") => |_| done(-1_i64),
        ("java/io/FileDescriptor", "getAppend" | "close0") => NOTHING,
        ("java/io/FileOutputStream", "writeBytes") => write,
        ("java/io/FileInputStream", "readBytes") => read,
        ("java/io/FileInputStream", "available0") => NOTHING,

        ("java/security/AccessController", _) if is_native => NOTHING,
        ("java/util/concurrent/atomic/AtomicLong", "VMSupportsCS8") => TRUE,
        ("jdk/internal/misc/CDS", _) if is_native => NOTHING,
        ("jdk/internal/misc/VM", "initialize") => NOTHING,

        // Stand-ins, for the parts of start-up that ask the VM or the system.
        ("jdk/internal/util/SystemProps", "initProperties") => properties,
        ("jdk/internal/misc/UnsafeConstants", "<clinit>") => describe_machine,
        ("java/lang/Terminator", "setup") => NOTHING,
        ("java/lang/invoke/MethodHandles$Lookup", "ensureInitialized") => |vm| {
            let (_this, mirror): (Ref, Ref) = vm.arguments();
            let class = vm.mirrored(mirror);
            vm.initialize(class)?;
            done(vm.mirror(class)?)
        },
        _ => return None,
    })
}

/// The system properties that a program starts with.
pub fn system_properties(jdk: &Jdk, options: &Options) -> Vec<(String, String)> {
    let variable = |name| env::var(name).ok().filter(|value: &String| !value.is_empty());
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable).unwrap_or_default();
    let is_utf8 = locale.to_lowercase().replace('-', "").contains("utf8");
    let encoding = if is_utf8 { "UTF-8" } else { "US-ASCII" };
    let defaults = [
        ("java.home", &*jdk.home().to_string_lossy()),
        ("java.class.path", &options.class_path.to_string_lossy()),
        ("java.io.tmpdir", &env::temp_dir().to_string_lossy()),
        ("java.vm.name", "minivm"),
        ("user.dir", &env::current_dir().unwrap_or_default().to_string_lossy()),
        ("user.home", &variable("HOME").unwrap_or_else(|| "?".into())),
        ("user.name", &variable("USER").unwrap_or_else(|| "?".into())),
        ("user.language", "en"),
        // For any other locale, formatting a number would look for locale providers.
        ("user.country", "US"),
        ("os.name", "Linux"),
        ("file.encoding", encoding),
        ("native.encoding", encoding),
        ("sun.jnu.encoding", encoding),
        ("file.separator", "/"),
        ("path.separator", ":"),
        ("line.separator", "\n"),
    ]
    .map(|(name, value)| (name.to_owned(), value.to_owned()));
    defaults.into_iter().chain(options.properties.iter().cloned()).collect()
}

fn properties(vm: &mut Vm) -> Result<Slot> {
    let map = vm.construct("java/util/HashMap", "<init>()V", &[])?;
    for (name, value) in vm.properties.clone() {
        let (name, value) = (vm.held_string(&name)?, vm.held_string(&value)?);
        let put = "put(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
        vm.call(&map, put, &[&name, &value])?;
    }
    done(map.get())
}

fn describe_machine(vm: &mut Vm) -> Result<Slot> {
    let constants = vm.stack.top().method.class;
    vm.set_static(constants, "ADDRESS_SIZE0", size_of::<Address>() as i32);
    vm.set_static(constants, "PAGE_SIZE", 4096);
    vm.set_static(constants, "BIG_ENDIAN", cfg!(target_endian = "big"));
    vm.set_static(constants, "UNALIGNED_ACCESS", true);
    Ok(Slot::VOID)
}

fn set_stream(vm: &mut Vm, field: &str) -> Result<Slot> {
    let system = vm.stack.top().method.class;
    vm.set_static(system, field, vm.first::<Ref>());
    Ok(Slot::VOID)
}

/// The part of a `byte[]` that a stream's method is called with.
fn buffer(vm: &mut Vm) -> Result<(Address, usize)> {
    let (_this, array, start, length): (Ref, Ref, i32, i32) = vm.arguments();
    vm.non_null(array)?;
    if start < 0 || length < 0 || start as usize + length as usize > vm.heap.length(array) {
        return Err(vm.throw_without_message("java/lang/IndexOutOfBoundsException"));
    }
    Ok((array.at(ARRAY_ELEMENTS + start as usize), length as usize))
}

fn write(vm: &mut Vm) -> Result<Slot> {
    let (address, length) = buffer(vm)?;
    let bytes = vm.heap.bytes(address, length);
    let written = match vm.get(vm.get(vm.first(), "fd"), "fd") {
        1 => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        2 => io::stderr().write_all(bytes),
        _ => Err(io::Error::other("Stream Closed")),
    };
    written.map(|()| Slot::VOID).map_err(|error| vm.throw("java/io/IOException", error))
}

fn read(vm: &mut Vm) -> Result<Slot> {
    let (address, length) = buffer(vm)?;
    match io::stdin().read(vm.heap.bytes_mut(address, length)) {
        Ok(0) if length > 0 => done(-1),
        Ok(count) => done(count as i32),
        Err(error) => Err(vm.throw("java/io/IOException", error)),
    }
}
