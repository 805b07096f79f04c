//! Writes expressions and terms back in the notation of a description.

use itertools::Itertools;

use crate::model::{
    Body, Builtin, CoreOp, Datum, Description, Expr, Op, Origin, Parameter, Slot, Term, TypeFamily, TypeSet,
};

/// The names of one op's or rule's variables.
pub struct Notation<'a> {
    description: &'a Description,
    statics: Vec<String>,
    values: Vec<String>,
}

impl<'a> Notation<'a> {
    pub fn new(description: &'a Description, statics: &[String], values: &[String]) -> Self {
        Notation { description, statics: statics.to_vec(), values: values.to_vec() }
    }

    pub fn of_op(description: &'a Description, op: &Op) -> Self {
        let values = op.signature.operands.iter().map(|port| port.name.clone()).collect();
        Notation { description, statics: op.signature.static_names(), values }
    }

    fn name(names: &[String], at: u32, prefix: &str) -> String {
        names.get(at as usize).filter(|name| !name.is_empty()).cloned().unwrap_or_else(|| format!("{prefix}{at}"))
    }

    fn is_named(&self, slot: Slot) -> bool {
        self.statics.get(slot.as_u32() as usize).is_some_and(|name| !name.is_empty())
    }

    pub fn expr(&self, expr: &Expr) -> String {
        let list = |items: &[Expr]| items.iter().map(|item| self.expr(item)).join(", ");
        match expr {
            Expr::Literal(datum) => self.datum(datum),
            Expr::Variable(slot) => Notation::name(&self.statics, slot.as_u32(), "_"),
            Expr::Builtin(builtin, arguments) => match (builtin.to_string(), &arguments[..]) {
                (name, _) if name.starts_with(char::is_alphabetic) => format!("{name}({})", list(arguments)),
                (_, [list, at]) if *builtin == Builtin::Index => format!("{}[{}]", self.operand(list), self.expr(at)),
                (operator, operands) => operands.iter().map(|it| self.operand(it)).join(&format!(" {operator} ")),
            },
            Expr::Call(function, arguments) => {
                format!("{}({})", self.description.functions[*function].name, list(arguments))
            }
            Expr::If(parts) => match &**parts {
                [a, b, Expr::Literal(Datum::Int(0))] => format!("{} && {}", self.conjunct(a), self.conjunct(b)),
                [a, Expr::Literal(Datum::Int(1)), b] => format!("{} || {}", self.conjunct(a), self.conjunct(b)),
                [test, yes, no] => format!("if {} then {} else {}", self.expr(test), self.expr(yes), self.expr(no)),
            },
            Expr::List(items) => format!("[{}]", list(items)),
            Expr::For { variable, source, item } => {
                format!("[{} for {} in {}]", self.expr(item), self.expr(&Expr::Variable(*variable)), self.expr(source))
            }
            Expr::Text(pieces) => {
                let piece = |piece: &Expr| match piece {
                    Expr::Literal(Datum::Text(text)) => text.escape_debug().to_string(),
                    computed => format!("{{{}}}", self.expr(computed)),
                };
                format!("\"{}\"", pieces.iter().map(piece).join(""))
            }
            Expr::In(ty, set) => format!("{} in {}", self.operand(ty), self.set(set)),
            Expr::Custom(def, arguments) => format!("{}({})", self.description.types[*def].name, list(arguments)),
            Expr::Fact(fact, value) => format!("{fact}({})", Notation::name(&self.values, value.as_u32(), "v")),
        }
    }

    fn operand(&self, expr: &Expr) -> String {
        let is_infix =
            |builtin: &Builtin| *builtin != Builtin::Index && !builtin.to_string().starts_with(char::is_alphabetic);
        match expr {
            Expr::Builtin(builtin, _) if is_infix(builtin) => format!("({})", self.expr(expr)),
            Expr::In(..) => format!("({})", self.expr(expr)),
            _ => self.conjunct(expr),
        }
    }

    pub fn conjunct(&self, expr: &Expr) -> String {
        if let Expr::If(_) = expr { format!("({})", self.expr(expr)) } else { self.expr(expr) }
    }

