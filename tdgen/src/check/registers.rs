//! A register class can spell each of its types, and a target keeps its special registers from the allocator.

use crate::diagnostics::{Outcome, Place};
use crate::model::{Container, Datum, Description, Expr, RegisterClassId, Statics, Target};

pub fn class(description: &Description, id: RegisterClassId, place: &Place) -> Outcome<()> {
    let class = &description.register_classes[id];
    for &register in class.members.first().into_iter().chain(class.members.last()) {
        for &ty in class.types.iter() {
            let text = Expr::Text(vec![Expr::Literal(Datum::Register(register, ty))]);
            if text.evaluate(description, &Statics::default()).is_none() {
                let (register, ty) = (&description.registers[register].name, description.type_name(ty));
                return Err(
                    place.error(format!("the `spelling` of `{}` gives no text for `{register}` as `{ty}`", class.name))
                );
            }
        }
    }
    Ok(())
}

pub fn target(description: &Description, target: &Target, place: &Place) -> Outcome<()> {
    let pointer = target.pointer;
    let is_held = target.values.is_some() || description.default_class(pointer).is_some();
    if !pointer.is_int() || pointer.is_vector() || !is_held {
        return Err(place.error("a target's `pointer` must be a scalar integer that a register class holds"));
    }
    if (target.container == Container::Spirv) != target.values.is_some() {
        return Err(
            place.error("the container `spirv` is that of a target with `types` and no registers, and of no other")
        );
    }
    let Some(convention) = &target.convention else { return Ok(()) };
    for (role, register) in [("stack", convention.stack_pointer), ("frame", convention.frame_pointer)] {
        let register = &description.registers[register];
        if !register.reserved {
            let problem = place.error(format!("the {role} pointer `{}` is not reserved", register.name));
            return Err(problem
                .help(format!("add it to `reserved` in `{}`", description.register_classes[register.class].name)));
        }
    }
    Ok(())
}
