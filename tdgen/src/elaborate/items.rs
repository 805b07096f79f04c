//! Walks the items of a file or block, and repeats or skips those in a `foreach`, an `if` or a `defm`.

use std::rc::Rc;

use itertools::Itertools;

use super::names::Space;
use super::scope::Env;
use super::unit::Unit;
use super::value::{Closure, Value};
use super::{Elaborator, ITEM_STEPS, Probe};
use crate::diagnostics::Outcome;
use crate::model::Datum;
use crate::syntax::ast::{self, Binder, Item, ItemKind};

impl Elaborator<'_> {
    pub(super) fn items(&mut self, env: &Env, items: &[Item]) {
        let mut env = env.clone();
        for item in items {
            match &item.kind {
                ItemKind::Let(assignment) | ItemKind::Typeset(assignment) if env.repeated => {
                    self.unit = Unit::default();
                    let name = self.identifier(&env, &assignment.name);
                    let value = self.constant(&env, item, assignment);
                    if let (Some(name), value) = (self.report(name), self.report(value)) {
                        env.declare(&name, value.unwrap_or(Value::Faulty));
                    }
                }
                _ => self.item(&env, item),
            }
        }
    }

    pub(super) fn item(&mut self, env: &Env, item: &Item) {
        self.unit = Unit::default();
        self.probe.iter_mut().for_each(Probe::begin_item);
        let outcome = self.spend(ITEM_STEPS, || env.place(item.span)).and_then(|()| self.try_item(env, item));
        self.report(outcome);
    }

    fn try_item(&mut self, env: &Env, item: &Item) -> Outcome<()> {
        match &item.kind {
            ItemKind::Dialect(_) => {
                let problem = env.error(item.span, "`dialect` stands once, at the top of the root file");
                Err(problem.help("`import` another dialect to use it, or `include` it outside any block to extend it"))
            }
            ItemKind::ImportShipped(_) | ItemKind::ImportFile(_) => self.misplaced_import(env, item),
            ItemKind::Include(path) => {
                let text = self.known_string(env, path)?;
                self.include_path(env, &text, &env.place(path.span))
            }
            ItemKind::IncludeShipped(name) => self.include_shipped(env, name),
            ItemKind::Let(assignment) | ItemKind::Typeset(assignment) => {
                let name = self.value_name(env, &assignment.name)?;
                let value = self.constant(env, item, assignment);
                self.define_outcome(Space::Value, env, &name, value)
            }
            ItemKind::LetIn(assignments, items) => self.let_in(env, assignments, items),
            ItemKind::Function(function) => self.define_function(env, function),
            ItemKind::Fragment(fragment) => self.define_fragment(env, fragment),
            ItemKind::Feature(name) => self.define_feature(env, name, &item.doc),
            ItemKind::Type { name, parameters, represents } => self.define_type(env, name, parameters, represents),
            ItemKind::Attribute { name, cases } => self.define_attribute(env, name, cases),
            ItemKind::Class(class) => {
                let closure = Rc::new(Closure { definition: class.clone(), env: env.clone() });
                self.define_template(env, &class.name, &class.parameters, Value::Class(closure))
            }
            ItemKind::Multiclass(multiclass) => {
                let closure = Rc::new(Closure { definition: multiclass.clone(), env: env.clone() });
                self.define_template(env, &multiclass.name, &multiclass.parameters, Value::Multiclass(closure))
            }
            ItemKind::Defm { prefix, parents } => self.defm(env, item, prefix.as_ref(), parents),
            ItemKind::Foreach { binder, source, items } => self.foreach(env, item, binder, source, items),
            ItemKind::If { condition, then, otherwise } => {
                let holds = self.known_condition(env, condition).inspect_err(|_| self.incomplete = true)?;
                self.items(env, if holds { then } else { otherwise });
                Ok(())
            }
            ItemKind::Def(def) => self.define_op(env, def, &item.doc),
            ItemKind::Rule(rule) => self.define_rule(env, rule),
            ItemKind::Legalize { ops, rows } => self.legalize(env, ops, rows),
            ItemKind::Bind(bind) => self.define_binding(env, bind),
            ItemKind::Source { record, members } => self.define_source(env, record, members),
            ItemKind::Registers { record, members } => self.define_registers(env, record, members),
            ItemKind::Convention(record) => self.define_convention(env, record),
            ItemKind::Counter(record) => self.define_counter(env, record),
            ItemKind::Hazard(record) => self.define_hazard(env, record),
            ItemKind::Cpu(record) => self.define_cpu(env, record, &item.doc),
            ItemKind::Target(record) => self.define_target(env, record),
            ItemKind::Sequence(sequence) => self.define_sequence(env, sequence),
            ItemKind::OverrideOps { ops, body } => self.override_ops(env, item.span, ops, body),
            ItemKind::OverrideTarget(record) => self.override_target(env, record),
        }
    }

    fn misplaced_import(&mut self, env: &Env, item: &Item) -> Outcome<()> {
        self.incomplete = true;
        Err(env
            .error(item.span, "`import` stands in the dialect's root file, outside any block")
            .help("move it to below the `dialect` line"))
    }

    fn let_in(&mut self, env: &Env, assignments: &[ast::Assignment], items: &[Item]) -> Outcome<()> {
        let mut overrides = env.overrides.to_vec();
        for assignment in assignments {
            let name = self.identifier(env, &assignment.name)?;
            let field = self.op_field(env, &name, &assignment.value);
            overrides.extend(self.report(field));
        }
        self.items(&Env { overrides: overrides.into(), ..env.clone() }, items);
        Ok(())
    }

    fn foreach(&mut self, env: &Env, item: &Item, binder: &Binder, source: &ast::Expr, items: &[Item]) -> Outcome<()> {
        let elements = self.argument(env, source).and_then(|(list, place)| self.elements(&list, &place));
        // The ops that the loop would have defined are now missing.
        let elements = elements.inspect_err(|_| self.incomplete = true)?;
        let names = match binder {
            Binder::One(name) => std::slice::from_ref(name),
            Binder::Tuple(names) => names,
        };
        for element in elements.iter() {
            self.spend(ITEM_STEPS, || env.place(item.span))?;
            let mut inner = Env { repeated: true, ..env.clone() }.documented(&item.doc);
            self.bind_loop(&mut inner, binder, element, source.span).inspect_err(|_| self.incomplete = true)?;
            let shown = names
                .iter()
                .filter_map(|name| Some(format!("{} = {}", name.text, self.show(inner.local(&name.text)?))));
            let what = format!("with {}", shown.format(", "));
            self.items(&inner.expanded(item.span, what)?, items);
        }
        Ok(())
    }

    fn defm(&mut self, env: &Env, item: &Item, prefix: Option<&ast::Template>, parents: &[ast::Parent]) -> Outcome<()> {
        let own_prefix = prefix.map(|prefix| self.known_string(env, prefix)).transpose()?.unwrap_or_default();
        let prefix: Rc<str> = format!("{}{own_prefix}", env.prefix).into();
        self.spend(prefix.len(), || env.place(item.span))?;
        for parent in parents {
            let expansion = self.template(env, parent, "multiclass").and_then(|template| match template {
                Value::Multiclass(multiclass) => {
                    let definition = &multiclass.definition;
                    let mut inner = env.enter(&multiclass.env, &definition.name.text, parent.path.span)?;
                    inner.bind(&"NAME".into(), Value::known(Datum::Text((*prefix).into())));
                    self.bind_arguments(env, &mut inner, &definition.parameters, parent)?;
                    Ok((inner, multiclass))
                }
                other => Err(self.expected("a multiclass", &other, &env.place(parent.path.span))),
            });
            let (inner, multiclass) = expansion.inspect_err(|_| self.incomplete = true)?;
            let overrides = multiclass.env.overrides.iter().chain(env.overrides.iter()).cloned().collect();
            let inner = Env { repeated: true, prefix: prefix.clone(), overrides, ..inner };
            self.items(&inner.documented(&item.doc), &multiclass.definition.items);
        }
        Ok(())
    }
}
