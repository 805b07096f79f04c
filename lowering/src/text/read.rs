//! Reads a printed program back, also once it was edited or has passed through `mlir-opt`. It leaves a verified one.

use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use tdgen::Description;
use tdgen::model::{CoreOp, Datum, OpId, RegisterId, Type};

use super::{CAST, key, linkage, spelling};
use crate::ir::{
    Argument, Block, Edge, Function, Global, Inst, Kernel, Module, Passing, Place, Signature, Terminator, Value,
    Visibility,
};
use crate::mlir::{self, Attribute, Described, Operation, TypeKind};
use crate::{Program, Result, Stage};

/// The most bytes that a global's one repeated value may fill, unless it is zero.
const MAX_REPEATED_BYTES: u64 = 1 << 30;

/// What a printed program says about itself.
#[derive(Clone, Debug)]
pub struct Header {
    pub stage: Stage,
    pub target: Option<String>,
    /// Those that were on.
    pub features: Option<Vec<String>>,
    pub has_kernels: bool,
}

impl Header {
    /// `None` for input that is no printed stage.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Option<Header>> {
        // Ordinary input should not pay for a second parse. Bytecode holds names as plain text too.
        if !String::from_utf8_lossy(bytes).contains(key::STAGE) {
            return Ok(None);
        }
        pointing_at_text(bytes, |bytes| mlir::read(name, bytes, |document| Header::of(document.root())))
    }

    /// What `import` leaves fits any target, except that kernels are built for its subgroups.
    pub fn is_bound(&self) -> bool {
        self.stage > Stage::Import || self.has_kernels
    }

    fn of(module: Operation) -> Result<Option<Header>> {
        let text = |attribute: Attribute| attribute.text().map(str::to_owned);
        let stage = |attribute: Attribute| attribute.text()?.parse().ok().filter(|&stage| stage != Stage::Emit);
        let Some(stage) = attribute(module, key::STAGE, "the name of a stage before `emit`", stage)? else {
            return Ok(None);
        };
        let target = attribute(module, key::TARGET, "a string", text)?;
        let features = attribute(module, key::FEATURES, "an array of strings", |all| {
            all.array()?.into_iter().map(text).collect()
        })?;
        let has_kernels = module.children().any(|op| op.attribute(key::KERNEL).is_some());
        Ok(Some(Header { stage, target, features, has_kernels }))
    }
}

/// Reads a program as `stage` left it. Messages call it `name`.
pub fn read(description: &Description, name: &str, bytes: &[u8], stage: Stage) -> Result<Program> {
    let reader = Reader::new(description);
    pointing_at_text(bytes, |bytes| {
        Program::new(description, mlir::read(name, bytes, |document| reader.module(document.root()))?, stage)
    })
}

/// Prints a program, lets `change` work on it as MLIR, and reads it back.
pub fn edit(
    description: &Description,
    program: &Program,
    change: impl FnOnce(&mut mlir::Document) -> Result<()> + Send,
) -> Result<Program> {
    let (name, text) = (format!("<after {}>", program.stage), super::print(description, program));
    let reader = Reader::new(description);
    let module = mlir::read(&name, text.as_bytes(), |document| {
        change(document)?;
        reader.module(document.root())
    })?;
    Program::new(description, module, program.stage)
}

/// An op's location is its place in the first source, but a fault that an edit made lies in the printed text.
/// So after an error this reads the text again without the locations.
fn pointing_at_text<T>(bytes: &[u8], read: impl Fn(&[u8]) -> Result<T>) -> Result<T> {
    read(bytes).map_err(|error| {
        let Ok(text) = str::from_utf8(bytes) else { return error };
        let is_alias = |rest: &str| rest.trim_end().trim_start_matches(|c: char| c.is_ascii_digit()) == ")";
        let bare = |line| str::rsplit_once(line, " loc(#loc").filter(|cut| is_alias(cut.1)).map_or(line, |cut| cut.0);
        read(text.lines().map(bare).join("\n").as_bytes()).err().unwrap_or(error)
    })
}

/// An attribute that may be absent, but not of another kind.
pub(super) fn attribute<'d, T>(
    op: Operation<'d>,
    name: &str,
    wanted: &str,
    read: impl FnOnce(Attribute<'d>) -> Option<T>,
) -> Result<Option<T>> {
    let read = |attribute| read(attribute).ok_or_else(|| op.error(format!("`{name}` must be {wanted}")));
    op.attribute(name).map(read).transpose()
}

