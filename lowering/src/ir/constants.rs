//! The scalar integers of a function that folding alone makes known.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdgen::model::{CoreOp, Datum, Type, few};
use tdgen::{Description, semantics};

use super::{Function, Inst, Value};

pub struct Constants(SecondaryMap<Value, Option<i128>>);

impl Constants {
    /// Finds most when definitions come before their uses.
    pub fn new(description: &Description, function: &Function) -> Constants {
        let mut constants = Constants(function.value_map());
        function.insts().for_each(|inst| constants.fold(description, function, inst));
        constants
    }

    /// Read as signed.
    pub fn get(&self, value: Value) -> Option<i128> {
        self.0[value]
    }

    pub fn set(&mut self, value: Value, known: Option<i128>) {
        self.0[value] = known;
    }

    pub fn fold(&mut self, description: &Description, function: &Function, inst: &Inst) {
        let [result] = inst.results[..] else { return };
        self.0[result] = self.folded(description, function, inst, function.values[result]);
    }

    fn folded(&self, description: &Description, function: &Function, inst: &Inst, ty: Type) -> Option<i128> {
        (ty.is_int() && !ty.is_vector() && inst.operands.iter().all(|&it| self.0[it].is_some())).then_some(())?;
        if description.is(inst.op, CoreOp::Const) {
            return Some(ty.signed(inst.immediates.first()?.int()?));
        }
        let known = inst.operands.iter().filter_map(|&it| Some((function.values[it], Datum::Int(self.0[it]?))));
        let known: SmallVec<[(Type, Datum); 3]> = few(known);
        let known: SmallVec<[(Type, &Datum); 3]> = few(known.iter().map(|(ty, datum)| (*ty, datum)));
        semantics::fold(description, inst.op, &known, &inst.immediates, ty)?.int()
    }
}
