//! The text of one function.

use cranelift_entity::SecondaryMap;
use itertools::Itertools;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{CoreOp, Datum, ImmediateKind, SequenceRole, Spellings, few_cloned};

use super::data::Pool;
use super::lines::Files;
use super::put;
use super::symbols::{Symbols, heading};
use crate::ir::{Block, Function, Inst, Location, Terminator, Visibility};
use crate::sequence::{Instruction, Request, Typed};
use crate::stages::finalize::Distances;
use crate::{Activity, Error, Result, Stage, amdhsa};

struct Writer<'a> {
    description: &'a Description,
    symbols: &'a Symbols<'a>,
    pool: &'a Pool,
    files: &'a Files,
    /// What the last `.loc` has said.
    line: Location,
    function: &'a Function,
    /// The function's, which keeps its labels apart from the others'.
    number: usize,
    distances: Distances,
    text: String,
    /// Of the instruction at hand.
    lines: String,
    spellings: &'a Spellings,
}

pub fn function(
    description: &Description,
    symbols: &Symbols,
    pool: &Pool,
    files: &Files,
    spellings: &Spellings,
    number: usize,
    function: &Function,
) -> Result<String> {
    let _activity = Activity::of(Stage::Emit).enter_function(&function.name);
    let distances = Distances::new(description, function);
    let mut writer = Writer {
        description,
        symbols,
        pool,
        files,
        line: Location::UNKNOWN,
        function,
        number,
        distances,
        text: String::new(),
        lines: String::new(),
        spellings,
    };
    let mut is_target = SecondaryMap::<Block, bool>::new();
    for (block, data) in &function.blocks {
        let taken = data
            .terminator
            .edges()
            .split_last()
            .into_iter()
            .flat_map(|(last, others)| others.iter().chain((!falls_through(block, last.block)).then_some(last)));
        taken.for_each(|edge| is_target[edge.block] = true);
    }
    let name = symbols.spell(&function.name, &function.location)?;
    let is_kernel = description.code_object().is_some();
    let section = symbols.section(&function.linkage, true, &function.location)?;
    section.iter().for_each(|section| put!(writer.text, "\n\t.section {section}"));
    match is_kernel {
        true => put!(
            writer.text,
            "\n\t.p2align 8\n\t.protected {name}\n{}",
            heading(&name, Visibility::Public, &Default::default(), "function").trim_end()
        ),
        false => {
            let heading = heading(&name, function.visibility, &function.linkage, "function");
            put!(
                writer.text,
                "\n\t.balign {}\n{heading}\t.cfi_startproc",
                function.linkage.alignment.max(if function.keeps_size { 4 } else { 16 })
            )
        }
    }
    for block in function.blocks.keys() {
        if is_target[block] {
            let start = writer.label(block);
            put!(writer.text, "{start}:");
        }
        writer.block(block)?;
    }
    let end = symbols.label(format_args!("{number}_end"));
    put!(writer.text, "{}{end}:\n\t.size {name}, {end} - {name}", if is_kernel { "" } else { "\t.cfi_endproc\n" });
    if is_kernel {
        let (symbol, heading) = symbols.descriptor(&function.name, number);
        writer.text += &amdhsa::descriptor(description, function, &symbol, &heading)?;
    }
    section.iter().for_each(|_| put!(writer.text, "\t.text"));
    Ok(writer.text)
}

fn falls_through(from: Block, to: Block) -> bool {
    from.as_u32() + 1 == to.as_u32()
}

