//! `--trace`: the sweep's events, through the tracepoints of `sweep.tdf`.

use std::path::PathBuf;
use std::{io, thread};

use anyhow::{Context, Result};
use vm_classpath::sweep::{Event, Listener, Observer};
use vm_trace::{Engine, ErrorKind, ThreadTrace};

use super::instrument::Instrument;
use crate::outcome::warn;
use crate::output::{FileKind, Output};
use crate::trace as points;

#[derive(clap::Args)]
pub(super) struct TraceOptions {
    /// Trace the sweep, with the options of -Xtrace: 'maximal=sweep,output=sweep.trc'.
    #[arg(long, value_name = "OPTIONS", conflicts_with = "isolate", help_heading = "Running")]
    trace: Option<String>,
}

impl TraceOptions {
    pub(super) fn start(&self, inputs: &[PathBuf]) -> Result<Option<Box<dyn Instrument>>> {
        let Some(options) = &self.trace else { return Ok(None) };
        let builder = Engine::builder().components(points::COMPONENTS).options(options);
        let inputs = inputs.to_vec();
        let builder = builder.create_files_with(move |path| {
            let started = Output::start_record(path, FileKind::Trace, &inputs);
            started.map_err(|error| io::Error::other(format!("{error:#}")))
        });
        let engine = builder.version(env!("CARGO_PKG_VERSION")).build().context("--trace")?;
        for name in engine.unknown_components() {
            warn(format_args!("--trace: there is no component {name}, only sweep"));
        }
        Ok(Some(Box::new(Tracer(engine))))
    }
}

struct Tracer(Engine);

impl Instrument for Tracer {
    fn observer(&self) -> &dyn Observer {
        self
    }

    fn finish(&self) -> Result<()> {
        match self.0.shutdown() {
            Err(error) if error.kind() == ErrorKind::RecordsLost => {
                warn(format_args!("--trace: {error}"))
            }
            outcome => outcome.context("--trace")?,
        }
        Ok(())
    }
}

impl Observer for Tracer {
    fn attach(&self) -> Box<dyn Listener> {
        Box::new(TracedThread(self.0.attach_thread(thread::current().name().unwrap_or("sweep"))))
    }
}

struct TracedThread(ThreadTrace);

impl Listener for TracedThread {
    fn event(&mut self, event: Event<'_>) {
        let thread = &self.0;
        let outcome = |went_well| if went_well { "ok" } else { "failed" };
        match event {
            Event::ClassStarted { number, name, .. } => {
                points::Trc_Sweep_class_Entry!(thread, number, name.as_bytes());
            }
            Event::ClassFinished { status, .. } => {
                points::Trc_Sweep_class_Exit!(thread, status.name())
            }
            Event::ReadStarted { name, .. } => {
                points::Trc_Sweep_read_Entry!(thread, name.as_bytes());
            }
            Event::ParseStarted { size, .. } => points::Trc_Sweep_parse!(thread, size),
            Event::ReadFinished { well_formed, .. } => {
                points::Trc_Sweep_read_Exit!(thread, outcome(well_formed));
            }
            Event::Loaded { file, from_jdk, .. } => {
                let origin = if from_jdk { "JDK" } else { "class path" };
                points::Trc_Sweep_loaded!(thread, file.name().as_bytes(), origin);
            }
            Event::VerifyStarted { name, .. } => {
                points::Trc_Sweep_verify_Entry!(thread, name.as_bytes());
            }
            Event::VerifyFinished { problems, .. } => {
                points::Trc_Sweep_verify_Exit!(thread, problems)
            }
            Event::CompileStarted { method, .. } => {
                let (name, descriptor) = (method.name(), method.descriptor());
                points::Trc_Sweep_compile_Entry!(thread, name.as_bytes(), descriptor.as_bytes());
            }
            Event::CompileFinished { failed, .. } => {
                points::Trc_Sweep_compile_Exit!(thread, outcome(!failed));
            }
            _ => {}
        }
    }
}
