//! Finds a construct's clauses among its operands and block arguments, and refuses those that are not supported.

use crate::Result;
use crate::mlir::{Operation, Value};
use crate::stages::import::refuse;

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Clause {
    Allocate,
    Chunk,
    Copyprivate,
    HasDeviceAddr,
    HostEval,
    If,
    InReduction,
    Linear,
    Map,
    NumTeams,
    NumThreads,
    Private,
    Reduction,
    ThreadLimit,
    /// It changes no result where constructs run in order, in one memory.
    Hint,
}

use Clause::*;

/// In the order of upstream's groups of operands.
fn clauses_of(op: Operation) -> &'static [Clause] {
    match op.name() {
        "omp.parallel" => &[Allocate, Allocate, If, NumThreads, Private, Reduction],
        "omp.teams" => &[Allocate, Allocate, If, Hint, NumTeams, Private, Reduction, ThreadLimit],
        "omp.single" => &[Allocate, Allocate, Copyprivate, Private],
        "omp.wsloop" => &[Allocate, Allocate, Linear, Linear, Private, Reduction, Chunk],
        "omp.simd" => &[Hint, Hint, Linear, Linear, Hint, Private, Reduction],
        "omp.distribute" => &[Allocate, Allocate, Chunk, Private],
        "omp.target" => &[
            Allocate,
            Allocate,
            Hint,
            Hint,
            HasDeviceAddr,
            HostEval,
            Hint,
            InReduction,
            Hint,
            Map,
            Private,
            ThreadLimit,
        ],
        _ => &[],
    }
}

pub struct Clauses<'d> {
    pub op: Operation<'d>,
    groups: Vec<Vec<Value<'d>>>,
}

/// The variables of its `reduction` clause.
pub fn reduced(op: Operation) -> Vec<Value> {
    Clauses { op, groups: op.operand_groups() }.operands(Reduction).to_vec()
}

impl<'d> Clauses<'d> {
    pub fn of(op: Operation<'d>) -> Result<Self> {
        let clauses = Clauses { op, groups: op.operand_groups() };
        let unsupported = [Allocate, Copyprivate, InReduction, Linear];
        if let Some(clause) = unsupported.into_iter().find(|&clause| !clauses.operands(clause).is_empty()) {
            return Err(refuse(op, format!("its `{clause}` clause is not supported")));
        }
        if op.attribute("ordered").is_some() {
            return Err(refuse(op, "its `ordered` clause is not supported"));
        }
        if ["inscan", "task"].iter().any(|kind| says(op, "reduction_mod", kind)) {
            return Err(refuse(op, "a reduction with a modifier is not supported"));
        }
        Ok(clauses)
    }

    pub fn operands(&self, clause: Clause) -> &[Value<'d>] {
        let at = clauses_of(self.op).iter().position(|&known| known == clause);
        at.and_then(|at| self.groups.get(at)).map_or(&[], |group| group)
    }

    pub fn operand(&self, clause: Clause) -> Option<Value<'d>> {
        self.operands(clause).first().copied()
    }

    /// What stands for the clause's operands inside the construct.
    pub fn arguments(&self, clause: Clause) -> Vec<Value<'d>> {
        let order = [HasDeviceAddr, HostEval, InReduction, Map, Private, Reduction];
        let earlier = order.into_iter().take_while(|&it| it != clause).map(|it| self.operands(it).len()).sum();
        let all = self.op.regions().first().and_then(|region| region.entry()).map(|entry| entry.arguments());
        all.into_iter().flatten().skip(earlier).take(self.operands(clause).len()).collect()
    }
}

/// Whether an enum attribute has this case. Upstream prints some of them in parentheses.
pub fn says(op: Operation, attribute: &str, case: &str) -> bool {
    let words = op.attribute(attribute).map(|value| value.to_string()).unwrap_or_default();
    words.split(['<', '>', '(', ')', ' ']).any(|word| word == case)
}
