//! Setting an engine up.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::clock::Clock;
use super::component::Component;
use super::core::{Core, WRITER_THREAD_ID};
use super::handle::Engine;
use super::hit::{Hit, callback};
use super::options::{self, OutputFile, Parsed, Setting, Startup};
use super::print::Printer;
use super::stream::Stream;
use super::stream::output::{self, CreateFile, Output, Sink};
use super::thread::{Callback, Shared};
use super::trigger::{Action, BUILT_IN_ACTIONS};
use crate::Error;
use crate::create_log::create_log;

const DEFAULT_PAGE_SIZE: usize = 8 << 10;
const DEFAULT_SLEEP_MILLIS: u64 = 30_000;
/// The bytes that may wait for the disk, with and without `buffers=dynamic`.
const DYNAMIC_BACKLOG: usize = 32 << 20;
const FIXED_BACKLOG: usize = 256 << 10;

/// Sets up an [`Engine`]. With no options, nothing is traced and only assertions are checked.
#[must_use]
pub struct EngineBuilder {
    components: Vec<&'static Component>,
    options: Vec<String>,
    version: String,
    vm_options: Vec<String>,
    dump_directory: PathBuf,
    create_file: CreateFile,
    console: Box<dyn Write + Send>,
    sink: Option<Box<dyn Write + Send>>,
    listeners: Vec<Callback>,
    actions: BTreeMap<String, Action>,
    supplied: Vec<Callback>,
}

impl Engine {
    /// Begins to set an engine up.
    pub fn builder() -> EngineBuilder {
        EngineBuilder {
            components: Vec::new(),
            options: Vec::new(),
            version: concat!("vm-trace ", env!("CARGO_PKG_VERSION")).to_owned(),
            vm_options: Vec::new(),
            dump_directory: PathBuf::new(),
            create_file: Arc::new(create_log),
            console: Box::new(io::stderr()),
            sink: None,
            listeners: Vec::new(),
            actions: BUILT_IN_ACTIONS.map(|(name, action)| (name.to_owned(), action)).into(),
            supplied: Vec::new(),
        }
    }
}

impl EngineBuilder {
    /// Registers components, such as a generated module's `COMPONENTS`, and their submodules.
    pub fn components(mut self, components: &[&'static Component]) -> Self {
        self.components.extend(components);
        self
    }

    /// Adds options, as they follow `-Xtrace:`. They apply after those of earlier calls.
    pub fn options(mut self, options: &str) -> Self {
        self.options.push(options.to_owned());
        self
    }

    /// The VM's name and version, for the headers of trace files.
    pub fn version(mut self, version: &str) -> Self {
        self.version = version.to_owned();
        self
    }

    /// The VM's command line, for the headers of trace files.
    pub fn vm_args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.vm_options = args.into_iter().map(Into::into).collect();
        self
    }

    /// Where snaps and `utTrcCounters` go; it is made when needed. Default: the current directory.
    pub fn dump_directory(mut self, directory: impl Into<PathBuf>) -> Self {
        self.dump_directory = directory.into();
        self
    }

    /// Has `create` make the files of `output=` and `exception.output=`, each generation as it is
    /// due. It gives an empty file or refuses, and may be called on the engine's own threads.
    /// By default it is [`File::create`], but for refusing to empty a class file, a jar or a jimage.
    pub fn create_files_with(
        mut self,
        create: impl Fn(&Path) -> io::Result<File> + Send + Sync + 'static,
    ) -> Self {
        self.create_file = Arc::new(create);
        self
    }

    /// Where `print`, `iprint`, `what` and `help` write. The default is standard error.
    /// It is called under a lock, so it must not hit a tracepoint that prints.
    pub fn console(mut self, console: impl Write + Send + 'static) -> Self {
        self.console = Box::new(console);
        self
    }

    /// Streams the trace to a writer, unless `output=` names a file. A thread is started for it.
    ///
    /// Only that thread calls it, with no lock held. It may block, at the cost of dropped records.
    /// The VM does not know the thread, so it must not load, collect or touch the heap. Nor may it
    /// flush or shut the engine down, which would wait for it.
    pub fn sink(mut self, sink: impl Write + Send + 'static) -> Self {
        self.sink = Some(Box::new(sink));
        self
    }

