//! Gives each physical pointer the type that is accessed through it.
//!
//! Needs a kernel as the templates leave it: every pointer points to bytes, and is cast for each access. Pointers that a
//! phi, a select or an offset connects get one type, and a cast stays only where an access has another.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};
use tdgen::model::{Datum, Type};

use super::Outcome;
use super::declarations::{Declarations, ids};

/// How far back the low bits of an offset are traced.
const MAX_DEPTH: u32 = 6;

/// The pointers that must have one type.
#[derive(Default)]
struct Family {
    accesses: IndexMap<Type, u32>,
    /// The largest size that divides each of its offsets, as a power of two.
    step_zeros: Option<u32>,
    /// One of them comes from an instruction that can only give a pointer to bytes.
    is_fixed: bool,
}

struct Retyper<'a, 'd> {
    declarations: &'a mut Declarations<'d>,
    definitions: FxHashMap<Word, Instruction>,
    /// For each pointer to bytes, another of its family. One of each has itself.
    relatives: FxHashMap<Word, Word>,
    pointees: FxHashMap<Word, Type>,
    /// The casts that are no longer needed, and what they cast.
    replaced: FxHashMap<Word, Word>,
    /// The offsets in bytes that an index has taken the place of.
    bypassed: FxHashSet<Word>,
}

/// Whether its result and its operands that are pointers all point to one type.
fn connects(op: Op) -> bool {
    matches!(
        op,
        Op::Phi | Op::Select | Op::CopyObject | Op::PtrAccessChain | Op::PtrCastToGeneric | Op::GenericCastToPtr
    )
}

fn operand_ids(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(|operand| if let Operand::IdRef(id) = operand { Some(*id) } else { None })
}

pub(super) fn deduce(
    declarations: &mut Declarations,
    parameters: &mut [Instruction],
    blocks: &mut [dr::Block],
) -> Outcome<()> {
    let all = || parameters.iter().chain(blocks.iter().flat_map(|block| &block.instructions));
    let definitions = all().filter_map(|it| Some((it.result_id?, it.clone()))).collect();
    let is_to_bytes = |it: &&Instruction| it.result_type.and_then(|ty| declarations.pointee(ty)) == Some(Type::I8);
    let relatives = all().filter(is_to_bytes).filter_map(|it| it.result_id.zip(it.result_id)).collect();
    let (pointees, replaced, bypassed) = Default::default();
    let mut retyper = Retyper { declarations, definitions, relatives, pointees, replaced, bypassed };
    all().for_each(|instruction| retyper.connect(instruction));
    retyper.choose(all());

    for parameter in parameters {
        retyper.retype_result(parameter)?;
    }
    for block in blocks.iter_mut() {
        for instruction in std::mem::take(&mut block.instructions) {
            retyper.rewrite(instruction, &mut block.instructions)?;
        }
    }
    retyper.sweep(blocks);
    Ok(())
}

impl Retyper<'_, '_> {
    /// The pointer that stands for the family of `id`.
    fn head(&mut self, mut id: Word) -> Option<Word> {
        loop {
            let next = *self.relatives.get(&id)?;
            if next == id {
                return Some(id);
            }
            let further = self.relatives[&next];
            self.relatives.insert(id, further);
            id = further;
        }
    }

    fn connect(&mut self, instruction: &Instruction) {
        let result = instruction.result_id.filter(|_| connects(instruction.class.opcode));
        for operand in operand_ids(instruction) {
            if let Some((ours, theirs)) = result.and_then(|id| self.head(id)).zip(self.head(operand)) {
                self.relatives.insert(ours, theirs);
            }
        }
    }

