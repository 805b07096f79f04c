//! The functions and globals of the module, and the C functions that imported code calls.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use tdgen::model::{CoreOp, Type};

use super::{Context, refuse};
use crate::Result;
use crate::ir::{Argument, Function, Signature, Visibility};
use crate::mlir::{self, Operation, TypeKind};

pub struct Symbols<'d> {
    declared: FxHashMap<&'d str, Symbol<'d>>,
    library: IndexMap<&'static str, Function>,
}

pub struct Symbol<'d> {
    op: Operation<'d>,
    /// `None` for a global.
    pub interface: Option<Interface>,
}

/// How a function is called.
#[derive(Clone, Default)]
pub struct Interface {
    pub signature: Signature,
    /// For each argument and result as the source declares them, the op that widens it to `i32`, if one does.
    pub argument_extensions: Vec<Option<CoreOp>>,
    pub result_extensions: Vec<Option<CoreOp>>,
    pub source_arguments: Vec<Argument>,
    pub source_results: Vec<Argument>,
}

impl<'d> Symbols<'d> {
    pub fn collect(context: &Context, ops: &[Operation<'d>]) -> Result<Self> {
        let mut declared = FxHashMap::default();
        for &op in ops {
            let interface = match op.name() {
                "func.func" => Some(Interface::of(context, op)?),
                "memref.global" => None,
                _ => return Err(refuse(op, "a module may hold only `func.func` and `memref.global`")),
            };
            let name = name_of(op)?;
            if declared.insert(name, Symbol { op, interface }).is_some() {
                return Err(refuse(op, format!("another nested module also defines `@{name}`")));
            }
        }
        Ok(Symbols { declared, library: IndexMap::new() })
    }

    /// The symbol that the attribute of `op` names.
    pub fn referred(&self, op: Operation<'d>, attribute: &str) -> Result<(&'d str, &Symbol<'d>)> {
        let name = op.attribute(attribute).and_then(|name| name.text());
        let found = name.and_then(|name| Some((name, self.declared.get(name)?)));
        found.ok_or_else(|| refuse(op, "it names no function or global of this module"))
    }

    /// Declares a C function that `op` needs. False if the module declares it with other types.
    pub fn declare_library(&mut self, op: Operation, name: &'static str, signature: Signature) -> Result<bool> {
        let Some(symbol) = self.declared.get(name) else {
            let declaration = || {
                let mut function = Function::new(name.into(), Visibility::Private, signature, op.location());
                let sources = |types: &[Type]| types.iter().map(|&ty| Argument::Value(ty)).collect();
                function.source_arguments = sources(&function.signature.parameters);
                function.source_results = sources(&function.signature.results);
                function
            };
            self.library.entry(name).or_insert_with(declaration);
            return Ok(true);
        };
        match &symbol.interface {
            Some(interface) if interface.signature == signature => Ok(true),
            Some(_) if !is_defined(symbol.op) => Ok(false),
            _ => Err(refuse(op, format!("it needs the C library's `{name}`, and this module has its own"))),
        }
    }

    pub fn into_library_declarations(self) -> impl Iterator<Item = Function> {
        self.library.into_values()
    }
}

impl Symbol<'_> {
    /// The op that gives its address.
    pub fn address_op(&self) -> CoreOp {
        let is_local = is_defined(self.op) && visibility(self.op) == Visibility::Private;
        if is_local { CoreOp::Address } else { CoreOp::ExternAddress }
    }
}

impl Interface {
    fn of(context: &Context, function: Operation) -> Result<Interface> {
        let ty = function.attribute("function_type").and_then(|ty| ty.held_type());
        let Some(TypeKind::Function { inputs, results }) = ty.as_deref().map(|ty| &ty.kind) else {
            return Err(refuse(function, "it has no function type"));
        };
        // Only what leaves this module needs its upper bits: nothing here relies on those of what arrives.
        let is_exported = is_defined(function) && visibility(function) == Visibility::Public;
        let mut interface = Interface {
            argument_extensions: extensions(function, "arg_attrs", inputs, !is_defined(function)),
            result_extensions: extensions(function, "res_attrs", results, is_exported),
            ..Interface::default()
        };
        let pass = |types: &[std::rc::Rc<mlir::Type>], extensions: &[Option<CoreOp>]| {
            let (mut parts, mut sources) = (Vec::new(), Vec::new());
            for (ty, extension) in types.iter().zip(extensions) {
                if extension.is_some() {
                    parts.push(Type::I32);
                    sources.push(Argument::Value(Type::I32));
                } else {
                    parts.extend(context.passed_parts(ty).map_err(|reason| refuse(function, reason))?);
                    sources.push(context.argument(ty));
                }
            }
            Ok::<_, crate::Error>((parts, sources))
        };
        (interface.signature.parameters, interface.source_arguments) = pass(inputs, &interface.argument_extensions)?;
        (interface.signature.results, interface.source_results) = pass(results, &interface.result_extensions)?;
        Ok(interface)
    }

    pub fn declare(&self, op: Operation) -> Result<Function> {
        let mut function =
            Function::new(Arc::from(name_of(op)?), visibility(op), self.signature.clone(), op.location());
        function.no_inline = op.attribute("no_inline").is_some();
        function.source_arguments = self.source_arguments.clone();
        function.source_results = self.source_results.clone();
        Ok(function)
    }
}

fn extensions(function: Operation, name: &str, types: &[std::rc::Rc<mlir::Type>], wanted: bool) -> Vec<Option<CoreOp>> {
    let dictionaries = function.attribute(name).and_then(|all| all.array()).filter(|_| wanted).unwrap_or_default();
    let extension = |at: usize| {
        let dictionary = dictionaries.get(at).filter(|_| matches!(types[at].kind, TypeKind::Integer(1..32)))?;
        let marks = [("llvm.signext", CoreOp::Sext), ("llvm.zeroext", CoreOp::Zext)];
        marks.into_iter().find(|(mark, _)| dictionary.entry(mark).is_some()).map(|(_, op)| op)
    };
    (0..types.len()).map(extension).collect()
}

pub fn name_of<'d>(op: Operation<'d>) -> Result<&'d str> {
    let name = op.attribute("sym_name").and_then(|name| name.text());
    name.filter(|name| !name.is_empty() && !name.contains(char::is_control))
        .ok_or_else(|| refuse(op, "its name must be UTF-8 text without control characters"))
}

pub fn visibility(op: Operation) -> Visibility {
    match op.attribute("sym_visibility").and_then(|visibility| visibility.text()) {
        None | Some("public") => Visibility::Public,
        Some(_) => Visibility::Private,
    }
}

fn is_defined(op: Operation) -> bool {
    op.attribute("initial_value").is_some() || op.regions().iter().any(|body| body.entry().is_some())
}