fn strings(all: Attribute) -> Option<Vec<String>> {
    all.array()?.iter().map(|text| text.text().map(str::to_owned)).collect()
}

fn symbol_name(op: Operation, key: &str) -> Result<Arc<str>> {
    let name = attribute(op, key, "a name in UTF-8", Attribute::text)?;
    Ok(name.ok_or_else(|| op.error(format!("`{}` needs the attribute `{key}`", op.name())))?.into())
}

fn visibility(op: Operation) -> Visibility {
    let is_hidden = op.attribute("sym_visibility").is_some_and(|visibility| visibility.text() != Some("public"));
    if is_hidden && op.attribute(key::PUBLIC).is_none() { Visibility::Private } else { Visibility::Public }
}

fn kernel(op: Operation) -> Result<Option<Kernel>> {
    let sizes = |sizes: Attribute| {
        let sizes = sizes.integers()?.into_iter().map(|size| u32::try_from(size).ok());
        sizes.collect::<Option<Vec<_>>>()?.try_into().ok()
    };
    let [block_size, grid_size] = [key::BLOCK_SIZE, key::GRID_SIZE].map(|key| attribute(op, key, "three sizes", sizes));
    let has_workspace = op.attribute(key::WORKSPACE).is_some();
    Ok(op.attribute(key::KERNEL).and(Some(Kernel { block_size: block_size?, grid_size: grid_size?, has_workspace })))
}

fn global(described: &Described, op: Operation) -> Result<Global> {
    let bytes = |ty: Attribute| match &ty.held_type()?.kind {
        TypeKind::MemRef(memref) if matches!(memref.element.kind, TypeKind::Integer(8)) => {
            *memref.shape.iter().exactly_one().ok()?
        }
        _ => None,
    };
    let contents = |value: Attribute| match value.elements()? {
        elements if elements.splat() == Some(0) => Some(Vec::new()),
        elements => (elements.count() <= MAX_REPEATED_BYTES).then(|| elements.iter().map(|byte| byte as u8).collect()),
    };
    let count = |name| attribute(op, name, "a number of bytes", |count| u64::try_from(count.integer()?).ok());
    let element = |ty: Attribute| described.ty(&*ty.held_type()?).ok().filter(|ty| !ty.is_vector());
    let shown = attribute(op, "type", "a `memref` of bytes with one dimension", bytes)?;
    Ok(Global {
        name: symbol_name(op, "sym_name")?,
        visibility: visibility(op),
        size: count(key::SIZE)?.or(shown).unwrap_or_default(),
        alignment: count("alignment")?.unwrap_or(1),
        constant: op.attribute("constant").is_some(),
        space: attribute(op, key::SPACE, "the name of an address space", |it| it.text()?.parse().ok())?
            .unwrap_or_default(),
        element: attribute(op, key::ELEMENT, "a scalar type", element)?.unwrap_or(Type::I8),
        contents: attribute(op, "initial_value", "dense bytes, up to 1 GiB", contents)?,
        relocations: linkage::relocations(op)?,
        linkage: linkage::read(op)?,
        location: op.location(),
    })
}

struct Reader<'a> {
    description: &'a Description,
    described: Described<'a>,
    registers: FxHashMap<&'a str, RegisterId>,
}

/// The names in one function's body.
#[derive(Default)]
struct Scope<'d> {
    blocks: FxHashMap<mlir::Block<'d>, Block>,
    values: FxHashMap<mlir::Value<'d>, Value>,
}

impl<'d> Scope<'d> {
    fn values<C: FromIterator<Value>>(&self, user: Operation, values: &[mlir::Value<'d>]) -> Result<C> {
        let find = |value| self.values.get(value).copied().ok_or_else(|| user.error("a callee can only be called"));
        values.iter().map(find).collect()
    }
}

impl<'a> Reader<'a> {
    fn new(description: &'a Description) -> Self {
        let registers = description.registers.iter().map(|(id, register)| (&*register.name, id)).collect();
        Reader { description, described: Described::new(description), registers }
    }

    fn module(&self, root: Operation) -> Result<Module> {
        let assembly = attribute(root, key::ASSEMBLY, "an array of strings", strings)?.unwrap_or_default();
        let has_line_table = root.attribute(key::LINE_TABLE).is_some();
        let mut module = Module { assembly, has_line_table, ..Module::default() };
        for op in root.children() {
            match op.name() {
                "func.func" => module.functions.push(self.function(op)?),
                "memref.global" => module.globals.push(global(&self.described, op)?),
                name => return Err(op.error(format!("a printed stage holds functions and globals, but no `{name}`"))),
            }
        }
        Ok(module)
    }

