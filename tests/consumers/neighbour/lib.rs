//! A second Rust static library, with its own copy of the allocator, threads and the panic runtime.

use std::{panic, thread};

/// Whether a panic still unwinds to the end of its thread, with its payload.
#[unsafe(no_mangle)]
pub extern "C" fn neighbour_works() -> bool {
    let outcome = thread::spawn(|| panic::resume_unwind(Box::new(vec![7_u8; 3]))).join();
    outcome.is_err_and(|payload| payload.downcast_ref::<Vec<u8>>().is_some_and(|bytes| bytes == &[7; 3]))
}
