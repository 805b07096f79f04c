//! Holds the encodings against the interpreter, on seeded values. Every proof rests on their agreeing.

use itertools::{Itertools, iproduct};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use strum::IntoEnumIterator;
use tdgen::model::{Builtin, CoreOp, Datum, Expr, OpId, Scalar, Slot, Statics, Type};
use tdgen::selection::Use;
use tdgen::semantics::{Concrete, Nowhere, Poison, Routine};

use super::UPSTREAM;
use crate::encode::{Encoder, Int, Scope, Static, Stop, Value};
use crate::formula::{Binary, Formula, Id, Query, Role, signed};
use crate::solve::{Solver, awkward};

/// Each use of a primitive that needs no world, at these types.
fn uses(types: &[Type]) -> Vec<Use> {
    let description = &*UPSTREAM;
    let mut all = Vec::new();
    for op in CoreOp::iter().map(|op| description.core(op)) {
        let signature = &description.ops[op].signature;
        let is_local = description.ops[op].effects.is_pure() || description.ops[op].lanewise;
        let choices = signature
            .type_parameters
            .iter()
            .map(|it| types.iter().filter(|&&ty| it.set.contains(ty)).map(|&ty| (it.slot, ty)));
        for choice in choices.multi_cartesian_product().filter(|_| is_local && !signature.operands.is_empty()) {
            let mut statics = Statics::default();
            choice.into_iter().for_each(|(slot, ty)| statics.set(slot, Datum::Type(ty)));
            all.extend(Use::sample(description, op, &statics).filter(|_| !description.is(op, CoreOp::Freeze)));
        }
    }
    all
}

/// Ops applied to variables and to each other, with the values that the interpreter gives.
struct Program {
    encoder: Encoder<'static>,
    values: Vec<(Value, Concrete)>,
    inputs: Vec<(Id, u128)>,
    /// Each holds where the formula and the interpreter disagree.
    mismatches: Vec<Id>,
}

impl Program {
    fn new() -> Program {
        Program { encoder: Encoder::new(&UPSTREAM), values: Vec::new(), inputs: Vec::new(), mismatches: Vec::new() }
    }

    fn operand(&mut self, ty: Type, reuses: bool, random: &mut ChaCha8Rng) -> (Value, Concrete) {
        let earlier = self.values.iter().filter(|(value, _)| value.ty == ty).collect_vec();
        if let Some(&known) = earlier.choose(random).filter(|_| reuses && random.random_ratio(2, 3)) {
            return known.clone();
        }
        let (mut value, is_constant) = (self.encoder.input(ty), reuses && random.random());
        let mut concrete = Concrete::from_bits(ty, 0);
        for (lane, known) in value.lanes.iter_mut().zip(&mut concrete.lanes) {
            let (bits, is_poison) = (awkward(ty.bits(), random), random.random_ratio(1, 12));
            *known = if is_poison { Err(Poison(0)) } else { Ok(bits) };
            self.inputs.extend([(lane.bits, bits), (lane.poison, is_poison.into())]);
            lane.bits = if is_constant { self.encoder.formula.constant(ty.bits(), bits) } else { lane.bits };
        }
        (value, concrete)
    }

    fn apply(&mut self, used: &Use, reuses: bool, random: &mut ChaCha8Rng) {
        let (operands, concrete): (Vec<_>, Vec<_>) =
            used.operands.iter().map(|it| self.operand(it.0, reuses, random)).unzip();
        let (types, results) = (operands.iter().map(|it| it.ty).collect_vec(), used.result.as_slice());
        let expected =
            Routine::new(&UPSTREAM, used.op, &types, &used.immediates, results).unwrap().run(&mut Nowhere, concrete);
        let immediates = used.immediates.iter().cloned().map(Static::Known).collect_vec();
        let value = self.encoder.apply(used.op, &operands, &immediates, results).unwrap().remove(0);
        let side = self.encoder.end_side(Vec::new());
        let formula = &mut self.encoder.formula;
        let is_undefined = formula.any(side.undefined);
        self.mismatches.push(formula.with(Binary::Xor, is_undefined, expected.is_err().into()));
        let Ok(mut expected) = expected else { return };
        for (lane, known) in value.lanes.iter().zip(&expected[0].lanes) {
            self.mismatches.push(formula.with(Binary::Xor, lane.poison, known.is_err().into()));
            let Ok(known) = known.map(|bits| formula.constant(value.ty.bits(), bits)) else { continue };
            let is_any_nan = side.computes_floats && {
                let is_nan = formula.is_nan(value.ty.lane(), known);
                formula.value(is_nan) == Some(1)
            };
            let agrees = if is_any_nan {
                formula.is_nan(value.ty.lane(), lane.bits)
            } else {
                formula.binary(Binary::Eq, lane.bits, known)
            };
            self.mismatches.push(formula.not(agrees));
        }
        self.values.push((value, expected.remove(0)));
    }

    fn evaluates_alike(&self) -> bool {
        let values = evaluated(&self.encoder.formula, &self.inputs);
        self.mismatches.iter().all(|mismatch| values[mismatch.index()] == 0)
    }

    /// Over bits, no mismatch is possible. By lemmas, which may know less, agreement is.
    fn solves_alike(mut self, solver: &Solver) -> bool {
        let formula = &mut self.encoder.formula;
        let given =
            self.inputs.iter().map(|&(variable, value)| formula.with(Binary::Eq, variable, value)).collect_vec();
        let disagrees = formula.any(self.mismatches);
        let agrees = formula.not(disagrees);
        solver.is_impossible_by_bits(&Query::new(formula, disagrees, &given)).unwrap()
            && !solver.is_impossible_by_lemmas(&Query::new(formula, agrees, &given)).unwrap()
    }
}

