//! Runs the examples, and tries the rest of the library.

use std::sync::Mutex;

use rappel::melior::ir::operation::{OperationLike, OperationMutLike};
use rappel::melior::ir::{Attribute, BlockLike, Module};
use rappel::{Description, EGraph, Pipeline, Stage};
use serde_json::Value;

use crate::{Result, cost_model, custom_pass, extractor, start};

const AVERAGE: &str = include_str!("../average.mlir");
const KERNEL: &str = "
    func.func @double(%numbers: memref<1xi32>) attributes {known_block_size = array<i32: 1, 1, 1>} {
      %zero = arith.constant 0 : index
      %number = memref.load %numbers[%zero] : memref<1xi32>
      %double = arith.addi %number, %number : i32
      memref.store %double, %numbers[%zero] : memref<1xi32>
      return
    }";

/// What stops `pipeline` on the way to assembly.
fn error(pipeline: Pipeline, source: &str) -> String {
    let context = rappel::context();
    pipeline.assembly(&Module::parse(&context, source).unwrap()).unwrap_err().to_string()
}

#[test]
fn the_manual_shows_code_from_these_files() {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let files = ["start", "custom_pass", "cost_model", "extractor", "build_script"];
    let code = files.map(|name| squeezed(&std::fs::read_to_string(format!("examples/library/{name}.rs")).unwrap()));
    let manual = std::fs::read_to_string("docs/library.md").unwrap();
    let blocks: Vec<&str> = manual.split("```rust").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(blocks.len() >= files.len());
    for block in blocks {
        assert!(code.iter().any(|code| code.contains(&squeezed(block))), "no example has {block}");
    }
}

#[test]
fn a_module_goes_through_the_stages() -> Result<()> {
    let text = start::run()?;
    assert!(text.contains("\"neon.vurhadd\"") && text.contains("\turhadd "), "{text}");
    Ok(())
}

#[test]
fn a_pass_builds_ops_that_a_rule_set_then_rewrites() -> Result<()> {
    let text = custom_pass::run()?;
    assert_eq!(text.matches("\"pixel.blend\"").count(), 1, "{text}");
    assert!(text.contains("weight = 77") && text.contains("#179") && !text.contains("@blend"), "{text}");
    Ok(())
}

#[test]
fn a_cost_model_changes_the_choice() -> Result<()> {
    let text = cost_model::run()?;
    assert!(text.contains("\tmul ") && text.contains("\tadd ") && !text.contains("madd"), "{text}");
    Ok(())
}

#[test]
fn trees_pay_twice_for_a_shared_value() -> Result<()> {
    let source = "
        func.func @shared(%a: i64, %b: i64, %c: i64, %d: i64) -> (i64, i64, i64) {
          %product = arith.muli %a, %b : i64
          %first = arith.addi %product, %c : i64
          %second = arith.addi %product, %d : i64
          return %product, %first, %second : i64, i64, i64
        }";
    let (neon, context) = (Description::load(&["neon"])?, rappel::context());
    let module = Module::parse(&context, source).unwrap();
    let [ours, trees] = extractor::compare(&neon, &module)?.costs;
    assert!(ours < trees, "{ours} against {trees}");
    assert!(Pipeline::new(&neon).extractor(extractor::cheapest_trees).assembly(&module)?.contains("madd"));
    assert!(!Pipeline::new(&neon).assembly(&module)?.contains("madd"));
    assert_eq!(extractor::run(&["examples/kernels/fir.mlir".into()])?.lines().count(), 2);
    Ok(())
}

#[test]
fn the_json_is_the_graph() -> Result<()> {
    let (neon, context, stages) = (Description::load(&["neon"])?, rappel::context(), Mutex::new(Vec::new()));
    let check = |graph: EGraph| {
        let json: Value = serde_json::from_str(&graph.to_json()).unwrap();
        let class_of = |id: &Value| json["nodes"][id.as_str().unwrap()]["eclass"].as_str().unwrap().parse().unwrap();
        for class in 0..graph.class_count() {
            for (at, node) in graph.nodes(class).enumerate() {
                let written = &json["nodes"][format!("{class}.{at}")];
                let children: Vec<usize> = written["children"].as_array().unwrap().iter().map(class_of).collect();
                assert!(children == node.children() && children.iter().all(|&child| child < class));
                assert!(
                    written["op"].as_str().unwrap().starts_with(node.op()) && written["cost"] == node.cost() as f64
                );
            }
        }
        assert_eq!(json["root_eclasses"][0], graph.roots()[0].to_string());
        stages.lock().unwrap().push(graph.stage().to_string());
        graph.choices().to_vec()
    };
    let module = Module::parse(&context, AVERAGE).unwrap();
    assert_eq!(Pipeline::new(&neon).extractor(check).assembly(&module)?, Pipeline::new(&neon).assembly(&module)?);
    assert_eq!(*stages.lock().unwrap(), ["simplify", "select"]);
    Ok(())
}

#[test]
fn each_stage_is_the_one_of_its_name() {
    use Stage::*;
    for stage in [Import, Simplify, Legalize, Structure, Select, Schedule, Allocate, Finalize] {
        assert_eq!(stage.to_string(), format!("{stage:?}").to_lowercase());
    }
}

#[test]
fn a_kernel_becomes_spirv() -> Result<()> {
    let (vulkan, context) = (Description::load(&["vulkan"])?, rappel::context());
    assert_eq!(Pipeline::new(&vulkan).spirv(&Module::parse(&context, KERNEL).unwrap())?[0], 0x0723_0203);
    Ok(())
}

#[test]
fn faults_are_errors() -> Result<()> {
    let (neon, context) = (Description::load(&["neon"])?, rappel::context());
    let new = || Pipeline::new(&neon);
    assert!(Description::load(&["missing.tdl"]).unwrap_err().to_string().contains("missing.tdl"));
    assert!(neon.clone().with_features("+none").is_err() && neon.clone().with_cpu("none").is_err());
    assert!(new().steps("no-such-pass").is_err() && new().steps("emit").is_err());
    assert!(error(new().stage(Stage::Select).stage(Stage::Legalize), AVERAGE).contains("cannot run after `select`"));
    assert!(error(new().extractor(|_| Vec::new()), AVERAGE).contains("a node for each class of `average`"));
    assert!(error(new().extractor(|it| vec![99; it.class_count()]), AVERAGE).contains("a node for each class"));
    assert!(error(new(), "func.func @f() {\n  \"no.op\"() : () -> ()\n  return\n}").starts_with("<module>:2:3: "));
    assert_eq!(error(new().pass("mine", |_, _| Err("no".into())), AVERAGE), "no\nin the step `mine` of the pipeline");

    let spoil = new().stage(Stage::Select).pass("spoil", |context, module| {
        let body = module.body();
        body.first_operation_mut().unwrap().set_attribute("rappel.source", Attribute::unit(context));
        Ok(())
    });
    assert!(error(spoil, AVERAGE).contains("`rappel.source` must be a function type\nin the step `spoil`"));

    let selected = new().stage(Stage::Select).run(&context, &Module::parse(&context, AVERAGE).unwrap())?;
    assert!(selected.as_operation().verify() && new().spirv(&selected).is_err());
    for other in [Description::load(&["gfx900"])?, neon.clone().with_features("-dotprod")?] {
        assert!(Pipeline::new(&other).assembly(&selected).unwrap_err().to_string().starts_with("the module "));
    }
    Ok(())
}
