//! Rappel as a library. From the repository's root:
//!
//!   cargo run --example library -- start
//!   cargo run --example library -- pass
//!   cargo run --example library -- costs
//!   cargo run --example library -- extractor examples/kernels/*.mlir
//!
//! They are one program because each one links all of MLIR.

mod cost_model;
mod custom_pass;
mod extractor;
mod start;
#[cfg(test)]
mod tests;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let text = match arguments.split_first().map(|(name, rest)| (name.as_str(), rest)) {
        Some(("start", [])) => start::run()?,
        Some(("pass", [])) => custom_pass::run()?,
        Some(("costs", [])) => cost_model::run()?,
        Some(("extractor", files)) => extractor::run(files)?,
        _ => return Err("name an example: start, pass, costs, or extractor FILE...".into()),
    };
    print!("{text}");
    Ok(())
}