fn evaluated(formula: &Formula, inputs: &[(Id, u128)]) -> Vec<u128> {
    let mut values = vec![0; formula.len()];
    inputs.iter().for_each(|&(variable, value)| values[variable.index()] = value);
    formula.evaluate(&mut values);
    values
}

fn types(widths: &[u8], floats: &[Scalar], lanes: &[u32]) -> Vec<Type> {
    let elements = widths.iter().copied().map(Scalar::Int).chain(floats.iter().copied());
    iproduct!(elements, lanes).map(|(element, &lanes)| Type { element, lanes }).collect()
}

fn name(op: OpId) -> String {
    UPSTREAM.op_name(op)
}

#[test]
fn each_primitive_is_encoded_as_it_is_interpreted() {
    let (mut random, solver) = (ChaCha8Rng::seed_from_u64(1), Solver::new(100_000_000, None));
    let all =
        uses(&types(&[1, 8, 13, 16, 32, 64, 128], &[Scalar::F16, Scalar::BF16, Scalar::F32, Scalar::F64], &[1, 2]));
    for (op, uses) in &all.iter().chunk_by(|used| used.op) {
        let (uses, mut program, mut solved) = (uses.collect_vec(), Program::new(), Program::new());
        iproduct!(&uses, 0..12).for_each(|(used, _)| program.apply(used, false, &mut random));
        assert!(program.evaluates_alike(), "`{}` is encoded wrongly", name(op));
        // The text for z3 is the same at every width, and wide ones take long.
        let is_small = |used: &&Use| used.operands.iter().map(|it| it.0).chain(used.result).all(|ty| ty.size() <= 32);
        let small = uses.iter().copied().filter(is_small).collect_vec();
        small.choose_multiple(&mut random, 4).for_each(|used| solved.apply(used, false, &mut random));
        assert!(solved.solves_alike(&solver), "z3 is told wrongly what `{}` is", name(op));
    }
}

#[test]
fn simplifying_terms_keeps_their_values() {
    let (mut random, solver) = (ChaCha8Rng::seed_from_u64(2), Solver::new(1_000_000, None));
    let all = uses(&types(&[1, 4, 8, 16], &[], &[1, 2]));
    for round in 0..200 {
        let mut program = Program::new();
        (0..if round < 30 { 15 } else { 100 })
            .for_each(|_| program.apply(all.choose(&mut random).unwrap(), true, &mut random));
        assert!(program.evaluates_alike() && (round >= 30 || program.solves_alike(&solver)), "round {round}");
    }
}

#[test]
fn expressions_over_variables_have_the_values_that_they_have_over_numbers() {
    use Builtin::*;
    const BUILTINS: [Builtin; 24] = [
        Add,
        Subtract,
        Multiply,
        Divide,
        Remainder,
        ShiftLeft,
        ShiftRight,
        And,
        Or,
        Xor,
        Equal,
        NotEqual,
        Less,
        LessOrEqual,
        Greater,
        GreaterOrEqual,
        Min,
        Max,
        IsPow2,
        Log2,
        CountOnes,
        TrailingZeros,
        Signed,
        Unsigned,
    ];
    fn expression(depth: u32, random: &mut ChaCha8Rng) -> Expr {
        let builtin = *BUILTINS.choose(random).unwrap();
        let ty = Expr::Literal(Datum::Type(Type::int(*[1, 8, 64, 128].choose(random).unwrap()).unwrap()));
        match random.random_range(0..10) {
            0..3 if depth == 0 => Expr::Literal(Datum::Int(signed(9, awkward(9, random)))),
            _ if depth == 0 => Expr::Variable(Slot::from_u32(random.random_range(0..3))),
            0 => Expr::If(Box::new([(); 3].map(|()| expression(depth - 1, random)))),
            1 => Expr::Builtin(
                Index,
                vec![Expr::List((0..3).map(|_| expression(0, random)).collect()), expression(depth - 1, random)],
            ),
            _ if matches!(builtin, Signed | Unsigned) => {
                Expr::Builtin(builtin, vec![ty, expression(depth - 1, random)])
            }
            _ => Expr::Builtin(builtin, (0..builtin.arguments()).map(|_| expression(depth - 1, random)).collect()),
        }
    }
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for round in 0..8_000 {
        let (expr, mut encoder, mut scope) =
            (expression(1 + round % 3, &mut random), Encoder::new(&UPSTREAM), Scope::default());
        let (mut inputs, mut numbers) = (Vec::new(), Vec::new());
        for slot in 0..3 {
            let width = *[1, 3, 8, 32, 127, 128].choose(&mut random).unwrap();
            let (variable, bits) = (encoder.formula.variable(width, Role::Immediate), awkward(width, &mut random));
            scope.set(Slot::from_u32(slot), Static::Int(Int::signed(&encoder.formula, variable)));
            inputs.push((variable, bits));
            numbers.push(Datum::Int(signed(width, bits)));
        }
        let found = match encoder.integer(&expr, &scope) {
            Ok(int) => {
                let values = evaluated(&encoder.formula, &inputs);
                let has_value = encoder.assumptions.iter().all(|it| values[it.index()] == 1);
                has_value.then(|| Datum::Int(signed(encoder.formula.width(int.bits), values[int.bits.index()])))
            }
            Err(stop) => (stop != Stop::NoValue).then(|| panic!("{stop:?} for {expr:?}")),
        };
        assert_eq!(found, expr.evaluate(&UPSTREAM, &numbers.iter().cloned().collect()), "{expr:?} of {numbers:?}");
    }
}
