//! The subcommands, one in each file.

mod check;
mod compile;
mod eval;
mod explain;
mod generate;
mod lower;
mod mutate;
mod opt;
mod prove;
mod run;

use crate::failure::Result;

/// Lowers MLIR to machine code from a description of the target
#[derive(clap::Parser)]
#[command(name = "rappel", version)]
pub enum Command {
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
    /// Reports the errors of a description
    Check(check::Check),
    /// Proves the rules of a description against its meanings
    Prove(prove::Prove),
    /// Changes rules and meanings, and reports any change that neither `prove` nor the machine notices
    Mutate(mutate::Mutate),
    /// Compiles random programs, and compares each with what the interpreter makes of its source
    Fuzz(crate::testing::fuzz::Fuzz),
    /// Prints what a description generates
    Gen(generate::Generate),
    /// The process in which `run` talks to a driver
    #[command(hide = true)]
    Drive { job: std::path::PathBuf },
}

impl Command {
    pub fn run(self) -> Result<()> {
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
            Command::Drive { job } => crate::runner::device::serve(&job),
        }
    }
}
