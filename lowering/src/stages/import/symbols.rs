//! The functions and globals of the module, and the C functions that imported code calls.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use tdgen::model::{AddressSpace, CoreOp, Type};

use super::{Context, globals, gpu, llvm, refuse};
use crate::Result;
use crate::ir::{Argument, Function, Global, Kernel, Module, Signature, Visibility};
use crate::mlir::{self, Operation, TypeKind};

/// A name, and the `gpu.module` in which it is looked up.
type Key<'d> = (Option<Operation<'d>>, &'d str);

/// Each `omp.private` and `omp.declare_reduction`, by its name.
pub type Recipes<'d> = FxHashMap<&'d str, Operation<'d>>;

#[derive(Default)]
pub struct Symbols<'d> {
    pub recipes: Recipes<'d>,
    declared: FxHashMap<Key<'d>, Symbol<'d>>,
    /// Each name in use, and the last number that was put after it.
    taken: FxHashMap<Arc<str>, u32>,
    library: IndexMap<String, Function>,
    made_globals: IndexMap<Arc<str>, Global>,
}

pub struct Symbol<'d> {
    pub op: Operation<'d>,
    /// Its own, with a number if an earlier `gpu.module` has the same.
    pub name: Arc<str>,
    pub space: AddressSpace,
    /// `None` for a global.
    pub interface: Option<Interface>,
}

/// How a function is called.
#[derive(Clone, Default)]
pub struct Interface {
    pub signature: Signature,
    pub kernel: Option<Kernel>,
    /// For each argument and result as the source declares them, the op that widens it to `i32`, if one does.
    pub argument_extensions: Vec<Option<CoreOp>>,
    pub result_extensions: Vec<Option<CoreOp>>,
    pub source_arguments: Vec<Argument>,
    pub source_results: Vec<Argument>,
}

impl<'d> Symbols<'d> {
    pub fn collect(context: &Context, ops: &[Operation<'d>]) -> Result<Self> {
        let mut symbols = Symbols::default();
        let mut repeated = Vec::new();
        for &op in ops {
            let (interface, space) = match op.name() {
                "gpu.func" if context.gpu.is_none() => return Err(refuse(op, gpu::module::NO_KERNELS)),
                "func.func" | "gpu.func" => (Some(Interface::of(context, op)?), AddressSpace::Generic),
                "memref.global" => (None, globals::space(context, op)?),
                "llvm.func" => (Some(llvm::symbols::interface(context, op)?), AddressSpace::Generic),
                "llvm.mlir.global" | "llvm.mlir.alias" => (None, llvm::symbols::space(context, op)?),
                _ if llvm::symbols::is_nameless(op) => continue,
                _ => return Err(refuse(op, "a module may hold only functions and globals")),
            };
            let name = name_of(op)?;
            let key = (context.gpu.and(gpu_module(op)), name);
            if symbols.declared.insert(key, Symbol { op, name: name.into(), space, interface }).is_some() {
                return Err(refuse(op, format!("another nested module also defines `@{name}`")));
            }
            repeated.extend(symbols.taken.insert(name.into(), 0).map(|_| key));
        }
        for key in repeated {
            let name = symbols.unused_name(key.1.into());
            symbols.declared.entry(key).and_modify(|symbol| symbol.name = name);
        }
        Ok(symbols)
    }

    fn unused_name(&mut self, stem: Arc<str>) -> Arc<str> {
        let mut name = stem.clone();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(stem.clone()).or_default();
            *number += 1;
            name = format!("{stem}_{number}").into();
        }
        self.taken.insert(name.clone(), 0);
        name
    }

    /// Adds a global that the source does not have, under its name or the next that is free.
    pub fn add_global(&mut self, global: Global) -> &Global {
        let name = self.unused_name(global.name.clone());
        self.made_globals.entry(name.clone()).or_insert(Global { name, ..global })
    }

    pub fn grow_global(&mut self, name: &str, size: u64) {
        self.made_globals.get_mut(name).into_iter().for_each(|global| global.size = global.size.max(size));
    }

