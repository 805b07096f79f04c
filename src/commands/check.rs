//! `rappel check`: compiles a description, and reports its errors or what it holds.

use crate::failure::Result;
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
        for op in tdgen::selection::never_selected(&description) {
            let origin = description.ops[op].origin;
            let (file, name) = (&description.files[origin.file as usize], description.op_name(op));
            report += &format!(
                "{file}:{}: nothing selects `{name}`: its meaning is no pattern, and no rule gives it\n",
                origin.line
            );
        }
        output::write(None, report.as_bytes())
    }
}
