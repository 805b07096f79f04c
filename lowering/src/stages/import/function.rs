//! Walks one function: keeps what each MLIR value has become, and sends each op to the code that knows it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::model::{CoreOp, Type};

use super::builder::Builder;
use super::symbols::{Interface, Symbols, is_defined};
use super::types::Types;
use super::{Context, refuse};
use crate::Result;
use crate::ir::{Function, Value};
use crate::mlir::{self, Attribute, Operation, TypeKind};

/// What stands for one or more MLIR values, in the order of `Context::parts`.
pub type Parts = SmallVec<[Value; 4]>;

/// In a list of static sizes, positions or bounds: the next dynamic operand gives this one.
const DYNAMIC: i128 = i64::MIN as i128;

/// MLIR has verified the function, so each op has the operands and regions that its definition promises.
pub struct Importer<'a, 'd> {
    pub context: &'a Context<'a>,
    pub symbols: &'a mut Symbols<'d>,
    pub code: Builder<'a>,
    pub interface: Interface,
    /// Whether the op being read may run more than once in a call.
    pub repeats: bool,
    /// The global through which work items exchange values, once there is one.
    pub exchange_area: Option<std::sync::Arc<str>>,
    /// Set in a function that reads variadic arguments.
    pub saved_arguments: Option<super::llvm::SavedArguments>,
    pub omp: super::omp::State<'d>,
    /// How many ops have been read in the regions of described ops, each of which may be read many times.
    pub region_ops: usize,
    values: FxHashMap<mlir::Value<'d>, Parts>,
}

impl<'a, 'd> Importer<'a, 'd> {
    pub fn import(context: &'a Context<'a>, symbols: &'a mut Symbols<'d>, op: Operation<'d>) -> Result<Function> {
        let symbol = symbols.referred(op, "sym_name")?;
        let interface = symbol.interface.clone().unwrap_or_default();
        let declaration = interface.declare(op, symbol.name.clone(), context.gpu.is_some());
        let body = op.regions()[0];
        let Some(entry) = body.entry().filter(|_| is_defined(op)) else { return Ok(declaration) };
        // What comes as LLVM IR has been unrolled as far as its producer saw fit.
        let declaration = Function { keeps_size: op.dialect() == "llvm", ..declaration };
        let code = Builder::new(context.description, declaration, context.gpu.is_some());
        let values = FxHashMap::default();
        let mut importer = Importer {
            context,
            symbols,
            code,
            interface,
            repeats: false,
            exchange_area: None,
            omp: Default::default(),
            saved_arguments: None,
            region_ops: 0,
            values,
        };
        let (parameters, arguments) = (importer.code.parameters(), entry.arguments());
        let (arguments, attributions) = arguments.split_at(importer.interface.source_arguments.len());
        match op.dialect() {
            "llvm" => importer.llvm_entry(op, arguments)?,
            _ => importer.receive(arguments, &parameters, &[]),
        }
        importer.attributions(op, attributions)?;
        importer.open_openmp(op)?;
        importer.region(body, None)?;
        importer.close_openmp(op)?;
        let unaliased = importer.unaliased(op, arguments, &parameters);
        Ok(Function { unaliased, ..importer.code.finish() })
    }

