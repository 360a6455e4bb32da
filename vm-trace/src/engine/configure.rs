//! Applying options to an engine.

use std::sync::atomic::Ordering::Relaxed;

use super::core::Core;
use super::options::{self, Parsed, Setting, blame, invalid};
use super::selection::{Rule, Selection};
use super::trigger::{Action, Trigger};
use crate::Error;
use crate::text::{escape_controls, excerpt};

impl Core {
    /// Applies all of the options, or none. Those for start-up have been dealt with.
    pub(super) fn configure(&self, mut options: Vec<Parsed>) -> Result<(), Error> {
        let mut selection = self.selection()?;
        for Parsed { text, setting } in &mut options {
            self.check(&selection, setting).map_err(|error| blame(text, error))?;
        }
        let any = |test: fn(&Setting) -> bool| options.iter().any(|option| test(&option.setting));
        if any(|it| matches!(it, Setting::ResumeCount(_)))
            && any(|it| matches!(it, Setting::SuspendCount(_)))
        {
            return Err(invalid(
                "the trace options `resumecount` and `suspendcount` exclude each other",
            ));
        }

        let mut answer = String::new();
        for Parsed { text, setting } in options {
            match setting {
                Setting::Help => answer += options::HELP,
                Setting::What => {
                    answer += "Trace options in force:\n";
                    answer.extend(
                        selection.options.iter().map(|it| format!("  {}\n", escape_controls(it))),
                    );
                }
                setting => {
                    self.apply(&mut selection, setting)?;
                    selection.note(text);
                }
            }
        }
        drop(selection);
        if !answer.is_empty() {
            self.printer.say(&answer);
        }
        Ok(())
    }

    fn check(&self, selection: &Selection, setting: &mut Setting) -> Result<(), Error> {
        match setting {
            Setting::Select { selectors, .. } => {
                selectors.iter_mut().try_for_each(|it| selection.check(it))
            }
            Setting::Triggers(triggers) => triggers.iter_mut().try_for_each(|trigger| {
                self.action(&trigger.action)?;
                selection.check(&mut trigger.selector)
            }),
            _ => Ok(()),
        }
    }

    fn apply(&self, selection: &mut Selection, setting: Setting) -> Result<(), Error> {
        match setting {
            Setting::Select { destination, on, selectors, indent } => {
                if let Some(indent) = indent {
                    self.printer.indents.store(indent, Relaxed);
                }
                for selector in selectors {
                    selection.apply(Rule { selector, destination, on });
                }
            }
            Setting::Triggers(triggers) => {
                for spec in triggers {
                    selection.add_trigger(Trigger::new(&spec, self.action(&spec.action)?));
                }
            }
            Setting::Reset => selection.reset(),
            Setting::Suspended(suspended) => self.suspended.store(suspended, Relaxed),
            Setting::SleepMillis(millis) => self.sleep_millis.store(millis, Relaxed),
            Setting::ResumeCount(count) => {
                self.initial_resumptions.store(-i64::from(count), Relaxed);
            }
            Setting::SuspendCount(count) => {
                self.initial_resumptions.store(i64::from(count) - 1, Relaxed);
            }
            Setting::FatalAssertions(fatal) => self.fatal_assertions.store(fatal, Relaxed),
            Setting::What | Setting::Help | Setting::Startup(_) => {}
        }
        Ok(())
    }

    fn action(&self, name: &str) -> Result<Action, Error> {
        self.actions.get(name).copied().ok_or_else(|| {
            let known = self.actions.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            invalid(format!("this VM has no action `{}`, only {known}", excerpt(name)))
        })
    }
}
