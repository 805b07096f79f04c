//! Spells signatures and calls out in register types, with results that do not fit in registers passed through memory.

use tdgen::model::{CoreOp, Datum, Type};

use super::legalizer::{Legalizer, Outcome, Parts, Request, Stuck};
use super::memory::storable;
use crate::ir::{CallPlaces, Function, Passing, Signature, Value, Visibility};

impl Legalizer<'_, '_> {
    /// Also says whether the results go through memory, whose address is then the first parameter.
    pub fn signature(&mut self, source: &Signature) -> Outcome<(Signature, bool)> {
        let mut signature = Signature { results: self.part_types(&source.results)?, ..Signature::default() };
        let in_memory = self.description.values().is_none() && CallPlaces::new(self.description, &signature).is_none();
        if in_memory {
            let parameters = vec![self.without_pointer(Type::PTR)];
            signature = Signature { parameters, results: Vec::new(), passing: vec![Passing::ResultArea] };
        }
        for (at, &ty) in source.parameters.iter().enumerate() {
            signature.push_parts(ty, self.layout(ty)?, source.passing.get(at).copied().unwrap_or(Passing::Plain));
        }
        signature.trim_passing();
        self.apply_convention(&mut signature);
        Ok((signature, in_memory))
    }

    /// Changes the type of each register that the convention passes as another.
    fn apply_convention(&self, signature: &mut Signature) {
        let description = self.description;
        let Some(convention) = description.convention() else { return };
        let word = self.without_pointer(Type::PTR);
        if convention.floats_as_integers {
            let places = CallPlaces::new(description, signature).map(|places| places.parameters).unwrap_or_default();
            let stacked = signature.parameters.iter_mut().zip(places).filter(|(_, place)| place.register().is_none());
            stacked.filter(|(ty, _)| ty.is_float() && ty.size() <= word.size()).for_each(|(ty, _)| *ty = word);
        }
        let all = signature.parameters.iter_mut().chain(&mut signature.results);
        all.filter(|ty| Some(**ty) == convention.sign_extended).for_each(|ty| *ty = word);
    }

    /// A register as the type that it is passed as, or back.
    pub fn passed_as(&mut self, value: Value, ty: Type) -> Outcome<Value> {
        let held = self.whole(value);
        let passed = match held.ty {
            same if same == ty => held,
            narrow if narrow.is_int() && narrow.size() < ty.size() => self.core(CoreOp::Sext, &[held], &[], ty)?,
            _ => self.convert(&held, ty)?,
        };
        Ok(passed.values[0])
    }

    pub fn all_passed_as(&mut self, values: &[Value], types: &[Type]) -> Outcome<Vec<Value>> {
        if self.description.convention().is_none() {
            return Ok(values.into());
        }
        values.iter().zip(types).map(|(&value, &ty)| self.passed_as(value, ty)).collect()
    }

    fn part_types(&mut self, types: &[Type]) -> Outcome<Vec<Type>> {
        let layouts = types.iter().map(|&ty| self.layout(ty)).collect::<Outcome<Vec<_>>>()?;
        Ok(layouts.into_iter().flat_map(|layout| std::iter::repeat_n(layout.part, layout.parts as usize)).collect())
    }

    pub fn call(
        &mut self,
        op: CoreOp,
        operands: &[Parts],
        immediates: &[Datum],
        results: &[Type],
    ) -> Outcome<Vec<Parts>> {
        let (callee, arguments) = operands.split_at_checked(usize::from(op == CoreOp::CallIndirect)).ok_or(Stuck)?;
        let parameters = arguments.iter().map(|argument| argument.ty).collect();
        let passing = immediates.last().and_then(|codes| Passing::decode(codes.list()?)).ok_or(Stuck)?;
        let (signature, in_memory) = self.signature(&Signature { parameters, results: results.to_vec(), passing })?;
        let part_types = self.part_types(results)?;
        let (offsets, size) = result_offsets(&part_types)?;
        let area = in_memory.then(|| self.slot(size)).transpose()?;
        let passed: Vec<Value> = area.iter().chain(arguments).flat_map(|it| it.values.clone()).collect();
        let mut values: Vec<Value> = callee.iter().flat_map(|it| it.values.clone()).collect();
        values.extend(self.all_passed_as(&passed, &signature.parameters)?);
        let mut immediates = immediates.to_vec();
        *immediates.last_mut().ok_or(Stuck)? = signature.passing.iter().map(|&passing| passing as i128).collect();
        let returned = self.emit(self.description.core(op), &values, &immediates, &signature.results);
        let mut returned = self.all_passed_as(&returned, &part_types)?;
        if let Some(area) = area {
            for (&ty, offset) in part_types.iter().zip(offsets) {
                let stored = self.load_at(&area, offset, storable(ty)?)?;
                returned.extend(self.convert(&stored, ty)?.values);
            }
        }
        let mut returned = returned.into_iter();
        let mut parts = |ty: Type| {
            let count = self.layout(ty)?.parts as usize;
            Ok(Parts { ty: self.without_pointer(ty), values: returned.by_ref().take(count).collect() })
        };
        results.iter().map(|&ty| parts(ty)).collect()
    }

    /// Each operand and result of inline assembly has one register.
    pub fn assembly(&mut self, operands: &[Parts], immediates: &[Datum], results: &[Type]) -> Outcome<Vec<Parts>> {
        let values: Vec<Value> = operands.iter().flat_map(|operand| operand.values.clone()).collect();
        let types = self.part_types(results)?;
        if (values.len(), types.len()) != (operands.len(), results.len()) {
            return Err(Stuck);
        }
        let returned = self.emit(self.description.core(CoreOp::Assembly), &values, immediates, &types);
        let parts = |(&value, &ty)| self.whole(value).relabelled(self.without_pointer(ty));
        Ok(returned.iter().zip(results).map(parts).collect())
    }

    pub fn store_results(&mut self, area: &Parts, results: &[Value]) -> Outcome<()> {
        let (offsets, _) = result_offsets(&self.function.types(results))?;
        results.iter().zip(offsets).try_for_each(|(&value, offset)| {
            let stored = self.convert(&self.whole(value), storable(self.function.values[value])?)?;
            self.store_at(area, offset, stored)
        })
    }

    pub fn call_library(&mut self, name: &str, request: Request) -> Outcome<Option<Parts>> {
        let parameters: Vec<Type> = request.operands.iter().map(|operand| operand.ty).collect();
        let has_calls = self.description.gpu().is_none_or(|gpu| gpu.calls);
        if !has_calls || self.is_padded || parameters.iter().chain(&request.result).any(|ty| ty.is_vector()) {
            return Err(Stuck);
        }
        let results = request.result.into_iter().collect();
        let (signature, _) = self.signature(&Signature { parameters, results, passing: Vec::new() })?;
        if self.library.iter().all(|known| &*known.name != name) {
            self.library.push(Function::new(name.into(), Visibility::Private, signature, self.location.clone()));
        }
        let immediates = [Datum::Text(name.into()), Datum::from_iter([])];
        Ok(self.call(CoreOp::Call, request.operands, &immediates, request.result.as_slice())?.pop())
    }
}

/// Where each result lies in memory, as the fields of a C struct would, and the size of them all.
fn result_offsets(types: &[Type]) -> Outcome<(Vec<u32>, u32)> {
    let (mut offsets, mut end) = (Vec::new(), 0_u32);
    for &ty in types {
        let bytes = storable(ty)?.bytes();
        offsets.push(end.next_multiple_of(bytes.next_power_of_two()));
        end = offsets[offsets.len() - 1] + bytes;
    }
    Ok((offsets, end))
}
