//! Threads with stacks that hold MLIR's recursion, and ours, at the deepest nesting that is accepted.

use std::cell::Cell;

use crate::ir::Location;
use crate::{Error, Result};

/// Only the pages that a deep recursion touches cost memory.
const STACK_BYTES: usize = 256 << 20;

thread_local! {
    static IS_DEEP: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on a pool of such threads, which the stages then share. 0 is one for each core.
pub fn with_threads<T: Send>(count: usize, work: impl FnOnce() -> T + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES);
    let pool = pool.start_handler(|_| IS_DEEP.set(true)).build();
    let pool = pool.map_err(|error| Error::new(&Location::UNKNOWN, format!("cannot start the threads: {error}")))?;
    Ok(pool.install(work))
}

/// Runs `work` on this thread if it is such a one, and otherwise on one of its own.
pub(crate) fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    if IS_DEEP.get() { Ok(work()) } else { with_threads(1, work) }
}
