//! Writes one kernel: its entry point, its function, and the instructions of its blocks.

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{BuiltIn, ExecutionMode, FunctionControl, Op, Word};
use rustc_hash::FxHashMap;
use tdgen::model::{AddressSpace, CoreOp, Datum, Type};

use super::declarations::{Declarations, ids};
use super::variables::Variable;
use super::{Interface, Outcome, pointees};
use crate::ir::{Function, Global, Inst, Value};
use crate::{Error, Result};

pub(super) type Globals<'m> = FxHashMap<&'m str, &'m Global>;

pub(super) struct KernelWriter<'a, 'd> {
    pub declarations: &'a mut Declarations<'d>,
    pub globals: &'a Globals<'a>,
    pub function: &'a Function,
    /// The id of the function.
    pub entry: Word,
    pub ids: SecondaryMap<Value, Word>,
    /// Where pointers are logical: what each id stands for that a template may index, and its declaration if it has one.
    pub arrays: FxHashMap<Word, (Variable<'a>, Option<(Type, Word)>)>,
    pub built_ins: IndexMap<BuiltIn, Word>,
    /// The variables that open the function.
    pub locals: Vec<Instruction>,
    /// Of the block that is being written.
    pub code: Vec<Instruction>,
}

impl<'a, 'd> KernelWriter<'a, 'd> {
    pub fn write(
        declarations: &'a mut Declarations<'d>,
        globals: &'a Globals<'a>,
        function: &'a Function,
    ) -> Result<()> {
        let at_kernel = |message: String| Error::new(&function.location, message);
        let interface = Interface::new(declarations.description, function)?;
        let (entry, (ids, arrays, built_ins, locals, code)) = (declarations.fresh(), Default::default());
        let mut writer = KernelWriter { declarations, globals, function, entry, ids, arrays, built_ins, locals, code };
        let mut parameters = writer.parameters(&interface).map_err(at_kernel)?;
        let mut blocks = writer.blocks()?;
        blocks[0].instructions.splice(0..0, std::mem::take(&mut writer.locals));
        if !writer.declarations.values.logical_pointers {
            pointees::deduce(writer.declarations, &mut parameters, &mut blocks).map_err(at_kernel)?;
        }
        writer.add_function(parameters, blocks);
        writer.add_entry_point(&interface).map_err(at_kernel)
    }

    fn add_function(&mut self, parameters: Vec<Instruction>, blocks: Vec<dr::Block>) {
        let void = self.declarations.shared(Op::TypeVoid, None, Vec::new(), "void");
        let types = ids([void].into_iter().chain(parameters.iter().filter_map(|parameter| parameter.result_type)));
        let ty = self.declarations.shared(Op::TypeFunction, None, types, "");
        let operands = vec![FunctionControl::NONE.into(), Operand::IdRef(ty)];
        let def = Some(Instruction::new(Op::Function, Some(void), Some(self.entry), operands));
        let end = Some(Instruction::new(Op::FunctionEnd, None, None, Vec::new()));
        self.declarations.module.functions.push(dr::Function { def, end, parameters, blocks });
        self.declarations.name(self.entry, &self.function.name);
    }

    fn add_entry_point(&mut self, interface: &Interface) -> Outcome<()> {
        if self.function.name.contains('\0') {
            return Err("the name of an entry point cannot hold a zero byte".into());
        }
        let earlier = self.declarations.module.entry_points.len();
        self.assemble(&self.declarations.target.preamble)?;
        let entry_point = self.declarations.module.entry_points.get_mut(earlier);
        let operands = &mut entry_point.ok_or("the target's `preamble` has no `OpEntryPoint`")?.operands;
        operands.push((*self.function.name).into());
        operands.extend(ids(self.built_ins.values().copied()));
        if let Some(size) = interface.local_size {
            let mode = [Operand::IdRef(self.entry), ExecutionMode::LocalSize.into()];
            self.declarations.note(Op::ExecutionMode, mode.into_iter().chain(size.map(Operand::from)).collect());
        }
        Ok(())
    }

