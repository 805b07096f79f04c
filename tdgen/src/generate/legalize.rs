//! `gen legalize`: for each portable op, the types at which it is legal and the rows that apply at the others.

use itertools::Itertools;

use super::notation::{Notation, origin};
use crate::model::{Action, Datum, Description, Immediate, ImmediateKind, LegalizeRow, Op, OpId, Statics, Type};
use crate::selection::{Coverage, Use};

/// No two of its bytes are equal, so no instruction has it as an immediate.
const AWKWARD_CONSTANT: i128 = 0x1357_9bdf_2468_ace1;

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

fn legal_instances(description: &Description, coverage: &Coverage, op: OpId, types: &[Type]) -> Vec<String> {
    let parameters = &description.ops[op].signature.type_parameters;
    let choices = parameters.iter().map(|parameter| types.iter().copied().filter(|&ty| parameter.set.contains(ty)));
    let is_legal = |arguments: &Vec<Type>| {
        let mut statics = Statics::default();
        parameters.iter().zip(arguments).for_each(|(parameter, &ty)| statics.set(parameter.slot, Datum::Type(ty)));
        sample_use(description, op, &statics, types).is_some_and(|used| coverage.is_legal(&used))
    };
    let spell = |arguments: Vec<Type>| if arguments.is_empty() { "always".into() } else { arguments.iter().join(" ") };
    choices.multi_cartesian_product().filter(is_legal).map(spell).collect()
}

/// A use with immediates that only the most general instruction takes.
fn sample_use(description: &Description, op: OpId, statics: &Statics, held: &[Type]) -> Option<Use> {
    let signature = &description.ops[op].signature;
    let types: Vec<Type> = signature.ports().map(|port| port.ty.ty(description, statics)).collect::<Option<_>>()?;
    let (operands, results) = types.split_at(signature.operands.len());
    let lanes = |types: &[Type]| types.first().map_or(1, |ty| i128::from(ty.lanes));
    let sample = |immediate: &Immediate| match immediate.kind {
        ImmediateKind::Int(_) => {
            Some(Datum::Int(immediate.bounds(description, statics).map_or(1, |bounds| *bounds.end())))
        }
        ImmediateKind::List => {
            Some((0..lanes(results)).map(|lane| (3 + 5 * lane * lane) % (2 * lanes(operands))).collect())
        }
        ImmediateKind::Constant | ImmediateKind::Pool => Datum::Int(AWKWARD_CONSTANT).as_constant(*results.first()?),
        _ => Some(Datum::Text("symbol".into())),
    };
    let immediates: smallvec::SmallVec<[Datum; 1]> = signature.immediates.iter().map(sample).collect::<Option<_>>()?;
    signature.bind(description, operands, &immediates, results).filter(|_| types.iter().all(|ty| held.contains(ty)))?;
    Some(Use {
        op,
        operands: operands.iter().map(|&ty| (ty, None)).collect(),
        immediates,
        result: results.first().copied(),
    })
}

fn row(description: &Description, op: &Op, row: &LegalizeRow) -> String {
    let notation = Notation::of_op(description, op);
    let action = match (&row.action, &op.meaning, &op.library) {
        (Action::Promote(extension), ..) => format!("promote {extension}"),
        (Action::Widen, ..) => "widen".into(),
        (Action::Split, ..) => "split".into(),
        (Action::Scalarize, ..) => "scalarize".into(),
        (Action::Call(name), ..) => format!("call {}", notation.expr(name)),
        (Action::Replace(body), ..) => format!("=> {}", notation.body(body)),
        (Action::Expand, Some(meaning), _) => format!("expand => {}", notation.body(meaning)),
        (Action::Expand, None, library) => {
            format!("expand => the library's {}", library.as_deref().unwrap_or("function"))
        }
    };
    let guard = row.guard.as_ref().map(|guard| format!(" when {}", notation.expr(guard)));
    format!("  {action}{};  // {}\n", guard.unwrap_or_default(), origin(description, row.origin))
}
