//! A claim at one choice of types, as the conditions that would refute it, and how a refutation is told.

use itertools::Itertools;
use tdgen::model::{Datum, Slot, Type, ValueSlot};
use tdgen::semantics::convert_float;

use crate::encode::{Encoder, Int, Lane, Outcome, Scope, Side, Static, Stop, Value};
use crate::formula::{Binary, Formula, Id, signed};

/// An approximation of a library function is tested on operands of up to this size, or down to its inverse, and on
/// zeros, infinities and quiet NaNs.
const APPROXIMATED_RANGE: f64 = 64.0;
/// In units in the last place.
const APPROXIMATION_ERROR: u128 = 256;

/// The variables of a claim by their names.
pub struct Shown {
    statics: Vec<(String, Static)>,
    values: Vec<(String, Value)>,
}

impl Shown {
    pub fn new(statics: &[String], values: &[String], scope: &Scope) -> Shown {
        let statics =
            (0..).zip(statics).filter_map(|(at, name)| Some((name.clone(), scope.get(Slot::from_u32(at))?.clone())));
        let values = (0..)
            .zip(values)
            .filter_map(|(at, name)| Some((name.clone(), scope.value(ValueSlot::from_u32(at))?.clone())));
        Shown { statics: statics.filter(|(name, _)| !name.is_empty()).collect(), values: values.collect() }
    }
}

pub struct Instance {
    pub formula: Formula,
    /// The claim applies where all of these hold.
    pub assumptions: Vec<Id>,
    /// It is wrong where any of these holds too.
    pub faults: Vec<Id>,
    /// The faults are only results that are far from a library function's.
    pub is_approximation: bool,
    shown: Shown,
    source: Side,
    target: Side,
    operand_types: Vec<String>,
}

impl Instance {
    pub fn new(encoder: Encoder, source: Side, target: Side, is_equality: bool, mut shown: Shown) -> Outcome<Instance> {
        let Encoder { description, formula, assumptions, facts, answers, .. } = encoder;
        let types = |side: &Side| side.results.iter().map(|value| value.ty).collect_vec();
        if types(&source) != types(&target) {
            return Err(Stop::NoValue);
        }
        let outline = |side: &Side| {
            let widths = |lanes: &[Lane]| lanes.iter().map(|lane| formula.width(lane.bits)).collect_vec();
            side.events.iter().map(|event| (event.name.clone(), widths(&event.arguments))).collect_vec()
        };
        if outline(&source) != outline(&target) {
            return Err(Stop::Unsupported(
                "its sides differ in their accesses, fences or exchanges between lanes".into(),
            ));
        }
        let operand_types = shown.values.iter().map(|(_, value)| description.type_name(value.ty)).collect();
        let mut instance = Instance {
            formula,
            assumptions,
            faults: Vec::new(),
            is_approximation: false,
            shown: Shown { statics: Vec::new(), values: Vec::new() },
            source,
            target,
            operand_types,
        };
        for ((fact, first), bits) in facts {
            let owner = shown.values.iter().find(|(_, value)| value.lanes[0].bits == first);
            let name = format!("{fact}({})", owner.map_or("", |(name, _)| name));
            let is_signed = name.starts_with("signed");
            let formula = &mut instance.formula;
            shown.statics.push((
                name,
                Static::Int(if is_signed { Int::signed(formula, bits) } else { Int::unsigned(formula, bits) }),
            ));
        }
        shown.values.extend(answers);
        instance.shown = shown;
        instance.compare(is_equality);
        Ok(instance)
    }

    fn compare(&mut self, is_equality: bool) {
        let (formula, source, target) = (&mut self.formula, &self.source, &self.target);
        self.assumptions.extend(&source.promises);
        let broken = target.promises.iter().map(|&promise| formula.not(promise)).collect_vec();
        self.faults.extend(broken);
        if is_equality {
            let [left, right] = [source, target].map(|side| formula.any(side.undefined.iter().copied()));
            self.faults.push(formula.differ(left, right));
        } else {
            let undefined = source.undefined.iter().flat_map(|&it| formula.flatten(Binary::Or, it)).collect_vec();
            self.assumptions.extend(undefined.into_iter().map(|it| formula.not(it)));
            self.faults.extend(target.undefined.iter().flat_map(|&it| formula.flatten(Binary::Or, it)));
        }
        let arguments =
            source.events.iter().zip(&target.events).flat_map(|(a, b)| a.arguments.iter().zip(&b.arguments));
        let arguments = arguments.map(|lanes| (None, lanes));
        let results = source.results.iter().zip(&target.results).flat_map(|(a, b)| {
            let float = Some(a.ty.lane()).filter(|ty| ty.is_float() && source.computes_floats);
            a.lanes.iter().zip(&b.lanes).map(move |lanes| (float, lanes))
        });
        // An equality's sides are compared only where they are defined.
        let excused = formula.any(source.undefined.iter().copied().filter(|_| is_equality));
        for (float, (wanted, found)) in arguments.chain(results) {
            let poisons = if is_equality {
                formula.differ(found.poison, wanted.poison)
            } else {
                formula.and_not(found.poison, wanted.poison)
            };
            let mut differ = formula.differ(wanted.bits, found.bits);
            if let Some(ty) = float.filter(|_| wanted.bits != found.bits) {
                if source.calls_library {
                    self.is_approximation = true;
                    differ = are_far_apart(formula, ty, wanted.bits, found.bits);
                }
                let nans = [wanted, found].map(|lane| formula.is_nan(ty, lane.bits));
                let (both, one) = (formula.all(nans), formula.differ(nans[0], nans[1]));
                let numbers_differ = formula.and_not(differ, both);
                differ = if source.calls_library { formula.or(numbers_differ, one) } else { numbers_differ };
            }
            let values = formula.and_not(differ, wanted.poison);
            self.faults.extend([poisons, values].map(|fault| formula.and_not(fault, excused)));
        }
        for (_, value) in self.shown.values.iter().filter(|(_, value)| self.is_approximation && value.ty.is_float()) {
            self.assumptions.extend(value.lanes.iter().map(|lane| is_moderate(formula, value.ty.lane(), lane.bits)));
        }
        let is_not = |&id: &Id, value| formula.value(id) != Some(value);
        self.faults = self.faults.iter().copied().filter(|it| is_not(it, 0)).unique().collect();
        let conjuncts = self.assumptions.iter().flat_map(|&it| formula.flatten(Binary::And, it));
        self.assumptions = conjuncts.filter(|it| is_not(it, 1)).unique().collect();
    }

