//! One call of a function on given data, in a form that the interpreter and a machine can both run.
//!
//! The call is made by a generated function, the caller, which is compiled like any other. So nothing here or in a
//! runner knows a calling convention. The caller takes the address of a table with the address of each region. In the
//! last region it leaves a record for each output: an address, an offset, the sizes and the strides, each of 64 bits.

mod array;
mod caller;
mod launch;

pub use array::Array;
pub use launch::{KernelArgument, Launch};
use tdgen::Description;
use tdgen::model::Type;

use crate::ir::{Argument, Function, Module, Visibility};
use crate::{Error, Program, Result, Stage};
use array::View;

pub const CALLER: &str = "rappel_caller";

pub struct Invocation {
    /// Holds the caller, and a declaration of the function.
    pub caller: Program,
    pub regions: Vec<Region>,
    /// The arguments that are buffers, and then the results.
    pub outputs: Vec<Output>,
}

/// Memory that a runner provides, aligned to at least 64 bytes.
pub struct Region {
    /// As a message calls it.
    pub name: String,
    pub bytes: Vec<u8>,
}

pub struct Output {
    /// `arg0` or `result0`.
    pub name: String,
    pub element: Type,
    pub rank: usize,
}

/// The data that an argument takes: the type of its lanes, and its shape, which ends in a vector's lanes.
pub struct Expected {
    pub lane: Type,
    /// `None` is any size.
    pub shape: Vec<Option<u64>>,
}

impl Expected {
    /// Of each argument of `function`.
    pub fn all(description: &Description, function: &Function) -> Result<Vec<Expected>> {
        let expected = |(at, argument)| {
            let (element, mut shape) = contents(description, function, argument, &format!("argument {at}"))?;
            shape.extend(element.is_vector().then_some(Some(element.lanes.into())));
            Ok(Expected { lane: element.lane(), shape })
        };
        let given = function.workspace().map_or(usize::MAX, |(at, _)| at);
        function.source_arguments.iter().take(given).enumerate().map(expected).collect()
    }

    pub fn admits(&self, shape: &[u64]) -> bool {
        let fits = |(wanted, &size): (&Option<u64>, &u64)| wanted.is_none_or(|wanted| wanted == size);
        shape.len() == self.shape.len() && self.shape.iter().zip(shape).all(fits)
    }
}

/// The type of the elements of an argument or result, and their shape.
fn contents(
    description: &Description,
    function: &Function,
    argument: &Argument,
    name: &str,
) -> Result<(Type, Vec<Option<u64>>)> {
    let found = match argument {
        Argument::Value(ty) => Some((description.underlying(*ty), Vec::new())),
        // Memory packs such lanes, while an array gives each its own bytes.
        Argument::Buffer { element, .. } | Argument::Descriptor { element, .. }
            if element.is_vector() && array::stored(*element) != *element =>
        {
            None
        }
        Argument::Buffer { element, shape } => Some((*element, shape.iter().copied().map(Some).collect())),
        Argument::Descriptor { element, shape, .. } => Some((*element, shape.clone())),
        Argument::Opaque => None,
    };
    found.filter(|(element, _)| element.is_int() || element.is_float()).ok_or_else(|| {
        Error::new(&function.location, format!("`{}` cannot be run, for the type of its {name}", function.name))
            .with_note("an entry takes and gives numbers, vectors, and ranked memrefs of them")
    })
}

/// How an array lies in memory as the argument at this position: the type of its elements, their view, and the bytes.
fn lay_out(description: &Description, function: &Function, at: usize, array: &Array) -> Result<(Type, View, Vec<u8>)> {
    let (argument, name) = (&function.source_arguments[at], format!("argument {at}"));
    let (element, shape) = contents(description, function, argument, &name)?;
    let refuse = |why| Error::new(&function.location, format!("{name} cannot be laid out: {why}"));
    let view = View::of(argument, &array.shape[..shape.len()]).map_err(refuse)?;
    let bytes = array.scatter(element, &view).map_err(refuse)?;
    Ok((element, view, bytes))
}

