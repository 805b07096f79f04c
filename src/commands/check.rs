//! `rappel check`: compiles a description, and reports its errors, its gaps in coverage, and what it can never use.

use lowering::coverage::Gap;
use tdgen::Description;
use tdgen::model::Origin;
use tdgen::selection::{never_firing, never_selected};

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
            let covered = tried - found.iter().map(|gap| gap.uses.len()).sum::<usize>();
            report += &format!("target {name}: {covered} of {tried} uses of `core` ops are covered\n");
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

fn finding(description: &Description, target: &str, Gap { op, uses }: &Gap) -> Finding {
    const MAX_SHOWN: usize = 8;
    let mut notes =
        vec!["no instruction covers it, and no row of a `legalize` table reaches ops that are covered".into()];
    if uses.len() > 1 {
        let rest =
            if uses.len() > MAX_SHOWN { format!(", and {} more", uses.len() - MAX_SHOWN) } else { String::new() };
        notes.push(format!("nor as {}{rest}", uses[1..uses.len().min(MAX_SHOWN)].join(", ")));
    }
    let message = format!("`{target}` cannot compute `{}` as {}", description.op_name(*op), uses[0]);
    Finding { origin: description.ops[*op].origin, message, notes }
}
