//! `rappel check`: compiles a description, and reports its errors, its gaps in coverage, and what it can never use.

use itertools::Itertools;
use lowering::coverage::Gap;
use rayon::prelude::*;
use tdgen::Description;
use tdgen::model::{FeatureSet, Origin, Target};
use tdgen::selection::{never_firing, never_selected};

use crate::failure::Result;
use crate::findings::Finding;
use crate::input::load_description;
use crate::output;
use crate::testing::instructions::OnMachine;

#[derive(clap::Args)]
pub struct Check {
    /// A shipped target or dialect, or the path of a `.tdl` file
    #[arg(value_name = "D")]
    description: String,

    #[command(flatten)]
    on_machine: OnMachine,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let description = load_description([&self.description])?;
        if self.on_machine.is_asked {
            return self.on_machine.run(description);
        }
        let mut report = String::new();
        for (id, dialect) in &description.dialects {
            let ops = description.ops.values().filter(|op| op.dialect == id).count();
            let rules = description.rules.iter().filter(|rule| rule.dialect == id).count();
            report += &format!("{}: {ops} ops, {rules} rules\n", dialect.name);
        }
        report.extend(
            warnings(&description).into_iter().map(|(origin, text)| format!("{}: {text}\n", description.place(origin))),
        );
        let check = |at: usize| {
            let enabled = description.targets[at].features;
            let chosen = Description { chosen_target: at, enabled, ..description.clone() };
            let (found, tried) = lowering::coverage::gaps(&chosen);
            (found.iter().map(|gap| finding(&chosen, gap)).collect_vec(), tried)
        };
        let each: Vec<_> =
            lowering::with_threads(0, || (0..description.targets.len()).into_par_iter().map(check).collect())?;
        let mut gaps = Vec::new();
        for (Target { name, .. }, (found, tried)) in description.targets.iter().zip(each) {
            report += &match found.len() {
                0 => format!("target {name}: all {tried} uses of `core` ops are covered\n"),
                count => format!("target {name}: {count} of the ops of `core` have gaps\n"),
            };
            gaps.extend(found);
        }
        output::write(None, report.as_bytes())?;
        Finding::fail_on(&description, gaps)
    }
}

fn warnings(description: &Description) -> Vec<(Origin, String)> {
    let ops = never_selected(description).into_iter().map(|op| {
        let name = description.op_name(op);
        (
            description.ops[op].origin,
            format!("nothing selects `{name}`: its meaning is no pattern, and no rule gives it"),
        )
    });
    let rules = never_firing(description).into_iter();
    ops.chain(rules.map(|(rule, reason)| (rule.origin, format!("`{}` can never fire: {reason}", rule.name)))).collect()
}

fn finding(description: &Description, Gap { used, features }: &Gap) -> Finding {
    let (target, op) = (&description.targets[description.chosen_target].name, description.op_name(used.op));
    let operands = used.operands.iter().map(|(ty, _)| ty).join(", ");
    let result = used.result.map(|ty| format!(" -> {ty}")).unwrap_or_default();
    let changes = [('+', features.0 & !description.enabled.0), ('-', description.enabled.0 & !features.0)];
    let changes = changes
        .iter()
        .flat_map(|&(sign, bits)| description.feature_names(FeatureSet(bits)).map(move |name| format!("{sign}{name}")));
    let with = Some(changes.format(",").to_string()).filter(|it| !it.is_empty());
    let with = with.map(|changes| format!(" with `--features {changes}`")).unwrap_or_default();
    Finding {
        origin: description.ops[used.op].origin,
        message: format!("`{target}` cannot compute `{op}` as ({operands}){result}{with}"),
        notes: vec!["no instruction covers it, and no row of a `legalize` table reaches ops that are covered".into()],
    }
}
