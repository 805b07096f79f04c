//! `rappel lower`: takes a program down to a dialect, without a target.

use std::path::PathBuf;

use itertools::Itertools;
use lowering::{Stage, text};

use crate::failure::{Failure, Result};
use crate::input::{Input, Machine};
use crate::output::{self, Depfile};

#[derive(clap::Args)]
pub struct Lower {
    #[command(flatten)]
    input: Input,

    /// Stops when only this dialect and those below it remain
    #[arg(long, value_name = "DIALECT")]
    to: String,

    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    #[command(flatten)]
    depfile: Depfile,
}

impl Lower {
    pub fn run(self) -> Result<()> {
        self.input.load_for(&Machine::default(), Stage::Import, |description, mut program| {
            let portable = || description.dialects.iter().filter(|&(id, _)| !description.is_machine(id));
            let Some((to, _)) = portable().find(|(_, dialect)| dialect.name == self.to) else {
                let known = portable().map(|(_, dialect)| &dialect.name).join(", ");
                return Err(Failure::Usage(format!("cannot lower to `{}`: the loaded dialects are {known}", self.to)));
            };
            if program.stage > Stage::Simplify {
                return Err(Failure::new(format!("cannot lower a program that has passed `{}`", program.stage)));
            }
            program.lower(description, to)?;
            self.depfile.write(self.output.as_deref())?;
            output::write(self.output.as_deref(), text::print(description, &program).as_bytes())
        })
    }
}
