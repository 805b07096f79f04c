//! The allocator's checker must refuse an allocation that is broken in any of these ways.

use rappel_lowering::allocate;
use rappel_lowering::ir::{Function, Inst, Module, Place};
use tdgen::Description;
use tdgen::model::{CoreOp, Datum};

use crate::program::{add_case, op_named};
use crate::{Machine, register};

fn allocated(description: &Description) -> Vec<Function> {
    let mut module = Module::default();
    (0..6).for_each(|seed| add_case(description, &mut module, seed));
    module.functions.iter_mut().for_each(|function| allocate::run(description, function).unwrap());
    module.functions
}

/// Damages each function in turn. Every one that `damage` says it has changed must be refused with `message`.
fn assert_refused(message: &str, damage: impl Fn(&Description, &mut Function) -> bool) {
    let description = Machine::CRAMPED.description();
    let mut damaged = allocated(&description);
    damaged.retain_mut(|function| damage(&description, function));
    assert!(!damaged.is_empty(), "no function could be damaged");
    for function in damaged {
        let error = allocate::check(&description, &function).expect_err(&function.name);
        assert!(error.message.contains(message), "{}: {}", function.name, error.message);
    }
}

fn insts(function: &mut Function) -> impl Iterator<Item = &mut Inst> {
    function.blocks.values_mut().flat_map(|block| &mut block.insts)
}

/// Changes the places of the first instruction of an op.
fn assert_places_refused(op: &str, message: &str, damage: impl Fn(&Description, &mut [Place])) {
    assert_refused(message, |description, function| {
        let op = op_named(description, op);
        insts(function).find(|inst| inst.op == op).map(|inst| damage(description, &mut inst.places)).is_some()
    });
}

#[test]
fn operands_from_each_others_registers() {
    assert_places_refused("store", "allocation is wrong", |_, places| places.swap(0, 1));
}

#[test]
fn broken_constraints() {
    let spare = |description: &Description, other: Place| {
        ["x0", "x1"]
            .map(|name| Place::Register(register(description, name)))
            .into_iter()
            .find(|&it| it != other)
            .unwrap()
    };
    assert_places_refused("tied", "its tied operand", |description, places| places[2] = spare(description, places[0]));
    assert_places_refused("soon", "before it has read it", |_, places| places[2] = places[1]);
    assert_places_refused("store_next", "before it has read it", |_, places| places[1] = places[0]);
    assert_places_refused("load_both", "two results", |_, places| places[2] = places[1]);
    assert_places_refused("pair", "not consecutive", |_, places| places.swap(0, 1));
    assert_places_refused("splat", "wrong class", |_, places| places[1] = places[0]);
    assert_places_refused("add", "reserved", |it, places| places[2] = Place::Register(register(it, "x16")));
}

#[test]
fn spills_that_never_happen() {
    assert_refused("is never written", |description, function| {
        let is_spill = |inst: &Inst| description.is(inst.op, CoreOp::Move) && matches!(inst.places[1], Place::Spill(_));
        let found = function.insts().any(is_spill);
        function.blocks.values_mut().for_each(|block| block.insts.retain(|inst| !is_spill(inst)));
        found
    });
}

#[test]
fn moves_that_are_too_narrow() {
    assert_refused("too few bits", |description, function| {
        let moves = insts(function).filter(|inst| description.is(inst.op, CoreOp::Move));
        moves.map(|inst| inst.immediates[0] = Datum::Int(16)).count() > 0
    });
}

#[test]
fn a_stale_value_on_a_back_edge() {
    // The fuel is a block's first parameter. This passes the old one on, while the register holds the new.
    assert_refused("another value", |description, function| {
        let burn = op_named(description, "addi");
        function.blocks.values_mut().any(|block| {
            let Some(inst) = block.insts.iter().find(|inst| inst.op == burn) else { return false };
            let (old, new) = (inst.operands[0], inst.results[0]);
            let mut edges = block.terminator.edges_mut().iter_mut();
            let back = edges.next_back().filter(|edge| edge.arguments.first() == Some(&new));
            back.map(|edge| edge.arguments[0] = old).is_some()
        })
    });
}

#[test]
fn registers_that_a_call_overwrites() {
    let description = Machine::WHOLE.description();
    let functions = allocated(&description);
    let (mut keeps_nothing, mut keeps_less) = (description.clone(), description);
    keeps_nothing.targets[0].convention.as_mut().unwrap().preserved.clear();
    keeps_less.targets[0].convention.as_mut().unwrap().preserved_low_bits = 32;
    for stricter in [keeps_nothing, keeps_less] {
        let errors: Vec<_> =
            functions.iter().filter_map(|function| allocate::check(&stricter, function).err()).collect();
        assert!(!errors.is_empty() && errors.iter().all(|error| error.message.contains("does not survive a call")));
    }
}
