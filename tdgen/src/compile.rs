//! The driver: from the text of some dialects to one `Description`.

use std::thread;

use codespan_reporting::files::SimpleFiles;

use crate::derive::derive;
use crate::diagnostics::Problem;
use crate::elaborate::{Elaborated, elaborate};
use crate::{Description, Diagnostics, Root, Sources, check};

/// Room for the deepest nesting that the language's limits allow, whatever the caller's own stack is.
const STACK_SIZE: usize = 256 << 20;

/// Compiles `core`, then each root with what it imports. The chosen target is the first that a root defines.
pub fn compile(roots: &[Root], sources: &dyn Sources) -> Result<Description, Diagnostics> {
    thread::scope(|scope| {
        match thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, || run_phases(roots, sources)) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(error) => {
                let problem = Problem::unplaced(format!("cannot start the description compiler: {error}"));
                Err(Diagnostics::new(SimpleFiles::new(), vec![problem]))
            }
        }
    })
}

fn run_phases(roots: &[Root], sources: &dyn Sources) -> Result<Description, Diagnostics> {
    let Elaborated { mut description, subjects, files, mut problems } = elaborate(roots, sources);
    problems.extend(check::check(&description, &subjects));
    if !problems.is_empty() {
        return Err(Diagnostics::new(files, problems));
    }
    derive(&mut description);
    Ok(description)
}
