//! Replaces a described op that has regions by its meaning, with a copy of a region wherever the meaning runs it.
//!
//! Leaves plain blocks. The ops of the meaning and of the regions stay what they are.

use std::mem;

use rustc_hash::FxHashSet;
use tdgen::generate::mlir_type;
use tdgen::model::{Builder, CoreOp, Datum, Environment, IllTyped, OpId, Type};

use super::function::{Importer, Parts};
use super::refuse;
use crate::ir::Value;
use crate::mlir::Operation;
use crate::{Error, Result};

/// Copies of regions inside copies of regions multiply, and so do meanings that use each other.
const MAX_REGION_OPS: usize = 1 << 20;

enum Failure {
    IllTyped,
    Refused(Error),
}

impl From<IllTyped> for Failure {
    fn from(_: IllTyped) -> Failure {
        Failure::IllTyped
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Refused(error)
    }
}

struct Expander<'i, 'a, 'd> {
    importer: &'i mut Importer<'a, 'd>,
    /// The op whose regions the meaning runs.
    owner: Operation<'d>,
}

impl<'d> Importer<'_, 'd> {
    pub fn op_with_regions(
        &mut self,
        op: Operation<'d>,
        id: OpId,
        operands: &[Value],
        immediates: &[Datum],
        results: &[Type],
    ) -> Result<Parts> {
        Expander { importer: self, owner: op }.apply(id, operands, immediates, results).map_err(|it| match it {
            Failure::IllTyped => refuse(op, "it needs a `means` that holds at these types"),
            Failure::Refused(error) => error,
        })
    }
}

impl<'d> Expander<'_, '_, 'd> {
    fn apply(
        &mut self,
        id: OpId,
        operands: &[Value],
        immediates: &[Datum],
        results: &[Type],
    ) -> Result<Parts, Failure> {
        let description = self.importer.context.description;
        let (op, types) = (&description.ops[id], self.importer.code.types(operands));
        let statics = op.signature.bind(description, &types, immediates, results).ok_or(IllTyped)?;
        self.spend(1)?;
        match (op.core, operands, immediates) {
            (Some(CoreOp::RegionCall), _, [region]) => self.run(region, operands, results),
            (Some(CoreOp::RegionEach | CoreOp::RegionLoop), [count, start @ ..], [body]) => {
                let range = self.importer.code.range_to(*count);
                let open = self.importer.code.open_loop(range, start);
                let repeats = mem::replace(&mut self.importer.repeats, true);
                let next = self.run(body, &[&[open.counter], &open.carried[..]].concat(), results)?;
                self.importer.repeats = repeats;
                Ok(self.importer.code.close_loop(open, &next))
            }
            (Some(CoreOp::RegionIf), &[condition], sides) => {
                let code = &mut self.importer.code;
                let (arms, exit) = ([code.new_block(&[]), code.new_block(&[])], code.new_block(results));
                code.branch(condition, (arms[0], &[]), (arms[1], &[]));
                for (arm, side) in arms.into_iter().zip(sides) {
                    self.importer.code.enter(arm);
                    let given = self.run(side, &[], results)?;
                    self.importer.code.jump(exit, &given);
                }
                Ok(self.importer.code.enter(exit))
            }
            _ if op.signature.regions.is_empty() => {
                Ok(self.importer.code.build(id, operands, immediates, results.first().copied())?.into_iter().collect())
            }
            _ => {
                let meaning = op.meaning_at(description, &statics).ok_or(IllTyped)?;
                Ok(Parts::from_slice(&meaning.instantiate(description, Environment::new(statics, operands), self)?))
            }
        }
    }

    fn spend(&mut self, ops: usize) -> Result<()> {
        self.importer.region_ops += ops;
        match self.importer.region_ops <= MAX_REGION_OPS {
            true => Ok(()),
            false => Err(refuse(self.owner, format!("a function's regions unfold to at most {MAX_REGION_OPS} ops"))),
        }
    }

    /// Reads the region at this position, and gives what it yields.
    fn run(&mut self, position: &Datum, arguments: &[Value], results: &[Type]) -> Result<Parts, Failure> {
        let owner = self.owner;
        let position = position.int().and_then(|position| usize::try_from(position).ok());
        let region = position.and_then(|position| owner.regions().get(position).copied()).ok_or(IllTyped)?;
        let block = region.entry().ok_or_else(|| refuse(owner, "its region is empty"))?;
        let mut ops: Vec<Operation> = block.operations().collect();
        // Stock MLIR wants a terminator of its own after the `core.yield`.
        ops.pop_if(|last| last.name() == "ub.unreachable");
        self.spend(ops.len())?;
        refuse_early_uses(&ops)?;
        let end = ops.pop().filter(|end| end.name() == "core.yield");
        let end = end.ok_or_else(|| refuse(owner, "its region must be one block that ends in `core.yield`"))?;

        let wanted = self.importer.code.types(arguments);
        self.expect(owner, "take", &self.importer.plain_types(owner, &block.arguments())?, &wanted)?;
        self.expect(end, "give", &self.importer.plain_types(end, &end.operands())?, results)?;
        self.importer.define(&block.arguments(), arguments);
        self.importer.read_ops(&ops)?;
        self.importer.code.location = owner.location();
        Ok(self.importer.flattened(&end.operands()))
    }

    fn expect(&self, at: Operation, verb: &str, found: &[Type], wanted: &[Type]) -> Result<()> {
        if found == wanted {
            return Ok(());
        }
        let wanted = itertools::join(wanted.iter().map(|&ty| mlir_type(self.importer.context.description, ty)), ", ");
        Err(at.error(format!("this region of `{}` must {verb} ({wanted})", self.owner.name())))
    }
}

/// MLIR does not check the order of definitions in the regions of an op that it does not know.
fn refuse_early_uses(ops: &[Operation]) -> Result<()> {
    let mut pending: FxHashSet<_> = ops.iter().flat_map(|op| op.results()).collect();
    for op in ops {
        let mut early = None;
        op.walk(&mut |user| early = early.or(user.operands().iter().any(|it| pending.contains(it)).then_some(user)));
        if let Some(user) = early {
            return Err(user.error("an operand is used before its definition"));
        }
        op.results().iter().for_each(|result| _ = pending.remove(result));
    }
    Ok(())
}

impl Builder for Expander<'_, '_, '_> {
    type Value = Value;
    type Error = Failure;

    fn build(
        &mut self,
        op: OpId,
        operands: &[Value],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Result<Option<Value>, Failure> {
        Ok(self.apply(op, operands, immediates, result.as_slice())?.pop())
    }
}
