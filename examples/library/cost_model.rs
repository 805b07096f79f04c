//! Compiles for a processor on which one instruction is slow.

use rappel::melior::ir::Module;
use rappel::{Description, Pipeline};

const SOURCE: &str = "
    func.func @scale_and_add(%a: i64, %b: i64, %sum: i64) -> i64 {
      %product = arith.muli %a, %b : i64
      %result = arith.addi %product, %sum : i64
      return %result : i64
    }";

pub fn run() -> crate::Result<String> {
    let (neon, context) = (Description::load(&["neon"])?, rappel::context());
    let module = Module::parse(&context, SOURCE).ok_or("it is not MLIR")?;
    let pipeline = Pipeline::new(&neon).cost_model(|it| if it.op().contains("madd") { 100 } else { it.cost() });
    Ok(pipeline.assembly(&module)?)
}
