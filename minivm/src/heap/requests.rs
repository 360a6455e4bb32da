//! Collections that a thread asks for.
#![allow(unsafe_code)]

use super::binding::thread_for;
use super::history::history;
use super::instance::mmtk;
use super::pause::{REQUEST, Request};
use super::{sizing, synchronizers};
use crate::model::Object;
use crate::state::{Handle, Thread, java_vm};

impl Thread {
    /// Collects the whole heap.
    pub fn collect(&mut self) {
        self.collect_for(Request::Explicit);
    }

    /// Before a program defines a class.
    pub fn make_room_for_class(&mut self) {
        if sizing::have_classes_outgrown() {
            self.collect_for(Request::Classes);
        }
    }

    fn collect_for(&mut self, request: Request) {
        let (data, before) = (self.data(), history().count(true));
        // Another thread's collection of the nursery may answer the request.
        while history().count(true) == before && data.critical_regions.get() == 0 {
            REQUEST.set(request);
            self.lend(|| mmtk().handle_user_collection_request(thread_for(data), true, true));
        }
    }

    /// All live instances of `AbstractOwnableSynchronizer`. It takes a collection.
    pub fn all_synchronizers(&mut self) -> Vec<Handle> {
        while !synchronizers::start_looking() {
            self.blocked(std::thread::yield_now);
        }
        self.collect();
        let take = |weak: vm_jni::Ref| {
            // SAFETY: it is in force until it is deleted here.
            let object = unsafe { weak.get() };
            java_vm().weak_globals().delete(weak);
            object
        };
        let mut found: Vec<_> =
            synchronizers::stop_looking().into_iter().filter_map(take).collect();
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|word| self.hold(Object::from_word(word))).collect()
    }
}
