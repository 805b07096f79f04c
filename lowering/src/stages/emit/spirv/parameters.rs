//! Gives a kernel its arguments: as parameters where pointers are physical, and else as buffers and push constants.

use itertools::Itertools;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, StorageClass, Word};
use rustc_hash::FxHashSet;
use tdgen::model::{Datum, Type};

use super::declarations::ids;
use super::kernel::KernelWriter;
use super::variables::Variable;
use super::{Interface, Outcome, Parameter};
use crate::ir::{Block, Value};

/// The variable of the push constants, and the offset and type of each member.
struct PushConstants {
    variable: Word,
    members: Vec<(u32, Type)>,
}

impl KernelWriter<'_, '_> {
    /// Gives the function's `OpFunctionParameter`s.
    pub fn parameters(&mut self, interface: &Interface) -> Outcome<Vec<Instruction>> {
        let values = self.function.blocks[Block::ENTRY].parameters.iter().copied();
        let parameters: Vec<(Value, Parameter)> = values.zip(interface.parameters.iter().copied()).collect();
        if self.declarations.values.logical_pointers {
            return self.bind(parameters).map(|()| Vec::new());
        }
        parameters.into_iter().map(|(value, parameter)| self.pass(value, parameter)).collect()
    }

    pub fn argument_name(&self, argument: usize) -> String {
        let name = self.function.argument_names.get(argument).filter(|name| !name.is_empty());
        name.map_or_else(|| format!("arg{argument}"), |name| name.replace('\0', ""))
    }

    /// A bool comes as a byte.
    fn pass(&mut self, value: Value, parameter: Parameter) -> Outcome<Instruction> {
        let (Parameter::Buffer { argument } | Parameter::Value { argument, .. }) = parameter;
        let ty = self.function.values[value];
        let passed = if ty.bits() == 1 { Type::I8.with_lanes(ty.lanes) } else { ty };
        let id = self.declarations.fresh();
        self.declarations.name(id, &self.argument_name(argument));
        self.ids[value] = self.low_bits(id, passed, ty)?;
        Ok(Instruction::new(Op::FunctionParameter, Some(self.declarations.ty(passed)?), Some(id), Vec::new()))
    }

    /// What is not used is not declared, so that it needs no capability.
    fn bind(&mut self, mut parameters: Vec<(Value, Parameter)>) -> Outcome<()> {
        let used: FxHashSet<Value> = self.function.blocks.values().flat_map(|it| it.uses()).collect();
        parameters.retain(|&(value, _)| used.contains(&value));
        let mut constants = None;
        for &(value, parameter) in &parameters {
            let ty = self.function.values[value];
            self.ids[value] = match parameter {
                Parameter::Buffer { argument } => self.variable(Variable::Buffer { pointer: ty, argument })?,
                Parameter::Value { .. } => {
                    let constants = match &mut constants {
                        Some(declared) => declared,
                        none => none.insert(self.push_constants(&parameters)?),
                    };
                    let lanes = lane_offsets(parameter).map(|(offset, lane)| self.pushed(constants, offset, lane));
                    let lanes = lanes.collect::<Outcome<Vec<Word>>>()?;
                    let padded = lanes.iter().copied().cycle().take(ty.lanes as usize);
                    if ty.is_vector() { self.compute(Op::CompositeConstruct, ty, ids(padded))? } else { lanes[0] }
                }
            };
        }
        Ok(())
    }

    /// Narrow values share a 32-bit member, for which a device needs no feature.
    fn push_constants(&mut self, parameters: &[(Value, Parameter)]) -> Outcome<PushConstants> {
        let members = parameters.iter().flat_map(|&(_, parameter)| {
            let (Parameter::Buffer { argument } | Parameter::Value { argument, .. }) = parameter;
            let member = |(offset, lane): (u32, Type)| (offset & !3, if lane.bits() < 32 { Type::I32 } else { lane });
            lane_offsets(parameter).map(move |lane| (member(lane), argument))
        });
        let (members, arguments): (Vec<(u32, Type)>, Vec<usize>) = members.dedup_by(|a, b| a.0 == b.0).unzip();
        let types = members.iter().map(|&(_, ty)| self.declarations.ty(ty)).collect::<Outcome<Vec<Word>>>()?;
        let block = self.declarations.distinct(Op::TypeStruct, None, ids(types));
        self.lay_out_block(block, members.iter().map(|&(offset, _)| offset));
        for (member, argument) in (0_u32..).zip(arguments) {
            let name = self.argument_name(argument).into();
            self.declarations.note(Op::MemberName, vec![Operand::IdRef(block), member.into(), name]);
        }
        let variable = self.global_variable(StorageClass::PushConstant, block, None);
        self.declarations.name(variable, "push_constants");
        Ok(PushConstants { variable, members })
    }

    fn pushed(&mut self, constants: &PushConstants, offset: u32, lane: Type) -> Outcome<Word> {
        let member = constants.members.partition_point(|&(start, _)| start <= offset) - 1;
        let (start, ty) = constants.members[member];
        let (index, pointee) = (self.word(member as u32)?, self.declarations.ty(ty)?);
        let pointer = self.declarations.pointer(StorageClass::PushConstant, pointee);
        let address = self.compute_as(Op::AccessChain, pointer, ids([constants.variable, index]));
        let mut id = self.compute(Op::Load, ty, ids([address]))?;
        if offset > start {
            let by = self.word(8 * (offset - start))?;
            id = self.compute(Op::ShiftRightLogical, ty, ids([id, by]))?;
        }
        self.low_bits(id, ty, lane)
    }

    fn word(&mut self, value: u32) -> Outcome<Word> {
        self.declarations.constant(Type::I32, &value.into())
    }

    /// Reads the low bits of an integer as a value of type `to`.
    fn low_bits(&mut self, id: Word, from: Type, to: Type) -> Outcome<Word> {
        if from == to {
            return Ok(id);
        }
        if to.bits() == 1 {
            let one = self.declarations.constant(from, &Datum::Int(1))?;
            let bit = self.compute(Op::BitwiseAnd, from, ids([id, one]))?;
            return self.compute(Op::IEqual, to, ids([bit, one]));
        }
        if to.is_float() {
            let lanes = self.compute(Op::Bitcast, to.with_lanes(from.bits() / to.bits()), ids([id]))?;
            return self.compute(Op::CompositeExtract, to, vec![Operand::IdRef(lanes), 0_u32.into()]);
        }
        self.compute(Op::UConvert, to, ids([id]))
    }
}

/// Where each lane of a value lies among the push constants, with its type.
fn lane_offsets(parameter: Parameter) -> impl Iterator<Item = (u32, Type)> {
    let lanes = match parameter {
        Parameter::Value { ty, offset, stride, lanes, .. } => {
            Some((0..lanes).map(move |at| (offset + at * stride, ty.lane())))
        }
        Parameter::Buffer { .. } => None,
    };
    lanes.into_iter().flatten()
}
