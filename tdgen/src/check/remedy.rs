//! What to do about a fault in the types of a term.

use super::claim::{Demand, Role};
use super::faults::Fault;
use crate::model::{Description, Type};

pub fn of(description: &Description, fault: Fault, demand: &Demand, role: Role) -> String {
    let guard = if role == Role::Meaning { "where" } else { "when" };
    match (fault, demand) {
        (Fault::Mismatch { port: Some(at), found, wanted }, Demand::Use(used)) if at >= used.operands.len() => {
            conversion(wanted, found)
        }
        (Fault::Mismatch { found, wanted, .. }, _) => conversion(found, wanted),
        (Fault::OutsideSet { ty, .. }, Demand::Use(used)) => {
            let op = &description.ops[used.op];
            let twin = if ty.is_float() { format!("f{}", op.name) } else { op.name.trim_start_matches('f').to_owned() };
            let has_twin = description.ops.values().any(|other| other.dialect == op.dialect && other.name == twin);
            match has_twin && twin != op.name {
                true => format!("use `{twin}` for `{}`, or leave that type out", description.type_name(ty)),
                false => {
                    format!("leave `{}` out of the types, by their set or with `{guard}`", description.type_name(ty))
                }
            }
        }
        (Fault::Class { .. }, _) => "give both ports one class with `in`, or move the value first".to_owned(),
        (Fault::WrongSort { .. }, _) => "give the immediate what its op declares".to_owned(),
        _ => format!("rule these values out, by a smaller set or with `{guard}`"),
    }
}

fn conversion(from: Type, to: Type) -> String {
    let op = match (from.is_int() && to.is_int(), from.is_float() && to.is_float()) {
        _ if from.lanes == 1 && to.lanes > 1 && from.element == to.element => "`splat`",
        _ if from.lanes > 1 && to.lanes == 1 && from.element == to.element => "`extract`",
        _ if from.lanes != to.lanes && from.size() == to.size() => "`bitcast`",
        _ if from.lanes != to.lanes => return "give both the same number of lanes".to_owned(),
        (true, _) if from.bits() < to.bits() => "`zext` or `sext`",
        (true, _) => "`trunc`",
        (_, true) if from.bits() < to.bits() => "`fpext`",
        (_, true) if from.bits() > to.bits() => "`fptrunc`",
        _ if from.size() == to.size() && from.size() > 0 && !from.is_pointer() && !to.is_pointer() => "`bitcast`",
        _ => return "give both the same type".to_owned(),
    };
    format!("convert the `{from}` to `{to}` with {op}")
}