impl Invocation {
    /// Needs an array that fits each of `Expected::all`. The caller calls the symbol `callee`.
    pub fn new(description: &Description, function: &Function, callee: &str, arrays: &[Array]) -> Result<Invocation> {
        let mut builder = caller::Builder::new(description, function);
        let (mut regions, mut outputs) = (Vec::new(), Vec::new());
        for (at, (argument, array)) in function.source_arguments.iter().zip(arrays).enumerate() {
            let (element, view, bytes) = lay_out(description, function, at, array)?;
            builder.pass(argument, regions.len(), &view);
            regions.push(Region { name: format!("argument {at}"), bytes });
            if !matches!(argument, Argument::Value(_)) {
                outputs.push(Output { name: format!("arg{at}"), element, rank: view.sizes.len() });
            }
        }
        for (at, result) in function.source_results.iter().enumerate() {
            let name = format!("result {at}");
            let (element, shape) = contents(description, function, result, &name)?;
            regions.push(Region { name, bytes: vec![0; array::element_bytes(element)] });
            outputs.push(Output { name: format!("result{at}"), element, rank: shape.len() });
        }
        let words: usize = outputs.iter().map(Output::record_words).sum();
        regions.push(Region { name: "the records of the outputs".into(), bytes: vec![0; 8 * words] });
        let module = Module { functions: builder.finish(callee).into(), ..Module::default() };
        Ok(Invocation { caller: Program::new(description, module, Stage::Import)?, regions, outputs })
    }

    /// Refuses a function, as `stage` has left it, that does not take what this passes. Only an edit makes one.
    pub fn check_callee(&self, description: &Description, function: &Function, stage: Stage) -> Result<()> {
        let declared = self.caller.module.functions.iter().filter(|it| it.is_declaration());
        let functions = declared.map(|it| Function { visibility: Visibility::Public, ..it.clone() }).collect();
        let mut called = Program { module: Module { functions, ..Module::default() }, stage: Stage::Import };
        called.advance(description, stage.min(Stage::Legalize))?;
        let agree = |a: &[Type], b: &[Type]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b || a.is_pointer() && b.is_pointer())
        };
        let fits = |it: &Function| {
            agree(&it.signature.parameters, &function.signature.parameters)
                && agree(&it.signature.results, &function.signature.results)
        };
        if called.module.functions.iter().all(fits) {
            return Ok(());
        }
        Err(Error::new(
            &function.location,
            format!("the signature of `{}` does not fit its `rappel.source`", function.name),
        )
        .with_note("a function is called by that type, so an edit must change both"))
    }
}

impl Output {
    pub fn record_words(&self) -> usize {
        2 + 2 * self.rank
    }

    /// How far apart two elements lie in memory.
    pub fn element_bytes(&self) -> usize {
        array::element_bytes(self.element)
    }

    /// Where each element lies, in row-major order. `None` if there are too many for an array.
    pub fn addresses(&self, record: &[i64]) -> Option<impl Iterator<Item = u64> + use<>> {
        let (base, view) = self.view(record)?;
        let step = self.element_bytes() as i64;
        Some(view.positions()?.map(move |position| base.wrapping_add(position.wrapping_mul(step)) as u64))
    }

    /// Takes the bytes of each element, in the order of `addresses`.
    pub fn array(&self, record: &[i64], bytes: &[u8]) -> Option<Array> {
        Array::gather(self.element, self.view(record)?.1.sizes, bytes)
    }

    /// How many bytes at the start of an element hold its value.
    pub fn used_bytes(&self) -> usize {
        let ty = if self.element.is_vector() { array::stored(self.element) } else { self.element };
        ty.bytes() as usize
    }

    fn view(&self, record: &[i64]) -> Option<(i64, View)> {
        let [base, offset, rest @ ..] = record else { return None };
        let (sizes, strides) = rest.split_at_checked(self.rank)?;
        let sizes = sizes.iter().map(|&size| size.try_into().ok()).collect::<Option<_>>()?;
        Some((*base, View { offset: *offset, sizes, strides: strides.to_vec() }))
    }
}
