//! `Throwable.printStackTrace`, with a list of tasks in place of Java's recursion.

use alloc::collections::BTreeSet;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use crate::{Error, ErrorKind, StackTraceElement};

/// The VM's throwables.
///
/// [`print_stack_trace`] asks, on its caller's thread and with no lock of ours, in the order in
/// which Java does. Each question may run Java code, so it may block, load classes, collect, print
/// another trace and fail. It must not invalidate a handle that it has given out.
///
/// [`ThrowableGraph`](crate::ThrowableGraph) is a ready implementation.
pub trait Throwables {
    /// A handle that survives a collection. Handles are equal if they mean the same object, and
    /// keep their order while a trace is printed. If objects move, number them as they are met.
    type Throwable: Clone + Ord;
    /// The strings in stack trace elements.
    type Text: AsRef<str>;
    /// The VM's failure, which is handed back untouched.
    type Error;

    /// `toString`: the class name, then `: ` and the message unless that is null.
    fn describe(&mut self, throwable: &Self::Throwable) -> Result<String, Self::Error>;

    /// `getStackTrace`.
    fn stack_trace(
        &mut self,
        throwable: &Self::Throwable,
    ) -> Result<Vec<StackTraceElement<Self::Text>>, Self::Error>;

    /// `getSuppressed`.
    fn suppressed(
        &mut self,
        throwable: &Self::Throwable,
    ) -> Result<Vec<Self::Throwable>, Self::Error>;

    /// `getCause`.
    fn cause(
        &mut self,
        throwable: &Self::Throwable,
    ) -> Result<Option<Self::Throwable>, Self::Error>;
}

/// What a block takes from the block that mentions it.
struct Owner<S> {
    indent: usize,
    trace: Rc<[StackTraceElement<S>]>,
}

impl<S> Owner<S> {
    fn indented(&self, tabs: usize) -> Self {
        Self { indent: self.indent.saturating_add(tabs), trace: Rc::clone(&self.trace) }
    }
}

enum Task<T> {
    Print {
        caption: &'static str,
        throwable: T,
    },
    /// Java asks for the cause only when the suppressed throwables are printed.
    FindCauseOf(T),
}

/// Writes what `throwable.printStackTrace()` prints, with `\n` after each line.
///
/// As in Java, names and messages go out unchanged, control characters included.
///
/// ```
/// use vm_stackwalk::{StackTraceElement, ThrowableGraph, print_stack_trace};
///
/// let (mut graph, mut text) = (ThrowableGraph::default(), String::new());
/// let error = graph.add("java.lang.Error: no", [StackTraceElement::new("Main", "run").native()]);
/// print_stack_trace(&mut &graph, error, &mut text)?;
/// assert_eq!(text, "java.lang.Error: no\n\tat Main.run(Native Method)\n");
/// # Ok::<(), vm_stackwalk::Error>(())
/// ```
pub fn print_stack_trace<V: Throwables + ?Sized>(
    vm: &mut V,
    throwable: V::Throwable,
    out: &mut (impl Write + ?Sized),
) -> Result<(), Error<V::Error>> {
    let mut line = |indent: usize, text: fmt::Arguments<'_>| {
        let written = (0..indent).try_for_each(|_| out.write_char('\t'));
        written.and_then(|()| writeln!(out, "{text}")).or(Err(Error::new(ErrorKind::Output)))
    };
    let mut printed = BTreeSet::new();
    let nobody = Owner { indent: 0, trace: Rc::default() };
    let mut tasks = vec![(Task::Print { caption: "", throwable }, nobody)];

    while let Some((task, owner)) = tasks.pop() {
        let (caption, throwable) = match task {
            Task::Print { caption, throwable } => (caption, throwable),
            Task::FindCauseOf(effect) => match vm.cause(&effect)? {
                Some(cause) => ("Caused by: ", cause),
                None => continue,
            },
        };
        let (indent, description) = (owner.indent, vm.describe(&throwable)?);
        if !printed.insert(throwable.clone()) {
            line(indent, format_args!("{caption}[CIRCULAR REFERENCE: {description}]"))?;
            continue;
        }
        line(indent, format_args!("{caption}{description}"))?;

        let trace = vm.stack_trace(&throwable)?;
        let from_the_bottom = trace.iter().rev().zip(owner.trace.iter().rev());
        let shared = from_the_bottom.take_while(|(ours, theirs)| ours == theirs).count();
        for element in trace.iter().take(trace.len().saturating_sub(shared)) {
            line(indent, format_args!("\tat {element}"))?;
        }
        if shared > 0 {
            line(indent, format_args!("\t... {shared} more"))?;
        }

        let this = Owner { indent, trace: trace.into() };
        let suppressed = vm.suppressed(&throwable)?;
        tasks.push((Task::FindCauseOf(throwable), this.indented(0)));
        for throwable in suppressed.into_iter().rev() {
            tasks.push((Task::Print { caption: "Suppressed: ", throwable }, this.indented(1)));
        }
    }
    Ok(())
}
