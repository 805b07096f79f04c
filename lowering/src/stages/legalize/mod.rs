//! Rewrites each op until selection covers it.
//!
//! Takes `core` ops at any type. Leaves legal ops on types that registers hold, with pointers turned into integers and
//! signatures spelled out in registers. A value of any other type becomes its parts, as `Description::layout` says.
//! What to do with an op comes from the `legalize` tables; the ops that only move bits around are taken apart here.

mod actions;
mod atomics;
mod bits;
mod booleans;
mod calls;
pub mod coverage;
mod estimate;
mod exchange;
mod feature_sets;
mod lanes;
mod legalizer;
mod logical;
mod masks;
mod memory;
mod refusals;
mod spaces;
mod weave;

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rayon::prelude::*;
use smallvec::SmallVec;
use tdgen::model::{CoreOp, Type, few};

pub use self::estimate::Estimator;
pub use self::legalizer::Tables;
use self::legalizer::{Legalizer, Parts, Stuck};
use crate::ir::{Block, BlockData, Edge, Function, Inst, Module, Terminator, Value};
use crate::{Activity, Error, Hooks, Result, Stage};

pub fn run(tables: &Tables, module: &mut Module, hooks: &Hooks) -> Result<()> {
    let description = tables.description();
    exchange::run(description, module)?;
    let globals = module.globals.iter().map(|global| (&*global.name, global)).collect();
    let called =
        module.functions.par_iter_mut().map(|function| legalize(tables, &globals, function, hooks)).collect::<Vec<_>>();
    let mut library = IndexMap::new();
    for function in called.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        library.entry(function.name.clone()).or_insert(function);
    }
    for (name, function) in library {
        match module.function(&name) {
            None if module.globals.iter().all(|global| global.name != name) => module.functions.push(function),
            Some(own) if own.is_declaration() && own.signature == function.signature => {}
            _ => {
                let message = format!("this op calls the library's `{name}`, but the module has its own `{name}`");
                return Err(Error::new(&function.location, message).with_note("rename the module's"));
            }
        }
    }
    Ok(())
}

/// Returns a declaration of each library function that the function now calls.
fn legalize(
    tables: &Tables,
    globals: &logical::Globals,
    function: &mut Function,
    hooks: &Hooks,
) -> Result<Vec<Function>> {
    let _activity = Activity::of(Stage::Legalize).enter_function(&function.name);
    atomics::expand(tables, function);
    function.sort_blocks();
    logical::run(tables, globals, function)?;
    booleans::pass_as_bytes(tables.description(), function);
    masks::widen(tables.description(), function);
    let mut pass = Pass {
        source: function,
        legalizer: Legalizer::new(tables, function),
        parts: function.value_map(),
        result_area: None,
    };
    pass.legalizer.taken_rows = hooks.journal.map(|_| Vec::new());
    pass.signature().map_err(|_| {
        let what = format!("the signature of `{}`", function.name);
        refusals::of_types(tables.description(), &function.signature.parameters, &what, &function.location)
    })?;
    for (block, data) in function.blocks.iter() {
        pass.block(block, data)?;
    }
    if let Some((journal, rows)) = hooks.journal.zip(pass.legalizer.taken_rows.take()) {
        journal.add_rows(tables.description(), rows);
    }
    let (legal, library) = pass.legalizer.finish();
    *function = legal;
    function.remove_unused(tables.description());
    Ok(library)
}

struct Pass<'a, 'd> {
    source: &'a Function,
    legalizer: Legalizer<'a, 'd>,
    parts: SecondaryMap<Value, Option<Parts>>,
    /// The parameter that points to memory for the results, if they do not fit in registers.
    result_area: Option<Parts>,
}

impl Pass<'_, '_> {
    fn signature(&mut self) -> Result<(), Stuck> {
        let (signature, in_memory) = self.legalizer.signature(&self.source.signature)?;
        self.legalizer.function.signature = signature;
        self.result_area = in_memory.then(|| self.legalizer.fresh(Type::PTR)).transpose()?;
        Ok(())
    }

