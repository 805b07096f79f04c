//! The front end's threads. Results come in the order of their inputs, so nothing depends on how many there are.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Scope, ScopedJoinHandle};

/// Room for the deepest nesting that the language's limits allow, whatever the caller's own stack is.
const STACK_SIZE: usize = 256 << 20;
/// Elaboration takes one thread and half the time, so more would gain little.
const MAX_THREADS: usize = 4;

fn spawn<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce() -> T + Send + 's,
) -> std::io::Result<ScopedJoinHandle<'s, T>> {
    thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work)
}

fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    thread::scope(|scope| spawn(scope, work).map(join))
}

/// The caller, which must be on a large stack, works too. A further thread is started for every `share` of inputs.
pub fn map<I: Sync, T: Send>(inputs: &[I], share: usize, work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns.map_while(|at| Some((at, work(inputs.get(at)?)))).collect::<Vec<_>>()
    };
    let wanted = (inputs.len() / share).min(MAX_THREADS);
    let threads =
        if wanted > 1 { thread::available_parallelism().map_or(1, |cores| wanted.min(cores.get())) } else { 1 };
    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads).filter_map(|_| spawn(scope, take_turns).ok()).collect();
        let mut results = take_turns();
        results.extend(helpers.into_iter().flat_map(join));
        results
    });
    results.sort_by_key(|&(at, _)| at);
    results.into_iter().map(|(_, result)| result).collect()
}
