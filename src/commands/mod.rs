//! The subcommands, one in each file. `fuzz` and `check --on-machine` are in `testing`, with the work that they do.

mod check;
mod compile;
mod eval;
mod explain;
mod format;
mod generate;
mod lower;
mod mutate;
mod opt;
mod prove;
mod run;

use std::env;
use std::process::ExitCode;

use clap::Parser;

use crate::failure::{self, Failure, Format, Result};

/// Lowers MLIR to machine code from a description of the target
#[derive(Parser)]
#[command(name = "rappel", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    /// How errors and notes are written to standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text", display_order = 100)]
    diagnostics: Format,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Compiles a program to assembly or an object file, or prints it after a stage
    Compile(compile::Compile),
    /// Lowers the dialects above one to their meanings
    Lower(lower::Lower),
    /// Runs a pipeline of stages, rule sets and upstream passes
    Opt(opt::Opt),
    /// Compiles a program, calls a function on the target's machine or emulator, and shows its buffers and results
    Run(run::Run),
    /// Calls a function in the interpreter, after any stage, and shows its buffers and results
    Eval(eval::Eval),
    /// Tells which rules chose which instruction, and why another was not chosen
    Explain(explain::Explain),
    /// Reports the errors and gaps of a description, or tests its instructions on the machine
    Check(check::Check),
    /// Proves the rules of a description against its meanings
    Prove(prove::Prove),
    /// Changes rules and meanings, and reports any change that neither `prove` nor the machine notices
    Mutate(mutate::Mutate),
    /// Compiles random programs, and compares each with what the interpreter makes of its source
    Fuzz(crate::testing::fuzz::Fuzz),
    /// Prints what a description generates
    Gen(generate::Generate),
    /// Formats descriptions in place
    Fmt(format::Format),
    /// Serves descriptions to an editor, by the Language Server Protocol on standard input and output
    Lsp,
    /// The process in which `run` talks to a driver
    #[command(hide = true)]
    Drive { job: std::path::PathBuf },
}

pub fn main() -> ExitCode {
    let Arguments { command, diagnostics } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => return refuse(&error),
    };
    diagnostics.choose();
    // A driver's crash is not ours, and the process that started this one reports it.
    let outcome = if let Command::Drive { .. } = command { command.run() } else { failure::guarded(|| command.run()) };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

/// Ends a command line that is wrong, or that asks for help or the version.
fn refuse(error: &clap::Error) -> ExitCode {
    let words: Vec<_> = env::args_os().collect();
    let wants_json = words.windows(2).any(|pair| pair == ["--diagnostics", "json"] || pair[1] == "--diagnostics=json");
    if !wants_json || !error.use_stderr() {
        error.exit();
    }
    Format::Json.choose();
    let text = error.to_string();
    Failure::Usage(text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ").into()).report()
}

impl Command {
    fn run(self) -> Result<()> {
        match self {
            Command::Compile(command) => command.run(),
            Command::Lower(command) => command.run(),
            Command::Opt(command) => command.run(),
            Command::Run(command) => command.run(),
            Command::Eval(command) => command.run(),
            Command::Explain(command) => command.run(),
            Command::Check(command) => command.run(),
            Command::Prove(command) => command.run(),
            Command::Fuzz(command) => command.run(),
            Command::Mutate(command) => command.run(),
            Command::Gen(command) => command.run(),
            Command::Fmt(command) => command.run(),
            Command::Lsp => editor::serve_stdio(dialects::sources()).map_err(Failure::new),
            Command::Drive { job } => crate::runner::device::serve(&job),
        }
    }
}
