//! Follows one lane through shuffles and lookups whose picks are immediates. Only the picks that it meets on its way
//! are taken value by value, and in each case both sides fold to the lane that they name.

use std::io;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cases::allowed_values;
use super::{Answer, Solver};
use crate::formula::{Binary, Formula, Id, Kind, Query, Role};

const MAX_PICK_BITS: u32 = 8;
/// How many picks one lane may meet.
const MAX_DEPTH: usize = 2;
/// With fewer choices in it, z3 is quicker.
const MIN_CHOICES: usize = 24;

impl Solver {
    pub(super) fn by_picks(&self, query: &Query) -> io::Result<Answer> {
        let choices = query.formula.nodes().filter(|(_, node)| node.kind == Kind::Choose).count();
        let formula = query.formula.clone();
        let mut follower = Follower { query, formula, chosen: Vec::new(), copies: FxHashMap::default() };
        let is_impossible = choices >= MIN_CHOICES && follower.rules_out(self, &mut FxHashMap::default())?;
        Ok(if is_impossible { Answer::Impossible } else { Answer::Unknown })
    }
}

struct Follower<'q> {
    query: &'q Query,
    /// The query's, with the terms of each case added.
    formula: Formula,
    chosen: Vec<(Id, u128)>,
    /// What each term is in the case at hand, or the pick that it waits for.
    copies: FxHashMap<Id, Result<Id, Id>>,
}

impl Follower<'_> {
    fn rules_out(&mut self, solver: &Solver, allowed: &mut FxHashMap<Id, Vec<u128>>) -> io::Result<bool> {
        let query = self.query;
        self.copies.clear();
        match self.copy(query.goal) {
            Ok(goal) if self.formula.value(goal) == Some(0) => Ok(true),
            Ok(_) if self.chosen.is_empty() => Ok(false),
            Ok(goal) => {
                let assumptions: Vec<Id> = query.assumptions.iter().filter_map(|&it| self.copy(it).ok()).collect();
                solver.is_plainly_impossible(&Query::new(&self.formula, goal, &assumptions))
            }
            Err(_) if self.chosen.len() == MAX_DEPTH => Ok(false),
            Err(pick) => {
                let all = 0..1 << query.formula.width(pick);
                for value in allowed.entry(pick).or_insert_with(|| allowed_values(query, pick, all)).clone() {
                    self.chosen.push((pick, value));
                    if !self.rules_out(solver, allowed)? {
                        return Ok(false);
                    }
                    self.chosen.pop();
                }
                Ok(true)
            }
        }
    }

    fn copy(&mut self, id: Id) -> Result<Id, Id> {
        if let Some(&known) = self.copies.get(&id) {
            return known;
        }
        let copy = self.copy_anew(id);
        self.copies.insert(id, copy);
        copy
    }

    fn copy_anew(&mut self, id: Id) -> Result<Id, Id> {
        let node = &self.query.formula[id];
        match (&node.kind, &node.operands[..]) {
            (Kind::Variable(_, Role::Immediate), _) if node.width <= MAX_PICK_BITS => {
                let &(_, value) = self.chosen.iter().find(|it| it.0 == id).ok_or(id)?;
                return Ok(self.formula.constant(node.width, value));
            }
            (_, []) => return Ok(id),
            (Kind::Choose, &[condition, yes, no]) => {
                let condition = self.copy(condition)?;
                if let Some(truth) = self.formula.value(condition) {
                    return self.copy(if truth == 1 { yes } else { no });
                }
            }
            (&Kind::Binary(op @ (Binary::And | Binary::Or)), operands) if node.width == 1 => {
                let settled = self.formula.truth(op == Binary::Or);
                if operands.iter().any(|&operand| self.copy(operand) == Ok(settled)) {
                    return Ok(settled);
                }
            }
            _ => {}
        }
        let operands: SmallVec<[Id; 3]> = node.operands.iter().map(|&it| self.copy(it)).collect::<Result<_, _>>()?;
        Ok(self.formula.apply(&node.kind, node.width, &operands))
    }
}
