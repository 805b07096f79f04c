//! `override`: changes what an op or a target that is defined already costs, needs and runs with.

use crate::diagnostics::{Outcome, Problem, Span};
use crate::elaborate::Elaborator;
use crate::elaborate::scope::Env;
use crate::elaborate::value::Value;
use crate::model::OpId;
use crate::syntax::ast::{self, Entry, Word};

impl Elaborator<'_> {
    pub fn override_ops(&mut self, env: &Env, span: Span, listed: &[ast::Expr], body: &[Entry]) -> Outcome<()> {
        let mut fields = self.record(env, &Word { text: "override".into(), span }, body);
        let record = &mut fields;
        let [cost, latency, size] =
            ["cost", "latency", "size"].map(|name| self.optional(record, name, Self::known_u32));
        let requires = self.optional(record, "requires", Self::features).unwrap_or_default();
        self.close_record(fields)?;
        self.unit.own_ops_first = true;
        for expr in listed {
            let ops = self.overridden_ops(env, expr);
            for id in self.report(ops).unwrap_or_default() {
                let op = &mut self.description.ops[id];
                op.cost = cost.unwrap_or(op.cost);
                op.latency = latency.unwrap_or(op.latency);
                op.size = size.unwrap_or(op.size);
                op.requires.0 |= requires.0;
            }
        }
        Ok(())
    }

    fn overridden_ops(&mut self, env: &Env, expr: &ast::Expr) -> Outcome<Vec<OpId>> {
        let (value, place) = self.argument(env, expr)?;
        let ops = self.each_of(&value, "an op", &place, |it| if let Value::Op(op) = it { Some(*op) } else { None })?;
        match ops.iter().find(|&&op| self.description.ops[op].asm.is_none()) {
            Some(&op) => Err(place
                .error(format!("`{}` is no instruction", self.description.op_name(op)))
                .help("name the instructions that compute it; `rappel gen rules` lists them")),
            None => Ok(ops),
        }
    }

    pub fn override_target(&mut self, env: &Env, written: &ast::Record) -> Outcome<()> {
        let name = self.identifier(env, &written.name)?;
        let targets = &self.description.targets;
        let Some(at) = targets.iter().rposition(|target| *target.name == *name.text) else {
            let problem = env.error(name.span, format!("unknown target `{}`", name.text));
            let problem = problem.suggest(&name.text, targets.iter().map(|target| target.name.as_str()));
            return Err(if self.incomplete { Problem::SILENT } else { problem });
        };
        let mut fields = self.record(env, &name, &written.body);
        let record = &mut fields;
        let features = self.optional(record, "features", Self::features).unwrap_or_default();
        let preamble = self.optional(record, "preamble", Self::known_text);
        let commands = ["assemble", "link", "run", "validate"].map(|field| self.optional(record, field, Self::command));
        self.close_record(fields)?;

        let target = &mut self.description.targets[at];
        target.features.0 |= features.0;
        target.preamble = preamble.unwrap_or_else(|| target.preamble.clone());
        let stated = [&mut target.assemble, &mut target.link, &mut target.run, &mut target.validate];
        for (old, new) in stated.into_iter().zip(commands) {
            *old = new.unwrap_or_else(|| old.clone());
        }
        self.overridden_target = Some(at);
        Ok(())
    }
}
