//! What a module declares outside its functions, each thing once: capabilities, types, constants and names.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Module, ModuleHeader, Operand};
use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};
use tdgen::Description;
use tdgen::model::{Datum, FeatureSet, Target, Type, Values};

use super::{Outcome, Spirv};

/// SPIR-V's own limits.
const MAX_WORDS: usize = 0xffff;
const MAX_ID: Word = 0x3f_ffff;

pub(super) struct Declarations<'d> {
    pub description: &'d Description,
    pub target: &'d Target,
    pub values: &'d Values,
    pub module: Module,
    /// The target's types, as a template writes them.
    pub type_names: FxHashMap<String, Type>,
    pub built_ins: FxHashMap<BuiltIn, Word>,
    /// Where pointers are physical.
    pub globals: FxHashMap<Arc<str>, Word>,
    used: FeatureSet,
    last_id: Word,
    /// Types, constants and imports, by their instruction without its result.
    shared: FxHashMap<Instruction, Word>,
    /// The instructions without a result that have been added.
    stated: FxHashSet<Instruction>,
    types: FxHashMap<Type, Word>,
    names: FxHashMap<Word, String>,
    /// The storage class and the pointee of each pointer type.
    pointers: FxHashMap<Word, (StorageClass, Word)>,
    /// The value of each integer constant, and the type of each null.
    integers: FxHashMap<Word, i128>,
    nulls: FxHashMap<Word, Word>,
}

impl<'d> Declarations<'d> {
    pub fn new(description: &'d Description) -> Outcome<Self> {
        let (target, values) = description.target().zip(description.values()).ok_or("SPIR-V has no registers")?;
        let type_names = values.types.iter().map(|&(ty, _)| (ty.to_string(), ty)).collect();
        let (built_ins, globals, shared, stated, types, names, pointers, integers, nulls) = Default::default();
        let used = FeatureSet(target.fixed_features.0 & description.enabled.0);
        let module = Module::new();
        Ok(Declarations {
            description,
            target,
            values,
            module,
            type_names,
            built_ins,
            globals,
            used,
            last_id: 0,
            shared,
            stated,
            types,
            names,
            pointers,
            integers,
            nulls,
        })
    }

    pub fn fresh(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    pub fn require(&mut self, features: FeatureSet) -> Outcome<()> {
        self.used.0 |= features.0;
        let mut missing = self.description.feature_names(FeatureSet(features.0 & !self.description.enabled.0));
        missing.next().map_or(Ok(()), |name| Err(format!("this needs the feature `{name}`, which is off")))
    }

    /// A type, a constant or an import. The text calls it `name`.
    pub fn shared(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>, name: &str) -> Word {
        let entry = match self.shared.entry(Instruction::new(op, ty, None, operands)) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(entry) => entry,
        };
        self.last_id += 1;
        let module = &mut self.module;
        let section =
            if op == Op::ExtInstImport { &mut module.ext_inst_imports } else { &mut module.types_global_values };
        section.push(Instruction { result_id: Some(self.last_id), ..entry.key().clone() });
        self.names.extend((!name.is_empty()).then(|| (self.last_id, name.to_owned())));
        *entry.insert(self.last_id)
    }

    /// A variable, or a type that gets decorations of its own.
    pub fn distinct(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.fresh();
        self.module.types_global_values.push(Instruction::new(op, ty, Some(id), operands));
        id
    }

    /// Adds an instruction to the section that it belongs in, or gives it back if that is a block.
    pub fn state(&mut self, instruction: Instruction) -> Option<Instruction> {
        let module = &mut self.module;
        let section = match instruction.class.opcode {
            Op::MemoryModel => {
                module.memory_model = Some(instruction);
                return None;
            }
            Op::Capability => &mut module.capabilities,
            Op::Extension => &mut module.extensions,
            Op::EntryPoint => &mut module.entry_points,
            Op::ExecutionMode => &mut module.execution_modes,
            Op::Name | Op::MemberName => &mut module.debug_names,
            Op::Decorate | Op::MemberDecorate => &mut module.annotations,
            _ => return Some(instruction),
        };
        section.extend(self.stated.insert(instruction.clone()).then_some(instruction));
        None
    }

    pub fn note(&mut self, op: Op, operands: Vec<Operand>) {
        self.state(Instruction::new(op, None, None, operands));
    }

    pub fn decorate(&mut self, id: Word, decoration: Decoration, argument: Option<Operand>) {
        self.note(Op::Decorate, [Operand::IdRef(id), decoration.into()].into_iter().chain(argument).collect());
    }

    pub fn name(&mut self, id: Word, name: &str) {
        let name = name.replace('\0', "");
        self.names.insert(id, name.clone());
        self.note(Op::Name, vec![Operand::IdRef(id), name.into()]);
    }

    pub fn name_of(&self, id: Word) -> &str {
        self.names.get(&id).map_or("", String::as_str)
    }

    pub fn ty(&mut self, ty: Type) -> Outcome<Word> {
        if let Some(&known) = self.types.get(&ty) {
            return Ok(known);
        }
        self.require_type(ty)?;
        let (op, operands) = match ty {
            _ if ty.is_pointer() => {
                let byte = self.ty(Type::I8)?;
                return self.pointer_like(ty, byte);
            }
            _ if ty.is_vector() => (Op::TypeVector, vec![Operand::IdRef(self.ty(ty.lane())?), ty.lanes.into()]),
            _ if ty.is_float() => (Op::TypeFloat, vec![ty.bits().into()]),
            Type::I1 => (Op::TypeBool, Vec::new()),
            _ => (Op::TypeInt, vec![ty.bits().into(), 0_u32.into()]),
        };
        let id = self.shared(op, None, operands, &ty.to_string());
        self.types.insert(ty, id);
        Ok(id)
    }

