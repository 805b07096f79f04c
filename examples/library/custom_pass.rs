//! A pass that turns calls into the ops of a dialect, with the builder that `rappel gen rust` made for it.

use rappel::melior::ir::attribute::IntegerAttribute;
use rappel::melior::ir::operation::{OperationLike, WalkOrder, WalkResult};
use rappel::melior::ir::{Module, OperationRef};
use rappel::melior::{Context, IrRewriter};
use rappel::{Description, Pipeline};

// A crate of its own would include this from `OUT_DIR`, where `build_script.rs` leaves it.
include!("pixel.rs");

pub fn run() -> crate::Result<String> {
    let context = rappel::context();
    let module = Module::parse(&context, include_str!("fade.mlir")).ok_or("it is not MLIR")?;
    let description = Description::load(&["neon", "examples/library/pixel.tdl"])?;
    let pipeline =
        Pipeline::new(&description).pass("find-blends", find_blends).steps("symbol-dce,rules{dialect=pixel}")?;
    Ok(format!("{}\n{}", pipeline.run(&context, &module)?.as_operation(), pipeline.assembly(&module)?))
}

pub fn find_blends(context: &Context, module: &mut Module) -> crate::Result<()> {
    let mut outcome = Ok(());
    module.as_operation().walk(WalkOrder::PostOrder, |op| {
        if op.attribute("callee").is_ok_and(|callee| callee.to_string() == "@blend") {
            outcome = replace(context, op);
        }
        if outcome.is_ok() { WalkResult::Advance } else { WalkResult::Interrupt }
    });
    outcome
}

fn replace(context: &Context, call: OperationRef) -> crate::Result<()> {
    let weight = IntegerAttribute::try_from(call.attribute("weight")?)?.value();
    let blend = pixel::blend(context, call.operand(0)?, call.operand(1)?, weight.into(), call.location());
    let rewriter = IrRewriter::from_op(call);
    let rewriter = rewriter.as_rewriter_base();
    rewriter.replace_op_with_operation(call, rewriter.insert(blend));
    Ok(())
}
