//! What a user's dialect has beyond plain ops: attributes, types that take types, regions, and operands that repeat.

use std::rc::Rc;

use itertools::Itertools;

use super::Elaborator;
use super::calls::expect_count;
use super::names::Space;
use super::operators::Argument;
use super::scope::Env;
use super::signature::is_immediate;
use super::value::{Kind, Value};
use crate::check;
use crate::diagnostics::{Outcome, Place, counted};
use crate::model::{
    AttributeDef, CoreOp, Expr, ImmediateKind, OpId, Parameter, Region, Signature, Slot, Type, TypeFamily,
};
use crate::syntax::ast::{self, Annotation, ExprKind, Word};

/// How many types one parameter of a type may take.
const MAX_LISTED_TYPES: usize = 256;

impl Elaborator<'_> {
    /// Each case becomes a constant: its position.
    pub(super) fn define_attribute(&mut self, env: &Env, name: &ast::Template, cases: &[Word]) -> Outcome<()> {
        let name = self.value_name(env, name)?;
        let texts = cases.iter().map(|case| case.text.to_string()).collect();
        let def = AttributeDef { dialect: self.current, name: name.text.to_string(), cases: texts };
        let id = self.description.attributes.push(def);
        self.define_outcome(Space::Value, env, &name, Ok(Value::Attribute(id)))?;
        for (case, position) in cases.iter().zip(0..) {
            let written = ast::Template { pieces: vec![ast::Piece::Text(case.text.clone())], span: case.span };
            let case = self.value_name(env, &written)?;
            self.define_outcome(Space::Value, env, &case, Ok(Value::int(position)))?;
        }
        check::loadable(&name.text, "an attribute", &env.place(name.span))
    }

    /// The types that a parameter of a `type` takes. Empty if it takes no types.
    pub(super) fn parameter_types(&mut self, env: &Env, port: &ast::Port) -> Outcome<Vec<Type>> {
        let Some(Annotation::Plain(set)) = port.annotation.as_ref().filter(|_| !is_immediate(port)) else {
            return Ok(Vec::new());
        };
        let (set, place) = self.argument(env, set)?;
        let too_many = || place.error(format!("a type's parameter takes at most {MAX_LISTED_TYPES} types"));
        let mut types = Vec::new();
        for family in self.set_of(&set, &place)?.families.0 {
            match family {
                TypeFamily::Exactly(ty) => types.push(ty),
                TypeFamily::Custom(def) => {
                    let ranges = self.description.types[def].parameters.iter();
                    let held = ranges.map(|&(_, low, high)| i128::from(low)..=high.into()).multi_cartesian_product();
                    let instances = held.filter_map(|held| self.description.custom_type(def, &held));
                    types.extend(instances.take(MAX_LISTED_TYPES + 1));
                }
                _ => return Err(too_many().help("list them, as in `f32 | f64`")),
            }
        }
        if types.len() > MAX_LISTED_TYPES { Err(too_many()) } else { Ok(types.into_iter().unique().collect()) }
    }

    /// The kind of the signature's next immediate, which is noted there if it is a region or an attribute.
    /// `None` for an operand.
    pub(super) fn parameter_kind(
        &mut self,
        env: &Env,
        annotation: &Annotation,
        signature: &mut Signature,
    ) -> Outcome<Option<ImmediateKind>> {
        let immediate = signature.immediates.len();
        match annotation {
            Annotation::Region { arguments, result, .. } => {
                let mut ty = |written| self.static_expr(env, written, Kind::Type);
                let arguments = arguments.iter().map(&mut ty).try_collect()?;
                signature.regions.push(Region { immediate, arguments, result: result.as_ref().map(ty).transpose()? });
                return Ok(Some(ImmediateKind::Int(None)));
            }
            Annotation::Bounded(range) if matches!(*range.kind, ExprKind::Path(_)) => {
                if let Value::Attribute(attribute) = self.evaluate(env, range)? {
                    signature.attributes.push((immediate, attribute));
                }
            }
            _ => {}
        }
        self.immediate_kind(env, annotation)
    }

    /// In `core`, `...` lets anything follow. Elsewhere the last operand repeats, or the last tuple.
    pub(super) fn variadic(&self, env: &Env, written: &ast::Signature, signature: &mut Signature) -> Outcome<()> {
        let Some(span) = written.parameters.variadic else { return Ok(()) };
        if self.in_core() {
            signature.variadic = true;
            return Ok(());
        }
        let count = signature.operands.len();
        if !matches!(signature.order.last(), Some(Parameter::Operand(_))) || !signature.regions.is_empty() {
            return Err(env.error(span, "`...` follows the operand that repeats, in an op without regions"));
        }
        signature.repeated = signature.operand_tuples.pop_if(|tuple| tuple.end == count).map_or(1, |tuple| tuple.len());
        let (fixed, repeated) = signature.operands.split_at(count - signature.repeated);
        if !repeated.iter().map(|port| &port.ty).all_equal() {
            return Err(env.error(span, "the operands that repeat must have one type"));
        }
        let results = &signature.results;
        if results.len() > fixed.len() || results.iter().zip(fixed).any(|(result, operand)| result.ty != operand.ty) {
            let problem = env.error(span, "the results of a variadic op must have the types of its first operands");
            return Err(problem.help("each turn hands them to the next, as in `(total: T, term: T...) -> (d: T)`"));
        }
        Ok(())
    }

    /// Applies an op, once for each group of the operands that it repeats.
    pub(super) fn apply_in_turn(
        &mut self,
        op: OpId,
        ty: Option<Expr>,
        arguments: &[Argument],
        place: Place,
    ) -> Outcome<Value> {
        let signature = &self.description.ops[op].signature;
        let (fixed, repeated) = (signature.order.len() - signature.repeated, signature.repeated);
        let carried = signature.order.iter().position(|&it| it == Parameter::Operand(0));
        let repeats = repeated > 0 && signature.results.len() == 1 && arguments.len() > fixed;
        let Some(carried) = carried.filter(|_| repeats && (arguments.len() - fixed).is_multiple_of(repeated)) else {
            return self.apply(op, ty, arguments, place);
        };
        let mut first = arguments[..fixed].to_vec();
        for group in arguments[fixed..].chunks(repeated) {
            first[carried].0 = self.apply(op, ty.clone(), &[&first, group].concat(), place.clone())?;
        }
        Ok(first.swap_remove(carried).0)
    }

    pub(super) fn call_region(
        &mut self,
        slot: Slot,
        region: &Rc<Region>,
        arguments: &[Argument],
        place: Place,
    ) -> Outcome<Value> {
        expect_count(&self.unit.statics[slot].name, region.arguments.len(), arguments.len(), &place)?;
        let mut all = vec![(Value::Static(Expr::Variable(slot), Kind::Int), place.clone())];
        for ((value, place), ty) in arguments.iter().zip(&region.arguments) {
            let node = self.operand(value, place)?;
            self.ascribe(node, ty.clone());
            all.push((Value::Term(node), place.clone()));
        }
        self.apply(self.core_op(CoreOp::RegionCall, &place)?, region.result.clone(), &all, place)
    }

    /// The immediate for a region that is handed on to another op.
    pub(super) fn passed_region(&self, wanted: &Region, value: &Value, place: &Place) -> Outcome<Expr> {
        let shape = |region: &Region| (region.arguments.len(), usize::from(region.result.is_some()));
        match value {
            Value::Region(slot, given) if shape(given) == shape(wanted) => Ok(Expr::Variable(*slot)),
            Value::Region(..) => {
                let (arguments, results) = (counted(shape(wanted).0, "argument"), counted(shape(wanted).1, "result"));
                Err(place.error(format!("expected a region with {arguments} and {results}")))
            }
            _ => Err(self.expected("a region", value, place)),
        }
    }
}
