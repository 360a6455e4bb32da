//! A run that has checked nothing must not pass.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, bail};
use vm_classfile::Method;
use vm_classpath::Opened;
use vm_classpath::sweep::{Status, Sweep, VerifyOnly};

use super::human::counted;
use super::options::SweepOptions;
use super::record::Totals;

/// The choice of `--method`, which remembers whether it has chosen anything.
pub(super) struct MethodFilter<'a> {
    options: &'a SweepOptions,
    has_matched: AtomicBool,
}

impl<'a> MethodFilter<'a> {
    pub(super) fn new(options: &'a SweepOptions) -> Self {
        Self { options, has_matched: AtomicBool::new(false) }
    }

    pub(super) fn wants(&self, method: Method<'_>) -> bool {
        let matches = self.options.methods.iter().any(|pattern| pattern.matches(method));
        if matches {
            self.has_matched.store(true, Relaxed);
        }
        matches
    }

    fn is_satisfied(&self) -> bool {
        self.options.methods.is_empty() || self.has_matched.load(Relaxed)
    }
}

/// Says why `whole`, the sweep of all shards together, has no class. It is fine if it has any.
pub(super) fn ensure_classes(
    whole: Sweep<'_>,
    opened: &Opened,
    options: &SweepOptions,
) -> Result<()> {
    let count = whole.start_at(1).stop_at(usize::MAX).plan()?.classes().len();
    let first = options.start_at.map_or(1, Into::into);
    if count == 0 {
        let place = match (&options.modules[..], &options.targets[..]) {
            ([module], _) => format!("the module {module}"),
            ([_, ..], _) => format!("the modules {}", options.modules.join(", ")),
            (_, [target]) => target.display().to_string(),
            (_, [first, others @ ..]) => format!("{} and {} more", first.display(), others.len()),
            _ => opened.jdk.iter().map(|jdk| jdk.home().display().to_string()).collect(),
        };
        bail!("no class was judged: there is none in {place}");
    } else if first > count {
        let classes = counted(count, "class", "classes");
        bail!("no class was judged: --start-at {first} lies past the end of {classes}");
    }
    Ok(())
}

/// Fails if a run that found no fault judged no class, or chose no method. One shard may do so, as
/// long as `whole`, the sweep of all shards together, does not.
pub(super) fn ensure_checked(
    whole: Sweep<'_>,
    totals: &Totals,
    filter: &MethodFilter<'_>,
) -> Result<()> {
    let mut has_judged = totals.classes > totals.shadowed;
    // What lies in another shard, or was chosen in another process, has to be looked for.
    let SweepOptions { shard, isolate, .. } = filter.options;
    if !(has_judged && filter.is_satisfied()) && (shard.is_some() || *isolate) {
        whole.plan()?.run(&VerifyOnly, |verdict| {
            has_judged |= verdict.status() != Status::Shadowed;
            let has_seen_enough = has_judged && filter.is_satisfied();
            if has_seen_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
    }
    if !has_judged {
        bail!("no class was judged: the JDK or an earlier entry shadows them all");
    } else if !filter.is_satisfied() {
        bail!("--method matches no method with bytecode in a class that verifies");
    }
    Ok(())
}