    /// Each family gets the type that it is most often accessed as, if its offsets are whole numbers of that.
    fn choose<'i>(&mut self, instructions: impl Iterator<Item = &'i Instruction>) {
        let mut families = IndexMap::<Word, Family>::new();
        for instruction in instructions {
            let op = instruction.class.opcode;
            if let Some(head) = instruction.result_id.and_then(|id| self.head(id)) {
                let family = families.entry(head).or_default();
                family.is_fixed |=
                    !connects(op) && !matches!(op, Op::FunctionParameter | Op::Bitcast | Op::ConvertUToPtr);
                if let (Op::PtrAccessChain, Some(offset)) = (op, operand_ids(instruction).nth(1)) {
                    let zeros = self.low_zeros(offset, MAX_DEPTH);
                    family.step_zeros = Some(family.step_zeros.map_or(zeros, |so_far| so_far.min(zeros)));
                }
            }
            let accessed = match op {
                Op::Bitcast => instruction.result_type.and_then(|ty| self.declarations.pointee(ty)),
                Op::Load | Op::Store => Some(Type::I8),
                _ => None,
            };
            if let Some((head, ty)) = operand_ids(instruction).next().and_then(|id| self.head(id)).zip(accessed) {
                *families.entry(head).or_default().accesses.entry(ty).or_default() += 1;
            }
        }
        for (head, mut family) in families.into_iter().filter(|(_, family)| !family.is_fixed) {
            family.accesses.sort_by_key(|_, &count| Reverse(count));
            let mut candidates = family.accesses.keys().flat_map(|&ty| [ty, ty.lane()]);
            let fits = |ty: &Type| family.step_zeros.is_none_or(|zeros| ty.bytes().ilog2() <= zeros);
            self.pointees.extend(candidates.find(fits).filter(|&ty| ty != Type::I8).map(|ty| (head, ty)));
        }
    }

    fn low_zeros(&self, id: Word, depth: u32) -> u32 {
        if let Some(number) = self.declarations.integer(id) {
            return number.trailing_zeros().min(u32::BITS);
        }
        let Some(definition) = self.definitions.get(&id).filter(|_| depth > 0) else { return 0 };
        let of = |id| self.low_zeros(id, depth - 1);
        let zeros = match (definition.class.opcode, &operand_ids(definition).collect::<Vec<_>>()[..]) {
            (Op::ShiftLeftLogical, &[a, by]) => {
                of(a) + self.declarations.integer(by).map_or(0, |by| by.clamp(0, 64) as u32)
            }
            (Op::IMul, &[a, b]) => of(a) + of(b),
            (Op::BitwiseAnd, &[a, b]) => of(a).max(of(b)),
            (Op::IAdd | Op::ISub | Op::BitwiseOr | Op::BitwiseXor, &[a, b]) | (Op::Select, &[_, a, b]) => {
                of(a).min(of(b))
            }
            (Op::SConvert | Op::UConvert | Op::CopyObject, &[a]) => of(a),
            _ => 0,
        };
        zeros.min(u32::BITS)
    }

    fn pointee(&mut self, id: Word) -> Option<Type> {
        self.head(id).and_then(|head| self.pointees.get(&head).copied())
    }

    /// The pointer type `old` with another pointee.
    fn pointer_to(&mut self, old: Option<Word>, pointee: Type) -> Outcome<Word> {
        let class = old.and_then(|ty| self.declarations.class_of(ty)).ok_or("a pointer has no storage class")?;
        let pointee = self.declarations.ty(pointee)?;
        Ok(self.declarations.pointer(class, pointee))
    }

    fn retype_result(&mut self, instruction: &mut Instruction) -> Outcome<Option<Type>> {
        let Some(pointee) = instruction.result_id.and_then(|id| self.pointee(id)) else { return Ok(None) };
        instruction.result_type = Some(self.pointer_to(instruction.result_type, pointee)?);
        Ok(Some(pointee))
    }

    fn rewrite(&mut self, mut instruction: Instruction, code: &mut Vec<Instruction>) -> Outcome<()> {
        let (op, own) = (instruction.class.opcode, self.retype_result(&mut instruction)?);
        for (at, operand) in instruction.operands.iter_mut().enumerate() {
            let Operand::IdRef(id) = operand else { continue };
            match (op, own, self.pointee(*id)) {
                (Op::Bitcast, None, Some(given))
                    if instruction.result_type.and_then(|ty| self.declarations.pointee(ty)) == Some(given) =>
                {
                    self.replaced.extend(instruction.result_id.map(|result| (result, *id)));
                    return Ok(());
                }
                (Op::PtrAccessChain, Some(pointee), _) if at == 1 => {
                    *id = self.index(*id, pointee.bytes().ilog2(), code)?
                }
                (_, Some(pointee), None)
                    if let Some(null) = self.declarations.type_of_null(*id)
                        && connects(op) =>
                {
                    let ty = self.pointer_to(Some(null), pointee)?;
                    *id = self.declarations.null(ty);
                }
                (_, _, Some(_)) if !connects(op) && !matches!(op, Op::Bitcast | Op::ConvertPtrToU) => {
                    let bytes = self.definitions[id].result_type;
                    *id = self.append(code, Op::Bitcast, bytes, [*id]);
                }
                _ => {}
            }
        }
        code.push(instruction);
        Ok(())
    }

    /// `offset` without its low `zeros`.
    fn index(&mut self, offset: Word, zeros: u32, code: &mut Vec<Instruction>) -> Outcome<Word> {
        if let Some(number) = self.declarations.integer(offset) {
            return self.declarations.constant(Type::I64, &Datum::Int(number >> zeros));
        }
        let operands: Vec<Word> = self.definitions.get(&offset).into_iter().flat_map(operand_ids).collect();
        let stated = operands.last().and_then(|&last| self.declarations.integer(last));
        let (op, value, number) = match (self.definitions.get(&offset).map(|it| it.class.opcode), stated) {
            (Some(Op::ShiftLeftLogical), Some(by)) if by >= zeros.into() => {
                (Op::ShiftLeftLogical, operands[0], by - i128::from(zeros))
            }
            (Some(Op::IMul), Some(factor)) if factor.trailing_zeros() >= zeros => {
                (Op::IMul, operands[0], factor >> zeros)
            }
            _ => (Op::ShiftRightArithmetic, offset, zeros.into()),
        };
        self.bypassed.insert(offset);
        if (op, number) == (Op::ShiftLeftLogical, 0) {
            return Ok(value);
        }
        let (ty, number) =
            (self.declarations.ty(Type::I64)?, self.declarations.constant(Type::I64, &Datum::Int(number))?);
        Ok(self.append(code, op, Some(ty), [value, number]))
    }

    fn append<const N: usize>(
        &mut self,
        code: &mut Vec<Instruction>,
        op: Op,
        ty: Option<Word>,
        operands: [Word; N],
    ) -> Word {
        let id = self.declarations.fresh();
        code.push(Instruction::new(op, ty, Some(id), ids(operands)));
        id
    }

    /// Redirects the uses of the casts that are gone, and drops the offsets that nothing uses any more.
    fn sweep(mut self, blocks: &mut [dr::Block]) {
        for operand in blocks.iter_mut().flat_map(|block| &mut block.instructions).flat_map(|it| &mut it.operands) {
            if let Operand::IdRef(id) = operand {
                *id = self.replaced.get(id).copied().unwrap_or(*id);
                self.bypassed.remove(id);
            }
        }
        let is_dead = |id: Word| self.bypassed.contains(&id) && self.declarations.name_of(id).is_empty();
        blocks.iter_mut().for_each(|block| block.instructions.retain(|it| !it.result_id.is_some_and(is_dead)));
    }
}