    /// The types of its operands and results.
    pub fn types(&self) -> String {
        let results = self.source.results.iter().map(|value| value.ty).join(", ");
        format!("({}) -> ({results})", self.operand_types.join(", "))
    }

    /// The inputs and both results, given the value of each variable.
    pub fn describe(&self, mut values: Vec<u128>, sides: [&str; 2]) -> Vec<String> {
        self.formula.evaluate(&mut values);
        let int = |int: &Int| signed(self.formula.width(int.bits), values[int.bits.index()]).to_string();
        let statics = self.shown.statics.iter().map(|(name, value)| match value {
            Static::Int(value) => format!("{name} = {}", int(value)),
            Static::List(items) => format!("{name} = [{}]", items.iter().map(int).join(", ")),
            Static::Known(Datum::Int(value)) => format!("{name} = {value}"),
            Static::Known(Datum::Type(ty)) => format!("{name} = {ty}"),
            Static::Known(other) => format!("{name} = {other:?}"),
        });
        let lane = |ty: Type, lane: &Lane| match (values[lane.poison.index()], values[lane.bits.index()]) {
            (1, _) => "poison".to_owned(),
            (_, bits) => number(ty, self.formula.width(lane.bits), bits),
        };
        let value = |value: &Value| match value.lanes.iter().map(|it| lane(value.ty, it)).join(", ") {
            lanes if value.ty.is_vector() => format!("[{lanes}]: {}", value.ty),
            lanes => format!("{lanes}: {}", value.ty),
        };
        let outcome = |side: &Side| {
            let is = |conditions: &[Id], truth| conditions.iter().any(|it| values[it.index()] == truth);
            if is(&side.undefined, 1) || is(&side.promises, 0) {
                return "undefined behaviour".to_owned();
            }
            let event = |it: &crate::encode::Event| {
                format!("{}({})", it.name, it.arguments.iter().map(|it| lane(Type::I64, it)).join(", "))
            };
            side.results.iter().map(value).chain(side.events.iter().map(event)).join(", ")
        };
        let inputs = statics.chain(self.shown.values.iter().map(|(name, it)| format!("{name} = {}", value(it))));
        let outcomes = sides
            .into_iter()
            .zip([&self.source, &self.target])
            .map(|(name, side)| format!("{name} gives {}", outcome(side)));
        [format!("with {}", inputs.collect_vec().join(", "))].into_iter().chain(outcomes).collect()
    }
}

fn number(ty: Type, width: u32, bits: u128) -> String {
    match signed(width, bits) {
        _ if ty.is_float() => {
            format!("{:?} ({bits:#x})", f64::from_bits(convert_float(ty.lane(), Type::F64, bits) as u64))
        }
        small if width > 1 && small.unsigned_abs() < 1 << 16 => small.to_string(),
        _ if width == 1 => bits.to_string(),
        _ => format!("{bits:#x}"),
    }
}

/// Counts the floats between them.
fn are_far_apart(formula: &mut Formula, ty: Type, a: Id, b: Id) -> Id {
    let [a, b] = [a, b].map(|bits| {
        let (magnitude, sign) = (formula.extract(bits, 0, ty.bits() - 1), formula.sign(bits));
        let magnitude = formula.unsigned_at(magnitude, ty.bits() + 1);
        formula.negated_if(sign, magnitude)
    });
    let allowed = if ty.bits() < 32 { 1 } else { APPROXIMATION_ERROR };
    let distance = formula.binary(Binary::Sub, a, b);
    let shifted = formula.with(Binary::Add, distance, allowed);
    let are_near = formula.is_below(shifted, 2 * allowed + 1);
    formula.not(are_near)
}

fn is_moderate(formula: &mut Formula, ty: Type, bits: Id) -> Id {
    let bounds = [1.0 / APPROXIMATED_RANGE, APPROXIMATED_RANGE, f64::INFINITY];
    let [least, most, infinity] = bounds.map(|bound| convert_float(Type::F64, ty, bound.to_bits().into()));
    let magnitude = formula.extract(bits, 0, ty.bits() - 1);
    let [is_zero, is_tiny, is_small, is_finite] =
        [1, least, most + 1, infinity].map(|it| formula.is_below(magnitude, it));
    let (is_within, is_special) = (formula.and_not(is_small, is_tiny), formula.implies(is_finite, is_zero));
    // Libraries differ in what they make of a signalling NaN.
    let quiet = convert_float(Type::F64, ty, f64::NAN.abs().to_bits().into());
    let [is_number, is_not_quiet] = [infinity + 1, quiet].map(|it| formula.is_below(magnitude, it));
    let (is_signalling, is_listed) = (formula.and_not(is_not_quiet, is_number), formula.or(is_within, is_special));
    formula.and_not(is_listed, is_signalling)
}
