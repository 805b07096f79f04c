//! For a target whose pointers are not numbers: turns each access into one to an element of a variable.
//!
//! Needs a function without calls. A variable is a buffer argument, a global or a slot. Leaves as pointers only the
//! variables, in the entry block, and an `array_element` right before each access, all of one scalar type for a
//! variable. Every other pointer becomes two integers: which variable it points into, and how far.

mod access;
mod offsets;
mod variables;

use cranelift_entity::SecondaryMap;
use tdgen::model::{CoreOp, Type};

use self::offsets::Alignments;
pub(super) use self::variables::Globals;
use self::variables::Variables;
use super::legalizer::Tables;
use crate::ir::{Block, Editor, Function, Inst, Terminator, Value};
use crate::{Error, Result};

#[derive(Clone, Copy)]
struct Pointer {
    /// The variable's number, or -1 for null.
    variable: Value,
    /// An `i32` that counts steps of `1 << shift` bytes. No variable is too large for it.
    offset: Value,
    shift: u32,
}

struct Tracer<'a> {
    editor: Editor<'a>,
    variables: Variables,
    alignments: Alignments,
    pointers: SecondaryMap<Value, Option<Pointer>>,
}

pub(super) fn run(tables: &Tables, globals: &Globals, function: &mut Function) -> Result<()> {
    let description = tables.description();
    if !description.has_logical_pointers() || function.is_declaration() {
        return Ok(());
    }
    let variables = Variables::new(tables, globals, function)?;
    let alignments = Alignments::new(description, function, &variables);
    let parameters: Vec<Vec<Value>> = function.blocks.values().map(|block| block.parameters.clone()).collect();
    let editor = Editor::new(description, function);
    let mut tracer = Tracer { editor, variables, alignments, pointers: SecondaryMap::new() };
    for block in (0..parameters.len() as u32).map(Block::from_u32) {
        tracer.block(block, &parameters)?;
    }
    function.remove_unused(description);
    function.sort_blocks();
    Ok(())
}

