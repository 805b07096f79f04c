//! Writes terms out with their inferred types, and notes for `check` what must hold of those types.

use itertools::Itertools;

use super::Elaborator;
use super::fold::MAX_DEPTH;
use super::scope::Env;
use super::terms::Draft;
use super::unit::{NodeId, NodeKind};
use super::value::{Kind, Value, int};
use crate::check::{Demand, Requirement, Use};
use crate::diagnostics::{Outcome, Place, Problem, counted};
use crate::model::{Application, Body, Builtin, CoreOp, Datum, Expr, Slot, Statement, Term};
use crate::syntax::ast;

/// What the terms written so far require.
#[derive(Default)]
pub struct Requirements {
    pub all: Vec<Requirement>,
    /// The index and the vector type of each comprehension around the term at hand.
    lanes: Vec<(Slot, Expr)>,
    depth: usize,
}

impl Requirements {
    pub fn add(&mut self, demand: Demand, place: &Place) {
        self.all.push(Requirement { demand, lanes: self.lanes.clone(), place: place.clone() });
    }

    fn same_type(&mut self, found: &Expr, wanted: &Expr, place: &Place) {
        if found != wanted {
            self.add(Demand::Type { found: found.clone(), wanted: wanted.clone() }, place);
        }
    }
}

impl Elaborator<'_> {
    /// A block that must give values of the types `results`, because `owner` does.
    pub(super) fn typed_body(
        &mut self,
        env: &Env,
        block: &ast::Block,
        results: &[Expr],
        owner: &str,
    ) -> Outcome<(Body, Vec<Requirement>)> {
        self.unit.allows_terms = true;
        let draft = self.draft(env, block);
        self.unit.allows_terms = false;
        let draft = draft?;
        expect_results(&draft, results.len(), owner)?;
        for (&node, ty) in draft.results.iter().zip(results) {
            let ty = self.unit.solver.variable(Some(ty.clone()));
            self.unify_node(node, ty);
        }
        self.solve(&draft.place)?;
        let mut requirements = Requirements::default();
        let body = self.lower_body(&draft, &mut requirements)?;
        for ((term, wanted), &node) in body.results.iter().zip(results).zip(&draft.results) {
            term.ty().inspect(|found| requirements.same_type(found, wanted, &self.unit.nodes[node].place));
        }
        Ok((body, requirements.all))
    }

    pub(super) fn lower_body(&mut self, draft: &Draft, requirements: &mut Requirements) -> Outcome<Body> {
        let mut body = Body::default();
        for &(slot, node) in &draft.statements {
            body.statements.push(Statement { slot, term: self.lower(node, requirements)? });
        }
        body.results = draft.results.iter().map(|&node| self.lower(node, requirements)).try_collect()?;
        Ok(body)
    }

    pub(super) fn lower(&mut self, id: NodeId, requirements: &mut Requirements) -> Outcome<Term> {
        let place = self.unit.nodes[id].place.clone();
        self.spend(4, || place.clone())?;
        if requirements.depth >= MAX_DEPTH {
            return Err(place.error(format!("this term is more than {MAX_DEPTH} deep")));
        }
        requirements.depth += 1;
        let term = self.lower_node(id, &place, requirements);
        requirements.depth -= 1;
        term.iter().for_each(|term| self.sight_term(place.span, term));
        term
    }

    fn lower_node(&mut self, id: NodeId, place: &Place, requirements: &mut Requirements) -> Outcome<Term> {
        let node = self.unit.nodes[id].clone();
        let known = |variable| self.unit.solver.known(variable).cloned().ok_or_else(|| self.not_inferred(id));
        let ty = node.ty.map(known).transpose()?;
        if let Some((&count, ty)) = self.unit.lane_counts.get(&id).zip(ty.as_ref()) {
            requirements.same_type(&Expr::Builtin(Builtin::WithLanes, vec![ty.clone(), int(count as i128)]), ty, place);
        }
        match (node.kind, ty) {
            (NodeKind::Apply { op, operands, immediates }, ty) => {
                let mut spans = operands.iter().map(|&operand| self.unit.nodes[operand].place.span).collect_vec();
                spans.extend(immediates.iter().map(|(_, span)| span));
                let operands: Vec<Term> = operands.iter().map(|&node| self.lower(node, requirements)).try_collect()?;
                let immediates: Vec<Expr> =
                    immediates.iter().map(|(value, _)| self.typed_constant(value, ty.as_ref(), place)).try_collect()?;
                let types = operands.iter().filter_map(Term::ty).cloned().collect();
                let results = ty.iter().cloned().collect();
                let demand = Demand::Use(Use { op, operands: types, immediates: immediates.clone(), results, spans });
                requirements.add(demand, place);
                Ok(Term::Apply(Application { op, operands, immediates, ty }))
            }
            (NodeKind::Value(slot), Some(ty)) => {
                let declared = known(self.unit.values[slot].ty)?;
                requirements.same_type(&declared, &ty, place);
                Ok(Term::Value { slot, ty })
            }
            (NodeKind::Lanes { index, lane, count }, Some(ty)) => {
                requirements.lanes.push((index, ty.clone()));
                let lane = self.lower(lane, requirements);
                requirements.lanes.pop();
                let lane = Box::new(lane?);
                let built = Expr::Builtin(Builtin::WithLanes, lane.ty().cloned().into_iter().chain([count]).collect());
                requirements.same_type(&built, &ty, place);
                lane.ty().inspect(|found| {
                    requirements.same_type(found, &Expr::Builtin(Builtin::Element, vec![ty.clone()]), place)
                });
                Ok(Term::Lanes { index, lane, ty })
            }
            (_, None) => Err(place.error("expected a value, but this has no result")),
        }
    }

    /// An immediate, with each float in it turned into the bits that it has at type `ty`.
    pub(super) fn typed_constant(&mut self, value: &Value, ty: Option<&Expr>, place: &Place) -> Outcome<Expr> {
        match (value, ty) {
            (Value::Float(text), Some(ty)) => {
                let text = Expr::Literal(Datum::Text((**text).into()));
                self.fold(Expr::Builtin(Builtin::FloatBits, vec![ty.clone(), text]), place)
            }
            (Value::List(lanes), _) => {
                let lane = |lane: &Value| match lane {
                    Value::Float(_) => self.typed_constant(lane, ty, place),
                    _ => self.static_of(lane, Kind::Int, place),
                };
                let lanes = lanes.iter().map(lane).try_collect()?;
                self.fold(Expr::List(lanes), place)
            }
            _ => self.static_of(value, Kind::Unknown, place),
        }
    }

    fn not_inferred(&self, id: NodeId) -> Problem {
        let node = &self.unit.nodes[id];
        let (what, example) = match &node.kind {
            NodeKind::Apply { op, .. } if self.description.ops[*op].core == Some(CoreOp::Const) => {
                ("this constant".to_owned(), "const<T>(...)".to_owned())
            }
            NodeKind::Apply { op, .. } => {
                let name = &self.description.ops[*op].name;
                (format!("this `{name}`"), format!("{name}<T>(...)"))
            }
            _ => ("this value".to_owned(), "op<T>(...)".to_owned()),
        };
        node.place.error(format!("cannot infer the type of {what}")).help(format!("state it, as in `{example}`"))
    }
}

pub fn expect_results(draft: &Draft, wanted: usize, owner: &str) -> Outcome<()> {
    if draft.results.len() == wanted {
        return Ok(());
    }
    let advice = match (draft.results.len(), wanted) {
        (0, _) => "end the block with the result, with no `;` after it",
        (_, 0) => "declare the result, as in `-> (d: i32)`",
        _ => "give one value for each result, as in `(first, second)`",
    };
    let (given, wanted) = (counted(draft.results.len(), "result"), counted(wanted, "result"));
    Err(draft.place.error(format!("this gives {given}, but {owner} has {wanted}")).help(advice))
}
