//! What holds after every stage: SSA form, and types that fit ops, edges, returns and callees.

use cranelift_entity::SecondaryMap;
use tdgen::model::{CoreOp, FeatureSet, ImmediateKind, Type};

use super::{Symbol, Verifier, require};
use crate::ir::{Block, BlockData, Cfg, Inst, Location, Passing, Terminator, Value};
use crate::{Error, Result};

impl Verifier<'_> {
    pub(super) fn check_form(&self) -> Result<()> {
        let function = self.function;
        let signature = &function.signature;
        self.check_passing(&signature.passing, &signature.parameters, &function.location)?;
        self.check_kernel()?;
        let Some(entry) = function.blocks.get(Block::ENTRY) else { return Ok(()) };
        self.check_types("the entry block", &entry.parameters, &signature.parameters, &function.location)?;
        for block in function.blocks.values() {
            block.insts.iter().try_for_each(|inst| self.check_inst(inst))?;
            self.check_terminator(block)?;
        }
        self.check_dominance()
    }

    fn check_kernel(&self) -> Result<()> {
        let (function, location) = (self.function, &self.function.location);
        let Some(kernel) = function.kernel else { return Ok(()) };
        let is_run = self.description.target().is_none_or(|target| target.gpu.is_some());
        require(is_run, location, || "the target runs no kernels".into())?;
        require(!function.is_declaration() && function.signature.results.is_empty(), location, || {
            "a kernel has a body, and no results".into()
        })?;
        kernel.check().map_err(|reason| Error::new(location, reason))
    }

    fn check_types(&self, what: &str, values: &[Value], wanted: &[Type], location: &Location) -> Result<()> {
        let types = self.function.types(values);
        require(types[..] == *wanted, location, || {
            format!("{what} has the types {}, but needs {}", self.list(&types), self.list(wanted))
        })
    }

    fn check_inst(&self, inst: &Inst) -> Result<()> {
        let (description, function) = (self.description, self.function);
        let op = &description.ops[inst.op];
        let name = || description.op_name(inst.op);
        require(function.bind(description, inst).is_some(), &inst.location, || {
            let [operands, results] =
                [&inst.operands[..], &inst.results].map(|ports| self.list(&function.types(ports)));
            format!("`{}` has no form {operands} -> {results} with the immediates {:?}", name(), inst.immediates)
        })?;
        require(description.enabled.includes(op.requires), &inst.location, || {
            let mut missing = description.feature_names(FeatureSet(op.requires.0 & !description.enabled.0));
            format!("`{}` needs the feature `{}`, which is off", name(), missing.next().unwrap_or_default())
        })?;
        match op.core {
            Some(CoreOp::Call | CoreOp::CallIndirect) => self.check_call(inst),
            Some(CoreOp::Address) => self.check_defined(inst).and_then(|()| self.check_space(inst)),
            Some(CoreOp::Printf) => self.check_printf(inst),
            Some(CoreOp::Slot | CoreOp::FrameSlot | CoreOp::Alloca) => {
                let alignment = inst.immediates.last().and_then(|datum| datum.int()).unwrap_or(1);
                require(alignment.count_ones() == 1, &inst.location, || "an alignment must be a power of two".into())
            }
            _ => Ok(()),
        }
    }

    /// The symbol that an instruction names, if the module has it.
    fn symbol(&self, inst: &Inst) -> Option<Symbol<'_>> {
        let mut kinds = self.description.ops[inst.op].signature.immediates.iter().map(|immediate| &immediate.kind);
        let at = kinds.position(|kind| matches!(kind, ImmediateKind::Symbol))?;
        self.symbols.get(&**inst.immediates[at].text()?).copied()
    }

    fn check_defined(&self, inst: &Inst) -> Result<()> {
        let is_defined = self.symbol(inst).is_some_and(|symbol| match symbol {
            Symbol::Function(function) => !function.is_declaration(),
            Symbol::Global(global) => global.contents.is_some(),
        });
        require(is_defined, &inst.location, || "`core.address` needs a symbol that this module defines".into())
    }

    fn check_space(&self, inst: &Inst) -> Result<()> {
        let (Some(Symbol::Global(global)), ty) = (self.symbol(inst), self.function.values[inst.results[0]]) else {
            return Ok(());
        };
        require(!ty.is_pointer() || ty == global.space.pointer(), &inst.location, || {
            format!(
                "`{}` lies in {} memory, so its address is a `{}`",
                global.name,
                global.space,
                global.space.pointer()
            )
        })
    }

    fn check_printf(&self, inst: &Inst) -> Result<()> {
        let is_text = matches!(self.symbol(inst), Some(Symbol::Global(it)) if it.constant && it.contents.is_some());
        require(is_text, &inst.location, || "a format must be a constant global that this module defines".into())
    }

    /// A callee that the module does not define may be a library's, which lowering calls as it sees fit.
    fn check_call(&self, call: &Inst) -> Result<()> {
        let location = &call.location;
        let arguments = &call.operands[self.description.ops[call.op].signature.operands.len()..];
        let codes = call.immediates.last().and_then(|codes| codes.list()).unwrap_or_default();
        let passing = Passing::decode(codes).ok_or_else(|| Error::new(location, "`passing` has an unknown code"))?;
        self.check_passing(&passing, &self.function.types(arguments), location)?;
        match self.symbol(call) {
            Some(Symbol::Global(global)) => require(false, location, || format!("`{}` is no function", global.name)),
            Some(Symbol::Function(callee)) if callee.kernel.is_some() => {
                require(false, location, || "a kernel cannot be called".into())
            }
            Some(Symbol::Function(callee)) if !callee.is_declaration() => {
                let signature = &callee.signature;
                self.check_types("the list of arguments", arguments, &signature.parameters, location)?;
                self.check_types("the list of results", &call.results, &signature.results, location)?;
                let code = |codes: &[Passing], at: usize| codes.get(at).copied().unwrap_or(Passing::Plain);
                let agree = (0..arguments.len()).all(|at| code(&passing, at) == code(&signature.passing, at));
                require(agree, location, || format!("`passing` differs from that of `{}`", callee.name))
            }
            _ => Ok(()),
        }
    }

    fn check_passing(&self, passing: &[Passing], parameters: &[Type], location: &Location) -> Result<()> {
        let fits = passing.is_empty() || passing.len() == parameters.len();
        require(fits, location, || "`passing` must be empty or have a code for each parameter".into())?;
        require(passing.last() != Some(&Passing::PairStart), location, || "the last parameter starts a pair".into())
    }

    fn check_terminator(&self, block: &BlockData) -> Result<()> {
        let (function, location) = (self.function, &block.location);
        for edge in block.terminator.edges() {
            require(edge.block != Block::ENTRY, location, || "no edge may lead to the entry block".into())?;
            let parameters = function.types(&function.blocks[edge.block].parameters);
            self.check_types("an edge", &edge.arguments, &parameters, location)?;
        }
        match &block.terminator {
            Terminator::Branch(condition, _) => self.check_types("the condition", &[*condition], &[Type::I1], location),
            Terminator::Return(values) => self.check_types("the return", values, &function.signature.results, location),
            Terminator::Jump(_) | Terminator::Unreachable => Ok(()),
        }
    }

    fn check_dominance(&self) -> Result<()> {
        let function = self.function;
        let cfg = Cfg::new(function);
        // In reverse postorder, a definition that dominates a use has been seen before it.
        let mut homes = SecondaryMap::<Value, Option<Block>>::with_capacity(function.values.len());
        for &id in &cfg.order {
            let block = &function.blocks[id];
            let mut step = |uses: &mut dyn Iterator<Item = Value>, definitions: &[Value], location: &Location| {
                for value in uses {
                    let reaches = homes[value].is_some_and(|home| cfg.dominates(home, id));
                    require(reaches, location, || format!("{value} is used where its definition does not reach"))?;
                }
                definitions.iter().try_for_each(|&value| {
                    require(homes[value].replace(id).is_none(), location, || format!("{value} is defined twice"))
                })
            };
            step(&mut std::iter::empty(), &block.parameters, &block.location)?;
            for inst in &block.insts {
                step(&mut inst.operands.iter().copied(), &inst.results, &inst.location)?;
            }
            step(&mut block.terminator.uses(), &[], &block.location)?;
        }
        Ok(())
    }
}