impl Writer<'_> {
    fn label(&self, block: Block) -> std::sync::Arc<str> {
        self.symbols.label(format_args!("{}_{}", self.number, block.as_u32()))
    }

    fn block(&mut self, block: Block) -> Result<()> {
        let data = &self.function.blocks[block];
        let jumps_away = data.ends_in_tail_call(self.description);
        let (body, jump) = data.insts.split_at(data.insts.len() - usize::from(jumps_away));
        body.iter().try_for_each(|inst| self.inst(inst, &data.terminator))?;
        if let [call] = jump {
            return self.code(call, &data.terminator, true);
        }
        let is_last = self.function.blocks.keys().next_back() == Some(block);
        match &data.terminator {
            Terminator::Jump(edge) | Terminator::Branch(_, [_, edge]) => self.jump(block, edge.block, &data.location),
            Terminator::Return(_) => self.sequence(Request::new(SequenceRole::Return, &[], &[], &[]), &data.location),
            Terminator::Unreachable if data.insts.last().is_some_and(|it| self.description.is(it.op, CoreOp::Trap)) => {
                Ok(())
            }
            Terminator::Unreachable if self.function.keeps_size && !data.insts.is_empty() && !is_last => Ok(()),
            // A label, or the return address of a last call, must still lie inside the function.
            Terminator::Unreachable => self.sequence(Request::new(SequenceRole::Trap, &[], &[], &[]), &data.location),
        }
    }

    fn inst(&mut self, inst: &Inst, terminator: &Terminator) -> Result<()> {
        let op = &self.description.ops[inst.op];
        let directive = match op.core {
            Some(CoreOp::UnwindFrame) => ".cfi_def_cfa",
            Some(CoreOp::UnwindSaved) => ".cfi_offset",
            Some(CoreOp::UnwindRestored) => ".cfi_restore",
            Some(CoreOp::Reserve) => return Ok(()),
            Some(CoreOp::Assembly) => {
                self.locate(&inst.location);
                let unique = format!("{}{:010}", self.number + 1, self.text.len());
                let text = inst.immediates[0].text().map(|text| text.replace(super::UNIQUE_NUMBER, &unique));
                text.iter().flat_map(|text| text.lines()).for_each(|line| put!(self.text, "\t{line}"));
                return Ok(());
            }
            _ if !inst.makes_code(self.description) => return Ok(()),
            _ => return self.code(inst, terminator, false),
        };
        put!(self.text, "\t{directive} {}", inst.immediates.iter().filter_map(Datum::int).join(", "));
        Ok(())
    }

    fn code(&mut self, inst: &Inst, terminator: &Terminator, is_tail_call: bool) -> Result<()> {
        let op = &self.description.ops[inst.op];
        let unfinished = || {
            Error::new(
                &inst.location,
                format!("`{}` is not as `finalize` would have left it", self.description.op_name(inst.op)),
            )
        };
        let mut immediates: SmallVec<[Datum; 1]> = few_cloned(&inst.immediates);
        for (immediate, datum) in op.signature.immediates.iter().zip(&mut immediates) {
            let spelled = match (&immediate.kind, &*datum, terminator) {
                (ImmediateKind::Symbol, Datum::Text(name), _) => {
                    Some(Datum::Text(self.symbols.spell(name, &inst.location)?))
                }
                (ImmediateKind::Label, _, Terminator::Branch(_, [taken, _])) => {
                    Some(Datum::Text(self.label(taken.block)))
                }
                (ImmediateKind::Pool, ..) => {
                    inst.results.first().and_then(|&it| self.pool.label(self.symbols, datum, self.function.values[it]))
                }
                (ImmediateKind::Symbol | ImmediateKind::Label, ..) => None,
                _ => continue,
            };
            *datum = spelled.ok_or_else(unfinished)?;
        }
        let typed = |values: &[_], first: usize| {
            let mut typed = SmallVec::<[Typed; 3]>::new();
            for (&value, at) in values.iter().zip(first..) {
                typed.push((inst.places.get(at)?.register()?, self.function.values[value]));
            }
            Some(typed)
        };
        let operands =
            typed(&inst.operands[..op.signature.operands.len().min(inst.operands.len())], 0).ok_or_else(unfinished)?;
        let (role, immediates) = match op.core {
            Some(CoreOp::Call) if is_tail_call => (SequenceRole::TailCall, immediates.get(..1).unwrap_or_default()),
            Some(CoreOp::CallIndirect) if is_tail_call => (SequenceRole::TailCallIndirect, &[][..]),
            Some(CoreOp::Call) => (SequenceRole::Call, immediates.get(..1).unwrap_or_default()),
            Some(CoreOp::CallIndirect) => (SequenceRole::CallIndirect, &[][..]),
            Some(CoreOp::Trap) => (SequenceRole::Trap, &[][..]),
            Some(_) => return Err(unfinished()),
            None => {
                let results = typed(if op.is_branch() { &[] } else { &inst.results }, inst.operands.len())
                    .ok_or_else(unfinished)?;
                let instruction = Instruction { op: inst.op, operands, immediates, results: few_cloned(&results) };
                return self.write(&[instruction], &inst.location);
            }
        };
        self.sequence(Request::new(role, &operands, immediates, &[]), &inst.location)
    }

    fn jump(&mut self, from: Block, to: Block, location: &Location) -> Result<()> {
        if falls_through(from, to) {
            return Ok(());
        }
        let label = [Datum::Text(self.label(to))];
        let reaches = |step: &Instruction| self.distances.is_within(self.description.ops[step.op].reach, from, to);
        let mut jumps = Request::new(SequenceRole::Jump, &[], &label, &[]).expansions(self.description);
        let jump = jumps.find(|steps| steps.iter().all(reaches));
        self.write(
            &jump.ok_or_else(|| Error::new(location, "the target has no `jump` sequence that reaches this far"))?,
            location,
        )
    }

    fn sequence(&mut self, request: Request, location: &Location) -> Result<()> {
        let missing = || Error::new(location, format!("the target has no `{}` sequence", request.role));
        self.write(&request.expand(self.description).ok_or_else(missing)?, location)
    }

    fn locate(&mut self, location: &Location) {
        if let Some(directive) = self.files.directive(location).filter(|_| *location != self.line) {
            put!(self.text, "\t{directive}");
            self.line = location.clone();
        }
    }

    fn write(&mut self, instructions: &[Instruction], location: &Location) -> Result<()> {
        self.locate(location);
        for instruction in instructions {
            self.lines.clear();
            if instruction.append_to(&mut self.lines, self.description, self.spellings).is_none() {
                let name = self.description.op_name(instruction.op);
                return Err(Error::new(location, format!("`{name}` has no `asm` text for these operands")));
            }
            self.lines.lines().for_each(|line| self.text.extend(["\t", line, "\n"]));
        }
        Ok(())
    }
}