impl Tracer<'_> {
    /// `parameters` are those that each block had at first.
    fn block(&mut self, block: Block, parameters: &[Vec<Value>]) -> Result<()> {
        let insts = self.editor.open(block);
        let location = self.editor.location.clone();
        let mut terminator = std::mem::take(&mut self.editor.function.blocks[block].terminator);
        match block {
            Block::ENTRY => self.define_variables(),
            _ => self.split_parameters(block),
        }
        for inst in insts {
            self.editor.location = inst.location.clone();
            self.inst(inst)?;
        }
        self.editor.location = location.clone();
        if matches!(&terminator, Terminator::Return(values) if values.iter().any(|&it| self.is_pointer(it))) {
            return Err(self.refuse("a pointer cannot be returned"));
        }
        for edge in terminator.edges_mut() {
            let passed = std::mem::take(&mut edge.arguments).into_iter().zip(&parameters[edge.block.as_u32() as usize]);
            for (argument, &parameter) in passed {
                match self.pointers[argument] {
                    Some(it) => edge.arguments.extend([it.variable, self.rescaled(it, self.alignments.of(parameter))]),
                    None => edge.arguments.push(argument),
                }
            }
        }
        let last = &mut self.editor.function.blocks[self.editor.block];
        (last.terminator, last.location) = (terminator, location);
        Ok(())
    }

    fn define_variables(&mut self) {
        for definition in self.variables.all.iter().filter_map(|variable| variable.definition.clone()) {
            self.editor.push(definition);
        }
        for parameter in self.editor.function.blocks[Block::ENTRY].parameters.clone() {
            self.pointers[parameter] = self.is_pointer(parameter).then(|| self.start_of(parameter));
        }
    }

    fn split_parameters(&mut self, block: Block) {
        let function = &mut *self.editor.function;
        for parameter in std::mem::take(&mut function.blocks[block].parameters) {
            if function.values[parameter].is_pointer() {
                let [variable, offset] = [Type::I32; 2].map(|ty| function.values.push(ty));
                self.pointers[parameter] = Some(Pointer { variable, offset, shift: self.alignments.of(parameter) });
                function.blocks[block].parameters.extend([variable, offset]);
            } else {
                function.blocks[block].parameters.push(parameter);
            }
        }
    }

    fn inst(&mut self, inst: Inst) -> Result<()> {
        use CoreOp::*;
        if !inst.operands.iter().chain(&inst.results).any(|&value| self.is_pointer(value)) {
            self.editor.push(inst);
            return Ok(());
        }
        let pointer = |at: usize| self.pointers[*inst.operands.get(at)?];
        let result = inst.results.first().copied().filter(|&result| self.is_pointer(result));
        let op = self.editor.description.ops[inst.op].core;
        let (result, made) = match (op, result, [pointer(0), pointer(1), pointer(2)]) {
            (Some(Slot | Address | ExternAddress | Const | Poison | StackSave), Some(it), _) => (it, self.start_of(it)),
            (Some(Bitcast | SpaceCast | Freeze), Some(it), [Some(same), ..]) => (it, same),
            (Some(Ptradd), Some(it), [Some(base), ..]) => (it, self.advanced(base, inst.operands[1], it)),
            (Some(Select), Some(it), [_, Some(yes), Some(no)]) => (it, self.chosen(inst.operands[0], [yes, no], it)),
            (Some(op @ (Eq | Ne | Ult | Ule | Slt | Sle)), _, [Some(a), Some(b), _]) => {
                self.compare(op, [a, b], inst.results[0]);
                return Ok(());
            }
            (Some(StackRestore), ..) => return Ok(()),
            (Some(op), None, [Some(address), None, None]) if op.is_access() => {
                return self.access(op, address, &inst);
            }
            (Some(op), ..) if op.is_access() => return Err(self.refuse("a pointer cannot lie in memory")),
            (Some(Bitcast), None, [Some(it), ..]) => {
                self.number(it, inst.results[0]);
                return Ok(());
            }
            (Some(Bitcast), ..) => return Err(self.refuse("a number cannot become a pointer")),
            (Some(Alloca), ..) => return Err(self.refuse("memory of a dynamic size cannot be allocated")),
            _ => return Err(self.refuse("a pointer must come from an argument, a global or a slot, and stay here")),
        };
        self.pointers[result] = Some(made);
        Ok(())
    }

    /// Of a value that is a variable, or points into none.
    fn start_of(&mut self, value: Value) -> Pointer {
        let number = self.variables.targets[value].first().map_or(-1, |&number| number as i128);
        let [variable, offset] = [number, 0].map(|known| self.editor.constant(Type::I32, known));
        Pointer { variable, offset, shift: self.alignments.of(value) }
    }

    fn advanced(&mut self, base: Pointer, bytes: Value, result: Value) -> Pointer {
        let shift = self.alignments.of(result);
        let terms = [self.rescaled(base, shift), self.alignments.steps(&mut self.editor, bytes, shift)];
        Pointer { offset: self.editor.core(CoreOp::Add, &terms, &[], Type::I32), shift, ..base }
    }

    fn chosen(&mut self, condition: Value, [yes, no]: [Pointer; 2], result: Value) -> Pointer {
        let shift = self.alignments.of(result);
        let choices = [[yes.variable, no.variable], [self.rescaled(yes, shift), self.rescaled(no, shift)]];
        let [variable, offset] =
            choices.map(|[yes, no]| self.editor.core(CoreOp::Select, &[condition, yes, no], &[], Type::I32));
        Pointer { variable, offset, shift }
    }

    /// Makes up an address, by which each variable has 4 GiB of its own.
    fn number(&mut self, pointer: Pointer, result: Value) {
        let halves = [self.rescaled(pointer, 0), self.editor.with_constant(CoreOp::Add, pointer.variable, 1)];
        let address = self.editor.core(CoreOp::JoinHalves, &halves, &[], Type::I64);
        self.editor.define(result, CoreOp::Bitcast, &[address]);
    }

    /// Variables lie apart, in the order of their numbers.
    fn compare(&mut self, op: CoreOp, [a, b]: [Pointer; 2], result: Value) {
        let op = match op {
            CoreOp::Ult => CoreOp::Slt,
            CoreOp::Ule => CoreOp::Sle,
            same => same,
        };
        let offsets = [a, b].map(|pointer| self.rescaled(pointer, a.shift.min(b.shift)));
        let variables = [a.variable, b.variable];
        let operands = [(CoreOp::Eq, variables), (op, offsets), (op, variables)]
            .map(|(op, operands)| self.editor.core(op, &operands, &[], Type::I1));
        self.editor.define(result, CoreOp::Select, &operands);
    }

    /// The offset in steps of `1 << shift` bytes, rounded down.
    fn rescaled(&mut self, pointer: Pointer, shift: u32) -> Value {
        let op = if shift < pointer.shift { CoreOp::Shl } else { CoreOp::Lshr };
        match shift.abs_diff(pointer.shift) {
            0 => pointer.offset,
            by => self.editor.with_constant(op, pointer.offset, by.into()),
        }
    }

    fn is_pointer(&self, value: Value) -> bool {
        self.editor.ty(value).is_pointer()
    }

    fn refuse(&self, rule: &str) -> Error {
        Error::new(&self.editor.location, format!("this target's pointers are logical: {rule}"))
    }
}
