//! Translates the random programs to C, which says what they should compute without any stage of Rappel.

use itertools::Itertools;
use rappel_lowering::ir::{Block, Edge, Function, Inst, Module, Terminator, Value};
use tdgen::Description;
use tdgen::model::{CoreOp, Datum};

const PRELUDE: &str = "
typedef unsigned long i64;
typedef unsigned i32, i4, i1;
typedef i64 v2i64 __attribute__((vector_size(16), aligned(1)));
typedef i32 v2i32 __attribute__((vector_size(8)));
";

/// `A` to `D` are the operands, `R` and `S` the results, and `N` the first immediate.
fn template(op: &str) -> &'static str {
    match op {
        "small" => "R = N",
        "large" => "R = (i64)N << 16 | 7",
        "pooled" => "R = (v2i64){N, N}",
        "poison" => "R = (v2i64){0}",
        "add" | "add_word" | "add_lanes" | "add_short" => "R = A + B",
        "addi" => "R = A + N",
        "madd" => "R = A * B + C",
        "tied" => "R = A ^ B >> 3",
        "soon" => "R = ~A - A - B",
        "low" => "R = A",
        "widen" => "R = (int)A",
        "compare" => "R = (long)A < (long)B",
        "choose" => "R = A ? B : C",
        "if_less" => "R = A",
        "if_negative" => "R = (long)A < 0",
        "splat" => "R = (v2i64){A, A}",
        "lane" => "R = A[N]",
        "insert" => "R = A; R[N] = B",
        "low_lanes" => "R = (v2i32)A[0]",
        "widen_lanes" => "R = (v2i64){A[0], A[1]}",
        "pair" => "R = A - B",
        "triple" => "R = A & C | ~A & D",
        "mix" => "R = A + B; S = R + B",
        "load" => "R = *(i64 *)(A + N)",
        "store" => "*(i64 *)(A + N) = B",
        "store_lanes" => "*(v2i64 *)(A + N) = B",
        "load_both" => "R = *(i64 *)A; S = *(i64 *)(A + 8)",
        "load_tuple" => "R = *(v2i64 *)A; S = *(v2i64 *)(A + 16)",
        "load_next" => "R = *(i64 *)A; S = A + 8",
        "store_next" => "*(i64 *)A = B; R = A + 8",
        "slot" | "alloca" => "R = (i64)__builtin_alloca(32)",
        _ => panic!("`{op}` has no translation"),
    }
}

/// Each function's name gets `reference_` before it, and its results become pointers after its parameters.
pub fn translate(description: &Description, module: &Module) -> String {
    // A callee follows its caller in the module.
    let functions = module.functions.iter().rev().map(|function| translate_function(description, function));
    PRELUDE.to_owned() + &functions.collect::<String>()
}

fn name(value: &Value) -> String {
    format!("v{}", value.as_u32())
}

fn translate_function(description: &Description, function: &Function) -> String {
    let parameters = &function.blocks[Block::ENTRY].parameters;
    let declare = |value: &Value| format!("{} {}", function.values[*value], name(value));
    let results = function.signature.results.iter().enumerate().map(|(at, ty)| format!("{ty} *result{at}"));
    let mut text =
        format!("void reference_{}({}) {{\n", function.name, parameters.iter().map(declare).chain(results).join(", "));
    text.extend(
        function.values.keys().filter(|value| !parameters.contains(value)).map(|value| declare(&value) + ";\n"),
    );
    for (block, data) in &function.blocks {
        text += &format!("b{}:;\n", block.as_u32());
        text.extend(data.insts.iter().map(|inst| translate_inst(description, inst) + ";\n"));
        text += &match &data.terminator {
            Terminator::Jump(edge) => jump(function, edge),
            Terminator::Branch(taken, [yes, no]) => {
                format!("if ({}) {} else {}", name(taken), jump(function, yes), jump(function, no))
            }
            Terminator::Return(values) => {
                values.iter().enumerate().map(|(at, value)| format!("*result{at} = {}; ", name(value))).join("")
                    + "return;\n"
            }
            Terminator::Unreachable => String::new(),
        };
    }
    text + "}\n"
}

fn jump(function: &Function, edge: &Edge) -> String {
    let arguments = edge
        .arguments
        .iter()
        .enumerate()
        .map(|(at, value)| format!("{} t{at} = {}; ", function.values[*value], name(value)));
    let parameters = function.blocks[edge.block]
        .parameters
        .iter()
        .enumerate()
        .map(|(at, value)| format!("{} = t{at}; ", name(value)));
    format!("{{ {}goto b{}; }}\n", arguments.chain(parameters).join(""), edge.block.as_u32())
}

fn translate_inst(description: &Description, inst: &Inst) -> String {
    if let (true, Some(Datum::Text(callee))) = (description.is(inst.op, CoreOp::Call), inst.immediates.first()) {
        let results = inst.results.iter().map(|value| format!("&{}", name(value)));
        return format!("reference_{callee}({})", inst.operands.iter().map(name).chain(results).join(", "));
    }
    let piece = |letter: char| match letter {
        'A'..='D' => name(&inst.operands[letter as usize - 'A' as usize]),
        'R' | 'S' => name(&inst.results[letter as usize - 'R' as usize]),
        'N' => inst.immediates[0].int().unwrap().to_string(),
        _ => letter.to_string(),
    };
    template(&description.ops[inst.op].name).chars().map(piece).collect()
}
