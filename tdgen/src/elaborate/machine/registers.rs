//! Defines a register class, and reads the registers and classes that other definitions name.

use crate::diagnostics::{Outcome, Place};
use crate::elaborate::Elaborator;
use crate::elaborate::names::Space;
use crate::elaborate::scope::Env;
use crate::elaborate::value::Value;
use crate::model::{Builtin, Register, RegisterClass, RegisterClassId, RegisterId, Type};
use crate::syntax::ast::{self, Binary, ExprKind, Word};

const MAX_CLASS_SIZE: usize = 4096;

impl Elaborator<'_> {
    pub fn define_registers(&mut self, env: &Env, written: &ast::Record, members: &[ast::Expr]) -> Outcome<()> {
        let name = self.value_name(env, &written.name)?;
        let class = self.description.register_classes.push(RegisterClass {
            name: name.text.to_string(),
            members: Vec::new(),
            types: Default::default(),
            spelling: None,
            copyable: true,
            dwarf: None,
            width: None,
            alignment: None,
            per_lane: false,
            masks_in: None,
            constraints: String::new(),
            operand: None,
            origin: self.origin(name.span),
        });
        self.define_outcome(Space::Value, env, &name, Ok(Value::RegisterClass(class)))?;
        for member in members {
            for name in self.register_names(env, member).inspect_err(|_| self.incomplete = true)? {
                let members = &mut self.description.register_classes[class].members;
                let register =
                    Register { name: name.text.to_string(), class, number: members.len() as u32, reserved: false };
                let id = self.description.registers.push(register);
                members.push(id);
                let defined = self.define_outcome(Space::Value, env, &name, Ok(Value::Register(id)));
                self.report(defined);
            }
        }
        let mut record = self.record(env, &name, &written.body);
        let types = self.required(&mut record, "types", Self::finite_types).unwrap_or_default();
        let reserved = self.optional(&mut record, "reserved", Self::registers_of).unwrap_or_default();
        let spelling = self.optional(&mut record, "spelling", |it, value, place| {
            it.function_of(1, "from a register to its text", value, place)
        });
        let copyable = self.optional(&mut record, "copyable", Self::known_bool).unwrap_or(true);
        let dwarf = self.optional(&mut record, "dwarf", Self::known_u32);
        let width = self.optional(&mut record, "width", Self::power_of_two);
        let alignment = self.optional(&mut record, "alignment", |it, value, place| {
            it.function_of(1, "from a count of registers to their alignment", value, place)
        });
        let per_lane = self.optional(&mut record, "per_lane", Self::known_bool).unwrap_or(false);
        let masks_in = self.optional(&mut record, "masks_in", Self::register_class);
        let constraints = self.optional(&mut record, "constraints", Self::known_text).unwrap_or_default();
        let operand = self.optional(&mut record, "operand", |it, value, place| {
            it.function_of(2, "from a register and a modifier to its text", value, place)
        });
        let defined = &mut self.description.register_classes[class];
        (defined.constraints, defined.operand) = (constraints, operand);
        (defined.width, defined.alignment, defined.per_lane, defined.masks_in) = (width, alignment, per_lane, masks_in);
        (defined.types, defined.spelling, defined.copyable, defined.dwarf) = (types.into(), spelling, copyable, dwarf);
        for register in reserved {
            let register = &mut self.description.registers[register];
            if register.class != class {
                return Err(env.error(
                    name.span,
                    format!("`{}` reserves `{}`, which is not one of its own", name.text, register.name),
                ));
            }
            register.reserved = true;
        }
        self.subjects.classes.push((class, env.place(name.span)));
        self.close_record(record)
    }

    /// The one name, or those of a range such as `x0..=x30`.
    fn register_names(&mut self, env: &Env, member: &ast::Expr) -> Outcome<Vec<Word>> {
        let mut name = |expr: &ast::Expr| match &*expr.kind {
            ExprKind::Path(ast::Path { dialect: None, name, .. }) => self.identifier(env, name),
            _ => Err(env.error(expr.span, "expected a register's name, or a range such as `x0..=x30`")),
        };
        let ExprKind::Binary(operator @ (Binary::InclusiveRange | Binary::Builtin(Builtin::Range)), first, last) =
            &*member.kind
        else {
            return Ok(vec![name(member)?]);
        };
        let (first, last) = (name(first)?, name(last)?);
        let numbers = numbered(&first.text).zip(numbered(&last.text)).and_then(|((stem, first), (other, last))| {
            let end = last.checked_add(usize::from(*operator == Binary::InclusiveRange))?;
            (stem == other && first < end).then_some((stem, first..end))
        });
        let Some((stem, numbers)) = numbers.filter(|(_, numbers)| numbers.len() <= MAX_CLASS_SIZE) else {
            let problem = env.error(member.span, "the ends of this range must differ only in a rising number");
            return Err(problem.note(format!("a range has at most {MAX_CLASS_SIZE} registers")));
        };
        self.spend(numbers.len() * stem.len(), || env.place(member.span))?;
        Ok(numbers.map(|number| Word { text: format!("{stem}{number}").into(), span: member.span }).collect())
    }

    pub fn registers_of(&mut self, value: &Value, place: &Place) -> Outcome<Vec<RegisterId>> {
        self.each_of(value, "a register", place, |value| if let Value::Register(id) = value { Some(*id) } else { None })
    }

    pub(super) fn register_class(&mut self, value: &Value, place: &Place) -> Outcome<RegisterClassId> {
        if let Value::RegisterClass(id) = value {
            Ok(*id)
        } else {
            Err(self.expected("a register class", value, place))
        }
    }

    pub fn register_classes(&mut self, value: &Value, place: &Place) -> Outcome<Vec<RegisterClassId>> {
        self.elements(value, place)?.iter().map(|class| self.register_class(class, place)).collect()
    }

    pub(super) fn register(&mut self, value: &Value, place: &Place) -> Outcome<RegisterId> {
        if let Value::Register(id) = value { Ok(*id) } else { Err(self.expected("a register", value, place)) }
    }

    /// The type that a register is read as when nothing says otherwise.
    pub fn widest_type(&self, register: RegisterId) -> Type {
        let class = &self.description.register_classes[self.description.registers[register].class];
        class.types.iter().copied().rev().max_by_key(|ty| ty.size()).unwrap_or(Type::I64)
    }
}

/// `x30` is `("x", 30)`.
fn numbered(name: &str) -> Option<(&str, usize)> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((stem, name[stem.len()..].parse().ok()?))
}
