//! `rappel compile`: runs the stages, and writes assembly, an object file or a printed stage.

use std::path::PathBuf;

use lowering::amdhsa::Resources;
use lowering::ir::{Module, Visibility};
use lowering::{Program, Stage, text};
use tdgen::Description;
use tdgen::model::{Container, Target};

use crate::failure::{self, Failure, Result};
use crate::input::{Input, Machine, advance, stage_parser};
use crate::output::{self, Depfile};
use crate::reflect;
use crate::tools::Scratch;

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

    #[command(flatten)]
    depfile: Depfile,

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

/// The linker would cut such a name short, or refuse it.
fn refuse_versions(module: &Module) -> Result<()> {
    let functions = module.functions.iter().map(|it| (&it.name, it.visibility, &it.location));
    let mut symbols = functions.chain(module.globals.iter().map(|it| (&it.name, it.visibility, &it.location)));
    let versioned = symbols.find(|(name, visibility, _)| *visibility == Visibility::Public && name.contains('@'));
    versioned.map_or(Ok(()), |(name, _, location)| {
        let message = format!("a linked code object cannot export {name:?}: its `@` would start a version");
        Err(lowering::Error::new(location, message).into())
    })
}

fn reflection(description: &Description, program: &mut Program) -> Result<String> {
    let is_spirv = description.code_object().is_none();
    let words = if is_spirv { program.spirv(description)?.words() } else { Vec::new() };
    reflect::json(description, &program.module, &words)
}

impl Compile {
    pub fn run(self) -> Result<()> {
        let last = self.last_stage()?;
        self.input.load_for(&self.machine, last, |description, mut program| {
            self.check_form(description)?;
            advance(description, &mut program, last)?;
            let reflection = self.reflect.as_ref().map(|_| reflection(description, &mut program)).transpose()?;
            for kernel in program.module.functions.iter().filter(|it| self.resources && !it.is_declaration()) {
                failure::note(format!("{}: {}", kernel.name, Resources::of(description, kernel)));
            }
            let bytes = self.product(description, program, last)?;
            // `OUT` comes last, so that it is new only if everything is.
            if let Some(text) = reflection {
                output::write(self.reflect.as_deref(), text.as_bytes())?;
            }
            self.depfile.write(self.output.as_deref())?;
            output::write(self.output.as_deref(), &bytes)
        })
    }

    fn product(&self, description: &Description, mut program: Program, last: Stage) -> Result<Vec<u8>> {
        match (description.target(), self.extension()) {
            _ if last != Stage::Emit => Ok(text::print(description, &program).into_bytes()),
            (_, Some("spv")) => Ok(program.spirv(description)?.bytes()),
            (Some(target), Some("o")) => object(target, &program.assembly(description)?, false),
            (Some(target), Some("hsaco")) => {
                refuse_versions(&program.module)?;
                object(target, &program.assembly(description)?, true)
            }
            _ => Ok(program.assembly(description)?.into_bytes()),
        }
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
