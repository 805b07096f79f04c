//! The signature of an op or a sequence: type parameters, ports and immediates, and the names that they bring in.

use std::rc::Rc;

use itertools::Itertools;

use super::definitions::distinct;
use super::scope::Env;
use super::unit::Unit;
use super::value::{Kind, PortValue, Set, Value, int};
use super::{Elaborator, ITEM_STEPS};
use crate::derive::count_forms;
use crate::diagnostics::{Outcome, Place, Span};
use crate::model::{
    Builtin, Datum, Expr, Immediate, ImmediateKind, Parameter, Port, Signature, Slot, TypeFamily, TypeParameter,
    TypeSet,
};
use crate::syntax::ast::{self, Annotation, Binary, ExprKind};

const MAX_TYPE_PARAMETERS: usize = 8;
const MAX_PORTS: usize = 64;
/// Of the product of an op's finite sets.
const MAX_INSTANCES: usize = 10_000;
/// Of the product of the choices that its operands' sources give.
const MAX_FORMS: usize = 1024;

pub fn kind_of(kind: &ImmediateKind) -> Kind {
    match kind {
        ImmediateKind::Int(_) => Kind::Int,
        ImmediateKind::List => Kind::List,
        ImmediateKind::Symbol => Kind::Text,
        ImmediateKind::Constant | ImmediateKind::Pool | ImmediateKind::Label => Kind::Unknown,
    }
}

/// The kind that an annotation names by one word.
fn named_kind(annotation: &Annotation) -> Option<ImmediateKind> {
    let Annotation::Plain(expr) = annotation else { return Some(ImmediateKind::Int(None)) };
    Some(match &*expr.word()?.text {
        "imm" => ImmediateKind::Int(None),
        "list" => ImmediateKind::List,
        "constant" => ImmediateKind::Constant,
        "pool" => ImmediateKind::Pool,
        "symbol" => ImmediateKind::Symbol,
        "label" => ImmediateKind::Label,
        _ => return None,
    })
}

pub fn is_immediate(port: &ast::Port) -> bool {
    port.annotation.as_ref().and_then(named_kind).is_some()
}

