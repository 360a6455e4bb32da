//! The native half of `Costs.java`.

#[unsafe(no_mangle)]
pub extern "C" fn Java_Costs_empty(_env: *mut u8, _class: *mut u8) {}
