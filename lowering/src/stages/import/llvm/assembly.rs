//! Inline assembly. Each operand gets a register here, so the text is final, and the op is then treated as a call.
//!
//! The register classes of the description say which constraint letters ask for them, and how an operand is spelled.

use std::sync::Arc;

use tdgen::Description;
use tdgen::model::{CoreOp, Datum, RegisterClassId, RegisterId, Type};

use crate::Result;
use crate::ir::Value;
use crate::mlir::Operation;
use crate::stages::import::function::{Importer, Parts};
use crate::stages::import::refuse;

/// Clobbers that name no register. Every statement is taken to read and write memory.
const GENERAL_CLOBBERS: [&str; 5] = ["memory", "cc", "dirflag", "fpsr", "flags"];

/// One of LLVM's constraints, such as `=&r`, `*m`, `0` or `~{x9}`.
struct Constraint<'t> {
    is_output: bool,
    is_indirect: bool,
    is_clobber: bool,
    code: &'t str,
}

impl<'t> Constraint<'t> {
    fn parse(text: &'t str) -> Self {
        let code = text.trim_start_matches(['=', '&', '*', '~', '%']);
        let has = |mark| text[..text.len() - code.len()].contains(mark);
        Constraint { is_output: has('=') && !has('*'), is_indirect: has('*'), is_clobber: has('~'), code }
    }

    fn named_register(&self) -> Option<&'t str> {
        self.code.strip_prefix('{')?.strip_suffix('}')
    }
}

/// What `$n` stands for.
#[derive(Clone)]
enum Operand {
    Register(RegisterId, Type),
    Memory(RegisterId),
    Text(String),
}

/// A statement whose registers are being chosen. An error is the reason that it is refused.
struct Statement<'a> {
    description: &'a Description,
    /// The registers that no constraint has taken, best first.
    free: Vec<RegisterId>,
    operands: Vec<Operand>,
    inputs: Vec<(RegisterId, Value)>,
    outputs: Vec<(RegisterId, Type)>,
}

impl<'a, 'd> Importer<'a, 'd> {
    pub(super) fn inline_assembly(&mut self, op: Operation<'d>) -> Result<Parts> {
        let text =
            |name| op.attribute(name).and_then(|it| it.text()).ok_or_else(|| refuse(op, "its text is not UTF-8"));
        let constraints: Vec<_> =
            text("constraints")?.split(',').filter(|it| !it.is_empty()).map(Constraint::parse).collect();
        let (template, types) = (text("asm_string")?, self.part_types(op, &op.results())?);
        let values = self.flattened(&op.operands());
        // Programs hide a value from the optimizer in this way, which has done its work by now.
        let is_tied = |at: usize| constraints.get(types.len() + at).is_some_and(|it| it.code.parse() == Ok(at));
        let is_empty = template.trim().is_empty() && op.attribute("has_side_effects").is_none();
        if is_empty
            && constraints.len() == 2 * types.len()
            && (0..types.len()).all(is_tied)
            && self.code.types(&values) == types
        {
            return Ok(values);
        }
        if self.context.description.values().is_some() {
            let immediates =
                [Datum::Text(format!("{}\n{template}", text("constraints")?).into()), Datum::from_iter([])];
            return Ok(self.code.push(self.context.description.core(CoreOp::Assembly), &values, &immediates, &types));
        }
        let (statement, text) =
            self.place_operands(&constraints, template, &values, &types).map_err(|why| refuse(op, why))?;
        let registers = statement.inputs.iter().map(|it| it.0).chain(statement.outputs.iter().map(|it| it.0));
        let immediates = [Datum::Text(text), registers.map(|register| i128::from(register.as_u32())).collect()];
        let inputs: Parts = statement.inputs.iter().map(|it| it.1).collect();
        let held: Vec<Type> = statement.outputs.iter().map(|it| it.1).collect();
        let results = self.code.push(self.context.description.core(CoreOp::Assembly), &inputs, &immediates, &held);
        Ok(results.iter().zip(&types).map(|(&result, &ty)| self.refit(result, ty)).collect())
    }