    fn require_type(&mut self, ty: Type) -> Outcome<()> {
        self.require(self.values.features_of(ty).ok_or_else(|| format!("the target has no type `{ty}`"))?)
    }

    pub fn storage_class(&mut self, pointer: Type) -> Outcome<StorageClass> {
        self.require_type(pointer)?;
        let named = self.values.storage_classes.iter().find(|(ty, _)| *ty == pointer);
        named.and_then(|(_, name)| name.parse().ok()).ok_or_else(|| format!("`{pointer}` has no known storage class"))
    }

    /// The type of a pointer to `pointee` in the storage class of `pointer`.
    pub fn pointer_like(&mut self, pointer: Type, pointee: Word) -> Outcome<Word> {
        self.storage_class(pointer).map(|class| self.pointer(class, pointee))
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Word) -> Word {
        let name = format!("{}_{class:?}", self.name_of(pointee));
        let id = self.shared(
            Op::TypePointer,
            None,
            vec![class.into(), Operand::IdRef(pointee)],
            name.trim_start_matches('_'),
        );
        self.pointers.insert(id, (class, pointee));
        id
    }

    pub fn class_of(&self, pointer: Word) -> Option<StorageClass> {
        self.pointers.get(&pointer).map(|&(class, _)| class)
    }

    /// What a pointer type points to, if that is a number or a vector.
    pub fn pointee(&self, pointer: Word) -> Option<Type> {
        let (_, pointee) = self.pointers.get(&pointer)?;
        self.types.iter().find(|(_, id)| *id == pointee).map(|(&ty, _)| ty)
    }

    pub fn integer(&self, id: Word) -> Option<i128> {
        self.integers.get(&id).copied()
    }

    pub fn type_of_null(&self, id: Word) -> Option<Word> {
        self.nulls.get(&id).copied()
    }

    /// Of at least one element.
    pub fn array(&mut self, element: Type, length: u64) -> Outcome<Word> {
        let length = i32::try_from(length.max(1)).map_err(|_| format!("an array of {length} elements is too long"))?;
        let operands = [self.ty(element)?, self.constant(Type::I32, &Datum::Int(length.into()))?];
        Ok(self.shared(Op::TypeArray, None, ids(operands), &format!("{element}x{length}")))
    }

    pub fn null(&mut self, ty: Word) -> Word {
        let name = format!("{}_null", self.name_of(ty));
        let id = self.shared(Op::ConstantNull, Some(ty), Vec::new(), &name);
        self.nulls.insert(id, ty);
        id
    }

    /// Of a type that is no pointer.
    pub fn constant(&mut self, ty: Type, value: &Datum) -> Outcome<Word> {
        let id = self.ty(ty)?;
        let lane = |at: u32| value.lane(at as usize).unwrap_or(0);
        if ty.is_vector() {
            let lanes = (0..ty.lanes).map(|at| self.constant(ty.lane(), &Datum::Int(lane(at))));
            let lanes = lanes.collect::<Outcome<Vec<Word>>>()?;
            return Ok(self.shared(Op::ConstantComposite, Some(id), ids(lanes), ""));
        }
        let bits = ty.unsigned(lane(0));
        let name = if ty.is_float() { format!("{ty}_{bits:#x}") } else { format!("{ty}_{bits}") };
        let id = match ty.bits() {
            1 if bits == 0 => self.shared(Op::ConstantFalse, Some(id), Vec::new(), "false"),
            1 => self.shared(Op::ConstantTrue, Some(id), Vec::new(), "true"),
            64 => self.shared(Op::Constant, Some(id), vec![(bits as u64).into()], &name),
            _ => self.shared(Op::Constant, Some(id), vec![(bits as u32).into()], &name),
        };
        self.integers.extend(ty.is_int().then(|| (id, ty.signed(lane(0)))));
        Ok(id)
    }

    pub fn finish(mut self) -> Outcome<Spirv> {
        for capability in self.description.feature_names(self.used).filter_map(|name| name.parse().ok()) {
            self.note(Op::Capability, vec![Operand::Capability(capability)]);
        }
        let used = self.used;
        for (_, extension) in self.values.extensions.iter().filter(|&&(features, _)| used.includes(features)) {
            self.note(Op::Extension, vec![extension.as_str().into()]);
        }
        let version = self.target.preamble.lines().find_map(|line| line.strip_prefix("; Version: ")?.split_once('.'));
        let version = version.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
        let (major, minor) = version.ok_or("the target's `preamble` needs a line such as `; Version: 1.3`")?;
        let mut header = ModuleHeader::new(self.last_id + 1);
        header.set_version(major, minor);
        self.module.header = Some(header);
        if self.last_id >= MAX_ID {
            return Err(format!("a SPIR-V module has at most {MAX_ID} ids"));
        }
        if let Some(long) = self.module.all_inst_iter().find(|it| it.assemble().len() > MAX_WORDS) {
            return Err(format!("an `Op{}` would pass SPIR-V's limit of {MAX_WORDS} words", long.class.opname));
        }
        Ok(Spirv { module: self.module, names: self.names })
    }
}

pub(super) fn ids(ids: impl IntoIterator<Item = Word>) -> Vec<Operand> {
    ids.into_iter().map(Operand::IdRef).collect()
}
