//! The rules and instructions that a user can ask about, and what keeps one out whatever the program is.

use itertools::Itertools;
use tdgen::Description;
use tdgen::generate::Notation;
use tdgen::model::{Datum, DialectId, Expr, FeatureSet, Op, OpId, Statics, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// A position in `Description::rules`.
    Rule(usize),
    Instruction(OpId),
}

impl Subject {
    /// Each with every name that it answers to: its own, with and without its dialect, and an idiom's or a mnemonic.
    pub fn all(description: &Description) -> impl Iterator<Item = (Subject, Vec<String>)> {
        let rules = description.rules.iter().enumerate().map(|(at, rule)| {
            let names = [Some(&*rule.name), rule.name.strip_prefix("means_")].into_iter().flatten();
            let spellings = |name: &str| [name.into(), format!("{}.{name}", description.dialects[rule.dialect].name)];
            (Subject::Rule(at), names.flat_map(spellings).collect())
        });
        let instructions = description.ops.iter().filter(|(_, op)| op.asm.is_some() && op.forms.original.is_none());
        rules.chain(instructions.map(|(id, op)| {
            let forms = op.forms.others.iter().map(|form| form.op).chain([id]);
            let names = forms.flat_map(|form| [description.ops[form].name.clone(), description.op_name(form)]);
            (Subject::Instruction(id), names.chain(mnemonic(op)).collect())
        }))
    }

    /// What it is, and where it is written.
    pub fn heading(self, description: &Description) -> (String, String) {
        match self {
            Subject::Rule(at) => {
                let rule = &description.rules[at];
                (format!("rule {}", rule.name), description.place(rule.origin))
            }
            Subject::Instruction(op) => {
                (format!("instruction {}", description.op_name(op)), description.place(description.ops[op].origin))
            }
        }
    }

    pub fn notation(self, description: &Description) -> Notation<'_> {
        match self {
            Subject::Rule(at) => {
                let rewrite = &description.rules[at].rewrite;
                Notation::new(description, &rewrite.static_names, &rewrite.value_names)
            }
            Subject::Instruction(op) => Notation::of_op(description, &description.ops[op]),
        }
    }

    /// Each with the types at which it applies. Of an instruction with several outputs, they are those of the first.
    pub fn patterns(self, description: &Description) -> Vec<(&Term, Vec<Statics>)> {
        match self {
            Subject::Rule(at) => vec![(&description.rules[at].rewrite.pattern, vec![Statics::default()])],
            Subject::Instruction(op) => {
                let patterns = description.patterns.iter().filter(|pattern| pattern.op == op);
                patterns.filter_map(|pattern| Some((pattern.outputs.first()?, pattern.instances.to_vec()))).collect()
            }
        }
    }

    fn needs(self, description: &Description) -> (DialectId, FeatureSet) {
        match self {
            Subject::Rule(at) => (description.rules[at].dialect, description.rules[at].requires),
            Subject::Instruction(op) => (description.ops[op].dialect, description.ops[op].requires),
        }
    }

    pub fn is_of_machine(self, description: &Description) -> bool {
        description.is_machine(self.needs(description).0)
    }

    pub fn obstacle(self, description: &Description) -> Option<String> {
        let (dialect, required) = self.needs(description);
        let missing = description.feature_names(FeatureSet(required.0 & !description.enabled.0));
        match missing.map(|name| format!("`{name}`")).join(" and ") {
            _ if !description.is_in_force(dialect) => Some("target: it belongs to another target".into()),
            missing if missing.is_empty() => None,
            missing => Some(format!("feature: it needs {missing}, which is off")),
        }
    }
}

/// The first word of the template that is not computed, as in `add {d}` and `{d} = OpIAdd`.
fn mnemonic(op: &Op) -> Option<String> {
    const COMPUTED: &str = "\0";
    let text = |piece: &Expr| match piece {
        Expr::Literal(Datum::Text(text)) => text.to_string(),
        _ => COMPUTED.into(),
    };
    let template = match op.asm.as_deref()? {
        Expr::Text(pieces) => pieces.iter().map(text).collect(),
        whole => text(whole),
    };
    let word = template.split_whitespace().find(|word| !word.starts_with(COMPUTED) && *word != "=")?;
    word.split(COMPUTED).next().map(str::to_owned)
}
