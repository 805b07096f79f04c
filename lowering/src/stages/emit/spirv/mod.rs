//! Writes a selected module as SPIR-V, with an entry point for each kernel.
//!
//! Needs a target without registers, structured control flow, and no calls. Instructions come from the ops' templates.
//! This folder knows the container: types, constants, variables, functions, blocks, phis and merges.

mod assembly;
mod blocks;
mod declarations;
mod interface;
mod kernel;
mod parameters;
mod pointees;
mod template;
mod text;
mod variables;
mod volatile;

use rspirv::binary::Assemble;
use rspirv::spirv::Word;
use rustc_hash::FxHashMap;
use tdgen::Description;

use self::declarations::Declarations;
pub use self::interface::{Interface, Parameter, Scalar};
use self::kernel::KernelWriter;
use crate::ir::{Location, Module};
use crate::{Activity, Error, Result, Stage};

/// Says what is wrong. The caller knows where.
type Outcome<T> = std::result::Result<T, String>;

/// A finished SPIR-V module.
pub struct Spirv {
    module: rspirv::dr::Module,
    /// What the text calls an id, where it has more than a number.
    names: FxHashMap<Word, String>,
}

impl Spirv {
    pub(crate) fn new(description: &Description, module: &Module) -> Result<Spirv> {
        let _activity = Activity::enter_stage(Stage::Emit);
        let anywhere = |message: String| Error::new(&Location::UNKNOWN, message);
        let mut declarations = Declarations::new(description).map_err(anywhere)?;
        let globals = module.globals.iter().map(|global| (&*global.name, global)).collect();
        let mut kernels = module.functions.iter().filter(|it| it.kernel.is_some() && !it.is_declaration()).peekable();
        let Some(first) = kernels.peek() else {
            let location = module.functions.first().map_or(&Location::UNKNOWN, |function| &function.location);
            return Err(Error::new(location, "a SPIR-V module needs a kernel, and this one has none"));
        };
        let location = &first.location;
        kernels.try_for_each(|kernel| {
            let _activity = Activity::current().enter_function(&kernel.name);
            KernelWriter::write(&mut declarations, &globals, kernel)
        })?;
        declarations.finish().map_err(|message| Error::new(location, message))
    }

    pub fn words(&self) -> Vec<u32> {
        self.module.assemble()
    }

    /// The contents of a `.spv` file.
    pub fn bytes(&self) -> Vec<u8> {
        self.words().into_iter().flat_map(u32::to_le_bytes).collect()
    }
}
