//! Inline assembly, which SPIR-V hands on to the driver as text: `SPV_INTEL_inline_assembly`.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, Op};
use tdgen::model::FeatureSet;

use super::Outcome;
use super::declarations::ids;
use super::kernel::KernelWriter;
use crate::ir::Inst;

/// What the assembly is said to be for.
const TRIPLE: &str = "spir64-unknown-unknown";

impl KernelWriter<'_, '_> {
    /// The first line of `text` has the constraints.
    pub fn inline_assembly(&mut self, inst: &Inst, text: &str) -> Outcome<()> {
        let declarations = &mut *self.declarations;
        let mut features = declarations.description.features.iter();
        let feature = features.position(|feature| feature.name.parse() == Ok(Capability::AsmINTEL));
        declarations.require(FeatureSet(1 << feature.ok_or("the target has no inline assembly")?))?;
        let (constraints, template) =
            text.split_once('\n').filter(|_| !text.contains('\0')).ok_or("inline assembly cannot hold a zero byte")?;
        let result = match inst.results[..] {
            [] => declarations.shared(Op::TypeVoid, None, Vec::new(), "void"),
            [only] => declarations.ty(self.function.values[only])?,
            _ => return Err("inline assembly has at most one result in SPIR-V".into()),
        };
        let parameters = inst.operands.iter().map(|&operand| declarations.ty(self.function.values[operand]));
        let types = std::iter::once(Ok(result)).chain(parameters).collect::<Outcome<Vec<_>>>()?;
        let ty = declarations.shared(Op::TypeFunction, None, ids(types), "");
        let target = declarations.shared(Op::AsmTargetINTEL, None, vec![TRIPLE.into()], "");
        let operands = vec![Operand::IdRef(ty), Operand::IdRef(target), template.into(), constraints.into()];
        let assembly = declarations.shared(Op::AsmINTEL, Some(result), operands, "");
        declarations.decorate(assembly, Decoration::SideEffectsINTEL, None);
        let (id, arguments) = (declarations.fresh(), inst.operands.iter().map(|&operand| self.ids[operand]));
        let operands = ids(std::iter::once(assembly).chain(arguments));
        self.code.push(Instruction::new(Op::AsmCallINTEL, Some(result), Some(id), operands));
        inst.results.iter().for_each(|&result| self.ids[result] = id);
        Ok(())
    }
}
