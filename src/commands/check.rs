//! `rappel check`: compiles a description, and reports its errors, its gaps in coverage, and what it can never use.

use itertools::Itertools;
use tdgen::Description;
use tdgen::model::Origin;
use tdgen::selection::{Use, never_firing, never_selected};

use crate::failure::Result;
use crate::findings::{Finding, place};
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
        let mut description = load_description([&self.description])?;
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
            warnings(&description)
                .into_iter()
                .map(|(origin, text)| format!("{}: {text}\n", place(&description, origin))),
        );
        let mut gaps = Vec::new();
        for at in 0..description.targets.len() {
            let name = description.targets[at].name.clone();
            description.choose_target(&name);
            let (found, tried) = lowering::with_threads(0, || lowering::coverage::gaps(&description))?;
            report += &match found.len() {
                0 => format!("target {name}: all {tried} uses of `core` ops are covered\n"),
                count => format!("target {name}: {count} of the ops of `core` have gaps\n"),
            };
            gaps.extend(found.iter().map(|gap| finding(&description, &name, gap)));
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

fn finding(description: &Description, target: &str, gap: &Use) -> Finding {
    let operands = gap.operands.iter().map(|(ty, _)| ty).join(", ");
    let result = gap.result.map(|ty| format!(" -> {ty}")).unwrap_or_default();
    Finding {
        origin: description.ops[gap.op].origin,
        message: format!("`{target}` cannot compute `{}` as ({operands}){result}", description.op_name(gap.op)),
        notes: vec!["no instruction covers it, and no row of a `legalize` table reaches ops that are covered".into()],
    }
}
