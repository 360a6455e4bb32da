//! What a thread is doing at one moment.

use vm_stackwalk::MethodFlags;
use vm_threads::{Root, State, Status};

use crate::classes::{Cursor, JavaFrame};
use crate::model::{ClassExt, Object, Shape};
use crate::process::options;
use crate::state::{Handle, ThreadData, ThreadHandle, World};

/// Its handles are those of the thread that has asked for it.
pub struct Snapshot {
    pub thread: Handle,
    pub handle: ThreadHandle,
    pub status: Status,
    pub is_in_native: bool,
    pub frames: Vec<JavaFrame>,
    /// The locks that it holds, newest first, each with the position of its frame.
    pub locks: Vec<(usize, Handle)>,
    /// What it waits to lock, waits on, or is parked for.
    pub awaited: Option<Handle>,
    /// The thread that holds that.
    pub owner: Option<Handle>,
}

impl Snapshot {
    /// `None` while the thread has no `java.lang.Thread`. The `asker` has stopped the world.
    pub fn take(
        asker: &ThreadData,
        world: &World,
        thread: &ThreadHandle,
        max_depth: usize,
    ) -> Option<Self> {
        let hold = |object: Object<'_>| Handle(asker.env.locals().push(object.word()));
        let (data, heap) = (ThreadData::at(thread.data().address()), world.heap());
        let object = data.java_thread(heap)?;
        let monitor = world.awaited_by(thread);
        let (awaited, owner) = match (monitor.as_ref().map(|it| it.get(heap)), thread.status()) {
            (Some(lock), _) => {
                let owner = world.usage(lock).owner;
                (Some(hold(lock)), owner.and_then(|it| it.data().java_thread(heap).map(hold)))
            }
            (None, Status::Parked | Status::TimedParked) => {
                let blocker = object.reference("parkBlocker");
                (blocker.map(hold), blocker.and_then(synchronizer_owner).map(hold))
            }
            _ => (None, None),
        };

        let (held, mut cursor) = (data.locks.all(), Cursor::new(data));
        let (mut held, mut frames, mut locks) =
            (held.iter().rev().peekable(), Vec::new(), Vec::new());
        while let Some(frame) = cursor.next().filter(|_| frames.len() < max_depth) {
            while let Some(lock) =
                held.next_if(|lock| cursor.holders.contains(&Some(lock.holder())))
            {
                locks.extend(
                    Object::from_slot(lock.object.get()).map(|it| (frames.len(), hold(it))),
                );
            }
            if frame.flags().intersects(MethodFlags::HIDDEN) && !options().show_hidden_frames {
                continue;
            }
            let class = frame.method().class;
            // That keeps the class from being unloaded.
            class
                .record()
                .mark
                .and_then(|_| Object::from_slot(class.data().mirror.get()))
                .map(hold);
            frames.push(frame);
        }
        let (status, is_in_native) = (thread.status(), thread.state() == State::Native);
        Some(Self {
            thread: hold(object),
            handle: thread.clone(),
            status,
            is_in_native,
            frames,
            locks,
            awaited,
            owner,
        })
    }
}

/// The thread that holds a lock of `java.util.concurrent`.
pub fn synchronizer_owner(lock: Object<'_>) -> Option<Object<'_>> {
    (lock.record().shape == Shape::Synchronizer).then(|| lock.reference("exclusiveOwnerThread"))?
}
