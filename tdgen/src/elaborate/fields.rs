//! The `let` fields of ops, and of records such as register classes, conventions and targets.

use super::definitions::distinct;
use super::scope::Env;
use super::value::{Effect, Kind, Value};
use super::{Elaborator, advice};
use crate::diagnostics::{Outcome, Place, Problem};
use crate::model::{Effects, Expr, FeatureSet};
use crate::syntax::ast::{self, Entry, EntryKind, Word};

const OP_FIELDS: &[&str] = &[
    "cost",
    "latency",
    "size",
    "requires",
    "effects",
    "reach",
    "inverse",
    "lanewise",
    "idiom",
    "library",
    "uniform",
    "kinds",
    "clobbers",
    "offset",
    "preloaded",
    "optional",
    "bus",
    "literals",
    "ulps",
    "flushes",
    "operands_up_to",
];

/// A field of an op, with its value.
#[derive(Clone)]
pub enum Field {
    Cost(u32),
    Latency(u32),
    Size(u32),
    Reach(u32),
    Requires(FeatureSet),
    Effects(Effects),
    Inverse(super::ops::Inverse),
    Kinds(crate::model::Kinds),
    Clobbers(Vec<crate::model::RegisterClassId>),
    Offset(u32),
    Preloaded(String),
    Lanewise(bool),
    Idiom(bool),
    Uniform(bool),
    Ulps(Expr),
    Flushes(Expr),
    OperandsUpTo(u32),
    Optional(bool),
    Bus(Expr),
    Literals(Expr),
    Library(String),
}

/// The fields of a register class, a convention or a target, to be taken one by one.
pub struct Record<'a> {
    env: &'a Env,
    owner: Word,
    fields: Vec<(&'a Word, &'a ast::Expr)>,
    asked: Vec<&'static str>,
    missing: Vec<&'static str>,
    faulty: bool,
}

pub type Reader<'e, T> = fn(&mut Elaborator<'e>, &Value, &Place) -> Outcome<T>;

impl<'e> Elaborator<'e> {
    pub(super) fn op_field(&mut self, env: &Env, name: &Word, value: &ast::Expr) -> Outcome<Field> {
        if &*name.text == "inverse" {
            return Ok(Field::Inverse(super::ops::Inverse { env: env.clone(), op: value.clone() }));
        }
        if !OP_FIELDS.contains(&&*name.text) {
            return Err(match advice::on_field(&name.text) {
                Some(advice) => env.error(name.span, format!("unknown field `{}`", name.text)).help(advice),
                None => unknown_field(env, name, OP_FIELDS),
            });
        }
        let advised = |problem: Problem| match &*name.text {
            "requires" => problem.help("a feature is declared with `feature NAME;`"),
            _ => problem,
        };
        let (value, place) = &self.argument(env, value).map_err(advised)?;
        Ok(match &*name.text {
            "cost" => Field::Cost(self.known_u32(value, place)?),
            "latency" => Field::Latency(self.known_u32(value, place)?),
            "size" => Field::Size(self.known_u32(value, place)?),
            "reach" => Field::Reach(self.known_u32(value, place)?),
            "requires" => Field::Requires(self.features(value, place)?),
            "effects" => Field::Effects(self.effects(value, place)?),
            "kinds" => Field::Kinds(self.kinds(value, place)?),
            "clobbers" => Field::Clobbers(self.register_classes(value, place)?),
            "offset" => Field::Offset(self.known_u32(value, place)?),
            "preloaded" => Field::Preloaded(self.known_text(value, place)?),
            "lanewise" => Field::Lanewise(self.known_bool(value, place)?),
            "uniform" => Field::Uniform(self.known_bool(value, place)?),
            "ulps" => Field::Ulps(self.static_of(value, Kind::Int, place)?),
            "flushes" => Field::Flushes(self.static_of(value, Kind::Int, place)?),
            "operands_up_to" => Field::OperandsUpTo(self.known_u32(value, place)?),
            "optional" => Field::Optional(self.known_bool(value, place)?),
            "bus" => Field::Bus(self.static_of(value, Kind::Int, place)?),
            "literals" => Field::Literals(self.static_of(value, Kind::Int, place)?),
            "idiom" => Field::Idiom(self.known_bool(value, place)?),
            _ => Field::Library(self.known_text(value, place)?),
        })
    }

