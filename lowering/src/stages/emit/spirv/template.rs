//! Assembles the text of a template, by SPIR-V's grammar. `docs/spirv.md` lists what may stand for an id.

use std::sync::LazyLock;

use rspirv::dr::{Instruction, Operand};
use rspirv::grammar::{self, OperandKind, OperandQuantifier};
use rspirv::spirv::{MemoryAccess, Op, Word};
use rustc_hash::FxHashMap;
use tdgen::model::{Datum, Type};

use super::Outcome;
use super::declarations::ids;
use super::kernel::KernelWriter;

static OPCODES: LazyLock<FxHashMap<&str, &grammar::Instruction>> =
    LazyLock::new(|| grammar::INSTRUCTION_TABLE.iter().map(|class| (class.opname, class)).collect());

/// The ids that one use of a template has named.
type Temporaries<'t> = FxHashMap<&'t str, Word>;

impl KernelWriter<'_, '_> {
    pub fn assemble(&mut self, text: &str) -> Outcome<()> {
        let mut temporaries = Temporaries::from_iter([("entry", self.entry)]);
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with(';')) {
            let instruction = self.line(line, &mut temporaries)?;
            let in_block = self.declarations.state(instruction);
            self.code.extend(in_block);
        }
        Ok(())
    }

    fn line<'t>(&mut self, line: &'t str, temporaries: &mut Temporaries<'t>) -> Outcome<Instruction> {
        let unknown = |word: &str| format!("the target's `{line}` is no SPIR-V: `{word}` is not known here");
        let (result, rest) = line.split_once(" = ").map_or((None, line), |(result, rest)| (Some(result), rest));
        let mut words = rest.split([' ', ',']).filter(|word| !word.is_empty());
        let opcode = words.next().unwrap_or_default();
        let class = *opcode.strip_prefix("Op").and_then(|name| OPCODES.get(name)).ok_or_else(|| unknown(opcode))?;
        let mut instruction = Instruction { class, result_type: None, result_id: None, operands: Vec::new() };
        let mut expected: Vec<_> =
            class.operands.iter().rev().filter(|it| it.kind != OperandKind::IdResult).cloned().collect();
        let mut previous = "";
        for word in words {
            let next = expected.pop().ok_or_else(|| unknown(word))?;
            expected.extend((next.quantifier == OperandQuantifier::ZeroOrMore).then(|| next.clone()));
            let mut id = || self.id(word, temporaries)?.ok_or_else(|| unknown(word));
            match next.kind {
                OperandKind::IdResultType => instruction.result_type = Some(id()?),
                OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics => {
                    instruction.operands.push(Operand::IdRef(id()?));
                }
                kind => {
                    let operand = literal(kind, word, previous).ok_or_else(|| unknown(word))?;
                    expected.extend(operand.additional_operands().into_iter().rev());
                    instruction.operands.push(operand);
                }
            }
            previous = word;
        }
        instruction.result_id = result.map(|result| self.id(result, temporaries)).transpose()?.flatten();
        let lacks_operand = expected.iter().any(|it| it.quantifier == OperandQuantifier::One);
        let has_result = class.operands.iter().any(|it| it.kind == OperandKind::IdResult);
        if (lacks_operand && class.opcode != Op::EntryPoint) || has_result != instruction.result_id.is_some() {
            return Err(format!("the target's `{line}` is no SPIR-V: it lacks an operand, or has a wrong result"));
        }
        Ok(instruction)
    }

    /// `None` for a word that stands for no id.
    fn id<'t>(&mut self, word: &'t str, temporaries: &mut Temporaries<'t>) -> Outcome<Option<Word>> {
        let (head, mark, tail) = match word.find(['[', ':', '*', '+', '@']) {
            Some(at) => (&word[..at], word[at..].chars().next(), &word[at + 1..]),
            None => (word, None, ""),
        };
        let named = head.strip_prefix('%').map(|name| {
            name.parse().unwrap_or_else(|_| *temporaries.entry(name).or_insert_with(|| self.declarations.fresh()))
        });
        Ok(Some(match (named, self.type_named(head), mark, self.type_named(tail.trim_end_matches(']'))) {
            (Some(id), _, None, _) => id,
            (Some(id), _, Some('['), Some(element)) => self.array(id, element)?,
            (_, Some(ty), None, _) => self.declarations.ty(ty)?,
            (_, Some(ty), Some(':'), _) if let Ok(value) = tail.parse() => {
                self.declarations.constant(ty, &Datum::Int(value))?
            }
            (_, Some(pointee), Some('*'), Some(pointer)) => {
                self.declarations.ty(pointee).and_then(|pointee| self.declarations.pointer_like(pointer, pointee))?
            }
            (_, Some(first), Some('+'), Some(second)) => {
                let members = ids([self.declarations.ty(first)?, self.declarations.ty(second)?]);
                self.declarations.shared(Op::TypeStruct, None, members, &format!("{first}_{second}"))
            }
            (_, Some(ty), Some('@'), _) if let Ok(built_in) = tail.parse() => self.built_in(built_in, ty)?,
            _ if grammar::ext_inst_table(word).is_some() => {
                self.declarations.shared(Op::ExtInstImport, None, vec![word.into()], word)
            }
            _ => return Ok(None),
        }))
    }

    fn type_named(&self, name: &str) -> Option<Type> {
        self.declarations.type_names.get(name).copied()
    }
}

/// An operand that is no id. An extended instruction is looked up in the set that the `previous` word names.
fn literal(kind: OperandKind, word: &str, previous: &str) -> Option<Operand> {
    Some(match kind {
        OperandKind::LiteralInteger => Operand::LiteralBit32(word.parse().ok()?),
        OperandKind::LiteralExtInstInteger => {
            let found = grammar::ext_inst_table(previous)?.iter().find(|instruction| instruction.opname == word)?;
            Operand::LiteralExtInstInteger(found.opcode.into())
        }
        OperandKind::LiteralString => word.strip_prefix('"')?.strip_suffix('"')?.into(),
        OperandKind::MemoryAccess => {
            let flags = word.split('|').map(|flag| MemoryAccess::from_name(&flag.to_uppercase()));
            flags.collect::<Option<MemoryAccess>>()?.into()
        }
        OperandKind::AddressingModel => Operand::AddressingModel(word.parse().ok()?),
        OperandKind::MemoryModel => Operand::MemoryModel(word.parse().ok()?),
        OperandKind::ExecutionModel => Operand::ExecutionModel(word.parse().ok()?),
        OperandKind::ExecutionMode => Operand::ExecutionMode(word.parse().ok()?),
        OperandKind::Capability => Operand::Capability(word.parse().ok()?),
        OperandKind::Decoration => Operand::Decoration(word.parse().ok()?),
        OperandKind::FPRoundingMode => Operand::FPRoundingMode(word.parse().ok()?),
        OperandKind::GroupOperation => Operand::GroupOperation(word.parse().ok()?),
        OperandKind::StorageClass => Operand::StorageClass(word.parse().ok()?),
        _ => return None,
    })
}
