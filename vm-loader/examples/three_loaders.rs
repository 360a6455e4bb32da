//! Loads, verifies and links every class of a JDK, with its three loaders and its modules.
//!
//!     cargo run --release -p vm-loader --example three_loaders -- [JDK [THREADS]]

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, thread};

use vm_classfile::JavaStr;
use vm_classpath::{Entry, Jdk};
use vm_loader::simple::SimpleVm;
use vm_loader::{LoaderMap, LoaderOptions, Options, Role};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = env::args().skip(1);
    let jdk = match args.next() {
        Some(home) => Jdk::open(home)?,
        None => Jdk::discover()?.ok_or("no JDK")?,
    };
    let threads: usize = args.next().map_or(Ok(2), |count| count.parse())?;
    let image = jdk.image().ok_or("this JDK has no modules")?;

    // Each loader reads the modules that the JDK assigns to it.
    let map = image.read(format!("{}.class", LoaderMap::CLASS).as_bytes())?;
    let map = LoaderMap::parse(&map.ok_or("this JDK has no map of modules")?)?;
    let source = |role| {
        let (jdk, map) = (jdk.clone(), map.clone());
        move |name: JavaStr<'_>| {
            let module =
                jdk.module_of_package(name.package()).filter(|it| map.role_of(it) == role)?;
            jdk.image()?
                .read_in_module(module, format!("{name}.class"))
                .expect("the image is sound")
        }
    };
    let options = Options::new().release(jdk.release()).verify_boot(true);
    let vm = SimpleVm::builder(source(Role::Boot)).options(options).build();
    let platform = vm.add_source(vm.boot(), LoaderOptions::platform(), source(Role::Platform));
    let system = vm.add_source(platform, LoaderOptions::system(), source(Role::System));
    let loader_of = |module: &[u8]| match map.role_of(module) {
        Role::Boot => vm.boot(),
        Role::Platform => platform,
        _ => system,
    };

    // From here on, a class may use only what its module reads and another exports.
    let modules = jdk.declared_modules()?;
    vm.define_layer(modules.iter().map(|module| (loader_of(module.name.as_bytes()), module)))?;

    // The threads share the registry, and meet at every common supertype.
    let (classes, next, linked) = (image.classes()?, AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        let thread = &mut vm.attach();
        while let Some(listed) = classes.get(next.fetch_add(1, Ordering::Relaxed)) {
            let loader = loader_of(listed.module().unwrap_or_default().as_bytes());
            match vm.load(thread, loader, listed.name()).and_then(|class| vm.link(thread, class)) {
                Ok(()) => _ = linked.fetch_add(1, Ordering::Relaxed),
                Err(error) => println!("{error}"),
            }
        }
    };
    thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
    println!("{} of {} classes are linked", linked.into_inner(), classes.len());
    Ok(())
}