    fn effects(&mut self, value: &Value, place: &Place) -> Outcome<Effects> {
        let effect = |value: &Value| if let Value::Effect(effect) = value { Some(*effect) } else { None };
        let listed = self.each_of(value, "an effect", place, effect)?;
        Ok(Effects {
            reads: listed.contains(&Effect::Reads),
            writes: listed.contains(&Effect::Writes),
            traps: listed.contains(&Effect::Traps),
            allocates: listed.contains(&Effect::Allocates),
            convergent: listed.contains(&Effect::Convergent),
        })
    }

    pub(super) fn record<'a>(&mut self, env: &'a Env, owner: &Word, body: &'a [Entry]) -> Record<'a> {
        let mut record = Record {
            env,
            owner: owner.clone(),
            fields: Vec::new(),
            asked: Vec::new(),
            missing: Vec::new(),
            faulty: false,
        };
        let collected = self.collect_fields(env, body, &mut record.fields);
        let checked = collected.and_then(|()| distinct(env, record.fields.iter().map(|field| field.0)));
        record.faulty = self.report(checked).is_none();
        record
    }

    fn collect_fields<'a>(
        &mut self,
        env: &Env,
        body: &'a [Entry],
        fields: &mut Vec<(&'a Word, &'a ast::Expr)>,
    ) -> Outcome<()> {
        for entry in body {
            match &entry.kind {
                EntryKind::Field(name, value) => fields.push((name, value)),
                EntryKind::If { condition, then, otherwise } => {
                    let taken = if self.known_condition(env, condition)? { then } else { otherwise };
                    self.collect_fields(env, taken, fields)?;
                }
                _ => {
                    return Err(env.error(entry.span, "only `let` fields can stand here").help("move it into a `def`"));
                }
            }
        }
        Ok(())
    }

    pub(super) fn optional<T>(&mut self, record: &mut Record, name: &'static str, read: Reader<'e, T>) -> Option<T> {
        record.asked.push(name);
        let (_, expr) = record.fields.iter().find(|field| &*field.0.text == name)?;
        let value = self.argument(record.env, expr).and_then(|(value, place)| read(self, &value, &place));
        record.faulty |= value.is_err();
        self.report(value)
    }

    pub(super) fn required<T>(&mut self, record: &mut Record, name: &'static str, read: Reader<'e, T>) -> Option<T> {
        if !record.fields.iter().any(|field| &*field.0.text == name) {
            record.missing.push(name);
        }
        self.optional(record, name, read)
    }

    /// Reports the fields that nothing asked for, or else those that are missing.
    pub(super) fn close_record(&mut self, record: Record) -> Outcome<()> {
        let unknown = record.fields.iter().filter(|field| !record.asked.contains(&&*field.0.text));
        let unknown: Vec<Problem> = unknown.map(|field| unknown_field(record.env, field.0, &record.asked)).collect();
        if !unknown.is_empty() || record.faulty || self.incomplete && !record.missing.is_empty() {
            self.problems.extend(unknown);
            return Err(Problem::SILENT);
        }
        if record.missing.is_empty() {
            return Ok(());
        }
        let missing = itertools::join(record.missing.iter().map(|name| format!("`let {name}`")), ", ");
        let problem = record.env.error(record.owner.span, format!("`{}` lacks {missing}", record.owner.text));
        Err(problem.help(format_args!("add `let {} = ...;` to its body", record.missing[0])))
    }
}

fn unknown_field(env: &Env, name: &Word, fields: &[&str]) -> Problem {
    let problem =
        env.error(name.span, format!("unknown field `{}`", name.text)).suggest(&name.text, fields.iter().copied());
    problem.or_help(format_args!("use one of {}", fields.join(", ")))
}