    fn ty(&self, op: Operation, ty: &mlir::Type) -> Result<Type> {
        self.described.ty(ty).map_err(|why| op.error(why))
    }

    fn function(&self, op: Operation) -> Result<Function> {
        let ports = |ty: Attribute| match &ty.held_type()?.kind {
            TypeKind::Function { inputs, results } => Some([inputs.clone(), results.clone()]),
            _ => None,
        };
        let own = attribute(op, "function_type", "a function type", ports)?.unwrap_or_default();
        let [parameters, results] = own.each_ref().map(|types| types.iter().map(|ty| self.ty(op, ty)).try_collect());
        let signature = Signature { parameters: parameters?, results: results?, passing: passing(op)? };
        let mut function = Function::new(symbol_name(op, "sym_name")?, visibility(op), signature, op.location());
        function.no_inline = op.attribute("no_inline").is_some();
        function.keeps_size = op.attribute(key::KEEPS_SIZE).is_some();
        let positions = |all: Attribute| all.integers()?.into_iter().map(|at| at.try_into().ok()).collect();
        function.unaliased = attribute(op, key::UNALIASED, "an array of positions", positions)?.unwrap_or_default();
        function.kernel = kernel(op)?;
        function.is_reentered = op.attribute(key::REENTERED).is_some();
        function.linkage = linkage::read(op)?;
        function.argument_names = attribute(op, key::NAMES, "an array of strings", strings)?.unwrap_or_default();
        let source = attribute(op, key::SOURCE, "a function type", ports)?.unwrap_or(own);
        [function.source_arguments, function.source_results] =
            source.map(|types| types.iter().map(|ty| self.argument(ty).unwrap_or(Argument::Opaque)).collect());
        op.regions().into_iter().try_for_each(|body| self.body(op, &body.blocks().collect_vec(), &mut function))?;
        Ok(function)
    }

    fn argument(&self, ty: &Rc<mlir::Type>) -> Option<Argument> {
        let TypeKind::MemRef(memref) = &ty.kind else { return self.described.ty(ty).ok().map(Argument::Value) };
        let (element, layout) = (self.described.ty(&memref.element).ok()?, memref.layout.as_ref()?);
        Some(match memref.shape.iter().copied().collect::<Option<_>>().filter(|_| layout.is_identity) {
            Some(shape) => Argument::Buffer { element, shape },
            None => {
                let (shape, strides) = (memref.shape.clone(), layout.strides.clone());
                Argument::Descriptor { element, shape, strides, offset: layout.offset }
            }
        })
    }

    fn body(&self, owner: Operation, blocks: &[mlir::Block], function: &mut Function) -> Result<()> {
        let scope = self.name_everything(owner, blocks, function)?;
        for block in blocks {
            let id = scope.blocks[block];
            let mut ops = block.operations().filter(|op| op.name() != CAST).collect_vec();
            let last = ops.pop().ok_or_else(|| owner.error("a block is empty"))?;
            function.blocks[id].insts = ops.into_iter().map(|op| self.inst(op, &scope, function)).try_collect()?;
            function.blocks[id].terminator = terminator(last, &scope)?;
            function.blocks[id].location = last.location();
        }
        Ok(())
    }

    /// A use may come before its definition in the text.
    fn name_everything<'d>(
        &self,
        owner: Operation,
        blocks: &[mlir::Block<'d>],
        function: &mut Function,
    ) -> Result<Scope<'d>> {
        let mut scope = Scope::default();
        for &block in blocks {
            let arguments = block.arguments();
            let types: Vec<Type> = arguments.iter().map(|argument| self.ty(owner, &argument.ty())).try_collect()?;
            let id = function.add_block(&types);
            scope.blocks.insert(block, id);
            scope.values.extend(arguments.into_iter().zip(function.blocks[id].parameters.iter().copied()));
            for op in block.operations().filter(|op| op.name() != CAST) {
                for result in op.results() {
                    scope.values.insert(result, function.values.push(self.ty(op, &result.ty())?));
                }
            }
        }
        Ok(scope)
    }

