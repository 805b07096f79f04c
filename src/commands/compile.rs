//! `rappel compile`: runs the stages, and writes assembly, an object file or a printed stage.

use std::path::PathBuf;

use lowering::amdhsa::Resources;
use lowering::{Stage, text};
use tdgen::Description;
use tdgen::model::{Container, Target};

use crate::failure::{Failure, Result};
use crate::input::{Input, Machine, advance, stage_parser};
use crate::tools::Scratch;
use crate::{output, reflect};

#[derive(clap::Args)]
pub struct Compile {
    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    machine: Machine,

    /// Prints the program as MLIR after this stage
    #[arg(long, value_name = "STAGE", value_parser = stage_parser(Stage::Emit))]
    stop_after: Option<Stage>,

    /// Its extension picks the form: `.s`, `.o`, `.hsaco`, `.spv`, `.spvasm` or `.mlir` [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Also writes, as JSON, how a host program launches each kernel
    #[arg(long, value_name = "FILE.json", conflicts_with = "stop_after")]
    reflect: Option<PathBuf>,

    /// Also shows, on standard error, the registers, memory and occupancy of each kernel of a code object
    #[arg(long, conflicts_with = "stop_after")]
    resources: bool,
}

fn object(target: &Target, assembly: &str, is_linked: bool) -> Result<Vec<u8>> {
    let scratch = Scratch::new()?;
    if is_linked { scratch.link(target, assembly, "code") } else { scratch.assemble(target, assembly, "code") }?;
    scratch.read("code")
}

impl Compile {
    pub fn run(self) -> Result<()> {
        let last = self.last_stage()?;
        self.input.load_for(&self.machine, last, |description, mut program| {
            self.check_form(description)?;
            advance(description, &mut program, last)?;
            if let Some(path) = &self.reflect {
                let is_spirv = description.code_object().is_none();
                let words = if is_spirv { program.spirv(description)?.words() } else { Vec::new() };
                output::write(Some(path), reflect::json(description, &program.module, &words)?.as_bytes())?;
            }
            for kernel in program.module.functions.iter().filter(|it| self.resources && !it.is_declaration()) {
                eprintln!("{}: {}", kernel.name, Resources::of(description, kernel));
            }
            if self.extension() == Some("spv") {
                return output::write(self.output.as_deref(), &program.spirv(description)?.bytes());
            }
            let text =
                if last == Stage::Emit { program.assembly(description)? } else { text::print(description, &program) };
            let bytes = match (description.target(), self.extension()) {
                (Some(target), Some("o")) => object(target, &text, false)?,
                (Some(target), Some("hsaco")) => object(target, &text, true)?,
                _ => text.into_bytes(),
            };
            output::write(self.output.as_deref(), &bytes)
        })
    }

    fn check_form(&self, description: &Description) -> Result<()> {
        if self.reflect.is_some() && description.gpu().is_none() {
            return Err(Failure::Usage("`--reflect` needs a target that runs kernels".into()));
        }
        if self.resources && description.code_object().is_none() {
            return Err(Failure::Usage("`--resources` needs a target that writes code objects".into()));
        }
        let (Some(target), Some(form)) = (description.target(), self.extension()) else { return Ok(()) };
        let forms: &[&str] = match target.container {
            Container::Elf => &["s", "o"],
            Container::Spirv => &["spv", "spvasm"],
            Container::Amdhsa => &["s", "o", "hsaco"],
        };
        if form == "mlir" || forms.contains(&form) {
            return Ok(());
        }
        Err(Failure::Usage(format!("`{}` writes `.{}`, not `.{form}`", target.name, forms.join("` or `."))))
    }

    fn extension(&self) -> Option<&str> {
        self.output.as_ref()?.extension()?.to_str()
    }

    fn last_stage(&self) -> Result<Stage> {
        let usage = |message: String| Err(Failure::Usage(message));
        match (self.extension(), self.stop_after) {
            (Some("mlir"), None) => Ok(Stage::Finalize),
            (Some("mlir"), Some(Stage::Emit)) => usage("`emit` leaves assembly, which is not `.mlir`".into()),
            (Some(form @ ("s" | "o" | "hsaco" | "spv" | "spvasm")), Some(stage)) if stage != Stage::Emit => {
                usage(format!("`{stage}` leaves MLIR, which is not `.{form}`"))
            }
            (None | Some("mlir" | "s" | "o" | "hsaco" | "spv" | "spvasm"), stage) => Ok(stage.unwrap_or(Stage::Emit)),
            (Some(form), _) => usage(format!(
                "cannot write a `.{form}` file: the forms are `.s`, `.o`, `.hsaco`, `.spv`, `.spvasm` and `.mlir`"
            )),
        }
    }
}
