//! Each store of `uniformity.mlir` says in a comment whether all lanes store one value.

use std::path::Path;

use rappel_lowering::structure::Uniformity;
use rappel_lowering::{Program, Stage};
use tdgen::model::CoreOp;
use tdgen::{FileSystem, Root};

const SOURCE: &str = include_str!("uniformity.mlir");

#[test]
fn tells_what_lanes_share() {
    let dialects = Path::new(env!("CARGO_MANIFEST_DIR")).join("../dialects");
    let sources = FileSystem::with_shipped_folder(dialects.clone()).unwrap();
    let compiled = tdgen::compile(&[Root::File(dialects.join("spv/spv.tdl"))], &sources);
    let mut description = compiled.unwrap_or_else(|errors| panic!("{errors}"));
    description.choose_target("vulkan");
    let mut program = Program::import(&description, "uniformity.mlir", SOURCE.as_bytes()).unwrap();
    program.advance(&description, Stage::Structure).unwrap();

    let mut found = Vec::new();
    for function in &program.module.functions {
        let uniformity = Uniformity::new(&description, function).unwrap();
        let stores = function.insts().filter(|inst| description.is(inst.op, CoreOp::Store));
        found.extend(stores.map(|store| (store.location.line, uniformity.is_uniform(store.operands[1]))));
    }
    for (line, number) in SOURCE.lines().zip(1..) {
        if line.ends_with("// uniform") || line.ends_with("// divergent") {
            assert!(found.contains(&(number, line.ends_with("// uniform"))), "wrong at line {number}: {line}");
        }
    }
}