    pub fn datum(&self, datum: &Datum) -> String {
        match datum {
            Datum::Int(value) => value.to_string(),
            Datum::List(items) => format!("[{}]", items.iter().join(", ")),
            Datum::Text(text) => format!("{text:?}"),
            Datum::Type(ty) => self.description.type_name(*ty),
            Datum::Register(register, _) => self.description.registers[*register].name.clone(),
        }
    }

    fn set(&self, set: &TypeSet) -> String {
        let member = |family: &TypeFamily| match *family {
            TypeFamily::Exactly(ty) => self.description.type_name(ty),
            TypeFamily::Custom(def) => self.description.types[def].name.clone(),
            TypeFamily::Int => "int".into(),
            TypeFamily::Float => "float".into(),
            TypeFamily::Pointer => "pointer".into(),
            TypeFamily::Any => "any".into(),
        };
        set.0.iter().map(member).join(" | ")
    }

    /// A type is shown where it is not that of an operand, and where the author named it.
    pub fn term(&self, term: &Term) -> String {
        match term {
            Term::Value { slot, .. } => Notation::name(&self.values, slot.as_u32(), "v"),
            Term::Lanes { index, lane, ty } => {
                format!(
                    "[{} for {} in 0..lanes({})]",
                    self.term(lane),
                    self.expr(&Expr::Variable(*index)),
                    self.expr(ty)
                )
            }
            Term::Apply(application) if self.description.is(application.op, CoreOp::Const) => {
                application.immediates.iter().map(|value| self.expr(value)).join(", ")
            }
            Term::Apply(application) => {
                let op = &self.description.ops[application.op];
                let argument = |parameter: &Parameter| match *parameter {
                    Parameter::Operand(at) => application.operands.get(at).map(|operand| self.term(operand)),
                    Parameter::Immediate(at) => application.immediates.get(at).map(|immediate| self.expr(immediate)),
                };
                let follows = |ty: &Expr| application.operands.iter().any(|operand| operand.ty() == Some(ty));
                let is_telling =
                    |ty: &&Expr| op.signature.type_parameters.len() > 1 && !follows(ty) && self.has_name(ty);
                let ty = application.ty.as_ref().filter(is_telling).map(|ty| format!("<{}>", self.expr(ty)));
                let is_portable = !self.description.is_machine(op.dialect);
                let name = if is_portable { op.name.clone() } else { self.description.op_name(application.op) };
                format!(
                    "{name}{}({})",
                    ty.unwrap_or_default(),
                    op.signature.order.iter().filter_map(argument).join(", ")
                )
            }
        }
    }

    fn has_name(&self, ty: &Expr) -> bool {
        !matches!(ty, Expr::Variable(slot) if !self.is_named(*slot))
    }

    /// The operands of a pattern whose types the author named, as `a: T`.
    pub fn named_types(&self, pattern: &Term) -> Vec<String> {
        let mut typed = Vec::new();
        pattern.walk(&mut |term| match term {
            Term::Value { ty: ty @ (Expr::Variable(_) | Expr::Literal(_)), .. } if self.has_name(ty) => {
                typed.push(format!("{}: {}", self.term(term), self.expr(ty)));
            }
            _ => {}
        });
        typed.into_iter().unique().collect()
    }

    pub fn body(&self, body: &Body) -> String {
        let results = self.terms(&body.results);
        let statements = body.statements.iter().map(|statement| match statement.slot {
            Some(slot) => {
                format!("let {} = {}; ", Notation::name(&self.values, slot.as_u32(), "v"), self.term(&statement.term))
            }
            None => format!("{}; ", self.term(&statement.term)),
        });
        if body.statements.is_empty() { results } else { format!("{{ {}{results} }}", statements.format("")) }
    }

    pub fn terms(&self, terms: &[Term]) -> String {
        let listed = terms.iter().map(|term| self.term(term)).join(", ");
        if terms.len() > 1 { format!("({listed})") } else { listed }
    }
}

pub fn origin(description: &Description, origin: Origin) -> String {
    format!("{}:{}", description.files.get(origin.file as usize).map_or("?", String::as_str), origin.line)
}