    fn place_operands(
        &mut self,
        constraints: &[Constraint],
        template: &str,
        values: &[Value],
        results: &[Type],
    ) -> Result<(Statement<'a>, Arc<str>), String> {
        let mut statement = Statement::new(self.context.description, constraints)?;
        let (mut values, mut results) = (values.iter(), results.iter());
        let unmatched = || "its constraints do not match its operands and results".to_owned();
        for constraint in constraints.iter().filter(|it| !it.is_clobber) {
            if constraint.is_output {
                let (register, ty) = statement.choose(constraint, *results.next().ok_or_else(unmatched)?)?;
                statement.outputs.push((register, ty));
                statement.operands.push(Operand::Register(register, ty));
            } else {
                let operand = self.place_input(&mut statement, constraint, *values.next().ok_or_else(unmatched)?)?;
                statement.operands.push(operand);
            }
        }
        if values.next().is_some() || results.next().is_some() {
            return Err(unmatched());
        }
        constraints.iter().filter(|it| it.is_clobber).try_for_each(|clobber| statement.clobber(clobber))?;
        statement.inputs.clone().into_iter().for_each(|(register, _)| statement.overwrite(register));
        let text = statement.fill(template)?;
        Ok((statement, text.into()))
    }

    fn place_input(
        &mut self,
        statement: &mut Statement,
        constraint: &Constraint,
        value: Value,
    ) -> Result<Operand, String> {
        let asks_register = constraint.named_register().is_some() || statement.class_letter(constraint).is_some();
        let (register, ty) = match constraint.code.parse::<usize>() {
            Ok(tied) => match statement.operands.get(tied) {
                Some(&Operand::Register(register, ty)) => (register, ty),
                _ => return Err(format!("operand {tied} is no result in a register")),
            },
            Err(_) if constraint.is_indirect && constraint.code.contains(['m', 'o', 'Q']) => {
                let register =
                    statement.take(|class| Some(class) == passed_class(self.context.description, Type::PTR))?;
                statement.inputs.push((register, value));
                return Ok(Operand::Memory(register));
            }
            Err(_) if constraint.is_indirect => {
                return Err(format!("the constraint `*{}` is not supported", constraint.code));
            }
            Err(_) if asks_register => statement.choose(constraint, self.code.ty(value))?,
            Err(_) => {
                let known = self.code.known(value).filter(|_| !self.code.ty(value).is_float());
                let number =
                    known.ok_or_else(|| format!("the constraint `{}` needs an integer constant", constraint.code))?;
                return Ok(Operand::Text(number.to_string()));
            }
        };
        statement.inputs.push((register, self.refit(value, ty)));
        Ok(Operand::Register(register, ty))
    }

    /// The same low bits as another type.
    fn refit(&mut self, value: Value, ty: Type) -> Value {
        let from = self.code.ty(value);
        if from.size() == ty.size() {
            return self.code.bitcast(value, ty);
        }
        let bits = self.code.bitcast(value, super::memory::integer(from.size()));
        let bits = self.code.resize(bits, super::memory::integer(ty.size()));
        self.code.bitcast(bits, ty)
    }
}

/// The class in which a value of this type is passed, if one register holds it.
fn passed_class(description: &Description, ty: Type) -> Option<RegisterClassId> {
    description.default_class(description.layout(ty).filter(|layout| layout.parts == 1)?.part)
}

impl<'a> Statement<'a> {
    fn new(description: &'a Description, constraints: &[Constraint]) -> Result<Self, String> {
        let is_described = description.register_classes.values().any(|class| class.operand.is_some());
        let convention =
            description.convention().filter(|_| is_described).ok_or("the target has no inline assembly")?;
        let (inputs, outputs, operands) = Default::default();
        let mut statement = Statement { description, free: Vec::new(), operands, inputs, outputs };
        let named: Vec<_> = constraints.iter().filter_map(|it| statement.register(it.named_register()?)).collect();
        let is_free = |id: &RegisterId| !description.registers[*id].reserved && !named.contains(id);
        statement.free = description.registers.keys().filter(is_free).collect();
        statement.free.sort_by_key(|id| convention.preserved.contains(id) || convention.preserved_low.contains(id));
        Ok(statement)
    }

    /// By its own name, or by what the modifier that starts the name makes of it.
    fn register(&self, name: &str) -> Option<RegisterId> {
        let spelled = |id| self.description.assembly_operand(id, Type::I64, name.get(..1)?);
        let mut registers = self.description.registers.iter();
        registers.find(|&(id, register)| register.name == name || spelled(id).as_deref() == Some(name)).map(|it| it.0)
    }