    /// The symbol that the attribute of `op` names.
    pub fn referred(&self, op: Operation<'d>, attribute: &str) -> Result<&Symbol<'d>> {
        let found = key(op, attribute).and_then(|key| self.declared.get(&key).or(self.declared.get(&(None, key.1))));
        found.ok_or_else(|| refuse(op, "it names no function or global of this module"))
    }

    /// Declares a C function that `op` needs. False if the module declares it with other types.
    pub fn declare_library(&mut self, op: Operation, name: &str, signature: Signature) -> Result<bool> {
        let Some(symbol) = (&self.declared as &FxHashMap<Key, Symbol>).get(&(None, name)) else {
            let declaration = || {
                let mut function = Function::new(name.into(), Visibility::Private, signature, op.location());
                let sources = |types: &[Type]| types.iter().map(|&ty| Argument::Value(ty)).collect();
                function.source_arguments = sources(&function.signature.parameters);
                function.source_results = sources(&function.signature.results);
                function
            };
            self.library.entry(name.into()).or_insert_with(declaration);
            return Ok(true);
        };
        match &symbol.interface {
            Some(interface) if interface.signature == signature => Ok(true),
            Some(_) if !is_defined(symbol.op) => Ok(false),
            _ => Err(refuse(op, format!("it needs the C library's `{name}`, and this module has its own"))),
        }
    }

    /// Adds the library's functions and the globals that were made.
    pub fn add_made_to(self, module: &mut Module) {
        module.functions.extend(self.library.into_values());
        module.globals.extend(self.made_globals.into_values());
    }
}

impl Symbol<'_> {
    /// The op that gives its address.
    pub fn address_op(&self) -> CoreOp {
        let is_bound = visibility(self.op) == Visibility::Private || self.space != AddressSpace::Generic;
        let is_local = is_defined(self.op) && (is_bound || llvm::symbols::is_bound_locally(self.op));
        if llvm::symbols::is_thread_local(self.op) {
            return CoreOp::ThreadAddress;
        }
        if is_local || self.space == AddressSpace::Workgroup { CoreOp::Address } else { CoreOp::ExternAddress }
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
        if context.gpu.is_some() {
            interface.kernel = gpu::module::kernel(function)?;
        }
        if interface.kernel.is_some() {
            interface.receive_from_host().map_err(|reason| refuse(function, reason))?;
        }
        Ok(interface)
    }

    /// What the host passes to a kernel is global memory, unless its type says more.
    pub fn receive_from_host(&mut self) -> Result<(), &'static str> {
        for ty in &mut self.signature.parameters {
            match AddressSpace::of(*ty) {
                Some(AddressSpace::Generic) => *ty = AddressSpace::Global.pointer(),
                Some(AddressSpace::Workgroup | AddressSpace::Private) => {
                    return Err("the host cannot pass workgroup or private memory to a kernel");
                }
                _ => {}
            }
        }
        if self.signature.results.is_empty() { Ok(()) } else { Err("a kernel has no results") }
    }

    pub fn declare(&self, op: Operation, name: Arc<str>, on_gpu: bool) -> Function {
        let visibility = match self.kernel {
            Some(_) => Visibility::Public,
            None if on_gpu => Visibility::Private,
            None => visibility(op),
        };
        let mut function = Function::new(name, visibility, self.signature.clone(), op.location());
        function.kernel = self.kernel;
        function.no_inline = op.attribute("no_inline").is_some();
        if op.dialect() == "llvm" && !on_gpu {
            function.no_inline |= llvm::symbols::forbids_inlining(op);
            function.linkage = llvm::symbols::linkage(op);
        }
        function.source_arguments = self.source_arguments.clone();
        function.source_results = self.source_results.clone();
        let entry = op.regions().first().and_then(|body| body.entry()).filter(|_| self.kernel.is_some());
        let arguments = entry.into_iter().flat_map(|entry| entry.arguments()).take(self.source_arguments.len());
        function.argument_names = arguments.map(|argument| argument.name().unwrap_or_default()).collect();
        function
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
    match name.filter(|name| !name.is_empty() && !name.contains('\0')) {
        Some(name) if name.starts_with('\u{1}') && op.dialect() == "llvm" => {
            Err(refuse(op, "its name starts with `\\01`, which no ELF target needs"))
        }
        Some(name) => Ok(name),
        None => Err(refuse(op, "its name must be UTF-8 text, not empty and without a NUL")),
    }
}

pub fn visibility(op: Operation) -> Visibility {
    match op.attribute("sym_visibility").and_then(|visibility| visibility.text()) {
        _ if llvm::symbols::is_private(op) => Visibility::Private,
        None | Some("public") => Visibility::Public,
        Some(_) => Visibility::Private,
    }
}

fn gpu_module(op: Operation) -> Option<Operation> {
    std::iter::successors(op.parent(), |op| op.parent()).find(|op| op.name() == "gpu.module")
}

/// What the attribute of `op` names.
pub fn key<'d>(op: Operation<'d>, attribute: &str) -> Option<Key<'d>> {
    op.attribute(attribute)?.text().map(|name| (gpu_module(op), name))
}

pub fn is_defined(op: Operation) -> bool {
    let has_value = op.attribute("initial_value").or(op.attribute("value")).is_some();
    (has_value || op.regions().iter().any(|body| body.entry().is_some())) && !llvm::symbols::is_copy(op)
}
