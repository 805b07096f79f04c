//! Writes what the dialects after `core` define, with the type of every term. A static variable is `$` and its slot.

use itertools::Itertools;
use rappel_tdgen::Description;
use rappel_tdgen::model::{Action, Body, Datum, DialectId, Expr, Port, Signature, Term};

pub fn of(description: &Description) -> String {
    let out = Outline(description);
    let own = |dialect: DialectId| dialect.as_u32() > 0;
    let mut lines = Vec::new();
    for op in description.ops.values().filter(|op| own(op.dialect)) {
        let fields = format!("cost {} latency {} requires {}", op.cost, op.latency, op.requires.0);
        lines.push(format!("def {}{} {fields} {:?}", op.name, out.signature(&op.signature), op.doc));
        lines.extend(op.meaning.iter().map(|body| format!("  means {}", out.body(body))));
        lines.extend(op.asm.iter().map(|text| format!("  asm {}", out.expr(text))));
        lines.extend(op.inverse.map(|inverse| format!("  inverse {}", description.op_name(inverse))));
        lines.extend((!op.effects.is_pure()).then(|| format!("  {:?}", op.effects)));
    }
    for rule in description.rules.iter().filter(|rule| own(rule.dialect)) {
        let (left, right) = (out.term(&rule.rewrite.pattern), out.body(&rule.rewrite.replacement));
        lines.push(format!("rule {}: {left}\n  => {right} when [{}]", rule.name, out.exprs(&rule.rewrite.guards)));
    }
    for row in description.legalize.iter().filter(|row| own(row.dialect)) {
        let action = match &row.action {
            Action::Replace(body) => out.body(body),
            Action::Call(name) => out.expr(name),
            other => format!("{other:?}"),
        };
        lines.push(format!(
            "legalize {}: {action} when [{}]",
            description.op_name(row.op),
            out.exprs(row.guard.as_slice())
        ));
    }
    for binding in description.bindings.iter().filter(|it| description.files[it.origin.file as usize] == "input.tdl") {
        let (operands, guards) = (out.exprs(&binding.operands), out.exprs(&binding.guards));
        lines.push(format!(
            "bind {}({operands}) => {} when [{guards}]",
            binding.upstream,
            out.body(&binding.replacement)
        ));
    }
    for target in &description.targets {
        let arguments = target
            .convention
            .iter()
            .flat_map(|it| &it.arguments)
            .map(|&register| &description.registers[register].name);
        lines.push(format!("target {} takes {}", target.name, arguments.format(" ")));
    }
    for sequence in &description.sequences {
        lines.push(format!("sequence {}{}", sequence.role, out.signature(&sequence.signature)));
        for step in &sequence.steps {
            let [results, operands] = [&step.results, &step.operands].map(|ports| {
                ports.iter().map(|port| format!("{}: {}", out.expr(&port.register), out.expr(&port.ty))).join(", ")
            });
            lines.push(format!(
                "  ({results}) = {}({operands}; {})",
                description.op_name(step.op),
                out.exprs(&step.immediates)
            ));
        }
    }
    lines.join("\n")
}

struct Outline<'a>(&'a Description);

impl Outline<'_> {
    fn signature(&self, signature: &Signature) -> String {
        let port = |port: &Port| {
            let class =
                port.class.map_or(String::new(), |class| format!(" in {}", self.0.register_classes[class].name));
            let tie = port.tied.map_or(String::new(), |at| format!(" = %{at}"));
            format!("{}{}: {}{class}{tie}", if port.early { "early " } else { "" }, port.name, self.expr(&port.ty))
        };
        let [operands, results] =
            [&signature.operands, &signature.results].map(|ports| ports.iter().map(port).join(", "));
        let immediates = signature.immediates.iter().map(|immediate| &immediate.name).join(", ");
        let tuples = signature.operand_tuples.iter().chain(&signature.result_tuples).map(|it| format!(" tuple {it:?}"));
        let guards = signature.guards.iter().map(|guard| format!(" where {}", self.expr(guard)));
        format!("({operands}; {immediates}) -> ({results}){}", tuples.chain(guards).join(""))
    }

    fn body(&self, body: &Body) -> String {
        let statements = body.statements.iter().map(|statement| match statement.slot {
            Some(slot) => format!("%{} = {}; ", slot.as_u32(), self.term(&statement.term)),
            None => format!("{}; ", self.term(&statement.term)),
        });
        format!("{}{}", statements.format(""), body.results.iter().map(|term| self.term(term)).format(", "))
    }

    fn term(&self, term: &Term) -> String {
        let ty = term.ty().map_or(String::new(), |ty| format!("<{}>", self.expr(ty)));
        match term {
            Term::Value { slot, .. } => format!("%{}{ty}", slot.as_u32()),
            Term::Lanes { index, lane, .. } => format!("[{} for ${}]{ty}", self.term(lane), index.as_u32()),
            Term::Apply(it) => {
                let operands = it.operands.iter().map(|operand| self.term(operand));
                let arguments = operands.chain(it.immediates.iter().map(|expr| self.expr(expr))).join(", ");
                format!("{}{ty}({arguments})", self.0.op_name(it.op).trim_start_matches("core."))
            }
        }
    }

    fn exprs(&self, exprs: &[Expr]) -> String {
        exprs.iter().map(|expr| self.expr(expr)).join(", ")
    }

    fn expr(&self, expr: &Expr) -> String {
        let inner = expr.children().map(|child| self.expr(child)).join(", ");
        match expr {
            Expr::Literal(Datum::Int(value)) => value.to_string(),
            Expr::Literal(Datum::List(items)) => format!("{items:?}"),
            Expr::Literal(Datum::Text(text)) => format!("{text:?}"),
            Expr::Literal(Datum::Type(ty)) => self.0.type_name(*ty),
            Expr::Literal(Datum::Register(register, _)) => self.0.registers[*register].name.clone(),
            Expr::Variable(slot) => format!("${}", slot.as_u32()),
            Expr::Builtin(builtin, _) => format!("{builtin}({inner})"),
            Expr::Call(function, _) => format!("{}({inner})", self.0.functions[*function].name),
            Expr::Custom(def, _) => format!("{}({inner})", self.0.types[*def].name),
            Expr::If(_) => format!("if({inner})"),
            Expr::List(_) | Expr::Text(_) => format!("[{inner}]"),
            Expr::For { variable, .. } => format!("for(${}, {inner})", variable.as_u32()),
            Expr::In(_, set) => format!("{inner} in a set of {}", set.0.len()),
            Expr::Fact(fact, value) => format!("{fact}(%{})", value.as_u32()),
        }
    }
}
