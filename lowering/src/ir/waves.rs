//! What `select` hands over for a target with an execution mask, and the register class of each value.
//!
//! The program still says what one work item does. Execution masks appear only in `allocate`.
//!
//! - **Classes.** A value is in the class of the port that defines it, and every use wants that class. A class that
//!   is neither `per_lane` nor one of masks holds one value for the wave, so only a uniform value may be there.
//!   A mask's bit for a lane that is not active holds anything.
//! - **Block parameters** are in the class of their arguments, which all agree; `poison` agrees with any. So a
//!   divergent parameter is given `per_lane` values or masks, even where each argument is uniform. None is in flags.
//! - **Branches.** A branch with an empty `asm` and one operand, a mask, is divergent: each lane takes the first edge
//!   if its bit is set. It is right for a uniform condition too. Any other branch is an instruction of the whole
//!   wave, and needs a uniform condition. The control flow is reducible; a value that is uniform only inside a loop
//!   leaves it through a parameter. Lanes meet again at every block.
//! - **Wide values** span consecutive registers. An op with an empty `asm` only regroups those of one class, as
//!   [`tdgen::model::Regrouping`] says, and costs a copy only where the registers cannot be shared. The part starts
//!   `let offset` registers into the wide value or, if the op has an immediate, at the register that holds that lane.
//! - **Fixed registers.** A port that says `in REGISTER` takes any value of that register's class; `allocate` moves it.
//! - **Flags** that an instruction overwrites in passing are stated by `let clobbers`.
//! - **Kernel arguments** stay the entry block's parameters, each in the first class that holds its type once for the
//!   wave. `allocate` loads those that are used.
//! - **Preloaded registers** are pure ops without operands, with `let preloaded`. They may stand anywhere, and often.
//! - **Workgroup and private memory** are reached by constant addresses, and `reserve` states how much there is.
//! - No instruction writes the execution mask, or a register of a lane that is not active.

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::model::{CoreOp, RegisterClassId, Type};

use super::{Block, Function, Value};

impl Function {
    /// For a selected function. `None` for a branch's `i1`, and for a type that no register holds.
    pub fn register_classes(&self, description: &Description) -> SecondaryMap<Value, Option<RegisterClassId>> {
        let mut classes = self.value_map::<Option<RegisterClassId>>();
        let mut undecided = Vec::new();
        for (block, data) in &self.blocks {
            for &value in &data.parameters {
                match block {
                    Block::ENTRY => classes[value] = argument_class(description, self.values[value]),
                    _ => undecided.push(value),
                }
            }
            for inst in data.insts.iter().filter(|inst| !description.ops[inst.op].is_branch()) {
                for (at, &value) in inst.results.iter().enumerate() {
                    let stated = description.ops[inst.op].signature.results.get(at).and_then(|port| port.class);
                    match description.is(inst.op, CoreOp::Poison) {
                        true => undecided.push(value),
                        false => classes[value] = stated.or_else(|| description.default_class(self.values[value])),
                    }
                }
            }
        }
        if description.execution_mask().is_some() {
            self.pass_classes_on(&mut classes);
        }
        for value in undecided {
            classes[value] = classes[value].or_else(|| description.default_class(self.values[value]));
        }
        classes
    }

    fn pass_classes_on(&self, classes: &mut SecondaryMap<Value, Option<RegisterClassId>>) {
        let mut receivers = SecondaryMap::<Value, Vec<Value>>::new();
        for edge in self.blocks.values().flat_map(|block| block.terminator.edges()) {
            let passed = edge.arguments.iter().zip(&self.blocks[edge.block].parameters);
            passed.for_each(|(&argument, &parameter)| receivers[argument].push(parameter));
        }
        let mut pending: Vec<Value> = self.values.keys().filter(|&value| classes[value].is_some()).collect();
        while let Some(value) = pending.pop() {
            for &parameter in &receivers[value] {
                if classes[parameter].is_none() {
                    classes[parameter] = classes[value];
                    pending.push(parameter);
                }
            }
        }
    }
}

/// The class of a function's own parameter.
pub fn argument_class(description: &Description, ty: Type) -> Option<RegisterClassId> {
    let mut classes = description.register_classes.iter();
    let shared = classes.find(|&(id, it)| it.types.contains(&ty) && it.copyable && !description.varies_by_lane(id));
    shared.map(|(id, _)| id).or_else(|| description.default_class(ty))
}
