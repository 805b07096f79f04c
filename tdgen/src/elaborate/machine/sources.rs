//! Defines a source: the register classes and constants that an operand may be.

use std::rc::Rc;

use itertools::Itertools;

use crate::diagnostics::{Outcome, Place};
use crate::elaborate::Elaborator;
use crate::elaborate::names::Space;
use crate::elaborate::scope::Env;
use crate::elaborate::value::Value;
use crate::model::{FunctionId, Source};
use crate::syntax::ast;

/// Each class multiplies the forms of an op.
const MAX_CLASSES: usize = 3;

impl Elaborator<'_> {
    pub fn define_source(&mut self, env: &Env, written: &ast::Record, members: &[ast::Expr]) -> Outcome<()> {
        let name = self.value_name(env, &written.name)?;
        let source = self.source(env, &name, written, members).map(|source| Value::Source(Rc::new(source)));
        self.define_outcome(Space::Value, env, &name, source)
    }

    fn source(&mut self, env: &Env, name: &ast::Word, written: &ast::Record, members: &[ast::Expr]) -> Outcome<Source> {
        let class = |member| self.argument(env, member).and_then(|(class, place)| self.register_class(&class, &place));
        let classes: Vec<_> = members.iter().map(class).try_collect()?;
        let initial = |&class| self.description.initial(class);
        if classes.len() > MAX_CLASSES || !classes.iter().map(initial).chain([Some('k')]).all_unique() {
            let problem = env.error(
                name.span,
                format!("a source has up to {MAX_CLASSES} classes, whose registers differ in their initials"),
            );
            return Err(problem.note("they name the forms of an op, and `k` names a constant"));
        }
        let mut record = self.record(env, name, &written.body);
        let [inline, literal, spelling] =
            ["inline", "literal", "spelling"].map(|field| self.optional(&mut record, field, Self::of_constant));
        self.close_record(record)?;
        Ok(Source { classes, inline, literal, spelling })
    }

    fn of_constant(&mut self, value: &Value, place: &Place) -> Outcome<FunctionId> {
        self.function_of(2, "of a type and a constant", value, place)
    }
}
