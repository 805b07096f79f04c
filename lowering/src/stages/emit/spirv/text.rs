//! Prints a module in SPIR-V's assembly language, so that `spirv-as` gives the same instructions back.

use std::fmt;

use rspirv::binary::Disassemble;
use rspirv::dr::{Instruction, Operand};
use rspirv::grammar;
use rspirv::spirv::{Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};
use tdgen::model::{Scalar, Type};
use tdgen::semantics::convert_float;

use super::Spirv;

struct Printer<'m> {
    names: FxHashMap<Word, String>,
    /// The types and imports.
    definitions: FxHashMap<Word, &'m Instruction>,
}

impl fmt::Display for Spirv {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let definitions = self.module.global_inst_iter().filter_map(|it| Some((it.result_id?, it))).collect();
        let printer = Printer { names: self.distinct_names(), definitions };
        self.module.header.iter().try_for_each(|header| writeln!(f, "{}", header.disassemble()))?;
        self.module.all_inst_iter().try_for_each(|instruction| printer.instruction(f, instruction))
    }
}

impl Spirv {
    /// A name that is taken, or could be a number, gets its id at the end.
    fn distinct_names(&self) -> FxHashMap<Word, String> {
        let mut taken = FxHashSet::default();
        let ids = self.module.all_inst_iter().filter_map(|instruction| instruction.result_id);
        let distinct = |id: Word| {
            let mut name = self.names.get(&id)?.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            while !name.starts_with(|c: char| !c.is_ascii_digit()) || !taken.insert(name.clone()) {
                name = format!("{}_{id}", name.trim_start_matches(|c: char| c.is_ascii_digit()));
            }
            Some((id, name))
        };
        ids.filter_map(distinct).collect()
    }
}

impl Printer<'_> {
    fn instruction(&self, f: &mut fmt::Formatter, instruction: &Instruction) -> fmt::Result {
        let is_in_block = !matches!(instruction.class.opcode, Op::Label | Op::Function | Op::FunctionEnd);
        f.write_str(if is_in_block { "  " } else { "" })?;
        instruction.result_id.iter().try_for_each(|&id| write!(f, "{} = ", self.id(id)))?;
        write!(f, "Op{}", instruction.class.opname)?;
        instruction.result_type.iter().try_for_each(|&id| write!(f, " {}", self.id(id)))?;
        for operand in &instruction.operands {
            let text = match operand {
                Operand::IdRef(id) => Some(self.id(*id)),
                Operand::LiteralString(text) => {
                    Some(format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
                }
                Operand::LiteralExtInstInteger(number) => self.extended(instruction, *number),
                Operand::LiteralBit32(bits) => self.float(instruction, (*bits).into()),
                Operand::LiteralBit64(bits) => self.float(instruction, *bits),
                _ => None,
            };
            write!(f, " {}", text.unwrap_or_else(|| operand.disassemble()))?;
        }
        writeln!(f)
    }

    fn id(&self, id: Word) -> String {
        self.names.get(&id).map_or_else(|| format!("%{id}"), |name| format!("%{name}"))
    }

    fn extended(&self, instruction: &Instruction, number: u32) -> Option<String> {
        let import = self.definitions.get(&instruction.operands.first()?.id_ref_any()?)?;
        let Operand::LiteralString(set) = import.operands.first()? else { return None };
        Some(grammar::ext_inst_table(set)?.lookup_opcode(number)?.opname.to_owned())
    }

    /// `None` unless the instruction is a float constant. What is not a normal number is written in hexadecimal.
    fn float(&self, instruction: &Instruction, bits: u64) -> Option<String> {
        let ty =
            self.definitions.get(&instruction.result_type?).filter(|_| instruction.class.opcode == Op::Constant)?;
        let (element, fraction_bits) = match (ty.class.opcode, &ty.operands[..]) {
            (Op::TypeFloat, [Operand::LiteralBit32(16)]) => (Scalar::F16, 10),
            (Op::TypeFloat, [Operand::LiteralBit32(32)]) => (Scalar::F32, 23),
            (Op::TypeFloat, _) => (Scalar::F64, 52),
            _ => return None,
        };
        let ty = Type::scalar(element);
        let most = (1 << (ty.bits() - 1 - fraction_bits)) - 1;
        let (exponent, fraction) = (bits >> fraction_bits & most, bits & ((1 << fraction_bits) - 1));
        let sign = if ty.signed(bits.into()) < 0 { "-" } else { "" };
        let (digits, bias) = (format!("{:016x}", fraction << (64 - fraction_bits)), most / 2);
        let digits = &digits[..fraction_bits.div_ceil(4) as usize];
        Some(match element {
            _ if exponent == most => format!("{sign}0x1.{digits}p+{}", bias + 1),
            _ if exponent == 0 && fraction != 0 => format!("{sign}0x0.{digits}p-{}", bias - 1),
            Scalar::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            _ => format!("{:?}", f64::from_bits(convert_float(ty, Type::F64, bits.into()) as u64)),
        })
    }
}
