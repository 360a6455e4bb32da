#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use vm_stackwalk::{Classes, LiveBuffer, ParkedWalks, caller_class, capture};

use crate::stack::{cursor, plain, walker};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn walks_allocate_nothing() {
    let at_start = ALLOCATIONS.get();
    let stack = plain(0..100);
    let before = ALLOCATIONS.get();
    assert!(before > at_start, "the allocator counts");

    let mut parked: ParkedWalks<_> = ParkedWalks::new(1);
    let token = parked.park(walker(&stack)).unwrap();
    let walk = parked.get_mut(token).unwrap();
    let (mut live, mut values) = ([const { None }; 8], [(0, 0); 24]);
    assert_eq!(walk.fill_in_frames(&mut Classes(&mut [0; 8]), 0, 8), Ok(8));
    assert_eq!(walk.fill_in_frames(&mut LiveBuffer::new(&mut live, &mut values), 0, 8), Ok(8));
    assert!(walk.fill_in_frames(&mut [None; 8][..], 0, 9).is_err());
    assert_eq!(parked.finish(token).unwrap().into_iter().count(), 84);
    assert_eq!(capture(cursor(&stack), |_| true, &mut [None; 128][..], 1024), Ok(100));
    assert_eq!(caller_class(cursor(&stack)), Ok(0));
    assert_eq!(ALLOCATIONS.get(), before);
}
