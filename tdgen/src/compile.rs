//! The driver: from the text of some dialects to one `Description`.

use codespan_reporting::files::SimpleFiles;

use crate::check::Subjects;
use crate::derive::derive;
use crate::diagnostics::Problem;
use crate::elaborate::{Elaborated, elaborate};
use crate::{Description, Diagnostics, Root, Sources, check, parallel};

/// Compiles `core`, then each root with what it imports. The chosen target is the first that a root defines.
pub fn compile(roots: &[Root], sources: &dyn Sources) -> Result<Description, Diagnostics> {
    on_large_stack(|| {
        let (mut description, subjects) = checked(roots, sources)?;
        derive(&mut description);
        description.endless_rules = check::endless_rules(&description, &subjects);
        Ok(description)
    })
}

/// The phases that can find an error.
pub(crate) fn checked(roots: &[Root], sources: &dyn Sources) -> Result<(Description, Subjects), Diagnostics> {
    let Elaborated { description, subjects, files, shipped, mut problems, .. } = elaborate(roots, sources, None);
    problems.extend(check::check(&description, &subjects));
    if problems.is_empty() {
        return Ok((description, subjects));
    }
    let is_shipped = |file: usize| shipped.get(file) == Some(&true);
    Err(Diagnostics::new(files, problems.into_iter().map(|problem| problem.blame_author(is_shipped)).collect()))
}

pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Diagnostics> + Send) -> Result<T, Diagnostics> {
    parallel::on_large_stack(work).unwrap_or_else(|error| {
        let problem = Problem::unplaced(format!("cannot start the description compiler: {error}"));
        Err(Diagnostics::new(SimpleFiles::new(), vec![problem]))
    })
}
