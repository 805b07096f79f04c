//! Defines a processor: its pipes, and the timing of each kind of instruction.

use crate::diagnostics::{Outcome, Place};
use crate::elaborate::Elaborator;
use crate::elaborate::scope::Env;
use crate::elaborate::value::Value;
use crate::model::{Cpu, FeatureSet, Kinds, Pipe, Timing};
use crate::syntax::ast;

/// Unrolling works in time linear in this.
const MAX_LOOP_SIZE: u32 = 4096;

/// A row of `timings`, with its pipe still a name.
type Row = (Kinds, u32, String, u32);

impl Elaborator<'_> {
    pub fn define_cpu(&mut self, env: &Env, written: &ast::Record, doc: &str) -> Outcome<()> {
        let name = self.identifier(env, &written.name)?;
        let bit = self.description.features.len();
        self.define_feature(env, &written.name, doc)?;
        let mut fields = self.record(env, &name, &written.body);
        let record = &mut fields;
        let issue_width = self.required(record, "issue_width", Self::positive).unwrap_or(1);
        let loop_size = self.optional(record, "loop_size", Self::loop_size).unwrap_or(0);
        let pipes = self.optional(record, "pipes", Self::pipes).unwrap_or_default();
        let rows = self.optional(record, "timings", Self::timings).unwrap_or_default();
        self.close_record(fields)?;
        let resolve = |(kinds, latency, pipe, busy): Row| match pipes.iter().position(|it| it.name == pipe) {
            Some(pipe) => Ok((kinds, Timing { latency, pipe, busy })),
            None => Err(env.error(name.span, format!("`{}` has no pipe `{pipe}`", name.text))),
        };
        let timings = rows.into_iter().map(resolve).collect::<Outcome<_>>()?;
        self.description.cpus.push(Cpu {
            dialect: self.current,
            name: name.text.to_string(),
            feature: FeatureSet(1_u128.unbounded_shl(bit as u32)),
            issue_width,
            loop_size,
            pipes,
            timings,
        });
        Ok(())
    }

    fn loop_size(&mut self, value: &Value, place: &Place) -> Outcome<u32> {
        let size = Some(self.known_u32(value, place)?).filter(|&size| size <= MAX_LOOP_SIZE);
        size.ok_or_else(|| place.error(format!("a loop may grow to at most {MAX_LOOP_SIZE} instructions")))
    }

    fn pipes(&mut self, value: &Value, place: &Place) -> Outcome<Vec<Pipe>> {
        let rows = self.elements(value, place)?;
        let pipe = |row: &Value| match columns(row) {
            [name, count] => Ok(Pipe { name: self.known_text(name, place)?, count: self.positive(count, place)? }),
            _ => Err(place.error("a pipe is written `(name, count)`")),
        };
        rows.iter().map(pipe).collect()
    }

    fn timings(&mut self, value: &Value, place: &Place) -> Outcome<Vec<Row>> {
        let rows = self.elements(value, place)?;
        let timing = |row: &Value| match columns(row) {
            [kind, latency, pipe, busy] => Ok((
                self.kinds(&Value::List([kind.clone()].into()), place)?,
                self.known_u32(latency, place)?,
                self.known_text(pipe, place)?,
                self.positive(busy, place)?,
            )),
            _ => Err(place.error("a timing is written `(kind, latency, pipe, busy cycles)`")),
        };
        rows.iter().map(timing).collect()
    }
}

fn columns(row: &Value) -> &[Value] {
    if let Value::Tuple(columns) = row { columns } else { &[] }
}
