//! Defines an import binding. The types of its operands and results are matched against the upstream op's.

use itertools::Itertools;

use super::Elaborator;
use super::definitions::{distinct, plain_list};
use super::infer::TypeVariable;
use super::lower::{Requirements, expect_results};
use super::scope::Env;
use super::terms::Draft;
use super::value::{Kind, Value};
use crate::check::Role;
use crate::diagnostics::{Outcome, Problem};
use crate::model::{Binding, Expr, ImmediateKind, Slot};
use crate::syntax::ast::{self, ExprKind};

#[derive(Default)]
struct Parameters {
    operands: Vec<TypeVariable>,
    attributes: Vec<(String, Slot)>,
    attribute_positions: Vec<usize>,
}

impl Elaborator<'_> {
    pub(super) fn define_binding(&mut self, env: &Env, bind: &ast::Bind) -> Outcome<()> {
        let upstream = self.known_string(env, &bind.upstream)?;
        let place = env.place(bind.upstream.span);
        let mut env = self.declare_type_variables(env, &bind.type_parameters)?;
        (self.unit.allows_terms, self.unit.solver.matching) = (true, true);
        let parameters = self.binding_parameters(&mut env, &bind.parameters)?;
        let stated = bind.results.as_ref().map(|results| self.stated_results(&env, results)).transpose()?;
        self.unit.matched.iter().for_each(|(name, value)| env.bind(name, value.clone()));

        let draft = self.draft(&env, &bind.replacement)?;
        if let Some(stated) = stated {
            expect_results(&draft, stated.len(), "the binding's `->`")?;
            draft.results.iter().zip(stated).for_each(|(&node, ty)| self.ascribe(node, ty));
        }
        self.infer_binding(&parameters.operands, &draft)?;
        let mut required = Requirements::default();
        let replacement = self.lower_body(&draft, &mut required)?;
        let guards = self.guards(&env, bind.guard.as_ref())?;

        let known = |&ty: &TypeVariable| self.unit.solver.known(ty).cloned().ok_or(Problem::SILENT);
        let operands: Vec<Expr> = parameters.operands.iter().map(known).try_collect()?;
        let attributes = parameters.attributes.iter().map(|&(_, slot)| Expr::Variable(slot)).collect_vec();
        let results = replacement.results.iter().filter_map(|result| result.ty());
        let matched = operands.iter().chain(results).chain(&attributes).collect_vec();
        let bound = self.expect_bound(&env, &matched, &guards, &replacement)?;
        let claim = self.claim(Role::Binding, &bound, &guards, Vec::new(), required.all);
        let origin = self.origin(place.span);
        self.subjects.claims.push(claim);
        let Parameters { attributes, attribute_positions, .. } = parameters;
        let binding = Binding {
            upstream,
            operands,
            attributes,
            attribute_positions,
            guards,
            replacement: replacement.into(),
            origin,
        };
        self.description.bindings.push(binding);
        Ok(())
    }

    fn binding_parameters(&mut self, env: &mut Env, ports: &ast::Ports) -> Outcome<Parameters> {
        plain_list(env, ports)?;
        distinct(env, ports.ports.iter().map(|port| &port.name))?;
        let pattern = Env { in_pattern: true, ..env.clone() };
        let mut parameters = Parameters::default();
        for ast::Port { name, annotation, .. } in &ports.ports {
            match annotation.as_ref().map(|annotation| self.immediate_kind(&pattern, annotation)).transpose()?.flatten()
            {
                Some(ImmediateKind::Int(None)) => {
                    let slot = self.unit.new_static(&name.text, Kind::Int, name.span);
                    parameters.attribute_positions.push(parameters.operands.len() + parameters.attributes.len());
                    parameters.attributes.push((name.text.to_string(), slot));
                    env.declare(name, self.unit.static_value(slot));
                }
                Some(_) => return Err(env.error(name.span, "an attribute is read as a plain `imm`")),
                None => {
                    let slot = self.unit.new_value(&name.text, None);
                    parameters.operands.push(self.unit.values[slot].ty);
                    env.declare(name, Value::Variable(slot));
                    if let Some(ast::Annotation::Plain(ty)) = annotation {
                        self.annotate_type(&pattern, &Value::Variable(slot), ty, &env.place(name.span))?;
                    }
                }
            }
        }
        Ok(parameters)
    }

    fn stated_results(&mut self, env: &Env, results: &ast::Expr) -> Outcome<Vec<Expr>> {
        let pattern = Env { in_pattern: true, ..env.clone() };
        let types = if let ExprKind::Tuple(types) = &*results.kind { types } else { std::slice::from_ref(results) };
        types.iter().map(|ty| self.static_expr(&pattern, ty, Kind::Type)).collect()
    }

    /// The upstream op gives the types of operands and results, so defaults decide only those in between.
    fn infer_binding(&mut self, operands: &[TypeVariable], draft: &Draft) -> Outcome<()> {
        let results = draft.results.iter().filter_map(|&node| self.unit.nodes[node].ty);
        let matched = operands.iter().copied().chain(results).collect_vec();
        self.leave_to_matcher(&matched, &draft.place)?;
        (self.unit.allows_terms, self.unit.solver.matching) = (false, false);
        self.solve(&draft.place)
    }
}
