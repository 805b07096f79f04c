//! The options that `run` and `eval` share: which function, on what data, and where the outputs go.

pub mod literal;
pub mod npy;
mod random;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use lowering::invoke::{Array, Expected, Launch, Output};
use lowering::ir::{Function, Module, Visibility};
use tdgen::Description;

use crate::failure::{Failure, Result};
use crate::input::read_file;
use crate::output;

#[derive(clap::Args)]
pub struct Data {
    /// The function to call [default: the only public one, else `kernel` or `main`]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,

    /// The next argument: `FILE.npy`, `[[1, 2], [3, 4]]`, a number for every element, or `random`, the default.
    /// The last two take a shape, as in `random:4x8`
    #[arg(long = "arg", value_name = "DATA", allow_hyphen_values = true)]
    arguments: Vec<String>,

    /// The workgroups of a kernel's launch [default: its `known_grid_size`]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = sizes)]
    grid: Option<[u32; 3]>,

    /// The work items of each workgroup [default: its `known_block_size`]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = sizes)]
    block: Option<[u32; 3]>,

    /// Chooses the random data
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Writes the buffers and results to `.npy` files in this folder, and prints nothing
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
}

/// Those that are left out are 1.
fn sizes(text: &str) -> Result<[u32; 3], &'static str> {
    let given: Option<Vec<u32>> = text.split(',').map(|size| size.parse().ok().filter(|&size| size > 0)).collect();
    let given = given.filter(|given| given.len() <= 3).ok_or("give one to three positive numbers, as in `8,4`")?;
    Ok(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(1)))
}

impl Data {
    /// Finds the function to call, and makes it public so that every stage keeps it.
    pub fn entry(&self, module: &mut Module) -> Result<Function> {
        let defined = || module.functions.iter().enumerate().filter(|(_, function)| !function.is_declaration());
        let named = |name: &str| defined().find(|(_, function)| &*function.name == name);
        let public = || defined().filter(|(_, function)| function.visibility == Visibility::Public);
        let found = match &self.entry {
            Some(name) => named(name),
            None => public().exactly_one().ok().or_else(|| named("kernel")).or_else(|| named("main")),
        };
        let Some((at, _)) = found else {
            let names = defined().take(20).map(|(_, function)| format!("`{}`", function.name)).join(", ");
            return Err(match &self.entry {
                _ if names.is_empty() => Failure::new("the program defines no function"),
                Some(name) => Failure::Usage(format!("the program defines no `{name}`, only {names}")),
                None => Failure::Usage(format!("say with `--entry` which function to call: {names}")),
            });
        };
        if module.functions[at].kernel.is_none() {
            let name = &module.functions[at].name;
            if self.grid.or(self.block).is_some() || module.functions.iter().any(|it| it.kernel.is_some()) {
                return Err(Failure::Usage(format!("`{name}` is no kernel, so it cannot be launched")));
            }
        }
        module.functions[at].visibility = Visibility::Public;
        Ok(module.functions[at].clone())
    }

    /// `None` unless the entry is a kernel.
    pub fn launch(&self, description: &Description, entry: &Function) -> Result<Option<Launch>> {
        let Some(kernel) = entry.kernel else { return Ok(None) };
        let settle = |option: &str, given: Option<[u32; 3]>, stated: Option<[u32; 3]>| match (given, stated) {
            (Some(given), Some(stated)) if given != stated => {
                let stated = stated.iter().join(",");
                Err(Failure::Usage(format!(
                    "`--{option}` differs from the `known_{option}_size` of the kernel, {stated}"
                )))
            }
            _ => given.or(stated).ok_or_else(|| {
                Failure::Usage(format!("`{}` has no `known_{option}_size`, so give `--{option}`", entry.name))
            }),
        };
        let sizes = [settle("grid", self.grid, kernel.grid_size)?, settle("block", self.block, kernel.block_size)?];
        Ok(Some(Launch::new(description, entry, sizes, &self.arguments(description, entry)?)?))
    }

    pub fn arguments(&self, description: &Description, entry: &Function) -> Result<Vec<Array>> {
        let expected = Expected::all(description, entry)?;
        if self.arguments.len() > expected.len() {
            let (name, taken, given) = (&entry.name, expected.len(), self.arguments.len());
            return Err(Failure::Usage(format!("`{name}` takes {taken} arguments, but `--arg` gives {given}")));
        }
        expected.iter().enumerate().map(|(at, expected)| self.argument(at, expected)).collect()
    }

    fn argument(&self, at: usize, expected: &Expected) -> Result<Array> {
        let text = self.arguments.get(at).map_or("random", |text| text.trim());
        let blame =
            |why: String| format!("argument {at} (`{}`): {why}", literal::type_of(expected.lane, &expected.shape));
        let check = |array: Array| match expected.admits(&array.shape) {
            true => Ok(array),
            false => Err(format!("it is given the shape [{}]", array.shape.iter().join(", "))),
        };
        if text.ends_with(".npy") {
            let array = npy::read(&read_file(Path::new(text))?, expected.lane).and_then(check);
            return array.map_err(|why| Failure::new(blame(format!("{text}: {why}"))));
        }
        let array =
            if text.starts_with('[') { literal::parse(text, expected.lane) } else { self.fill(at, text, expected) };
        array.and_then(check).map_err(|why| Failure::Usage(blame(why)))
    }

    /// `VALUE` or `VALUE:SHAPE`.
    fn fill(&self, at: usize, text: &str, expected: &Expected) -> Result<Array, String> {
        let (value, shape) = match text.split_once(':') {
            Some((value, shape)) => {
                let sizes = shape.split('x').map(str::parse).try_collect();
                (value, sizes.map_err(|_| format!("`{shape}` is no shape such as `4x8`"))?)
            }
            None => {
                let example = || expected.shape.iter().map(|size| size.unwrap_or(8)).join("x");
                let sizes = expected.shape.iter().copied().collect::<Option<Vec<u64>>>();
                (text, sizes.ok_or_else(|| format!("give it a shape, as in `--arg {text}:{}`", example()))?)
            }
        };
        let len = Array::len_of(&shape).ok_or_else(|| format!("it has more than {} elements", Array::MAX_LEN))?;
        let bits = match value {
            "random" => random::numbers(self.seed, at as u64, expected.lane, len),
            _ => vec![literal::number(value, expected.lane)?; len],
        };
        Ok(Array { lane: expected.lane, shape, bits })
    }

    pub fn show(&self, outputs: &[Output], arrays: &[Array]) -> Result<()> {
        let mut named = outputs.iter().map(|output| &output.name).zip(arrays);
        let Some(folder) = &self.save else {
            return output::write(None, named.map(|(name, array)| literal::print(name, array)).join("").as_bytes());
        };
        output::make_folder(folder)?;
        named.try_for_each(|(name, array)| output::write(Some(&folder.join(format!("{name}.npy"))), &npy::write(array)))
    }
}
