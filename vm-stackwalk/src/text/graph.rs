//! Throwables as plain data, for a VM that has no Java objects for them.

use alloc::string::String;
use alloc::vec::Vec;
use core::convert::Infallible;
use core::fmt;

use crate::{StackTraceElement, Throwables, print_stack_trace};

/// Throwables with their causes and suppressed throwables, cycles allowed.
///
/// ```
/// use vm_stackwalk::{StackTraceElement, ThrowableGraph};
///
/// let main = StackTraceElement::new("Main", "main").file("Main.java").line(3);
/// let mut graph = ThrowableGraph::default();
/// let error = graph.add("java.lang.Error: outer", [main]);
/// let cause = graph.add("java.io.IOException", [main]);
/// graph.set_cause(error, cause);
/// assert_eq!(
///     graph.display(error).to_string(),
///     "java.lang.Error: outer\n\tat Main.main(Main.java:3)\n\
///      Caused by: java.io.IOException\n\t... 1 more\n",
/// );
/// ```
#[derive(Clone, Debug)]
pub struct ThrowableGraph<S> {
    nodes: Vec<Node<S>>,
}

/// A throwable in a [`ThrowableGraph`]. It has no meaning in any other graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThrowableId(usize);

#[derive(Clone, Debug)]
struct Node<S> {
    description: String,
    trace: Vec<StackTraceElement<S>>,
    suppressed: Vec<ThrowableId>,
    cause: Option<ThrowableId>,
}

impl<S> Default for ThrowableGraph<S> {
    fn default() -> Self {
        Self { nodes: Vec::new() }
    }
}

impl<S: AsRef<str> + Clone> ThrowableGraph<S> {
    /// Adds a throwable, given its `toString` and its frames from the newest.
    pub fn add(
        &mut self,
        description: impl Into<String>,
        trace: impl IntoIterator<Item = StackTraceElement<S>>,
    ) -> ThrowableId {
        let id = ThrowableId(self.nodes.len());
        let (description, trace) = (description.into(), trace.into_iter().collect());
        self.nodes.push(Node { description, trace, suppressed: Vec::new(), cause: None });
        id
    }

    /// `initCause`.
    pub fn set_cause(&mut self, throwable: ThrowableId, cause: ThrowableId) {
        if let Some(node) = self.nodes.get_mut(throwable.0) {
            node.cause = Some(cause);
        }
    }

    /// `addSuppressed`.
    pub fn add_suppressed(&mut self, throwable: ThrowableId, suppressed: ThrowableId) {
        if let Some(node) = self.nodes.get_mut(throwable.0) {
            node.suppressed.push(suppressed);
        }
    }

    /// What `printStackTrace` prints for one throwable.
    pub fn display(&self, throwable: ThrowableId) -> impl fmt::Display {
        fmt::from_fn(move |out| print_stack_trace(&mut &*self, throwable, out).or(Err(fmt::Error)))
    }

    fn copy<T: Clone + Default>(&self, id: &ThrowableId, field: fn(&Node<S>) -> &T) -> T {
        self.nodes.get(id.0).map(field).cloned().unwrap_or_default()
    }
}

impl<S: AsRef<str> + Clone> Throwables for &ThrowableGraph<S> {
    type Throwable = ThrowableId;
    type Text = S;
    type Error = Infallible;

    fn describe(&mut self, id: &ThrowableId) -> Result<String, Infallible> {
        Ok(self.copy(id, |node| &node.description))
    }

    fn stack_trace(&mut self, id: &ThrowableId) -> Result<Vec<StackTraceElement<S>>, Infallible> {
        Ok(self.copy(id, |node| &node.trace))
    }

    fn suppressed(&mut self, id: &ThrowableId) -> Result<Vec<ThrowableId>, Infallible> {
        Ok(self.copy(id, |node| &node.suppressed))
    }

    fn cause(&mut self, id: &ThrowableId) -> Result<Option<ThrowableId>, Infallible> {
        Ok(self.copy(id, |node| &node.cause))
    }
}