    fn class_letter(&self, constraint: &Constraint) -> Option<RegisterClassId> {
        let mut classes = self.description.register_classes.iter().filter(|_| !constraint.code.starts_with(['@', '{']));
        classes.find(|(_, class)| constraint.code.contains(|letter| class.constraints.contains(letter))).map(|it| it.0)
    }

    fn take(&mut self, fits: impl Fn(RegisterClassId) -> bool) -> Result<RegisterId, String> {
        let at = self.free.iter().position(|&id| fits(self.description.registers[id].class));
        Ok(self.free.remove(at.ok_or("it needs more registers than there are")?))
    }

    /// A register, and the type as which a `ty` is passed in it.
    fn choose(&mut self, constraint: &Constraint, ty: Type) -> Result<(RegisterId, Type), String> {
        let description = self.description;
        let unsupported = || format!("the constraint `{}` is not supported for `{ty}`", constraint.code);
        let register = match (constraint.named_register(), self.class_letter(constraint)) {
            (Some(name), _) => {
                self.register(name).filter(|&id| !description.registers[id].reserved).ok_or_else(unsupported)?
            }
            (None, Some(wanted)) => self.take(|class| class == wanted)?,
            (None, None) => return Err(unsupported()),
        };
        let class = description.registers[register].class;
        let fits = |held: &Type| {
            let is_whole = description.layout(*held).is_some_and(|layout| layout.part.size() == held.size());
            is_whole && held.size() >= ty.size().max(8) && passed_class(description, *held) == Some(class)
        };
        let candidates = std::iter::once(ty).chain(description.register_classes[class].types.iter().copied());
        Ok((register, candidates.filter(fits).min_by_key(|held| held.size()).ok_or_else(unsupported)?))
    }

    /// A register that a call would keep becomes a result that nothing reads.
    fn clobber(&mut self, clobber: &Constraint) -> Result<(), String> {
        let name = clobber.named_register().unwrap_or(clobber.code);
        let Some(convention) = self.description.convention().filter(|_| !GENERAL_CLOBBERS.contains(&name)) else {
            return Ok(());
        };
        let register =
            self.register(name).filter(|id| ![convention.stack_pointer, convention.frame_pointer].contains(id));
        self.overwrite(register.ok_or_else(|| format!("it cannot overwrite `{name}`"))?);
        Ok(())
    }

    fn overwrite(&mut self, register: RegisterId) {
        let description = self.description;
        let is_kept = description
            .convention()
            .is_some_and(|it| it.preserved.contains(&register) || it.preserved_low.contains(&register));
        let class = description.registers[register].class;
        let types = description.register_classes[class].types.iter().copied();
        let widest = types.filter(|&ty| passed_class(description, ty) == Some(class)).max_by_key(|ty| ty.size());
        if is_kept && self.outputs.iter().all(|output| output.0 != register) {
            self.outputs.extend(widest.map(|ty| (register, ty)));
        }
    }

    /// Replaces `$0`, `${0:w}` and `$$`.
    fn fill(&self, template: &str) -> Result<String, String> {
        let (mut text, mut rest) = (String::new(), template);
        while let Some((before, after)) = rest.split_once('$') {
            text += before;
            let reference;
            (reference, rest) = match after.strip_prefix('{') {
                Some(inside) => inside.split_once('}').ok_or("its text has a `${` without an end")?,
                None if after.starts_with('$') => after.split_at(1),
                None => after.split_at(after.find(|it: char| !it.is_ascii_digit()).unwrap_or(after.len())),
            };
            text += &self
                .spell(reference)
                .ok_or_else(|| format!("its text has `${{{reference}}}`, which is not supported"))?;
        }
        Ok(text + rest)
    }

    fn spell(&self, reference: &str) -> Option<Arc<str>> {
        let (number, modifier) = reference.split_once(':').unwrap_or((reference, ""));
        match reference {
            "$" => return Some(reference.into()),
            // The statement may yet be copied.
            ":uid" => return Some(crate::stages::emit::UNIQUE_NUMBER.into()),
            _ => {}
        }
        match self.operands.get(number.parse::<usize>().ok()?)? {
            &Operand::Register(register, ty) => self.description.assembly_operand(register, ty, modifier),
            &Operand::Memory(register) => self.description.assembly_operand(register, Type::I64, "m"),
            Operand::Text(text) if modifier == "n" => Some(format!("-({text})").into()),
            Operand::Text(text) => Some(text.as_str().into()),
        }
    }
}
