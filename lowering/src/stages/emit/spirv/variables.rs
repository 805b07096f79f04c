//! Declares the memory that a kernel names: buffers, globals, slots and built-in variables.
//!
//! A logical variable is declared when a template first indexes it, since only that tells the type of its elements.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass, Word};
use tdgen::model::{Atomicity, Datum, Ordering, Scope, Type};

use super::Outcome;
use super::declarations::ids;
use super::kernel::KernelWriter;
use crate::ir::Global;

/// An initializer is one instruction, with a word for each element.
const MAX_INITIALIZED: u64 = 65_532;

#[derive(Clone, Copy)]
pub(super) enum Variable<'m> {
    Buffer { pointer: Type, argument: usize },
    Global { pointer: Type, global: &'m Global },
    Slot { pointer: Type, size: u64, alignment: u32, name: Option<&'m str> },
}

impl<'a> KernelWriter<'a, '_> {
    /// The id of a pointer to the variable.
    pub fn variable(&mut self, variable: Variable<'a>) -> Outcome<Word> {
        if self.declarations.values.logical_pointers {
            let id = self.declarations.fresh();
            self.arrays.insert(id, (variable, None));
            return Ok(id);
        }
        let (pointer, id) = match variable {
            Variable::Global { pointer, global } => (pointer, self.physical_global(pointer, global)?),
            Variable::Slot { pointer, alignment, .. } => {
                let id = self.declare(variable, Type::I8)?;
                self.declarations.decorate(id, Decoration::Alignment, Some(alignment.into()));
                (pointer, id)
            }
            Variable::Buffer { .. } => return Err("a physical buffer is a parameter".into()),
        };
        self.compute(Op::Bitcast, pointer, ids([id]))
    }

    fn physical_global(&mut self, pointer: Type, global: &'a Global) -> Outcome<Word> {
        if let Some(&known) = self.declarations.globals.get(&global.name) {
            return Ok(known);
        }
        let fits = |ty: &Type| self.declarations.description.holds(*ty) && ty.bits() >= 8;
        let element = [global.element, global.element.as_int()].into_iter().find(fits).unwrap_or(Type::I8);
        let id = self.declare(Variable::Global { pointer, global }, element)?;
        self.declarations.decorate(id, Decoration::Alignment, Some((global.alignment as u32).into()));
        if global.constant {
            self.declarations.decorate(id, Decoration::Constant, None);
        }
        self.declarations.globals.insert(global.name.clone(), id);
        Ok(id)
    }

    /// The declaration of what `variable` gave this id, as an array of `element`.
    pub fn array(&mut self, id: Word, element: Type) -> Outcome<Word> {
        match *self.arrays.get(&id).ok_or("only a buffer, a global or a slot has elements")? {
            (_, Some((known, declared))) if known == element => Ok(declared),
            (_, Some((known, _))) => Err(format!("one variable cannot have elements of `{known}` and of `{element}`")),
            (variable, None) => {
                let declared = self.declare(variable, element)?;
                self.arrays.insert(id, (variable, Some((element, declared))));
                Ok(declared)
            }
        }
    }

    fn declare(&mut self, variable: Variable, element: Type) -> Outcome<Word> {
        let length = |size: u64| size.div_ceil(element.bytes().into());
        match variable {
            Variable::Buffer { pointer, argument } => self.declare_buffer(pointer, argument, element),
            Variable::Slot { pointer, size, name, .. } => {
                let (class, array) =
                    (self.declarations.storage_class(pointer)?, self.declarations.array(element, length(size))?);
                let (ty, id) = (self.declarations.pointer(class, array), self.declarations.fresh());
                self.locals.push(Instruction::new(Op::Variable, Some(ty), Some(id), vec![class.into()]));
                name.into_iter().for_each(|name| self.declarations.name(id, name));
                Ok(id)
            }
            Variable::Global { pointer, global } => {
                let class = self.declarations.storage_class(pointer)?;
                let array = self.declarations.array(element, length(global.size))?;
                let is_initialized = class != StorageClass::Workgroup;
                let initializer = is_initialized.then(|| self.initializer(global, element, array)).transpose()?;
                let id = self.global_variable(class, array, initializer);
                self.declarations.name(id, global.location.name.as_deref().map_or(&*global.name, String::as_str));
                Ok(id)
            }
        }
    }

    fn declare_buffer(&mut self, pointer: Type, argument: usize, element: Type) -> Outcome<Word> {
        let declarations = &mut *self.declarations;
        let lane = declarations.ty(element)?;
        let array = declarations.shared(Op::TypeRuntimeArray, None, ids([lane]), &format!("{element}s"));
        declarations.decorate(array, Decoration::ArrayStride, Some(element.bytes().into()));
        let block = declarations.shared(Op::TypeStruct, None, ids([array]), &format!("{element}_buffer"));
        let class = declarations.storage_class(pointer)?;
        self.lay_out_block(block, [0]);
        let id = self.global_variable(class, block, None);
        self.declarations.decorate(id, Decoration::DescriptorSet, Some(0_u32.into()));
        self.declarations.decorate(id, Decoration::Binding, Some((argument as u32).into()));
        // The host may bind one buffer to several arguments.
        self.declarations.decorate(id, Decoration::Aliased, None);
        // Without it, no fence makes what one workgroup writes visible to another.
        let reaches_far = |how: Atomicity| how.scope >= Scope::Device && how.ordering != Ordering::Relaxed;
        let ordered = self.function.insts().filter(|inst| self.declarations.description.ops[inst.op].effects.writes);
        if ordered.filter_map(|inst| Atomicity::of(&inst.immediates)).any(reaches_far) {
            self.declarations.decorate(id, Decoration::Coherent, None);
        }
        self.declarations.name(id, &self.argument_name(argument));
        Ok(id)
    }

    pub fn lay_out_block(&mut self, block: Word, offsets: impl IntoIterator<Item = u32>) {
        self.declarations.decorate(block, Decoration::Block, None);
        for (member, offset) in (0_u32..).zip(offsets) {
            let operands = vec![Operand::IdRef(block), member.into(), Decoration::Offset.into(), offset.into()];
            self.declarations.note(Op::MemberDecorate, operands);
        }
    }

    pub fn global_variable(&mut self, class: StorageClass, ty: Word, initializer: Option<Word>) -> Word {
        let pointer = self.declarations.pointer(class, ty);
        let operands = [class.into()].into_iter().chain(ids(initializer)).collect();
        self.declarations.distinct(Op::Variable, Some(pointer), operands)
    }

    fn initializer(&mut self, global: &Global, element: Type, array: Word) -> Outcome<Word> {
        let contents = global.contents.as_deref().unwrap_or_default();
        let length = global.size.div_ceil(element.bytes().into());
        if contents.is_empty() {
            return Ok(self.declarations.null(array));
        }
        if length > MAX_INITIALIZED {
            return Err(format!(
                "SPIR-V initializes {MAX_INITIALIZED} elements at most, and `{}` has {length}",
                global.name
            ));
        }
        let given = contents.chunks(element.bytes() as usize);
        let given = given.map(|bytes| bytes.iter().rfold(0, |bits, &byte| bits << 8 | i128::from(byte)));
        let values = given.chain(std::iter::repeat(0)).take(length as usize);
        let elements = values.map(|bits| self.declarations.constant(element, &Datum::Int(bits)));
        let elements = ids(elements.collect::<Outcome<Vec<Word>>>()?);
        Ok(self.declarations.shared(Op::ConstantComposite, Some(array), elements, ""))
    }

    pub fn built_in(&mut self, built_in: BuiltIn, ty: Type) -> Outcome<Word> {
        let name = format!("{built_in:?}");
        let id = match self.declarations.built_ins.get(&built_in) {
            Some(&known) => known,
            None => {
                let ty = self.declarations.ty(ty)?;
                let id = self.global_variable(StorageClass::Input, ty, None);
                self.declarations.decorate(id, Decoration::BuiltIn, Some(built_in.into()));
                self.declarations.name(id, &name);
                self.declarations.built_ins.insert(built_in, id);
                id
            }
        };
        self.built_ins.insert(built_in, id);
        Ok(id)
    }
}
