//! What each thread is working on, so that an internal error can name the stage and the function.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use crate::Stage;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Activity {
    stage: Option<Stage>,
    function: Option<Arc<str>>,
    /// Whether upstream is parsing or verifying the input. Some invalid input crashes it.
    pub is_parsing: bool,
}

thread_local! {
    static CURRENT: Cell<Activity> = const { Cell::new(Activity { stage: None, function: None, is_parsing: false }) };
}

/// Brings back the thread's earlier activity when it is dropped.
#[must_use]
pub(crate) struct Entered(Activity);

impl Activity {
    /// That of this thread.
    pub fn current() -> Activity {
        let activity = CURRENT.take();
        CURRENT.set(activity.clone());
        activity
    }

    pub(crate) fn of(stage: Stage) -> Activity {
        Activity { stage: Some(stage), ..Activity::default() }
    }

    pub(crate) fn enter_stage(stage: Stage) -> Entered {
        Entered(CURRENT.replace(Activity::of(stage)))
    }

    pub(crate) fn enter_parser() -> Entered {
        Entered(CURRENT.replace(Activity { is_parsing: true, ..Activity::of(Stage::Import) }))
    }

    /// For the threads that share the work of `self`.
    pub(crate) fn enter_function(&self, name: &Arc<str>) -> Entered {
        let entered = Entered(CURRENT.replace(Activity { function: Some(name.clone()), ..*self }));
        #[cfg(debug_assertions)]
        fail_if_asked(self.stage);
        entered
    }
}

/// Lets the tests see an internal error: `RAPPEL_FAULT` is `panic in STAGE` or `abort in STAGE`.
#[cfg(debug_assertions)]
fn fail_if_asked(stage: Option<Stage>) {
    static ASKED: std::sync::LazyLock<String> =
        std::sync::LazyLock::new(|| std::env::var("RAPPEL_FAULT").unwrap_or_default());
    match ASKED.split_once(" in ").filter(|(_, name)| stage.map(<&str>::from) == Some(*name)) {
        Some(("panic", _)) => panic!("`RAPPEL_FAULT` asks for it"),
        Some(("abort", _)) => std::process::abort(),
        _ => {}
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        CURRENT.set(std::mem::take(&mut self.0));
    }
}

/// As much as is known of " in the stage `select`, in the function `f`".
impl fmt::Display for Activity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.stage.iter().try_for_each(|stage| write!(f, " in the stage `{stage}`"))?;
        self.function.iter().try_for_each(|name| write!(f, ", in the function `{name}`"))
    }
}
