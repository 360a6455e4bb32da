//! Many loaders come and go on several threads, and memory stays flat.

use std::{fs, thread};

use anyhow::{Context as _, Result, ensure};
use vm_classfile::build::{ClassBuilder, Const};
use vm_classfile::instruction::Opcode::{Invokevirtual, Return};
use vm_classfile::module::{Audience, Declaration, Grant, ModuleId};
use vm_classfile::{AccessFlags, Bytes, JavaStr};
use vm_loader::simple::{SimpleVm, Thread};
use vm_loader::{HiddenOptions, LoaderOptions, Unit};

const THREADS: usize = 8;
/// How many loaders a thread has before it drops them.
const BATCH: usize = 50;
/// The run has this many equal parts. The first brings every table to its size.
const PARTS: usize = 5;
/// What memory may grow by after that, for each loader. Less than any one record of a loader.
const SLACK_BYTES: u64 = 16;
/// And whatever their number: the allocator's arenas do not fill evenly.
const NOISE_BYTES: u64 = 2 << 20;

type Loader = vm_loader::Loader<SimpleVm>;

struct Host {
    vm: SimpleVm,
    /// It outlives the others, and each of them leaves edges in its tables.
    library: Loader,
    module: ModuleId,
}

pub fn run(count: usize) -> Result<String> {
    let host = Host::new()?;
    let (batches, mut peaks) = (count.div_ceil(THREADS * BATCH * PARTS), Vec::new());
    for part in 0..PARTS {
        thread::scope(|scope| {
            let host = &host;
            let work = move |thread| {
                (0..batches)
                    .try_for_each(|batch| host.come_and_go(&format!("p{part}_{thread}_{batch}")))
            };
            let threads =
                Vec::from_iter((0..THREADS).map(|thread| scope.spawn(move || work(thread))));
            threads.into_iter().try_for_each(|it| it.join().expect("no thread panics"))
        })?;
        peaks.push(resident_bytes()?);
    }
    let base = host.library.get("lib/Base").context("the library has no class")?;
    let left = (host.vm.units().len(), host.vm.subclasses(base).len(), host.vm.under_way());
    ensure!(left == (2, 0, 0), "units, subclasses and placeholders are left: {left:?}");

    let (done, first, last) = (batches * THREADS * BATCH * PARTS, peaks[0], peaks[PARTS - 1]);
    let memory = format!("{:.1} MiB after a fifth, {:.1} MiB at the end", mib(first), mib(last));
    ensure!(last <= first + NOISE_BYTES + SLACK_BYTES * done as u64, "memory grows: {memory}");
    Ok(format!("{done} loaders came and went on {THREADS} threads; {memory}"))
}

impl Host {
    fn new() -> Result<Self> {
        let boot = |name: JavaStr<'_>| match name.as_bytes() {
            b"java/lang/Object" => Some(built(&mut ClassBuilder::new(name))),
            other => {
                other.starts_with(b"java/").then(|| built(&mut ClassBuilder::new_interface(name)))
            }
        };
        let vm = SimpleVm::builder(boot).constants(|_, _, _| Ok(Box::new([0_u8; 64]))).build();
        let library = vm.add_source(
            vm.boot(),
            LoaderOptions::new("'library'").parallel_capable(true),
            |name| {
                name.as_bytes()
                    .starts_with(b"lib/")
                    .then(|| built(with_method(&mut ClassBuilder::new(name))))
            },
        );
        let [mut base, mut lib] = ["java.base", "lib"].map(Declaration::new);
        base.packages = vec!["java/lang".into(), "java/io".into()];
        base.exports.push(Grant::new("java/lang"));
        lib.packages.push("lib".into());
        let module = vm.define_layer([(vm.boot(), &base), (library, &lib)])?[1];
        Ok(Self { vm, library, module })
    }

    #[allow(unsafe_code)]
    fn come_and_go(&self, prefix: &str) -> Result<()> {
        let (thread, mut units) = (&mut self.vm.attach(), Vec::new());
        for number in 0..BATCH {
            units.extend(self.plug_in(thread, &format!("{prefix}_{number}"), number % 2 == 0)?);
        }
        let dead = self.vm.unload(units);
        let counts = (dead.loaders().len(), dead.classes().len());
        ensure!(counts == (BATCH, 3 * BATCH), "loaders and classes that were unloaded: {counts:?}");
        // SAFETY: only this thread has seen their handles, and it has dropped them.
        unsafe { dead.free() };
        Ok(())
    }

    /// A loader with one of everything, all under names of its own: a module, a subclass, an
    /// array, a hidden class, constraints and resolved constants.
    fn plug_in(
        &self,
        thread: &mut Thread,
        package: &str,
        parallel: bool,
    ) -> Result<[Unit<SimpleVm>; 2]> {
        let (vm, name) = (&self.vm, format!("{package}/Plugin"));
        let loader = vm.add_source(
            self.library,
            LoaderOptions::new(package).parallel_capable(parallel),
            |_| None,
        );
        let mut module = Declaration::new(package);
        module.packages.push(package.into());
        let module = vm.define_module(loader, &module)?;
        vm.add_read(module, Audience::Module(self.module));
        vm.add_export(self.module, "lib", Audience::Module(module))?;

        let mut file = ClassBuilder::new(&name);
        let (text, method) = (
            file.constant(Const::string("text")),
            file.constant(Const::method("lib/Base", "take", TAKE)),
        );
        let file = built(with_method(file.superclass("lib/Base")));
        let class = vm.define(thread, loader, None, file.clone())?;
        ensure!(vm.define(thread, loader, None, file.clone()).is_err(), "{name} is defined twice");
        vm.initialize(thread, class)?;
        vm.load(thread, loader, "lib/Shared")?;
        vm.resolve_constant(thread, class, text)?;
        let call = vm.resolve_call(thread, class, method, Invokevirtual)?;
        ensure!(*vm.select(thread, call, class)?.class() == class, "{name} overrides nothing");
        vm.array_of(thread, class)?;
        let hidden =
            vm.define_hidden(thread, class, None, file, HiddenOptions::new().nestmate(true))?;
        Ok([Unit::Loader(loader), hidden.unit()])
    }
}

const TAKE: &str = "(Llib/Shared;Llib/NeverLoaded;)V";

fn with_method(class: &mut ClassBuilder) -> &mut ClassBuilder {
    class.method(AccessFlags::PUBLIC, "take", TAKE, |code| _ = code.op(Return))
}

fn built(class: &mut ClassBuilder) -> Bytes {
    class.build().expect("the class is sound").into()
}

fn resident_bytes() -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line =
        status.lines().find_map(|line| line.strip_prefix("RssAnon:")).context("no RssAnon")?;
    Ok(line.trim_end_matches("kB").trim().parse::<u64>()? << 10)
}

fn mib(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