    /// Adds a listener for the tracepoints that `external=` selects. It runs on the thread that
    /// hit them, with no lock held. Tracepoints that it hits itself reach no listener or trigger.
    ///
    /// It may do whatever the VM may do at the tracepoint, and no more: one in a collector or under a
    /// lock rules out loading, collecting or blocking.
    ///
    /// ```
    /// # mod trace { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/demo/vm.rs")); }
    /// # fn main() -> Result<(), vm_trace::Error> {
    /// let (sender, heard) = std::sync::mpsc::channel();
    /// let engine = vm_trace::Engine::builder()
    ///     .components(trace::COMPONENTS)
    ///     .options("external=vm{gc}")
    ///     .listener(move |hit| sender.send(hit.message()).unwrap())
    ///     .build()?;
    /// trace::Trc_VM_gc!(1, 4096);
    /// assert_eq!(heard.try_recv().unwrap(), "collection 1 freed 4096 bytes");
    /// # Ok(())
    /// # }
    /// ```
    pub fn listener(mut self, listener: impl Fn(&Hit<'_>) + Send + Sync + 'static) -> Self {
        self.listeners.push(callback(listener));
        self
    }

    /// Supplies an action for `trigger=`, such as `javadump`, or replaces a built-in one. It runs
    /// after the hit has been recorded, and otherwise like a [listener](Self::listener).
    pub fn action(mut self, name: &str, action: impl Fn(&Hit<'_>) + Send + Sync + 'static) -> Self {
        self.actions.insert(name.to_ascii_lowercase(), Action::Supplied(self.supplied.len()));
        self.supplied.push(callback(action));
        self
    }

    /// Checks the options, opens the files that they name, and starts a thread for each.
    pub fn build(self) -> Result<Engine, Error> {
        let mut options = Vec::new();
        for text in &self.options {
            options.extend(options::parse(text)?);
        }
        let plan = Plan::new(&options);
        let core = Core {
            clock: Clock::start(),
            page_size: plan.page_size,
            version: self.version,
            vm_options: self.vm_options,
            dump_directory: self.dump_directory,
            create_file: self.create_file,
            printer: Printer::new(self.console),
            actions: self.actions,
            stream: Default::default(),
            exception_stream: Default::default(),
            suspended: false.into(),
            fatal_assertions: true.into(),
            initial_resumptions: 0.into(),
            sleep_millis: DEFAULT_SLEEP_MILLIS.into(),
            snaps: 0.into(),
            automatic_snaps: 0.into(),
            shut_down: false.into(),
            selection: Default::default(),
            threads: Default::default(),
            exceptions: Default::default(),
            failing: Default::default(),
        };
        let engine =
            Engine(Arc::new(Shared { core, listeners: self.listeners, actions: self.supplied }));
        self.components.into_iter().try_for_each(|component| engine.register(component))?;
        engine.core().configure(options)?;
        plan.open_streams(engine.core(), self.sink)?;
        Ok(engine)
    }
}

/// The options that are fixed at start-up.
struct Plan {
    page_size: usize,
    backlog: usize,
    output: Option<OutputFile>,
    exception_output: Option<OutputFile>,
}

impl Plan {
    fn new(options: &[Parsed]) -> Self {
        let mut plan = Self {
            page_size: DEFAULT_PAGE_SIZE,
            backlog: DYNAMIC_BACKLOG,
            output: None,
            exception_output: None,
        };
        for option in options {
            match &option.setting {
                Setting::Startup(Startup::Buffers { size, dynamic }) => {
                    plan.page_size = size.unwrap_or(plan.page_size);
                    if let Some(dynamic) = *dynamic {
                        plan.backlog = if dynamic { DYNAMIC_BACKLOG } else { FIXED_BACKLOG };
                    }
                }
                Setting::Startup(Startup::Output(file)) => plan.output = Some(file.clone()),
                Setting::Startup(Startup::ExceptionOutput(file)) => {
                    plan.exception_output = Some(file.clone());
                }
                _ => {}
            }
        }
        plan
    }

    fn open_streams(self, core: &Core, sink: Option<Box<dyn Write + Send>>) -> Result<(), Error> {
        let open = |file: &OutputFile| {
            let generations = if file.generations > 1 { file.generations } else { 0 };
            output::open(file, core.clock.start_millis, core.header(generations), &core.create_file)
        };
        let main = match &self.output {
            Some(file) => Some(open(file)?),
            None => sink.map(|sink| Box::new(Sink::new(sink, core.header(0))) as Box<dyn Output>),
        };
        // With the same name, the exception buffer goes to the main stream, as it does with none.
        let main_name = self.output.as_ref().map(|file| &file.name);
        let exception_output =
            self.exception_output.as_ref().filter(|it| Some(&it.name) != main_name);
        let exceptions = exception_output.map(open).transpose()?;

        let backlog = self.backlog.max(2 * self.page_size);
        for (output, place) in [(main, &core.stream), (exceptions, &core.exception_stream)] {
            if let Some(output) = output {
                let stream =
                    Stream::start(output, backlog, core.pages(WRITER_THREAD_ID, "Trace writer"))?;
                place.get_or_init(|| stream);
            }
        }
        Ok(())
    }
}

impl fmt::Debug for EngineBuilder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("EngineBuilder")
            .field("components", &self.components)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
