//! `rappel explain`: compiles a program, and tells why each instruction was chosen, or why a rule or another was not.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use lowering::explain::{Subject, explain};
use lowering::{Snapshot, Stage};
use tdgen::Description;

use crate::explain::{Sources, egraph_json, html, text};
use crate::failure::{Failure, INPUT, Result};
use crate::input::{Input, Machine};
use crate::output;

/// Of a function's name, in the name of a file.
const MAX_NAME: usize = 64;

#[derive(clap::Args)]
pub struct Explain {
    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    machine: Machine,

    /// Shows how far this rule, idiom, instruction or mnemonic matched, and what stopped it
    #[arg(long, value_name = "NAME")]
    why_not: Vec<String>,

    /// Writes one page, with the stages side by side and the e-graphs drawn
    #[arg(long)]
    html: bool,

    /// Also writes each e-graph there, as the JSON of `egraph-serialize`
    #[arg(long, value_name = "FOLDER")]
    egraphs: Option<PathBuf>,

    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Explain {
    pub fn run(self) -> Result<()> {
        self.input.load_for(&self.machine, Stage::Emit, |description, program| {
            if program.stage >= Stage::Select {
                return Err(Failure::new(format!(
                    "the input has passed `{}`: its instructions are chosen",
                    program.stage
                )));
            }
            let subjects: Vec<_> = self.why_not.iter().map(|name| subjects(description, name)).try_collect()?;
            let subjects = subjects.into_iter().flatten().unique().collect_vec();
            let mut explanation = explain(description, program, subjects.clone(), self.html);
            let (mut sources, is_asked) = (Sources::default(), !subjects.is_empty());
            let answers = text::why_not(description, &subjects, &explanation, &mut sources);
            if let Some(error) = explanation.error.take() {
                // The answer may well be why there is an error.
                let is_shown = !self.html && self.output.as_ref().is_none_or(|path| path == "-");
                output::write(None, if is_shown { answers.as_bytes() } else { b"" })?;
                return Err(error.into());
            }
            self.egraphs.iter().try_for_each(|folder| write_graphs(folder, &explanation.graphs))?;
            let text = match (self.html, is_asked) {
                (true, _) => html::page(&title(description), &answers, &explanation, &mut sources),
                (false, true) => answers,
                (false, false) => text::code(&explanation.code, &mut sources),
            };
            output::write(self.output.as_deref(), text.as_bytes())
        })
    }
}

fn title(description: &Description) -> String {
    let (input, target) = (INPUT.get().map(|(name, _)| name), description.target().map(|target| &target.name));
    input.into_iter().chain(target).join(" for ")
}

fn subjects(description: &Description, name: &str) -> Result<Vec<Subject>> {
    let all = Subject::all(description).collect_vec();
    let named = all.iter().filter(|(_, names)| names.iter().any(|known| known == name)).map(|it| it.0).collect_vec();
    if !named.is_empty() {
        return Ok(named);
    }
    let nearest = all.iter().flat_map(|(_, names)| names).min_by_key(|known| strsim::damerau_levenshtein(known, name));
    let hint = nearest.map(|known| format!("; the nearest is `{known}`")).unwrap_or_default();
    Err(Failure::Usage(format!("no rule, idiom or instruction is named `{name}`{hint}")))
}

/// A function's number keeps apart the names that a file cannot have.
fn write_graphs(folder: &Path, graphs: &[Snapshot]) -> Result<()> {
    output::make_folder(folder)?;
    for (number, graphs) in graphs.chunk_by(|a, b| a.function == b.function).enumerate() {
        let plain = |character: char| if character.is_ascii_alphanumeric() { character } else { '_' };
        let name: String = graphs[0].function.chars().map(plain).take(MAX_NAME).collect();
        for (at, graph) in graphs.iter().enumerate() {
            let path = folder.join(format!("{number}-{name}.{at}-{}.json", graph.stage));
            output::write(Some(&path), egraph_json(graph).as_bytes())?;
        }
    }
    Ok(())
}
