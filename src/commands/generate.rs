//! `rappel gen`: prints one of the things that a description generates.

use std::path::PathBuf;

use tdgen::generate;

use crate::failure::{Failure, Result};
use crate::input::load_description;
use crate::output::{self, Depfile};

#[derive(clap::Args)]
pub struct Generate {
    /// What to generate
    what: Product,

    /// A shipped target or dialect, or the path of a `.tdl` file; the dialects that it imports come with it
    #[arg(value_name = "D", required = true)]
    descriptions: Vec<String>,

    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    #[command(flatten)]
    depfile: Depfile,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Product {
    /// The ops and types, for `mlir-opt --irdl-file`
    Irdl,
    /// What is legal, and what becomes of the rest
    Legalize,
    /// The rewrite patterns, derived and written
    Rules,
    /// Op builders for melior, to include from a build script
    Rust,
    /// A reference manual in Markdown, with a legality table
    Docs,
    /// The elaborated records, for other programs
    Json,
}

impl Generate {
    pub fn run(self) -> Result<()> {
        let description = load_description(&self.descriptions)?;
        let text = match self.what {
            Product::Irdl => generate::irdl(&description),
            Product::Legalize => generate::legalize(&description),
            Product::Rules => generate::rules(&description),
            Product::Rust => generate::rust(&description),
            Product::Docs => generate::docs(&description),
            Product::Json => {
                let json = serde_json::to_string_pretty(&generate::json(&description));
                json.map_err(|why| Failure::new(why.to_string()))? + "\n"
            }
        };
        self.depfile.write(self.output.as_deref())?;
        output::write(self.output.as_deref(), text.as_bytes())
    }
}
