//! Finds a function's variables, those that each pointer may point into, and a type for the elements of each.

use cranelift_entity::SecondaryMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{AddressSpace, CoreOp, Datum, Type};
use tdgen::selection::Use;

use crate::ir::{Block, Function, Global, Inst, Location, Value};
use crate::stages::legalize::legalizer::Tables;
use crate::{Error, Result};

pub(in crate::stages::legalize) type Globals<'m> = FxHashMap<&'m str, &'m Global>;

/// How many variables one pointer may choose between. An access through it is repeated for each.
const MAX_TARGETS: usize = 64;

#[derive(Clone)]
pub(super) struct Variable {
    pub value: Value,
    /// What gives `value`, unless it is a parameter.
    pub definition: Option<Inst>,
    pub space: AddressSpace,
    pub element: Type,
    /// Whether work items may write different parts of one element, so that each access to a part must be atomic.
    pub is_contended: bool,
}

pub(super) struct Variables {
    pub all: Vec<Variable>,
    /// The numbers of the variables that each pointer may point into, rising.
    pub targets: SecondaryMap<Value, SmallVec<[usize; 2]>>,
}

/// What one instruction does to a variable.
#[derive(Clone, Copy)]
struct Access {
    op: CoreOp,
    lane: Type,
}

/// The type that an access reads or writes.
pub(super) fn accessed_type(function: &Function, access: &Inst) -> Option<Type> {
    access.results.first().or(access.operands.get(1)).map(|&value| function.values[value])
}

impl Variables {
    pub fn new(tables: &Tables, globals: &Globals, function: &mut Function) -> Result<Variables> {
        let description = tables.description();
        let mut variables = Variables { all: Vec::new(), targets: SecondaryMap::new() };
        variables.find(description, globals, function)?;
        variables.trace(description, function)?;
        let mut accesses = vec![Vec::new(); variables.all.len()];
        for inst in function.insts() {
            let op = description.ops[inst.op].core.filter(|op| op.is_access());
            let Some((op, ty)) = op.zip(accessed_type(function, inst)) else { continue };
            let access = Access { op, lane: ty.lane() };
            variables.targets[inst.operands[0]].iter().for_each(|&number| accesses[number].push(access));
        }
        variables.all.iter_mut().zip(accesses).for_each(|(variable, it)| variable.choose_element(tables, &it));
        Ok(variables)
    }

    fn find(&mut self, description: &Description, globals: &Globals, function: &mut Function) -> Result<()> {
        for &parameter in &function.blocks[Block::ENTRY].parameters {
            match AddressSpace::of(function.values[parameter]) {
                None => {}
                Some(space @ AddressSpace::Global) => self.targets[parameter] = self.add(parameter, None, space),
                Some(space) => {
                    let message = format!("a buffer argument must be in global memory, but one is in {space} memory");
                    return Err(Error::new(&function.location, message));
                }
            }
        }
        let mut named = FxHashMap::default();
        for inst in function.blocks.values().flat_map(|block| &block.insts) {
            let name = inst.immediates.first().and_then(Datum::text);
            let space = match (description.ops[inst.op].core, name) {
                (Some(CoreOp::Slot), _) => AddressSpace::Private,
                (Some(CoreOp::Address | CoreOp::ExternAddress), Some(name)) => {
                    space_of(globals.get(&**name).copied(), name, &inst.location)?
                }
                _ => continue,
            };
            let mut add = || {
                let value = function.values.push(space.pointer());
                let op = if name.is_some() { description.core(CoreOp::Address) } else { inst.op };
                self.add(value, Some(Inst { op, results: [value].into(), ..inst.clone() }), space)
            };
            let targets = match name {
                Some(name) => named.entry(name).or_insert_with(add).clone(),
                None => add(),
            };
            self.targets[inst.results[0]] = targets;
        }
        Ok(())
    }

    fn add(&mut self, value: Value, definition: Option<Inst>, space: AddressSpace) -> SmallVec<[usize; 2]> {
        self.all.push(Variable { value, definition, space, element: Type::I32, is_contended: false });
        SmallVec::from_slice(&[self.all.len() - 1])
    }

    fn trace(&mut self, description: &Description, function: &Function) -> Result<()> {
        let mut flows = SecondaryMap::<Value, Vec<Value>>::new();
        for block in function.blocks.values() {
            let computed =
                block.insts.iter().filter(|inst| !description.ops[inst.op].core.is_some_and(CoreOp::is_access));
            let computed = computed.flat_map(|inst| inst.operands.iter().cartesian_product(&inst.results));
            let edges = block.terminator.edges().iter();
            let passed = edges.flat_map(|edge| edge.arguments.iter().zip(&function.blocks[edge.block].parameters));
            for (&from, &to) in computed.chain(passed) {
                flows[from]
                    .extend((function.values[from].is_pointer() && function.values[to].is_pointer()).then_some(to));
            }
        }
        let mut pending: Vec<(Value, usize)> =
            self.targets.iter().filter_map(|(value, targets)| Some((value, *targets.first()?))).collect();
        while let Some((from, number)) = pending.pop() {
            for &to in &flows[from] {
                let Err(at) = self.targets[to].binary_search(&number) else { continue };
                self.targets[to].insert(at, number);
                pending.push((to, number));
                if self.targets[to].len() > MAX_TARGETS {
                    let message = format!("a logical pointer may choose between {MAX_TARGETS} variables at most");
                    return Err(Error::new(&function.location, message));
                }
            }
        }
        Ok(())
    }
}

fn space_of(global: Option<&Global>, name: &str, location: &Location) -> Result<AddressSpace> {
    match global.filter(|global| global.contents.is_some()) {
        Some(global) if global.constant => Ok(AddressSpace::Constant),
        Some(global) if global.space == AddressSpace::Workgroup => Ok(global.space),
        _ => {
            let message =
                format!("on this target a global is a defined constant or workgroup memory, but `{name}` is not");
            Err(Error::new(location, message).with_note("pass it as an argument"))
        }
    }
}

impl Variable {
    /// That of the widest atomic access, or else the narrowest lane, or a 32-bit word if the target cannot load that.
    fn choose_element(&mut self, tables: &Tables, accesses: &[Access]) {
        let lanes = || accesses.iter().map(|access| access.lane);
        let atomic = accesses.iter().filter(|access| access.op.is_atomic()).map(|access| access.lane);
        let Some(narrowest) = lanes().map(Type::bits).min() else { return };
        let wanted = atomic.max_by_key(|lane| lane.bits()).or(lanes().all_equal_value().ok());
        let integer = Type::int(narrowest.min(64));
        let load = tables.description().core(CoreOp::Load);
        let can_load = |&ty: &Type| {
            let operands = SmallVec::from_elem((self.space.pointer(), None), 1);
            tables.is_legal(&Use { op: load, operands, immediates: SmallVec::new(), result: Some(ty) })
        };
        self.element = wanted.into_iter().chain(integer).find(can_load).unwrap_or(Type::I32);
        let writes_part = |access: &Access| {
            !matches!(access.op, CoreOp::Load | CoreOp::VolatileLoad) && access.lane.bits() < self.element.bits()
        };
        let is_written = accesses.iter().any(|access| writes_part(access) || access.op.is_atomic());
        self.is_contended = is_written && self.space != AddressSpace::Private;
        // The last element is accessed whole.
        let size = self.definition.iter_mut().flat_map(|inst| inst.immediates.first_mut()).next();
        if let Some(Datum::Int(size)) = size {
            *size = (*size as u128).next_multiple_of(self.element.bytes().into()) as i128;
        }
    }
}
