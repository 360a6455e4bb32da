//! The thread that an event happened on.

use std::sync::Arc;

/// A VM's thread, as the log names it. Cloning is cheap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Thread {
    pub(crate) id: u64,
    name: Option<Arc<str>>,
}

impl Thread {
    /// A thread with an id that no other live thread has, such as its address.
    pub fn new(id: u64, name: &str) -> Self {
        Self { id, name: Some(name.into()) }
    }

    pub(crate) fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    pub(crate) fn current() -> Self {
        thread_local! {
            static NAME: Option<Arc<str>> = std::thread::current().name().map(Arc::from);
        }
        // A thread-local's address tells live threads apart, as OpenJ9's thread addresses do.
        NAME.try_with(|name| Self {
            id: std::ptr::from_ref(name).addr() as u64,
            name: name.clone(),
        })
        .unwrap_or_default()
    }
}
