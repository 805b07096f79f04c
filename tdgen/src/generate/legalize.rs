//! `gen legalize`: for each portable op, the types at which it is legal and the rows that apply at the others.

use itertools::Itertools;

use super::notation::Notation;
use crate::model::{Action, Datum, Description, LegalizeRow, Op, OpId, Statics, Type};
use crate::selection::{Coverage, Use};

pub fn legalize(description: &Description) -> String {
    let mut text = String::from(
        "// An op is legal at the types listed, which stand for its type parameters. At any others, the first row that\n\
         // applies and leads to legal ops is taken. After the rows, an op that only moves bits is taken apart by registers.\n",
    );
    let types: Vec<Type> = description.register_types().unique().collect();
    text += &format!(
        "\nregisters hold {}\n",
        if types.is_empty() { "nothing: there is no target".into() } else { types.iter().join(", ") }
    );
    let coverage = Coverage::new(description);
    let rows = description.rows_in_force().into_group_map_by(|row| row.op);
    for (id, op) in
        description.ops.iter().filter(|(_, op)| !description.is_machine(op.dialect) && !op.signature.variadic)
    {
        let legal = legal_instances(description, &coverage, id, &types);
        let rows = rows.get(&id).map_or(&[][..], Vec::as_slice);
        if legal.is_empty() && rows.is_empty() {
            continue;
        }
        let parameters = op.signature.type_parameters.iter().map(|parameter| &parameter.name).join(" ");
        text += format!("\n{} {parameters}", description.op_name(id)).trim_end();
        text += &format!("\n  legal {}\n", if legal.is_empty() { "nowhere".into() } else { legal.join(", ") });
        text.extend(rows.iter().map(|it| row(description, op, it)));
    }
    text
}

pub(super) fn legal_instances(description: &Description, coverage: &Coverage, op: OpId, types: &[Type]) -> Vec<String> {
    let parameters = &description.ops[op].signature.type_parameters;
    let choices = parameters.iter().map(|parameter| types.iter().copied().filter(|&ty| parameter.set.contains(ty)));
    let is_legal = |arguments: &Vec<Type>| {
        let mut statics = Statics::default();
        parameters.iter().zip(arguments).for_each(|(parameter, &ty)| statics.set(parameter.slot, Datum::Type(ty)));
        let is_held = |used: &Use| used.operands.iter().map(|it| it.0).chain(used.result).all(|ty| types.contains(&ty));
        Use::sample(description, op, &statics).is_some_and(|used| is_held(&used) && coverage.is_legal(&used))
    };
    let spell = |arguments: Vec<Type>| if arguments.is_empty() { "always".into() } else { arguments.iter().join(" ") };
    choices.multi_cartesian_product().filter(is_legal).map(spell).collect()
}

fn row(description: &Description, op: &Op, row: &LegalizeRow) -> String {
    let notation = Notation::of_op(description, op);
    let action = match (&row.action, &op.meaning, &op.library) {
        (Action::Promote(extension), ..) => format!("promote {extension}"),
        (action @ (Action::Widen | Action::Split | Action::Scalarize), ..) => action.name().into(),
        (Action::Call(name), ..) => format!("call {}", notation.expr(name)),
        (Action::Replace(body), ..) => format!("=> {}", notation.body(body)),
        (Action::Expand, Some(meaning), _) => format!("expand => {}", notation.body(meaning)),
        (Action::Expand, None, library) => {
            format!("expand => the library's {}", library.as_deref().unwrap_or("function"))
        }
    };
    let guard = row.guard.as_ref().map(|guard| format!(" when {}", notation.expr(guard)));
    format!("  {action}{};  // {}\n", guard.unwrap_or_default(), description.place(row.origin))
}
