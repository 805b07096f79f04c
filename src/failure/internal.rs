//! Turns a panic, or a crash inside MLIR, into an error that names the stage and the function and saves a reproducer.
//!
//! Signals are part of the border with MLIR, whose C++ can raise them.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

use lowering::ir::Location;
use lowering::{Activity, Error};

use super::{Failure, INPUT, Result, reproducer};

pub const STATUS: u8 = 3;

const CRASHES: [(c_int, &str); 6] = [
    (libc::SIGABRT, "SIGABRT"),
    (libc::SIGBUS, "SIGBUS"),
    (libc::SIGFPE, "SIGFPE"),
    (libc::SIGILL, "SIGILL"),
    (libc::SIGSEGV, "SIGSEGV"),
    (libc::SIGTRAP, "SIGTRAP"),
];
/// How long a crashed thread waits for the report, which may need a lock that it holds.
const PATIENCE: Duration = Duration::from_secs(20);

static LAST_PANIC: Mutex<Option<Error>> = Mutex::new(None);
static CRASH: OnceLock<(c_int, Activity)> = OnceLock::new();
/// A handler may do next to nothing, and has a tiny stack, so this thread reports for it.
static REPORTER: OnceLock<Thread> = OnceLock::new();

/// Runs a whole command. It takes over the process's panics and signals.
pub fn guarded(command: impl FnOnce() -> Result<()>) -> Result<()> {
    let last_panic = || LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner);
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let error = fault(panic.payload_as_str().unwrap_or("it panicked"), Activity::current());
        *last_panic() = Some(panic.location().iter().fold(error, |error, at| error.with_note(format!("at {at}"))));
        if std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0") {
            usual(panic);
        }
    }));
    catch_signals();
    panic::catch_unwind(AssertUnwindSafe(command)).unwrap_or_else(|_| {
        Err(last_panic().take().unwrap_or_else(|| fault("it panicked", Activity::default())).into())
    })
}

fn fault(message: &str, activity: Activity) -> Error {
    Error { internal: Some(Box::new(activity)), ..Error::new(&Location::UNKNOWN, message) }
}

/// Saves the reproducer, and gives the error as the user is to read it.
pub fn explain(error: Error) -> Error {
    let message = format!("internal error{}: {}", error.internal.unwrap_or_default(), error.message);
    let saved = match reproducer::save() {
        Ok(script) => format!("`sh {}` repeats it, and that folder holds a copy of the input", script.display()),
        Err(why) => format!("no reproducer could be saved: {why}"),
    };
    Error { message, internal: None, ..error }.with_note(format!("this is a fault in Rappel; {saved}"))
}

fn catch_signals() {
    // A write past the limit on a file's size then fails as on a full disk, and its temporary file is removed.
    // SAFETY: ignoring a signal runs no code.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    let Ok(reporter) = thread::Builder::new().spawn(report_crash) else { return };
    REPORTER.get_or_init(|| reporter.thread().clone());
    for (signal, _) in CRASHES {
        // SAFETY: zeros are a valid `sigaction`, and the handler has the type that these flags ask for.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_crash as extern "C" fn(c_int) as usize;
            action.sa_flags = libc::SA_ONSTACK;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

extern "C" fn on_crash(signal: c_int) {
    CRASH.get_or_init(|| (signal, Activity::current()));
    REPORTER.get().into_iter().for_each(Thread::unpark);
    thread::sleep(PATIENCE);
    stop(STATUS);
}

fn report_crash() {
    let (signal, activity) = loop {
        match CRASH.get() {
            Some(crash) => break crash,
            None => thread::park(),
        }
    };
    let name = CRASHES.iter().find(|crash| crash.0 == *signal).map_or("a signal", |crash| crash.1);
    if activity.is_parsing {
        let input = INPUT.get().map_or("the input", |(name, _)| name);
        let message = format!("cannot read {input}: upstream's parser or verifier crashes on it, with {name}");
        let hint = "that happens with some invalid input, such as a position far out of range";
        Failure::from(Error::new(&Location::UNKNOWN, message).with_note(hint)).report();
        stop(1);
    }
    Failure::from(fault(&format!("it crashed with {name}"), activity.clone())).report();
    stop(STATUS);
}

fn stop(status: u8) -> ! {
    // SAFETY: it runs no destructor, which might meet what the crash has damaged.
    unsafe { libc::_exit(status.into()) }
}