    fn block(&mut self, block: Block, data: &BlockData) -> Result<()> {
        let description = self.legalizer.description;
        let mut parameters: Vec<Value> = Vec::new();
        parameters.extend(self.result_area.iter().filter(|_| block == Block::ENTRY).flat_map(|area| &area.values));
        for &parameter in &data.parameters {
            let ty = self.source.values[parameter];
            let parts = self.parameter(block, ty, &mut parameters).map_err(|_| {
                refusals::of_types(description, &[ty], &format!("`{}`", description.type_name(ty)), &data.location)
            })?;
            self.parts[parameter] = Some(parts);
        }
        self.legalizer.reserve(2 * data.insts.len());
        for inst in &data.insts {
            self.legalizer.start(&inst.location);
            self.inst(inst).map_err(|_| refusals::of_inst(description, self.source, inst))?;
        }
        self.legalizer.start(&data.location);
        let terminator = self.terminator(&data.terminator);
        let terminator =
            terminator.map_err(|_| Error::new(&data.location, "the target cannot pass these values on"))?;
        let insts = self.legalizer.take_insts();
        self.legalizer.function.blocks.push(BlockData {
            parameters,
            insts,
            terminator,
            location: data.location.clone(),
        });
        Ok(())
    }

    /// Adds the registers of a parameter to the block's. Those of the function may come as other types than they hold.
    fn parameter(&mut self, block: Block, ty: Type, parameters: &mut Vec<Value>) -> Result<Parts, Stuck> {
        let mut parts = self.legalizer.fresh(ty)?;
        for value in &mut parts.values {
            let function = &mut self.legalizer.function;
            let (held, passed) = (function.values[*value], function.signature.parameters.get(parameters.len()));
            parameters.push(*value);
            if let Some(&passed) = passed.filter(|&&passed| block == Block::ENTRY && passed != held) {
                function.values[*value] = passed;
                *value = self.legalizer.passed_as(*value, held)?;
            }
        }
        Ok(parts)
    }

    fn of(&self, values: &[Value]) -> Result<SmallVec<[Parts; 3]>, Stuck> {
        let parts: SmallVec<_> = few(values.iter().map_while(|&value| self.parts[value].clone()));
        if parts.len() == values.len() { Ok(parts) } else { Err(Stuck) }
    }

    fn inst(&mut self, inst: &Inst) -> Result<(), Stuck> {
        let (operands, results) = (self.of(&inst.operands)?, self.source.types(&inst.results));
        let results: SmallVec<[Parts; 1]> = match self.legalizer.description.ops[inst.op].core {
            Some(call @ (CoreOp::Call | CoreOp::CallIndirect)) => {
                self.legalizer.call(call, &operands, &inst.immediates, &results)?.into()
            }
            Some(CoreOp::Assembly) => self.legalizer.assembly(&operands, &inst.immediates, &results)?.into(),
            _ if results.len() > 1 => return Err(Stuck),
            _ if let Some(done) = self.legalizer.in_spaces(self.source, inst, &operands) => few(done?),
            _ => {
                let result = results.first().map(|&ty| self.legalizer.without_pointer(ty));
                few(self.legalizer.apply(inst.op, &operands, &inst.immediates, result)?)
            }
        };
        inst.results.iter().zip(results).for_each(|(&value, parts)| self.parts[value] = Some(parts));
        Ok(())
    }

    fn terminator(&mut self, terminator: &Terminator) -> Result<Terminator, Stuck> {
        let flat =
            |values: &[Value]| Ok::<Vec<Value>, Stuck>(self.of(values)?.into_iter().flat_map(|it| it.values).collect());
        let edge = |edge: &Edge| Ok::<_, Stuck>(Edge { block: edge.block, arguments: flat(&edge.arguments)? });
        Ok(match terminator {
            Terminator::Jump(to) => Terminator::Jump(edge(to)?),
            Terminator::Branch(condition, [yes, no]) => match flat(&[*condition])?[..] {
                [condition] if self.legalizer.function.values[condition] == Type::I1 => {
                    Terminator::Branch(condition, [edge(yes)?, edge(no)?])
                }
                _ => return Err(Stuck),
            },
            Terminator::Return(values) => {
                let values = flat(values)?;
                match &self.result_area {
                    Some(area) => {
                        self.legalizer.store_results(area, &values).map(|()| Terminator::Return(Vec::new()))?
                    }
                    None => {
                        let types = self.legalizer.function.signature.results.clone();
                        Terminator::Return(self.legalizer.all_passed_as(&values, &types)?)
                    }
                }
            }
            Terminator::Unreachable => Terminator::Unreachable,
        })
    }
}
