//! Has a panic handler of its own, which clashes with `std`'s if any dependency links that.
#![no_std]

pub use {vm_classfile, vm_stackwalk};

#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
