//! What the options say, as data.

use super::selector::Selector;

/// One option, with the text that it came from.
pub(in crate::engine) struct Parsed {
    pub text: String,
    pub setting: Setting,
}

pub(in crate::engine) enum Setting {
    Select {
        destination: u8,
        on: bool,
        selectors: Vec<Selector>,
        indent: Option<bool>,
    },
    /// `none` alone.
    Reset,
    Triggers(Vec<TriggerSpec>),
    Suspended(bool),
    SleepMillis(u64),
    ResumeCount(u32),
    SuspendCount(u32),
    FatalAssertions(bool),
    What,
    Help,
    Startup(Startup),
}

/// What cannot change while the engine runs.
pub(in crate::engine) enum Startup {
    Buffers { size: Option<usize>, dynamic: Option<bool> },
    Output(OutputFile),
    ExceptionOutput(OutputFile),
}

#[derive(Clone)]
pub(in crate::engine) struct OutputFile {
    pub name: String,
    pub size: Option<u64>,
    pub generations: u32,
}

pub(in crate::engine) struct TriggerSpec {
    pub selector: Selector,
    pub action: String,
    pub delay: u64,
    pub matches: u64,
}
