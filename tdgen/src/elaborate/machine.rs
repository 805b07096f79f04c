//! Defines register classes, calling conventions and targets.

use std::rc::Rc;

use itertools::Itertools;

use super::Elaborator;
use super::names::Space;
use super::scope::Env;
use super::value::Value;
use crate::diagnostics::{Outcome, Place, Problem, either};
use crate::model::{Builtin, Container, Convention, FunctionId, Register, RegisterClass, RegisterId, Target, Type};
use crate::syntax::ast::{self, Binary, ExprKind, Word};

const MAX_CLASS_SIZE: usize = 4096;

impl Elaborator<'_> {
    pub(super) fn define_registers(&mut self, env: &Env, written: &ast::Record, members: &[ast::Expr]) -> Outcome<()> {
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
        let spelling = self.optional(&mut record, "spelling", Self::spelling);
        let copyable = self.optional(&mut record, "copyable", Self::known_bool).unwrap_or(true);
        let dwarf = self.optional(&mut record, "dwarf", Self::known_u32);
        let width = self.optional(&mut record, "width", Self::power_of_two);
        let alignment = self.optional(&mut record, "alignment", Self::spelling);
        let per_lane = self.optional(&mut record, "per_lane", Self::known_bool).unwrap_or(false);
        let masks_in = self.optional(&mut record, "masks_in", Self::register_class);
        let constraints = self.optional(&mut record, "constraints", Self::known_text).unwrap_or_default();
        let operand = self.optional(&mut record, "operand", Self::modified_spelling);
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

    pub(super) fn finite_types(&mut self, value: &Value, place: &Place) -> Outcome<Vec<Type>> {
        self.set_of(value, place)?.families.members().ok_or_else(|| place.error("a class lists its types one by one"))
    }

    pub(super) fn spelling(&mut self, value: &Value, place: &Place) -> Outcome<FunctionId> {
        match *value {
            Value::Function(function) if self.description.functions[function].parameters.len() == 1 => Ok(function),
            _ => Err(place.error("expected a function from a register to its text")),
        }
    }

    fn modified_spelling(&mut self, value: &Value, place: &Place) -> Outcome<FunctionId> {
        match *value {
            Value::Function(function) if self.description.functions[function].parameters.len() == 2 => Ok(function),
            _ => Err(place.error("expected a function from a register and a modifier to its text")),
        }
    }

    fn held_integer(&mut self, value: &Value, place: &Place) -> Outcome<Type> {
        let is_held = |ty: &Type| ty.is_int() && !ty.is_vector() && self.description.default_class(*ty).is_some();
        let ty = value.datum().and_then(|datum| datum.ty()).filter(is_held);
        ty.ok_or_else(|| place.error("expected an integer type that a register class holds"))
    }

    fn listed_types(&mut self, value: &Value, place: &Place) -> Outcome<Vec<Type>> {
        self.elements(value, place)?.iter().map(|ty| self.known_type(ty, place)).collect()
    }

    pub(super) fn registers_of(&mut self, value: &Value, place: &Place) -> Outcome<Vec<RegisterId>> {
        self.each_of(value, "a register", place, |value| if let Value::Register(id) = value { Some(*id) } else { None })
    }

    fn register(&mut self, value: &Value, place: &Place) -> Outcome<RegisterId> {
        if let Value::Register(id) = value { Ok(*id) } else { Err(self.expected("a register", value, place)) }
    }

    fn distinct_registers(&mut self, value: &Value, place: &Place) -> Outcome<Vec<RegisterId>> {
        let registers = self.registers_of(value, place)?;
        match registers.iter().duplicates().next() {
            Some(&twice) => Err(place.error(format!("`{}` is listed twice", self.description.registers[twice].name))),
            None => Ok(registers),
        }
    }

    /// The type that a register is read as when nothing says otherwise.
    pub(super) fn widest_type(&self, register: RegisterId) -> Type {
        let class = &self.description.register_classes[self.description.registers[register].class];
        class.types.iter().copied().rev().max_by_key(|ty| ty.size()).unwrap_or(Type::I64)
    }

    fn power_of_two(&mut self, value: &Value, place: &Place) -> Outcome<u32> {
        let number = self.known_u32(value, place)?;
        if number.is_power_of_two() {
            Ok(number)
        } else {
            Err(place.error(format!("expected a power of two, found {number}")))
        }
    }

    pub(super) fn define_convention(&mut self, env: &Env, written: &ast::Record) -> Outcome<()> {
        let name = self.value_name(env, &written.name)?;
        let mut fields = self.record(env, &name, &written.body);
        let record = &mut fields;
        let arguments = self.required(record, "arguments", Self::distinct_registers);
        let results = self.required(record, "results", Self::distinct_registers);
        let result_area = self.optional(record, "result_area", Self::register);
        let preserved = self.optional(record, "preserved", Self::distinct_registers).unwrap_or_default();
        let preserved_low = self.optional(record, "preserved_low", Self::distinct_registers).unwrap_or_default();
        let low_bits = if preserved_low.is_empty() { Self::optional } else { Self::required };
        let preserved_low_bits = low_bits(self, record, "preserved_low_bits", Self::power_of_two).unwrap_or(0);
        let stack_pointer = self.required(record, "stack_pointer", Self::register);
        let frame_pointer = self.required(record, "frame_pointer", Self::register);
        let return_address = self.required(record, "return_address", Self::register);
        let stack_alignment = self.required(record, "stack_alignment", Self::power_of_two);
        let stack_slot = self.required(record, "stack_slot", Self::power_of_two);
        let aligned_pairs = self.optional(record, "aligned_pairs", Self::known_bool).unwrap_or(false);
        let sign_extended = self.optional(record, "sign_extended", Self::held_integer);
        let floats_as_integers = self.optional(record, "floats_as_integers", Self::known_bool).unwrap_or(false);
        let whole_arrays = self.optional(record, "whole_arrays", Self::known_bool).unwrap_or(false);
        let quad = self.optional(record, "quad", Self::known_type);
        let variadic_saves = self.optional(record, "variadic_saves", Self::listed_types).unwrap_or_default();
        let origin = self.origin(name.span);
        let convention = || {
            Some(Value::Convention(Rc::new(Convention {
                name: name.text.to_string(),
                arguments: arguments?,
                results: results?,
                result_area,
                preserved,
                preserved_low,
                preserved_low_bits,
                stack_pointer: stack_pointer?,
                frame_pointer: frame_pointer?,
                return_address: return_address?,
                stack_alignment: stack_alignment?,
                stack_slot: stack_slot?,
                aligned_pairs,
                sign_extended,
                floats_as_integers,
                whole_arrays,
                quad,
                variadic_saves,
                origin,
            })))
        };
        let value = self.close_record(fields).and_then(|()| convention().ok_or(Problem::SILENT));
        self.define_outcome(Space::Value, env, &name, value)
    }

    fn convention(&mut self, value: &Value, place: &Place) -> Outcome<Convention> {
        if let Value::Convention(it) = value {
            Ok((**it).clone())
        } else {
            Err(self.expected("a convention", value, place))
        }
    }

    fn gpu(&mut self, record: &mut super::fields::Record) -> Option<crate::model::Gpu> {
        self.optional(record, "kernels", Self::known_bool).filter(|&kernels| kernels)?;
        let wave_size = self.optional(record, "wave_size", Self::power_of_two);
        let [shuffles, calls] =
            ["shuffles", "calls"].map(|field| self.optional(record, field, Self::known_bool).unwrap_or(true));
        let runner = self.optional(record, "runner", Self::api);
        Some(crate::model::Gpu { wave_size, shuffles, calls, runner })
    }

    fn api(&mut self, value: &Value, place: &Place) -> Outcome<crate::model::Api> {
        match self.known_text(value, place)?.as_str() {
            "vulkan" => Ok(crate::model::Api::Vulkan),
            "opencl" => Ok(crate::model::Api::OpenCl),
            _ => Err(place.error("a runner is `vulkan` or `opencl`")),
        }
    }

    fn container(&mut self, value: &Value, place: &Place) -> Outcome<Container> {
        let known = either(<Container as strum::VariantNames>::VARIANTS);
        self.known_text(value, place)?.parse().map_err(|_| place.error(format!("a container is {known}")))
    }

    pub(super) fn command(&mut self, value: &Value, place: &Place) -> Outcome<Vec<String>> {
        self.elements(value, place)?.iter().map(|word| self.known_text(word, place)).collect()
    }

    pub(super) fn define_target(&mut self, env: &Env, written: &ast::Record) -> Outcome<()> {
        let name = self.identifier(env, &written.name)?;
        self.define_outcome(Space::Target, env, &name, Ok(Value::Reserved))?;
        let mut fields = self.record(env, &name, &written.body);
        let record = &mut fields;
        let pointer = self.required(record, "pointer", Self::known_type);
        let values = self.values(record);
        let convention = values.is_none().then(|| self.required(record, "convention", Self::convention)).flatten();
        let fixed_features = self.optional(record, "fixed_features", Self::features).unwrap_or_default();
        let features = self.optional(record, "features", Self::features).unwrap_or_default();
        let container = self.optional(record, "container", Self::container).unwrap_or_default();
        let preamble = self.optional(record, "preamble", Self::known_text).unwrap_or_default();
        let architecture = self.optional(record, "architecture", Self::known_text).unwrap_or_default();
        let structured = self.optional(record, "structured", Self::known_bool).unwrap_or(false);
        let [assemble, link, run, validate] = ["assemble", "link", "run", "validate"]
            .map(|field| self.optional(record, field, Self::command).unwrap_or_default());
        let gpu = self.gpu(record);
        let execution_mask = self.optional(record, "execution_mask", Self::register);
        let code_object = (container == Container::Amdhsa).then(|| self.code_object(record));
        self.close_record(fields)?;
        let pointer = pointer.filter(|_| convention.is_some() || values.is_some()).ok_or(Problem::SILENT)?;
        self.subjects.targets.push(env.place(name.span));
        self.description.targets.push(Target {
            dialect: self.current,
            name: name.text.to_string(),
            features,
            fixed_features,
            pointer,
            convention,
            values,
            execution_mask,
            container,
            code_object,
            preamble,
            assemble,
            link,
            run,
            validate,
            architecture,
            structured,
            gpu,
            origin: self.origin(name.span),
        });
        Ok(())
    }
}

/// `x30` is `("x", 30)`.
fn numbered(name: &str) -> Option<(&str, usize)> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((stem, name[stem.len()..].parse().ok()?))
}
