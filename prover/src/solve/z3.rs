//! A running z3. Starting one takes as long as ten easy queries, so each stays for many.

use std::io;

use easy_smt::{Context, ContextBuilder, SExpr, SExprData};

/// After so many queries the process is replaced, to give back what it and its transcript hold.
const MAX_QUERIES: u32 = 300;

pub enum Reply {
    Unsat,
    /// The value of each name that was asked for.
    Sat(Vec<u128>),
    Unknown,
}

#[derive(Default)]
pub struct Z3 {
    process: Option<Context>,
    queries: u32,
}

impl Z3 {
    /// `budget` counts the solver's steps, so the reply does not depend on the machine's speed.
    pub fn check(&mut self, script: &str, tactic: &str, budget: u64, names: &[String]) -> io::Result<Reply> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => start()?,
        };
        let commands =
            format!("(push)\n{script}(set-option :rlimit {budget})(check-sat-using {tactic})(set-option :rlimit 0)");
        let said = ask(&mut process, commands)?;
        let reply = match &said.iter().map(|&it| process.display(it).to_string()).collect::<Vec<_>>()[..] {
            [word] if word == "unsat" => Reply::Unsat,
            [word] if word == "sat" => Reply::Sat(values(&mut process, names)?),
            [word] if word == "unknown" || word.contains("resource limit") || word.contains("canceled") => {
                Reply::Unknown
            }
            other => return Err(io::Error::other(format!("z3 said: {}", other.join(" ")))),
        };
        self.queries += 1;
        if !matches!(reply, Reply::Unknown) && !self.queries.is_multiple_of(MAX_QUERIES) {
            process.raw_send(process.atom("(pop)"))?;
            self.process = Some(process);
        }
        Ok(reply)
    }
}

fn start() -> io::Result<Context> {
    let mut process = ContextBuilder::new().with_z3_defaults().build().map_err(|why| match why.kind() {
        io::ErrorKind::NotFound => io::Error::other("`z3` is not installed, or not on PATH"),
        _ => io::Error::other(format!("cannot start `z3`: {why}")),
    })?;
    ask(&mut process, "(set-option :print-success false)".into())?;
    Ok(process)
}

/// Everything that the commands make it say.
fn ask(process: &mut Context, commands: String) -> io::Result<Vec<SExpr>> {
    process.raw_send(process.atom(commands + "(echo \"end\")"))?;
    let mut said = Vec::new();
    loop {
        let next = process.raw_recv()?;
        if matches!(process.get(next), SExprData::Atom("end") | SExprData::String("end")) {
            return Ok(said);
        }
        said.push(next);
    }
}

fn values(process: &mut Context, names: &[String]) -> io::Result<Vec<u128>> {
    let pairs = process.get_value(names.iter().map(|name| process.atom(name)).collect())?;
    Ok(pairs.iter().map(|&(_, value)| process.get_u128(value).unwrap_or((value == process.true_()).into())).collect())
}