    fn inst<'d>(&self, op: Operation<'d>, scope: &Scope<'d>, function: &Function) -> Result<Inst> {
        let results: SmallVec<[Value; 1]> = scope.values(op, &op.results())?;
        let mut operands = op.operands();
        // A variadic op is printed as a call of a cast that names it.
        let cast = operands.first().and_then(|callee| callee.definition()).filter(|cast| cast.name() == CAST);
        let (name, holder) = match cast.and_then(|cast| Some((cast.attribute(key::OP)?.text()?, cast))) {
            Some(named) => (operands.remove(0), named).1,
            None => (op.name(), op),
        };
        let (id, immediates) = match (name, self.described.op(name)) {
            ("func.call" | "func.call_indirect", _) => self.call(op, &mut operands)?,
            // Upstream's passes make these three out of branches.
            ("arith.select", _) => (self.description.core(CoreOp::Select), SmallVec::new()),
            ("ub.poison", _) => (self.description.core(CoreOp::Poison), SmallVec::new()),
            ("arith.constant", _) => {
                let value = || op.attribute("value")?.constant(function.values[*results.first()?]);
                let value = value().ok_or_else(|| op.error("the constant is no number and no vector"))?;
                (self.description.core(CoreOp::Const), smallvec![value])
            }
            (_, Some(id)) => {
                let types = function.types(&scope.values::<Vec<_>>(op, &operands)?);
                (id, self.described.immediates(holder, id, &types, &function.types(&results))?)
            }
            (name, None) => return Err(op.error(format!("no loaded dialect has the op `{name}`"))),
        };
        let operands = scope.values(op, &operands)?;
        Ok(Inst { op: id, operands, immediates, results, places: self.places(op)?, location: op.location() })
    }

    /// Replaces a callee among the `operands` by the address that it was made of, if any.
    fn call<'d>(
        &self,
        op: Operation<'d>,
        operands: &mut SmallVec<[mlir::Value<'d>; 4]>,
    ) -> Result<(OpId, SmallVec<[Datum; 1]>)> {
        let passing: Datum = passing(op)?.into_iter().map(|code| code as i128).collect();
        let name = if op.name() == "func.call" {
            symbol_name(op, "callee")?
        } else {
            let cast = operands.remove(0).definition().filter(|cast| cast.name() == CAST);
            let cast = cast.ok_or_else(|| op.error(format!("the callee must come from a `{CAST}`")))?;
            if let [address] = cast.operands()[..] {
                operands.insert(0, address);
                return Ok((self.description.core(CoreOp::CallIndirect), smallvec![passing]));
            }
            symbol_name(cast, key::CALLEE)?
        };
        Ok((self.description.core(CoreOp::Call), smallvec![Datum::Text(name), passing]))
    }

    fn places(&self, op: Operation) -> Result<SmallVec<[Place; 3]>> {
        let text = attribute(op, key::PLACES, "a string", Attribute::text)?.unwrap_or_default();
        let place = |word: &str| {
            let place = self.registers.get(word).map(|&id| Place::Register(id)).or_else(|| spelling::parse_place(word));
            place.ok_or_else(|| op.error(format!("`{word}` is no register and no place on the stack")))
        };
        let words = text.split("->").flat_map(|side| side.split(',')).map(str::trim);
        words.filter(|word| !word.is_empty()).map(place).collect()
    }
}

fn passing(op: Operation) -> Result<Vec<Passing>> {
    let codes = |codes: Attribute| Passing::decode(&codes.integers()?);
    Ok(attribute(op, key::PASSING, "an array of the codes 0 to 3", codes)?.unwrap_or_default())
}

fn terminator<'d>(op: Operation<'d>, scope: &Scope<'d>) -> Result<Terminator> {
    let edge = |to: &mlir::Block<'d>, arguments: &[mlir::Value<'d>]| -> Result<Edge> {
        Ok(Edge { block: scope.blocks[to], arguments: scope.values(op, arguments)? })
    };
    Ok(match (op.name(), &op.successors()[..], &op.operand_groups()[..]) {
        ("cf.br", [to], _) => Terminator::Jump(edge(to, &op.operands())?),
        ("cf.cond_br", [yes, no], [condition, first, second]) => {
            Terminator::Branch(scope.values::<Vec<_>>(op, condition)?[0], [edge(yes, first)?, edge(no, second)?])
        }
        ("func.return", ..) => Terminator::Return(scope.values(op, &op.operands())?),
        ("ub.unreachable", ..) => Terminator::Unreachable,
        _ => return Err(op.error("a block must end in `cf.br`, `cf.cond_br`, `func.return` or `ub.unreachable`")),
    })
}
