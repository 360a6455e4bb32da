//! The types that loom stands in for.

#[cfg(not(loom))]
pub(crate) use std::sync::{Mutex, MutexGuard, atomic};

#[cfg(not(loom))]
pub(crate) use arc_swap::ArcSwapOption;
#[cfg(loom)]
pub(crate) use loom::sync::{Mutex, MutexGuard, atomic};
#[cfg(loom)]
pub(crate) use modelled::ArcSwapOption;

/// Locks a mutex. No caller's code runs under ours, so poison carries no news.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// loom cannot see into `arc_swap`, so it gets each operation as one step.
#[cfg(loom)]
mod modelled {
    use std::sync::Arc;

    #[derive(Debug)]
    pub(crate) struct ArcSwapOption<T>(loom::sync::Mutex<Option<Arc<T>>>);

    impl<T> ArcSwapOption<T> {
        pub(crate) fn empty() -> Self {
            Self(loom::sync::Mutex::new(None))
        }

        pub(crate) fn load(&self) -> Box<Option<Arc<T>>> {
            Box::new(self.0.lock().unwrap().clone())
        }

        pub(crate) fn swap(&self, value: Option<Arc<T>>) -> Option<Arc<T>> {
            std::mem::replace(&mut self.0.lock().unwrap(), value)
        }

        pub(crate) fn store(&self, value: Option<Arc<T>>) {
            self.swap(value);
        }
    }
}
