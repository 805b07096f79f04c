//! Replaces an operand that its facts confine to few bits by those bits, extended. A wide product and a narrow one
//! then have the same factors, which no solver finds out by itself.

use std::io;

use itertools::{Itertools, iproduct};

use super::{Answer, Solver};
use crate::formula::{Binary, Kind, Query, Role};

impl Solver {
    pub(super) fn by_narrowing(&self, query: &Query) -> io::Result<Answer> {
        let (old, mut formula, mut replaced) = (&query.formula, query.formula.clone(), Vec::new());
        let with_role = |role| query.variables.iter().map(|it| it.0).filter(move |&it| old.role(it) == Some(role));
        if with_role(Role::Fact).next().is_none() {
            return Ok(Answer::Unknown);
        }
        // Facts hold of what is not poison, which is a part of the goal.
        let is_of_poison = |&part: &_| old.cone(part, &mut Default::default()).iter().all(|&it| old.width(it) == 1);
        let known = old.flatten(Binary::And, query.goal).into_iter().filter(is_of_poison);
        let known = known.chain(query.assumptions.iter().copied()).collect_vec();
        for variable in with_role(Role::Input) {
            let cuts = old.nodes().filter(|(_, node)| node.kind == Kind::Extract(0) && node.operands[0] == variable);
            for ((low, _), is_signed) in iproduct!(cuts.sorted_by_key(|(_, node)| node.width), [false, true]) {
                let extended = formula.resized(low, old.width(variable), is_signed);
                let is_wider = formula.differ(variable, extended);
                if matches!(self.decide_plainly(&Query::new(&formula, is_wider, &known))?, Answer::Impossible) {
                    let narrow = formula.variable(old.width(low), Role::Input);
                    replaced.push((variable, formula.resized(narrow, old.width(variable), is_signed)));
                    break;
                }
            }
        }
        let is_proved =
            !replaced.is_empty() && matches!(self.decide_plainly(&query.with(formula, &replaced))?, Answer::Impossible);
        Ok(if is_proved { Answer::Impossible } else { Answer::Unknown })
    }
}