impl Elaborator<'_> {
    /// `None` if the annotation is a type.
    pub(super) fn immediate_kind(&mut self, env: &Env, annotation: &Annotation) -> Outcome<Option<ImmediateKind>> {
        let range = match annotation {
            Annotation::Bounded(range) => range,
            Annotation::Region { span, .. } => return Err(env.error(*span, "only an op takes a region")),
            Annotation::Plain(_) => return Ok(named_kind(annotation)),
        };
        if let Some(bounds) = self.range_bounds(env, range)? {
            return Ok(Some(ImmediateKind::Int(Some(bounds))));
        }
        let value = self.evaluate(env, range)?;
        if let Value::Attribute(id) = value {
            let last = self.description.attributes[id].cases.len() as i128 - 1;
            return Ok(Some(ImmediateKind::Int(Some((int(0), int(last))))));
        }
        match value.datum().and_then(Datum::list) {
            Some(all @ [low, .., high]) if all.iter().copied().eq(*low..=*high) => {
                Ok(Some(ImmediateKind::Int(Some((int(*low), int(*high))))))
            }
            _ => Err(self.expected("a range", &value, &env.place(range.span)).help(
                "give the values, not the bits: 12 bits are `imm<0..=4095>`, or with a sign `imm<-2048..=2047>`",
            )),
        }
    }

    /// The signature, and the default of each type parameter that has one. It starts a new unit.
    pub(super) fn signature(&mut self, env: &Env, written: &ast::Signature) -> Outcome<(Signature, Vec<(Slot, Expr)>)> {
        check_form(env, written)?;
        // Type parameters and immediates take the first slots, because most uses bind no others.
        self.unit = Unit::default();
        let (immediates, operands): (Vec<_>, Vec<_>) =
            written.parameters.ports.iter().partition(|port| is_immediate(port));
        let type_names = written.type_parameters.iter().map(|parameter| &parameter.name);
        let port_names =
            immediates.iter().copied().chain(operands).chain(&written.results.ports).map(|port| &port.name);
        let slots: indexmap::IndexMap<_, _> = (type_names.chain(port_names))
            .map(|name| (name.text.clone(), self.unit.new_static(&name.text, Kind::Unknown, name.span)))
            .collect();
        self.note_declarations();

        let mut signature = Signature::default();
        let mut env = env.clone();
        for parameter in &written.type_parameters {
            self.type_parameter(&mut env, parameter, slots[&parameter.name.text], &mut signature)?;
        }
        for port in &written.parameters.ports {
            let slot = slots[&port.name.text];
            let kind = port.annotation.as_ref().map(|written| self.parameter_kind(&env, written, &mut signature));
            match kind.transpose()?.flatten() {
                Some(kind) => {
                    env.declare(&port.name, Value::Static(Expr::Variable(slot), kind_of(&kind)));
                    signature.order.push(Parameter::Immediate(signature.immediates.len()));
                    signature.immediates.push(Immediate { name: port.name.text.to_string(), slot, kind });
                }
                None => {
                    signature.order.push(Parameter::Operand(signature.operands.len()));
                    signature.operands.push(self.port(&env, port, slot, &signature)?);
                    self.limit_forms(&signature, env.place(port.name.span))?;
                }
            }
        }
        for port in &written.results.ports {
            signature.results.push(self.port(&env, port, slots[&port.name.text], &signature)?);
        }
        let operand_position =
            |at: usize| written.parameters.ports[..at].iter().filter(|port| !is_immediate(port)).count();
        let tuples =
            written.parameters.tuples.iter().map(|tuple| operand_position(tuple.start)..operand_position(tuple.end));
        signature.operand_tuples = tuples.collect();
        signature.result_tuples = written.results.tuples.clone();
        self.variadic(&env, written, &mut signature)?;

        let mut defaults = Vec::new();
        for (written, parameter) in written.type_parameters.iter().zip(&signature.type_parameters) {
            if !signature.ports().any(|port| port.ty == Expr::Variable(parameter.slot)) {
                let message = format!("`{}` must be the whole type of some operand or result", parameter.name);
                let advice = "remove it, or let it range over the type of a port, and derive the others from that";
                return Err(env.error(written.name.span, message).help(advice));
            }
            if let Some(default) = &written.default {
                defaults.push((parameter.slot, self.static_expr(&env, default, Kind::Type)?));
            }
        }
        Ok((signature, defaults))
    }

    fn type_parameter(
        &mut self,
        env: &mut Env,
        written: &ast::TypeParameter,
        slot: Slot,
        signature: &mut Signature,
    ) -> Outcome<()> {
        let (set, place) = self.argument(env, &written.set)?;
        let written_set = self.set_of(&set, &place)?;
        let set = self.widest_set(&written_set, signature);
        if !written_set.dependent.is_empty() {
            signature.guards.push(self.in_set(Expr::Variable(slot), written_set, &place)?);
        }
        env.declare(&written.name, Value::Static(Expr::Variable(slot), Kind::Type));
        signature.type_parameters.push(TypeParameter { name: written.name.text.to_string(), slot, set });
        let sizes = signature.type_parameters.iter().map(|parameter| parameter.set.0.len());
        let instances = sizes.fold(1, usize::saturating_mul);
        if instances > MAX_INSTANCES {
            return Err(place.error(format!("these sets give more than {MAX_INSTANCES} combinations of types")));
        }
        self.spend(instances, || place)
    }

    fn limit_forms(&mut self, signature: &Signature, place: Place) -> Outcome<()> {
        match signature.operands.last().and_then(|port| port.source.as_ref()).map(|_| count_forms(signature)) {
            None => Ok(()),
            Some(count @ ..=MAX_FORMS) => self.spend(count * ITEM_STEPS, || place),
            Some(_) => Err(place
                .error(format!("these sources give the op more than {MAX_FORMS} forms"))
                .help("give some of its operands a register class instead")),
        }
    }

    /// All that the set can hold, whatever the earlier type parameters are.
    fn widest_set(&self, set: &Set, earlier: &Signature) -> TypeSet {
        if set.dependent.is_empty() {
            return set.families.clone();
        }
        let Some(instances) = earlier.instances(&self.description) else { return TypeSet(vec![TypeFamily::Any]) };
        let pairs = instances.iter().cartesian_product(&set.dependent);
        let members = pairs.filter_map(|(statics, ty)| ty.ty(&self.description, statics)).map(TypeFamily::Exactly);
        TypeSet(set.families.0.iter().copied().chain(members).unique().collect())
    }

    fn port(&mut self, env: &Env, port: &ast::Port, slot: Slot, signature: &Signature) -> Outcome<Port> {
        let Some(Annotation::Plain(annotation)) = port.annotation.as_ref().filter(|_| !is_immediate(port)) else {
            return Err(env.error(port.name.span, format!("`{0}` needs a type, as in `{0}: T`", port.name.text)));
        };
        let (mut fixed, mut source, mut within) = (None, None, Vec::new());
        let (written_type, class) = match &*annotation.kind {
            ExprKind::Binary(Binary::In, ty, class) => match self.argument(env, class)? {
                (Value::RegisterClass(class), _) => (ty, Some(class)),
                (Value::Source(stated), _) => {
                    source = Some((*stated).clone());
                    (ty, stated.classes.first().copied())
                }
                (Value::Register(register), _) => {
                    fixed = Some(register);
                    (ty, Some(self.description.registers[register].class))
                }
                (list @ Value::List(_), place) => {
                    within = self.registers_of(&list, &place)?;
                    let class = within.iter().map(|&it| self.description.registers[it].class).all_equal_value();
                    (ty, Some(class.map_err(|_| place.error("expected registers of one class"))?))
                }
                (other, place) => return Err(self.expected("a register class", &other, &place)),
            },
            _ => (annotation, None),
        };
        let (value, place) = self.argument(env, written_type)?;
        let ty = self.static_of(&value, Kind::Type, &place).map_err(|problem| match value {
            Value::Set(_) | Value::TypeDef(_) => problem.help("give the set to a type parameter, as in `<T: Set>`"),
            Value::RegisterClass(class) => {
                let (port, class) = (&port.name.text, &self.description.register_classes[class].name);
                problem.help(format!("a port has a type, and may name its class too: `{port}: i32 in {class}`"))
            }
            _ => problem,
        })?;
        if matches!(&ty, Expr::Builtin(Builtin::WithLanes | Builtin::WithBits, all) if all.iter().all(|it| matches!(it, Expr::Literal(_))))
        {
            self.known_type(&value, &place)?;
        }
        if let Some(immediate) = signature.immediates.iter().find(|immediate| ty.mentions(immediate.slot)) {
            return Err(place.error(format!("a port's type cannot depend on the immediate `{}`", immediate.name)));
        }
        let tied = port.tied.as_ref().map(|tie| operand_named(env, signature, tie)).transpose()?;
        Ok(Port { name: port.name.text.to_string(), slot, ty, class, fixed, within, source, tied, early: port.early })
    }

    /// Starts a unit with the signature's slots and operands, and gives the names that stand for them.
    pub(super) fn open_signature(&mut self, signature: &Signature, span: Span) -> Vec<(Rc<str>, Value)> {
        self.unit = Unit::default();
        let types = signature.type_parameters.iter().map(|parameter| (&parameter.name, parameter.slot, Kind::Type));
        let immediates = signature.immediates.iter().map(|it| (&it.name, it.slot, kind_of(&it.kind)));
        let mut names = Vec::new();
        for (name, slot, kind) in types.chain(immediates) {
            names.push((Rc::from(name.as_str()), Value::Static(Expr::Variable(slot), kind)));
        }
        for region in &signature.regions {
            let slot = signature.immediates[region.immediate].slot;
            names[signature.type_parameters.len() + region.immediate].1 = Value::Region(slot, Rc::new(region.clone()));
        }
        for (at, port) in signature.ports().enumerate() {
            let name = Rc::from(port.name.as_str());
            let operand = (at < signature.operands.len()).then(|| self.unit.new_value(&name, Some(port.ty.clone())));
            let port = PortValue { slot: port.slot, ty: port.ty.clone(), class: port.class, operand };
            names.push((name, Value::Port(Rc::new(port))));
        }
        // The names are in the order of their slots.
        for (name, _) in &names {
            self.unit.new_static(name, Kind::Unknown, span);
        }
        names
    }

    /// The condition of a `where` or a `when` over a signature.
    pub(super) fn condition(&mut self, env: &Env, condition: &ast::Expr, signature: &Signature) -> Outcome<Expr> {
        let place = env.place(condition.span);
        let registers = std::mem::replace(&mut self.unit.ports_are_registers, false);
        let condition = self.static_expr(env, condition, Kind::Int);
        self.unit.ports_are_registers = registers;
        match condition? {
            condition if !signature.ports().any(|port| condition.mentions(port.slot)) => Ok(condition),
            _ => Err(place.error("a condition cannot depend on a port's register")),
        }
    }
}

