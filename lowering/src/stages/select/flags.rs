//! Flags cannot be copied or kept, so whatever computes them runs again before a use that would find them overwritten.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{RegisterClassId, Type, few_cloned};

use crate::ir::{Function, Inst, Value};

struct Recomputer<'a> {
    description: &'a Description,
    values: &'a mut PrimaryMap<Value, Type>,
    classes: SecondaryMap<Value, Option<RegisterClassId>>,
    definitions: FxHashMap<Value, Inst>,
    /// For each class of flags, the value that it stands for now and the value that really holds it.
    current: SecondaryMap<RegisterClassId, Option<(Value, Value)>>,
    insts: Vec<Inst>,
}

pub(super) fn recompute(description: &Description, function: &mut Function) {
    let (definitions, current, insts) = Default::default();
    let classes = function.register_classes(description);
    let mut recomputer = Recomputer { description, values: &mut function.values, classes, definitions, current, insts };
    for inst in function.blocks.values().flat_map(|block| &block.insts) {
        for &result in &inst.results {
            if recomputer.class(result).is_some() {
                recomputer.definitions.insert(result, inst.clone());
            }
        }
    }
    if recomputer.definitions.is_empty() {
        return;
    }
    for block in function.blocks.values_mut() {
        recomputer.current.clear();
        recomputer.insts.reserve(block.insts.len());
        for inst in std::mem::take(&mut block.insts) {
            let originals: SmallVec<[Value; 4]> = few_cloned(&inst.results);
            recomputer.push(inst, &originals);
        }
        block.insts = std::mem::take(&mut recomputer.insts);
    }
    function.remove_unused(description);
}

impl Recomputer<'_> {
    fn class(&self, value: Value) -> Option<RegisterClassId> {
        self.classes[value].filter(|&class| !self.description.register_classes[class].copyable)
    }

    /// `originals` are the values that the results stand for.
    fn push(&mut self, mut inst: Inst, originals: &[Value]) {
        for operand in &mut inst.operands {
            let Some(class) = self.class(*operand) else { continue };
            if self.current[class].is_none_or(|(original, _)| original != *operand)
                && let Some(definition) = self.definitions.get(operand).cloned()
            {
                let results = definition.results.iter().map(|&result| self.values.push(self.values[result])).collect();
                self.push(Inst { results, ..definition.clone() }, &definition.results);
            }
            *operand = self.current[class].map_or(*operand, |(_, holder)| holder);
        }
        // What a later stage spells out, such as a call, may overwrite any flags.
        if self.description.ops[inst.op].asm.is_none() {
            self.current.clear();
        }
        self.description.ops[inst.op].clobbers.iter().for_each(|&class| self.current[class] = None);
        for (&result, &original) in inst.results.iter().zip(originals) {
            if let Some(class) = self.class(original) {
                self.current[class] = Some((original, result));
            }
        }
        self.insts.push(inst);
    }
}
