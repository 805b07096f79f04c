//! Defines the rows of a `legalize` table, once for each op that it lists and in that op's own terms.

use strum::VariantNames;

use super::Elaborator;
use super::fold::conjuncts;
use super::scope::Env;
use super::value::{Kind, Value};
use crate::check::{Claim, Role};
use crate::diagnostics::{Outcome, either};
use crate::model::{Action, Expr, Extension, LegalizeRow, OpId};
use crate::syntax::ast;

const ACTIONS: [(&str, Action); 4] =
    [("widen", Action::Widen), ("split", Action::Split), ("scalarize", Action::Scalarize), ("expand", Action::Expand)];

impl Elaborator<'_> {
    pub(super) fn legalize(&mut self, env: &Env, listed: &[ast::Expr], rows: &[ast::Row]) -> Outcome<()> {
        for expr in listed {
            self.unit = Default::default();
            let op = |value: &Value| if let Value::Op(op) = value { Some(*op) } else { None };
            let ops = self.argument(env, expr).and_then(|(value, place)| self.each_of(&value, "an op", &place, op));
            for op in self.report(ops).unwrap_or_default() {
                let env = env.expanded(expr.span, format!("for `{}`", self.description.ops[op].name))?;
                for row in rows {
                    self.spend(super::ITEM_STEPS, || env.place(row.span))?;
                    let row = self.row(&env, op, row);
                    if let Some(row) = self.report(row) {
                        self.description.legalize.push(row);
                    }
                }
            }
        }
        Ok(())
    }

    fn row(&mut self, env: &Env, op: OpId, row: &ast::Row) -> Outcome<LegalizeRow> {
        let signature = self.description.ops[op].signature.clone();
        let mut env = env.clone();
        for (name, value) in self.open_signature(&signature, row.span) {
            // A result's name would only hide a useful one.
            if !matches!(&value, Value::Port(port) if port.operand.is_none()) {
                env.bind(&name, value);
            }
        }
        let guard = row.guard.as_ref().map(|guard| self.condition(&env, guard, &signature)).transpose()?;
        let name = format!("`{}`", self.description.ops[op].name);
        let action = match &row.action {
            ast::Action::Named(word) => named_action(&env, word)?,
            ast::Action::Promote(word) => Action::Promote(word.text.parse().map_err(|_| {
                let problem = env.error(word.span, format!("unknown extension `{}`", word.text));
                problem.help(format!("follow `promote` with {}", either(Extension::VARIANTS)))
            })?),
            ast::Action::Call(callee) => Action::Call(self.static_expr(&env, callee, Kind::Text)?),
            ast::Action::Replace(block) => {
                let results: Vec<Expr> = signature.results.iter().map(|result| result.ty.clone()).collect();
                let (body, required) = self.typed_body(&env, block, &results, &name)?;
                let mut claim =
                    Claim { role: Role::Row, ..Claim::over(&signature, self.unit.static_names(), required) };
                claim.guards.extend(guard.clone().into_iter().flat_map(conjuncts));
                self.subjects.claims.push(claim);
                Action::Replace(body.into())
            }
        };
        Ok(LegalizeRow { dialect: self.current, op, guard, action, origin: self.origin(row.span) })
    }
}

fn named_action(env: &Env, word: &ast::Word) -> Outcome<Action> {
    let names = ACTIONS.map(|(name, _)| name);
    let found = ACTIONS.into_iter().find(|(name, _)| *name == &*word.text).map(|(_, action)| action);
    found.ok_or_else(|| {
        let problem = env.error(word.span, format!("unknown row `{}`", word.text)).suggest(&word.text, names);
        problem.note(format!("a row is {}, `promote EXTENSION`, `call \"name\"` or `=> term`", names.join(", ")))
    })
}
