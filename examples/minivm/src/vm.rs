//! All of the VM's state. Each other module adds the methods of its own subject.

use std::collections::HashMap;

use anyhow::{Context, ensure};
use vm_classpath::{ClassPath, Jdk, SearchPath};
use vm_stackwalk::{ParkedWalks, Walker};

use crate::classes::Classes;
use crate::jit::Jit;
use crate::memory::{Global, Handles, Heap, Ref};
use crate::options::Options;
use crate::runtime::{Position, Reserves, Stack};
use crate::telemetry::Telemetry;

/// The Java release whose library the natives are written for.
pub const RELEASE: u16 = 17;

/// Why an operation did not complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwind {
    /// An exception was thrown. It waits in [`Vm::exception`], where the collector sees it.
    Exception,
    /// The VM stops with this status. No handler runs.
    Exit(u8),
}

/// What anything returns that may run Java code or allocate. Either may move every object.
pub type Result<T, E = Unwind> = std::result::Result<T, E>;

pub struct Vm {
    pub jdk: Jdk,
    pub class_path: ClassPath,
    pub properties: Vec<(String, String)>,
    pub classes: Classes,
    pub heap: Heap,
    /// The compiler, under `-Xcomp`.
    pub jit: Option<&'static Jit>,
    pub handles: Handles,
    pub interned: HashMap<Vec<u16>, Global>,
    /// The results of `String.intern` that are no constants. The collector drops the dead ones.
    pub weakly_interned: HashMap<Vec<u16>, Ref>,
    pub stack: Stack,
    /// The `StackWalker` walks that are under way, each at its position in the stack.
    pub walks: ParkedWalks<Walker<Position>>,
    /// The `Thread` object of the only thread.
    pub thread: Ref,
    /// The exception that is being thrown, or null.
    pub exception: Ref,
    /// Each object that is locked, as often as it is.
    pub monitors: Vec<Ref>,
    pub reserves: Reserves,
    pub telemetry: Telemetry,
}

impl Vm {
    /// A VM that has loaded no class yet.
    pub fn new(options: &Options) -> anyhow::Result<Self> {
        let jdk = match &options.jdk {
            Some(home) => Jdk::open(home)?,
            None => Jdk::discover()?.context("there is no JDK in JAVA_HOME or on PATH")?,
        };
        ensure!(
            jdk.release() == RELEASE,
            "{} is JDK {}; name a JDK {RELEASE} with --jdk",
            jdk.home().display(),
            jdk.release()
        );
        let search_path = SearchPath::parse(&options.class_path)?;
        let class_path = ClassPath::builder().jdk(&jdk).search_path(search_path).open()?.path;
        let mut heap = Heap::new(options.max_heap, options.collect_always);
        let telemetry = Telemetry::new(options, jdk.home())?;
        Ok(Self {
            properties: crate::natives::system_properties(&jdk, options),
            classes: Classes::new(&jdk, &class_path, telemetry.classes.clone())?,
            telemetry,
            jdk,
            class_path,
            jit: options.compile.map(|level| Jit::new(&mut heap, level)).transpose()?,
            heap,
            handles: Handles::default(),
            interned: HashMap::new(),
            weakly_interned: HashMap::new(),
            stack: Stack::default(),
            walks: ParkedWalks::new(1),
            thread: Ref::NULL,
            exception: Ref::NULL,
            monitors: Vec::new(),
            reserves: Reserves::default(),
        })
    }
}