    pub fn inst(&mut self, inst: &'a Inst) -> Outcome<()> {
        let description = self.declarations.description;
        let op = &description.ops[inst.op];
        let Some(template) = op.asm.as_deref() else { return self.portable(inst) };
        self.declarations.require(op.requires)?;
        inst.results.iter().for_each(|&result| self.ids[result] = self.declarations.fresh());
        let text = self.function.bind(description, inst).and_then(|mut statics| {
            for (port, &value) in op.signature.ports().zip(inst.operands.iter().chain(&inst.results)) {
                statics.set(port.slot, Datum::Text(format!("%{}", self.ids[value]).into()));
            }
            template.evaluate(description, &statics)?.text().cloned()
        });
        self.assemble(&text.ok_or_else(|| format!("the `asm` of `{}` has no value", description.op_name(inst.op)))?)
    }

    /// One of the ops of `core` that `select` leaves.
    fn portable(&mut self, inst: &'a Inst) -> Outcome<()> {
        use CoreOp::*;
        let description = self.declarations.description;
        let result = inst.results.first().map(|&result| self.function.values[result]);
        let id = match (description.ops[inst.op].core, result, &inst.immediates[..]) {
            (Some(Const), Some(ty), [value]) if !ty.is_pointer() => self.declarations.constant(ty, value)?,
            (Some(Const), Some(ty), [address]) if *address != Datum::Int(0) => {
                let address = self.declarations.constant(self.declarations.target.pointer, address)?;
                self.compute(Op::ConvertUToPtr, ty, ids([address]))?
            }
            // A driver may take `OpUndef` for a different value at each use, which `freeze` could not mend.
            (Some(Const | Poison | StackSave), Some(ty), _) => {
                self.declarations.ty(ty).map(|ty| self.declarations.null(ty))?
            }
            (Some(Slot), Some(ty), &[Datum::Int(size), Datum::Int(alignment)]) => {
                let name = inst.location.name.as_deref().map(String::as_str);
                self.variable(Variable::Slot { pointer: ty, size: size as u64, alignment: alignment as u32, name })?
            }
            (Some(Address | ExternAddress), Some(ty), [Datum::Text(name)]) => self.global(ty, name)?,
            (Some(Printf), _, [Datum::Text(format)]) if let Some(template) = &self.declarations.values.printf => {
                let format = self.global(AddressSpace::Constant.pointer(), format)?;
                let operands = inst.operands.iter().map(|&operand| format!(" %{}", self.ids[operand]));
                return self.assemble(&format!("{template} %{format}{}", operands.collect::<String>()));
            }
            (Some(Assembly), _, [Datum::Text(text), _]) => return self.inline_assembly(inst, text),
            (Some(StackRestore), ..) => return Ok(()),
            (Some(Alloca), ..) => return Err("SPIR-V has no stack memory of a dynamic size".into()),
            (Some(Trap), ..) => return Err("SPIR-V has no way for a kernel to trap".into()),
            (Some(Call), _, [Datum::Text(name), ..]) => {
                return Err(format!("a kernel can call only what can be inlined, and `{name}` cannot"));
            }
            _ => return Err(format!("SPIR-V cannot express `{}`", description.op_name(inst.op))),
        };
        self.ids[inst.results[0]] = id;
        Ok(())
    }

    fn global(&mut self, pointer: Type, name: &str) -> Outcome<Word> {
        let global = self.globals.get(name).filter(|global| global.contents.is_some());
        let global = global.ok_or_else(|| format!("a kernel can reach only globals that it defines, not `{name}`"))?;
        self.variable(Variable::Global { pointer, global })
    }

    pub fn compute(&mut self, op: Op, ty: Type, operands: Vec<Operand>) -> Outcome<Word> {
        self.declarations.ty(ty).map(|ty| self.compute_as(op, ty, operands))
    }

    pub fn compute_as(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.declarations.fresh();
        self.code.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }
}
