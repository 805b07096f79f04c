//! Moves each value into the register classes that its users want, once, right after its definition.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tdgen::model::{CoreOp, RegisterClassId, Type};
use tdgen::selection::Selector;

use super::units::Homes;
use crate::ir::{Function, Inst, Location, Terminator, Value};
use crate::{Error, Result};

pub(super) fn insert(selector: &Selector, function: &mut Function, homes: &Homes) -> Result<()> {
    let description = selector.description;
    let mut held = function.value_map::<Option<RegisterClassId>>();
    for block in function.blocks.values() {
        block.parameters.iter().for_each(|&value| held[value] = homes[value]);
        for inst in &block.insts {
            for (at, &value) in inst.results.iter().enumerate() {
                held[value] =
                    description.class_at(description.ops[inst.op].signature.results.get(at), function.values[value]);
            }
        }
    }

    let mut moved = SecondaryMap::<Value, SmallVec<[(RegisterClassId, Value); 1]>>::new();
    let poisons = function.insts().filter(|inst| description.is(inst.op, CoreOp::Poison));
    let poisons: FxHashSet<Value> = poisons.flat_map(|inst| inst.results.iter().copied()).collect();
    let parameters: Vec<Vec<Value>> = function.blocks.values().map(|block| block.parameters.clone()).collect();
    let Function { blocks, values, .. } = function;
    let mut redirect = |value: &mut Value, stated: Option<RegisterClassId>| {
        let ty = values[*value];
        let wanted = stated.or_else(|| description.default_class(ty));
        let Some(wanted) = wanted.filter(|&wanted| held[*value] != Some(wanted)) else { return };
        let known = moved[*value].iter().find(|&&(class, _)| class == wanted).map(|&(_, copy)| copy);
        let copy = known.unwrap_or_else(|| values.push(ty));
        moved[*value].extend(known.is_none().then_some((wanted, copy)));
        *value = copy;
    };
    for block in blocks.values_mut() {
        for inst in &mut block.insts {
            let ports = &description.ops[inst.op].signature.operands;
            for (at, value) in inst.operands.iter_mut().enumerate() {
                redirect(value, ports.get(at).and_then(|port| port.class));
            }
        }
        if let Terminator::Return(results) = &mut block.terminator {
            results.iter_mut().for_each(|value| redirect(value, None));
        }
        for edge in block.terminator.edges_mut() {
            let passed = edge.arguments.iter_mut().zip(&parameters[edge.block.as_u32() as usize]);
            passed.filter(|(it, _)| !poisons.contains(it)).for_each(|(it, &parameter)| redirect(it, homes[parameter]));
        }
    }

    for block in blocks.values_mut().filter(|block| block.definitions().any(|value| !moved[value].is_empty())) {
        let transfers = |defined: &[Value], location: &Location| -> Result<Vec<Inst>> {
            let copies =
                defined.iter().flat_map(|&value| moved[value].iter().map(move |&(to, copy)| (value, to, copy)));
            copies
                .map(|(value, to, copy)| transfer(selector, values[value], (value, held[value]), (copy, to), location))
                .collect()
        };
        let mut insts = transfers(&block.parameters, &block.location)?;
        for inst in std::mem::take(&mut block.insts) {
            let after = transfers(&inst.results, &inst.location)?;
            insts.extend(std::iter::once(inst).chain(after));
        }
        block.insts = insts;
    }
    Ok(())
}

fn transfer(
    selector: &Selector,
    ty: Type,
    (value, from): (Value, Option<RegisterClassId>),
    (copy, to): (Value, RegisterClassId),
    location: &Location,
) -> Result<Inst> {
    let description = selector.description;
    let op = selector.transfers(ty).find(|&op| {
        let signature = &description.ops[op].signature;
        description.class_at(signature.operands.first(), ty) == from
            && description.class_at(signature.results.first(), ty) == Some(to)
    });
    let op = op.ok_or_else(|| {
        let message = format!(
            "the target has no instruction that moves a `{ty}` into `{}`",
            description.register_classes[to].name
        );
        Error::new(location, message).with_note("describe one whose meaning is its operand")
    })?;
    let (operands, results) = ([value][..].into(), [copy].into());
    Ok(Inst { op, operands, immediates: SmallVec::new(), results, places: SmallVec::new(), location: location.clone() })
}
