//! `rappel opt`: runs a pipeline that the user spells out, with the options that `mlir-opt` has for that.

use std::io::{Write, stderr};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use lowering::steps::{self, Outcome, PARSING, Run, Source, Step};
use lowering::text::{self, Header};
use lowering::{Hooks, Stage};
use tdgen::Description;

use crate::failure::{Failure, Result};
use crate::input::{Input, Machine};
use crate::output::{self, Depfile};

const MARKER: &str = "// -----";

#[derive(clap::Args)]
pub struct Opt {
    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    machine: Machine,

    /// Stages, `rules{dialect=NAME}` and upstream passes, as in `func.func(cse),simplify,select`
    #[arg(long, value_name = "P", visible_alias = "pass-pipeline")]
    pipeline: String,

    /// Prints the program to standard error after each step
    #[arg(long, visible_alias = "mlir-print-ir-after-all")]
    print_after_all: bool,

    /// Prints the time of each step to standard error
    #[arg(long, visible_alias = "mlir-timing")]
    timing: bool,

    /// Cuts the input at each line that opens with the marker, and runs each part alone [default: `// -----`]
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = MARKER)]
    split_input_file: Option<String>,

    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    #[command(flatten)]
    depfile: Depfile,
}

impl Opt {
    pub fn run(self) -> Result<()> {
        if let Some(form @ ("o" | "hsaco" | "spv")) = self.output.as_ref().and_then(|it| it.extension()?.to_str()) {
            return Err(Failure::Usage(format!(
                "`opt` writes text: give that to `rappel compile` for a `.{form}` file"
            )));
        }
        self.input.read_for(|name, bytes| {
            let steps = steps::parse(&self.pipeline).map_err(Failure::Usage)?;
            let mut runner = Runner { options: &self, steps: &steps, name, for_sources: None };
            match self.split_input_file.as_deref().filter(|marker| !marker.is_empty()) {
                Some(marker) => runner.parts(bytes, marker),
                None => self.write(&runner.part(bytes)?),
            }
        })
    }

    fn write(&self, text: &str) -> Result<()> {
        self.depfile.write(self.output.as_deref())?;
        output::write(self.output.as_deref(), text.as_bytes())
    }
}

struct Runner<'a> {
    options: &'a Opt,
    steps: &'a [Step<'static>],
    name: &'a str,
    /// What the parts that are no printed stages share.
    for_sources: Option<(Description, Option<Stage>)>,
}

impl Runner<'_> {
    /// A part that fails is reported and leaves nothing, and the others still run.
    fn parts(&mut self, bytes: &[u8], marker: &str) -> Result<()> {
        let (mut texts, mut failures) = (Vec::new(), 0);
        for part in split(bytes, marker) {
            texts.push(match self.part(&part) {
                Err(Failure::Program(error)) if error.internal.is_none() => {
                    _ = Failure::from(error).report();
                    failures += 1;
                    String::new()
                }
                outcome => outcome?,
            });
        }
        let path = self.options.output.as_deref().filter(|&path| path != "-");
        if failures == 0 || path.is_none() {
            self.options.write(&texts.join(&format!("{MARKER}\n")))?;
        }
        if failures == 0 { Ok(()) } else { Err(Failure::new(format!("{failures} of {} parts failed", texts.len()))) }
    }

    fn part(&mut self, bytes: &[u8]) -> Result<String> {
        let (options, name) = (self.options, self.name);
        let stages =
            self.steps.iter().filter_map(|step| if let Step::Stage(stage) = step { Some(*stage) } else { None });
        let last = stages.max().unwrap_or(Stage::Import);
        let describe = |header| options.input.describe(&options.machine, last, header);
        let (description, stage) = match (Header::read(name, bytes)?, &mut self.for_sources) {
            (Some(header), _) => &options.input.describe(&options.machine, last, Some(&header))?,
            (None, Some(shared)) => &*shared,
            (None, shared) => &*shared.insert(describe(None)?),
        };
        let run =
            Run { description, hooks: Hooks::default(), steps: self.steps.iter().collect(), keeps_locations: false };
        run.check(*stage).map_err(Failure::Usage)?;
        let mut watch = Watch { prints: options.print_after_all, start: Instant::now(), times: Vec::new() };
        let text = match run.on(Source { name, bytes, stage: *stage }, &mut |step, print| watch.ended(step, print))? {
            Outcome::Upstream(text) => text,
            Outcome::Program(program) if last == Stage::Emit => {
                let text = program.assembly(description)?;
                watch.ended(Stage::Emit.into(), &|| text.clone());
                text
            }
            Outcome::Program(program) => text::print(description, &program),
        };
        watch.times.push(("Output".into(), watch.start.elapsed()));
        if options.timing {
            _ = stderr().write_all(watch.report().as_bytes());
        }
        Ok(text)
    }
}

/// Each part opens with as many empty lines as come before it, so that locations are those of the whole file.
fn split(bytes: &[u8], marker: &str) -> impl Iterator<Item = Vec<u8>> {
    let is_marker = move |line: &[u8]| line.trim_ascii_start().starts_with(marker.as_bytes());
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let mut before = Some(0);
    std::iter::from_fn(move || {
        let start = before.take()?;
        let mut part = vec![b'\n'; start];
        for (line, count) in lines.by_ref().zip(start + 1..) {
            if is_marker(line) {
                before = Some(count);
                break;
            }
            part.extend(line);
        }
        Some(part)
    })
}

struct Watch {
    prints: bool,
    /// Of the step that is running.
    start: Instant,
    times: Vec<(String, Duration)>,
}

impl Watch {
    fn ended(&mut self, step: &str, print: &dyn Fn() -> String) {
        self.times.push((step.into(), self.start.elapsed()));
        if self.prints && step != PARSING {
            _ = writeln!(stderr(), "// -----// IR Dump After {step} //----- //\n{}", print());
        }
        self.start = Instant::now();
    }

    fn report(&self) -> String {
        let total: Duration = self.times.iter().map(|&(_, time)| time).sum();
        let row = |name: &str, time: Duration| {
            format!("  {:8.4} ({:5.1}%)  {name}\n", time.as_secs_f64(), 100.0 * time.div_duration_f64(total))
        };
        let rule = format!("==={}===", "-".repeat(73));
        let mut text = format!("{rule}\n{:25}... Execution time report ...\n{rule}\n", "");
        text += &format!("  Total Execution Time: {:.4} seconds\n\n", total.as_secs_f64());
        text += "  ----Wall Time----  ----Name----\n";
        text.extend(self.times.iter().map(|(name, time)| row(name, *time)));
        text + &row("Total", total)
    }
}
