//! Loads a target, and takes a module to instructions and then to assembly.

use rappel::melior::ir::Module;
use rappel::{Description, Pipeline, Stage};

pub fn run() -> crate::Result<String> {
    let neon = Description::load(&["neon"])?.with_features("-dotprod")?;
    let context = rappel::context();
    let module = Module::parse(&context, include_str!("../average.mlir")).ok_or("it is not MLIR")?;

    let selected = Pipeline::new(&neon).steps("canonicalize,cse")?.stage(Stage::Select).run(&context, &module)?;
    let assembly = Pipeline::new(&neon).assembly(&selected)?;
    Ok(format!("{}\n{assembly}", selected.as_operation()))
}
