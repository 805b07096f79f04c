//! Defines a rule: a pattern whose unknown types are left to the matcher, guards, and a right side of the same type.

use itertools::Itertools;

use super::Elaborator;
use super::definitions::distinct;
use super::fields::Field;
use super::fold::conjuncts;
use super::lower::Requirements;
use super::names::Space;
use super::scope::Env;
use super::unit::{NodeId, NodeKind};
use super::value::{Kind, Value};
use crate::check::{Claim, Domain, Requirement, Role};
use crate::diagnostics::{Outcome, Place};
use crate::model::{Body, Expr, FeatureSet, Rewrite, Rule, Slot, Term, TypeFamily, TypeSet};
use crate::syntax::ast;

impl Elaborator<'_> {
    pub(super) fn define_rule(&mut self, env: &Env, rule: &ast::Rule) -> Outcome<()> {
        let name = format!("{}{}", env.prefix, self.identifier(env, &rule.name)?.text);
        self.define(Space::Rule, &name.as_str().into(), &env.place(rule.name.span), Value::Reserved)?;
        let requires = self.rule_features(env, rule)?;
        let mut env = self.declare_type_variables(env, &rule.type_parameters)?;
        let mut given = Requirements::default();
        let pattern = self.pattern(&mut env, &rule.pattern, &mut given)?;

        self.unit.allows_facts = true;
        let guards = self.guards(&env, rule.guard.as_ref())?;
        let result: Vec<Expr> = pattern.ty().into_iter().cloned().collect();
        let (replacement, required) = self.typed_body(&env, &rule.replacement, &result, "the left side")?;

        let mut matched = Vec::new();
        pattern.walk(&mut |term| matched.extend(own_exprs(term)));
        let mut values = Vec::new();
        pattern.walk(&mut |term| values.extend(if let Term::Value { slot, .. } = term { Some(*slot) } else { None }));
        for (name, value) in &self.unit.matched {
            if matches!(value, Value::Variable(slot) if !values.contains(slot)) {
                return Err(env.error(rule.pattern.span, format!("`{name}` is not part of what this pattern matches")));
            }
        }
        let bound = self.expect_bound(&env, &matched, &guards, &replacement)?;
        let claim = self.claim(Role::Rule, &bound, &guards, given.all, required);
        let own = (!self.loader.is_shipped(rule.name.span.file)).then(|| (self.current, name.clone()));
        self.subjects.claims.push(Claim { rule: own, ..claim });

        let value_names = self.unit.values.values().map(|value| value.name.to_string()).collect();
        let rewrite = Rewrite {
            pattern,
            guards,
            replacement: replacement.into(),
            static_names: self.unit.static_names(),
            value_names,
        };
        let origin = self.origin(rule.name.span);
        self.description.rules.push(Rule { dialect: self.current, name, kind: rule.kind, rewrite, requires, origin });
        Ok(())
    }

    fn rule_features(&mut self, env: &Env, rule: &ast::Rule) -> Outcome<FeatureSet> {
        let mut requires = FeatureSet::default();
        for features in &rule.requires {
            let (value, place) = self.argument(env, features)?;
            requires.0 |= self.features(&value, &place)?.0;
        }
        for field in env.overrides.iter() {
            if let Field::Requires(features) = field {
                requires.0 |= features.0;
            }
        }
        Ok(requires)
    }

    /// Each bound becomes a guard.
    pub(super) fn declare_type_variables(&mut self, env: &Env, parameters: &[ast::TypeParameter]) -> Outcome<Env> {
        distinct(env, parameters.iter().map(|parameter| &parameter.name))?;
        let mut env = env.clone();
        for parameter in parameters {
            if let Some(default) = &parameter.default {
                return Err(env.error(default.span, "only an op's type parameter has a default"));
            }
            let (set, place) = self.argument(&env, &parameter.set)?;
            let set = self.set_of(&set, &place)?;
            let slot = self.unit.new_static(&parameter.name.text, Kind::Type, parameter.name.span);
            let guard = self.in_set(Expr::Variable(slot), set, &place)?;
            self.unit.guards.push(guard);
            env.declare(&parameter.name, self.unit.static_value(slot));
        }
        Ok(env)
    }

    /// Leaves the pattern's names in `env`.
    fn pattern(&mut self, env: &mut Env, pattern: &ast::Expr, given: &mut Requirements) -> Outcome<Term> {
        (self.unit.allows_terms, self.unit.solver.matching) = (true, true);
        let (value, place) = self.argument(&Env { in_pattern: true, ..env.clone() }, pattern)?;
        let is_application = |node: NodeId| matches!(self.unit.nodes[node].kind, NodeKind::Apply { .. });
        let root = match value {
            Value::Term(node) if is_application(node) => node,
            _ => {
                return Err(place.error("the left side of a rule must apply an op").help("write it as in `add(a, b)`"));
            }
        };
        if let Some(node) = self.unit.nodes.values().find(|node| matches!(node.kind, NodeKind::Lanes { .. })) {
            return Err(node.place.error("a pattern cannot build a vector lane by lane"));
        }
        let types = self.unit.nodes.values().rev().filter_map(|node| node.ty).collect_vec();
        self.leave_to_matcher(&types, &place)?;
        (self.unit.allows_terms, self.unit.solver.matching) = (false, false);
        self.unit.matched.iter().for_each(|(name, value)| env.bind(name, value.clone()));
        self.lower(root, given)
    }

    /// What the declarations and annotations ask, and then the `when` clause.
    pub(super) fn guards(&mut self, env: &Env, written: Option<&ast::Expr>) -> Outcome<Vec<Expr>> {
        let mut guards = std::mem::take(&mut self.unit.guards);
        for (ty, set) in std::mem::take(&mut self.unit.bounded) {
            guards.extend(self.unit.solver.known(ty).map(|ty| Expr::In(Box::new(ty.clone()), set)));
        }
        guards.extend(written.map(|guard| self.static_expr(env, guard, Kind::Int)).transpose()?);
        Ok(guards.into_iter().flat_map(conjuncts).unique().collect())
    }

    /// The slots that matching binds, which are those that stand alone in `matched`. Nothing may read any other.
    pub(super) fn expect_bound(
        &self,
        env: &Env,
        matched: &[&Expr],
        guards: &[Expr],
        replacement: &Body,
    ) -> Outcome<Vec<Slot>> {
        let alone = |expr: &&Expr| if let Expr::Variable(slot) = expr { Some(*slot) } else { None };
        let bound = matched.iter().filter_map(alone).unique().collect_vec();
        let (mut read, mut indices) = (matched.to_vec(), Vec::new());
        read.extend(guards);
        for term in replacement.terms() {
            term.walk(&mut |term| read.extend(own_exprs(term)));
            term.walk(&mut |term| {
                indices.extend(if let Term::Lanes { index, .. } = term { Some(*index) } else { None })
            });
        }
        let mut slots = read.into_iter().flat_map(Expr::free_slots);
        let Some(slot) = slots.find(|slot| !bound.contains(slot) && !indices.contains(slot)) else { return Ok(bound) };
        let variable = &self.unit.statics[slot];
        let place: Place = env.place(variable.span);
        Err(match (&*variable.name, variable.kind) {
            ("", _) => place.error("matching cannot tell every type of this pattern").help("name it, as in `a: T`"),
            (name, Kind::Type) => place
                .error(format!("matching cannot tell what `{name}` is"))
                .help(format!("make it the whole type of something matched, as in `a: {name}` or `op<{name}>(...)`")),
            (name, _) => place
                .error(format!("matching cannot tell what `{name}` is"))
                .help(format!("match `{name}: imm` on its own, and test the rest in a `when` clause")),
        })
    }

    pub(super) fn claim(
        &self,
        role: Role,
        bound: &[Slot],
        guards: &[Expr],
        given: Vec<Requirement>,
        required: Vec<Requirement>,
    ) -> Claim {
        let domain = |slot: Slot| {
            let bounds = |guard: &Expr| match guard {
                Expr::In(ty, set) if **ty == Expr::Variable(slot) => Some(set.clone()),
                _ => None,
            };
            match self.unit.statics[slot].kind {
                Kind::Type => Domain::Types(guards.iter().find_map(bounds).unwrap_or(TypeSet(vec![TypeFamily::Any]))),
                Kind::List => Domain::Lists,
                Kind::Text => Domain::Symbols,
                _ => Domain::Integers(None),
            }
        };
        let variables = bound.iter().map(|&slot| (slot, domain(slot))).collect();
        Claim { role, names: self.unit.static_names(), variables, guards: guards.to_vec(), given, required, rule: None }
    }
}

/// The type and the immediates of a term, without those of its operands.
fn own_exprs(term: &Term) -> impl Iterator<Item = &Expr> {
    term.ty().into_iter().chain(term.application().into_iter().flat_map(|application| &application.immediates))
}