pub fn operand_named(env: &Env, signature: &Signature, name: &ast::Word) -> Outcome<usize> {
    let names = || signature.operands.iter().map(|operand| operand.name.as_str());
    let unknown = || env.error(name.span, format!("`{}` is not an operand", name.text)).suggest(&name.text, names());
    names().position(|other| other == &*name.text).ok_or_else(unknown)
}

/// What can be told without looking any name up.
fn check_form(env: &Env, signature: &ast::Signature) -> Outcome<()> {
    let (parameters, results) = (&signature.parameters, &signature.results);
    let ports = || parameters.ports.iter().chain(&results.ports);
    let type_names = || signature.type_parameters.iter().map(|parameter| &parameter.name);
    let in_tuples = || parameters.tuples.iter().flat_map(|tuple| &parameters.ports[tuple.clone()]);
    let span = |port: &ast::Port| port.name.span;
    let faults = [
        (
            type_names().nth(MAX_TYPE_PARAMETERS).map(|name| name.span),
            format!("there may be at most {MAX_TYPE_PARAMETERS} type parameters"),
        ),
        (ports().nth(MAX_PORTS).map(span), format!("there may be at most {MAX_PORTS} ports and immediates")),
        (results.ports.iter().find(|port| is_immediate(port)).map(span), "a result cannot be an immediate".into()),
        (in_tuples().find(|port| is_immediate(port)).map(span), "a tuple holds registers, not immediates".into()),
        (
            parameters.ports.iter().find(|port| port.early || port.tied.is_some()).map(span),
            "only a result can be tied or `early`".into(),
        ),
        (results.variadic, "`...` follows the parameters, not the results".into()),
    ];
    match faults.into_iter().find_map(|(span, message)| Some(env.error(span?, message))) {
        Some(problem) => Err(problem),
        None => distinct(env, type_names().chain(ports().map(|port| &port.name))),
    }
}
