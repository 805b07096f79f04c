//! Writes expressions and terms back in the notation of a description.

use itertools::Itertools;

use crate::model::{
    Body, Builtin, CoreOp, Datum, Description, Expr, ImmediateKind, Op, OpId, Parameter, Signature, Slot, Term,
    TypeFamily, TypeSet, ValueSlot,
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
        Notation::of_signature(description, &op.signature)
    }

    pub fn of_signature(description: &'a Description, signature: &Signature) -> Self {
        let values = signature.operands.iter().map(|port| port.name.clone()).collect();
        let notation = Notation { description, statics: signature.static_names(), values };
        notation.naming(signature.ports().map(|port| (&port.name, port.slot)))
    }

    pub fn naming<'n>(mut self, names: impl Iterator<Item = (&'n String, Slot)>) -> Self {
        for (name, slot) in names {
            let at = slot.as_u32() as usize;
            self.statics.resize(self.statics.len().max(at + 1), String::new());
            self.statics[at].clone_from(name);
        }
        self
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
                (_, [Expr::Literal(Datum::Int(at))]) if *builtin == Builtin::Has => {
                    format!("has({})", self.description.features.get(*at as usize).map_or("?", |it| &it.name))
                }
                (_, [_, Expr::Literal(Datum::Text(number))]) if *builtin == Builtin::FloatBits => number.to_string(),
                (name, _) if name.starts_with(char::is_alphabetic) => format!("{name}({})", list(arguments)),
                (_, [list, at]) if *builtin == Builtin::Index => format!("{}[{}]", self.operand(list), self.expr(at)),
                (_, [low, high]) if *builtin == Builtin::Range => {
                    format!("{}..{}", self.operand(low), self.operand(high))
                }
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
            Expr::Text(_) => format!("\"{}\"", self.pieces(expr, escaped)),
            Expr::In(ty, set) => format!("{} in {}", self.operand(ty), self.set(set)),
            Expr::Custom(def, arguments) => format!("{}({})", self.description.types[*def].name, list(arguments)),
            Expr::Fact(fact, value) => format!("{fact}({})", self.value(*value)),
        }
    }

    pub fn exprs(&self, exprs: &[Expr]) -> Vec<String> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    /// A string without its quotes, in which only braces are escaped.
    pub fn template(&self, text: &Expr) -> String {
        self.pieces(text, with_doubled_braces)
    }

    fn pieces(&self, text: &Expr, escape: fn(&str) -> String) -> String {
        match text {
            Expr::Text(pieces) => pieces.iter().map(|piece| self.pieces(piece, escape)).collect(),
            Expr::Literal(Datum::Text(text)) => escape(text),
            computed => format!("{{{}}}", self.expr(computed)),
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
            Datum::Text(text) => format!("\"{}\"", escaped(text)),
            Datum::Type(ty) => self.description.type_name(*ty),
            Datum::Register(register, _) => self.description.registers[*register].name.clone(),
        }
    }

    /// What follows the name of the immediate at this position.
    pub fn kind(&self, signature: &Signature, at: usize) -> String {
        match (signature.region(at), signature.attribute(at), &signature.immediates[at].kind) {
            (Some(region), ..) => {
                let result = region.result.as_ref().map(|ty| format!(" -> {}", self.expr(ty)));
                format!("region({}){}", self.exprs(&region.arguments).join(", "), result.unwrap_or_default())
            }
            (_, Some(attribute), _) => format!("imm<{}>", self.description.attributes[attribute].name),
            (.., ImmediateKind::Int(Some((low, high)))) => {
                format!("imm<{}..={}>", self.conjunct(low), self.conjunct(high))
            }
            (.., kind) => kind.name().to_owned(),
        }
    }

    pub fn value(&self, slot: ValueSlot) -> String {
        Notation::name(&self.values, slot.as_u32(), "v")
    }

    pub fn set(&self, set: &TypeSet) -> String {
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
            Term::Value { slot, .. } => self.value(*slot),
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
                let name = self.op_name(application.op);
                format!(
                    "{name}{}({})",
                    ty.unwrap_or_default(),
                    op.signature.order.iter().filter_map(argument).join(", ")
                )
            }
        }
    }

    /// With its dialect, if it is an instruction or an earlier op has the same name.
    fn op_name(&self, id: OpId) -> String {
        let (description, op) = (self.description, &self.description.ops[id]);
        let mut earlier = description.ops.values().take_while(|other| other.dialect != op.dialect);
        let is_bare = !description.is_machine(op.dialect) && earlier.all(|other| other.name != op.name);
        if is_bare { op.name.clone() } else { description.op_name(id) }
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

    /// On one line.
    pub fn body(&self, body: &Body) -> String {
        let lines = self.lines(body).join(" ");
        if body.statements.is_empty() { lines } else { format!("{{ {lines} }}") }
    }

    /// As it follows `means`, with a line for each statement.
    pub fn block(&self, body: &Body) -> String {
        let lines = self.lines(body).join("\n  ");
        if body.statements.is_empty() { lines + ";" } else { format!("{{\n  {lines}\n}}") }
    }

    fn lines(&self, body: &Body) -> impl Iterator<Item = String> {
        let statements = body.statements.iter().map(|statement| match statement.slot {
            Some(slot) => format!("let {} = {};", self.value(slot), self.term(&statement.term)),
            None => format!("{};", self.term(&statement.term)),
        });
        statements.chain((!body.results.is_empty()).then(|| self.terms(&body.results)))
    }

    pub fn terms(&self, terms: &[Term]) -> String {
        let listed = terms.iter().map(|term| self.term(term)).join(", ");
        if terms.len() > 1 { format!("({listed})") } else { listed }
    }
}

/// As it stands between the quotes of a string.
fn escaped(text: &str) -> String {
    let escapes = [("\\", "\\\\"), ("\"", "\\\""), ("\n", "\\n"), ("\t", "\\t")];
    escapes.into_iter().fold(with_doubled_braces(text), |text, (plain, escape)| text.replace(plain, escape))
}

fn with_doubled_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}