    /// A memref is read and written through the second of its two pointers.
    fn unaliased(&self, op: Operation, arguments: &[mlir::Value<'d>], parameters: &[Value]) -> Vec<usize> {
        let dictionaries = op.attribute("arg_attrs").and_then(|all| all.array()).unwrap_or_default();
        let marked = arguments.iter().zip(dictionaries).filter(|(_, it)| it.entry("llvm.noalias").is_some());
        let pointers =
            marked.filter_map(|(argument, _)| match (&argument.ty().kind, &self.values.get(argument)?[..]) {
                (TypeKind::MemRef(_), &[_, pointer, ..]) | (_, &[pointer]) => Some(pointer),
                _ => None,
            });
        pointers.filter_map(|pointer| parameters.iter().position(|&it| it == pointer)).collect()
    }

    /// Reads all of a block but its terminator, which it gives back.
    pub fn block_body(&mut self, block: mlir::Block<'d>) -> Result<Operation<'d>> {
        let mut ops: Vec<Operation> = block.operations().collect();
        let last = ops.pop().ok_or_else(|| crate::Error::new(&self.code.location, "a block has no terminator"))?;
        self.read_ops(&ops)?;
        self.code.location = last.location();
        Ok(last)
    }

    pub fn read_ops(&mut self, ops: &[Operation<'d>]) -> Result<()> {
        match self.omp.needs_guards() {
            true => self.guarded_ops(ops),
            false => ops.iter().try_for_each(|&op| self.read_op(op)),
        }
    }

    pub fn read_op(&mut self, op: Operation<'d>) -> Result<()> {
        self.code.location = op.location();
        if let [result] = op.results()[..] {
            self.name_after(result);
        }
        match op.dialect() {
            "omp" => self.omp_op(op),
            _ if self.omp_query(op)? => Ok(()),
            _ => self.operation(op),
        }
    }

    /// Puts the name of `value` into the location, on a target whose output can name values. A number is no name.
    pub fn name_after(&mut self, value: mlir::Value) {
        if self.context.description.values().is_some() {
            let name = value.name().filter(|name| !name.bytes().all(|byte| byte.is_ascii_digit()));
            self.code.location.name = name.map(std::sync::Arc::new);
        }
    }

    fn operation(&mut self, op: Operation<'d>) -> Result<()> {
        self.part_types(op, &op.results())?;
        match op.name() {
            "memref.load" | "memref.store" | "vector.load" | "vector.store"
                if !self.code.is_volatile && op.attribute("rappel.volatile").is_some() =>
            {
                self.code.is_volatile = true;
                self.operation(op)?;
                self.code.is_volatile = false;
            }
            "arith.select" if self.is_compound(op.results()[0]) => self.select_parts(op),
            name if name.starts_with("llvm.") => self.llvm_op(op)?,
            name if let Some(candidates) = self.context.bindings.of(name) => return self.bound_op(op, candidates),
            name if let Some(id) = self.context.described.op(name) => return self.described_op(op, id),
            "arith.constant" | "index.constant" | "index.bool.constant" => self.constant(op)?,
            "index.sizeof" => {
                let bits = self.code.index(Type::I64.bits());
                self.define_results(op, &[bits]);
            }
            "ub.poison" => {
                let types = self.part_types(op, &op.results())?;
                let parts: Parts = types.iter().map(|&ty| self.code.poison(ty)).collect();
                self.define_results(op, &parts);
            }
            "math.ipowi" | "math.fpowi" => self.power(op),
            "cf.assert" => self.assert(op),
            "vector.print" => self.print(op)?,
            _ => match op.dialect() {
                "func" => self.func_op(op)?,
                "gpu" => self.gpu_op(op)?,
                "scf" => self.structured_op(op)?,
                "memref" => self.memref_op(op)?,
                "vector" => self.vector_op(op, None)?,
                _ => return Err(self.unknown(op)),
            },
        }
        Ok(())
    }

    pub fn unknown(&self, op: Operation) -> crate::Error {
        let dialect = op.dialect();
        let is_described = self.context.description.dialects.values().any(|known| known.name == dialect);
        match dialect {
            _ if is_described => refuse(op, format!("`{dialect}` has no such op")),
            "arith" | "math" | "index" | "cf" | "scf" | "affine" | "memref" | "vector" | "ub" | "func" | "linalg"
            | "tensor" | "bufferization" | "gpu" | "llvm" | "builtin" => refuse(op, "the op is not supported"),
            _ => refuse(op, format!("the dialect `{dialect}` is neither imported from upstream nor described")),
        }
    }

    fn constant(&mut self, op: Operation<'d>) -> Result<()> {
        let ty = self.result_type(op)?;
        let datum = op.attribute("value").and_then(|value| value.constant(ty));
        let value = self.code.constant(ty, datum.ok_or_else(|| refuse(op, "the data of its value is missing"))?);
        self.define_results(op, &[value]);
        Ok(())
    }

    fn is_compound(&self, value: mlir::Value) -> bool {
        matches!(value.ty().kind, TypeKind::MemRef(_) | TypeKind::UnrankedMemRef { .. } | TypeKind::Function { .. })
    }

    fn select_parts(&mut self, op: Operation<'d>) {
        let operands = op.operands();
        let (condition, yes, no) = (self.value(operands[0]), self.parts(operands[1]), self.parts(operands[2]));
        let parts: Parts = yes.iter().zip(&no).map(|(&yes, &no)| self.code.select(condition, yes, no)).collect();
        self.define_results(op, &parts);
    }

    /// The message is lost, but the trap has the assertion's location.
    fn assert(&mut self, op: Operation<'d>) {
        let holds = self.value(op.operands()[0]);
        let (passed, failed) = (self.code.new_block(&[]), self.code.new_block(&[]));
        self.code.branch(holds, (passed, &[]), (failed, &[]));
        self.code.enter(failed);
        self.code.effect(CoreOp::Trap, &[]);
        self.code.terminate(crate::ir::Terminator::Unreachable);
        self.code.enter(passed);
    }

    /// A value is read after its definition, because blocks are read after those that dominate them.
    pub fn parts(&self, value: mlir::Value<'d>) -> Parts {
        self.values[&value].clone()
    }

    /// For a type of one part.
    pub fn value(&self, value: mlir::Value<'d>) -> Value {
        self.values[&value][0]
    }

    pub fn flattened(&self, values: &[mlir::Value<'d>]) -> Parts {
        values.iter().flat_map(|value| self.values[value].iter().copied()).collect()
    }

    /// The types of the parts of `values`. One that has none is the fault of `op`.
    pub fn part_types(&self, op: Operation, values: &[mlir::Value]) -> Result<Types> {
        values.iter().try_fold(Types::new(), |mut all, value| {
            all.extend(self.context.parts(&value.ty()).map_err(|reason| refuse(op, reason))?);
            Ok(all)
        })
    }

    pub fn result_type(&self, op: Operation) -> Result<Type> {
        self.context.leaf_type(&op.results()[0].ty()).map_err(|reason| refuse(op, reason))
    }

    /// Deals `parts` out to `values`, whose types are known to have parts.
    pub fn define(&mut self, values: &[mlir::Value<'d>], parts: &[Value]) {
        if let [value] = values {
            self.values.insert(*value, parts.into());
            return;
        }
        let mut parts = parts.iter().copied();
        for &value in values {
            let count = self.context.parts(&value.ty()).map_or(0, |types| types.len());
            self.values.insert(value, parts.by_ref().take(count).collect());
        }
    }

    pub fn define_results(&mut self, op: Operation<'d>, parts: &[Value]) {
        self.define(&op.results(), parts);
    }

    /// The indices that the attribute lists, with each dynamic one taken from `operands`.
    pub fn mixed_indices(&mut self, op: Operation, attribute: &str, operands: &[mlir::Value<'d>]) -> Vec<Value> {
        let mut operands = self.flattened(operands).into_iter();
        let mut index = |number| if number == DYNAMIC { operands.next() } else { Some(self.code.index(number)) };
        integers(op, attribute).into_iter().filter_map(&mut index).collect()
    }
}

/// Empty if the attribute is absent.
pub fn integers(op: Operation, attribute: &str) -> Vec<i128> {
    op.attribute(attribute).and_then(Attribute::integers).unwrap_or_default()
}
