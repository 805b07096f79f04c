//! Functions, blocks and instructions.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{CoreOp, Datum, OpId, Statics, Type, few, few_cloned};

use super::{Argument, Kernel, Linkage, Location, Place, Signature, Visibility};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "%");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "^bb");

impl Block {
    /// No edge leads to it, and its parameters are the function's.
    pub const ENTRY: Block = Block(0);
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Arc<str>,
    pub visibility: Visibility,
    pub linkage: Linkage,
    pub no_inline: bool,
    /// Whether one of its calls may return again, as that of `setjmp` does. It is then never inlined.
    pub is_reentered: bool,
    /// No pass makes it longer to make it faster.
    pub keeps_size: bool,
    /// The positions of the pointer parameters whose memory, if it is written, a call reaches through no other.
    /// `simplify` empties it.
    pub unaliased: Vec<usize>,
    pub kernel: Option<Kernel>,
    pub signature: Signature,
    pub source_arguments: Vec<Argument>,
    pub source_results: Vec<Argument>,
    /// For a kernel, what the source calls each of its arguments. Any may be empty or missing.
    pub argument_names: Vec<String>,
    /// In the order of their code. Empty when another module defines the function.
    pub blocks: PrimaryMap<Block, BlockData>,
    pub values: PrimaryMap<Value, Type>,
    pub location: Location,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub parameters: Vec<Value>,
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
    /// The terminator's.
    pub location: Location,
}

#[derive(Debug)]
pub struct Inst {
    pub op: OpId,
    pub operands: SmallVec<[Value; 3]>,
    pub immediates: SmallVec<[Datum; 1]>,
    pub results: SmallVec<[Value; 1]>,
    /// Empty until `allocate`. Then where each operand is read, followed by where each result is written.
    /// A `move` has neither, and holds its source and its target.
    pub places: SmallVec<[Place; 3]>,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub block: Block,
    pub arguments: Vec<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    Jump(Edge),
    /// Takes the first edge if the `i1` is true. After `select`, the block's last instruction is a branch that gives it.
    Branch(Value, [Edge; 2]),
    Return(Vec<Value>),
    #[default]
    Unreachable,
}

impl Clone for Inst {
    fn clone(&self) -> Inst {
        Inst {
            op: self.op,
            operands: few_cloned(&self.operands),
            immediates: few_cloned(&self.immediates),
            results: few_cloned(&self.results),
            places: few_cloned(&self.places),
            location: self.location.clone(),
        }
    }
}

impl Edge {
    pub fn to(block: Block) -> Edge {
        Edge { block, arguments: Vec::new() }
    }
}

impl Terminator {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Terminator::Jump(edge) => std::slice::from_ref(edge),
            Terminator::Branch(_, edges) => edges,
            Terminator::Return(_) | Terminator::Unreachable => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Terminator::Jump(edge) => std::slice::from_mut(edge),
            Terminator::Branch(_, edges) => edges,
            Terminator::Return(_) | Terminator::Unreachable => &mut [],
        }
    }

    /// Every value that it reads: the condition or the results first, then the arguments of each edge.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        let own = match self {
            Terminator::Branch(condition, _) => std::slice::from_ref(condition),
            Terminator::Return(values) => values,
            Terminator::Jump(_) | Terminator::Unreachable => &[],
        };
        own.iter().chain(self.edges().iter().flat_map(|edge| &edge.arguments)).copied()
    }

    /// In the order of `uses`.
    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (own, edges): (&mut [Value], &mut [Edge]) = match self {
            Terminator::Jump(edge) => (&mut [], std::slice::from_mut(edge)),
            Terminator::Branch(condition, edges) => (std::slice::from_mut(condition), edges),
            Terminator::Return(values) => (values, &mut []),
            Terminator::Unreachable => (&mut [], &mut []),
        };
        own.iter_mut().chain(edges.iter_mut().flat_map(|edge| &mut edge.arguments))
    }
}

impl BlockData {
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.insts.iter().flat_map(|inst| inst.operands.iter().copied()).chain(self.terminator.uses())
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.insts.iter_mut().flat_map(|inst| &mut inst.operands).chain(self.terminator.uses_mut())
    }

    /// Renames every value, where it is defined and where it is used.
    pub fn rename_values(&mut self, mut rename: impl FnMut(Value) -> Value) {
        let results = self.insts.iter_mut().flat_map(|inst| &mut inst.results);
        self.parameters.iter_mut().chain(results).for_each(|value| *value = rename(*value));
        self.uses_mut().for_each(|value| *value = rename(*value));
    }

    /// In finalized code, whether it returns by jumping to the function that its last instruction calls.
    pub fn ends_in_tail_call(&self, description: &Description) -> bool {
        let is_call = |inst: &Inst| inst.is_call(description) && !description.is(inst.op, CoreOp::Assembly);
        matches!(self.terminator, Terminator::Return(_)) && self.insts.last().is_some_and(is_call)
    }

    pub fn without_insts(&self) -> BlockData {
        let BlockData { parameters, terminator, location, .. } = self;
        BlockData {
            parameters: parameters.clone(),
            insts: Vec::new(),
            terminator: terminator.clone(),
            location: location.clone(),
        }
    }

    /// The parameters, then the results of each instruction.
    pub fn definitions(&self) -> impl Iterator<Item = Value> {
        self.parameters.iter().chain(self.insts.iter().flat_map(|inst| &inst.results)).copied()
    }
}

impl Function {
    /// A declaration, until it is given blocks.
    pub fn new(name: Arc<str>, visibility: Visibility, signature: Signature, location: Location) -> Function {
        Function {
            name,
            visibility,
            linkage: Linkage::default(),
            no_inline: false,
            is_reentered: false,
            keeps_size: false,
            unaliased: Vec::new(),
            kernel: None,
            signature,
            source_arguments: Vec::new(),
            source_results: Vec::new(),
            argument_names: Vec::new(),
            blocks: PrimaryMap::new(),
            values: PrimaryMap::new(),
            location,
        }
    }

    /// The same function and values, for a pass that builds the blocks anew.
    pub fn without_blocks(&self) -> Function {
        Function {
            linkage: self.linkage.clone(),
            no_inline: self.no_inline,
            is_reentered: self.is_reentered,
            keeps_size: self.keeps_size,
            unaliased: self.unaliased.clone(),
            kernel: self.kernel,
            source_arguments: self.source_arguments.clone(),
            source_results: self.source_results.clone(),
            argument_names: self.argument_names.clone(),
            values: self.values.clone(),
            ..Function::new(self.name.clone(), self.visibility, self.signature.clone(), self.location.clone())
        }
    }

    pub fn is_declaration(&self) -> bool {
        self.blocks.is_empty()
    }

    /// The position of its workspace among the `source_arguments`, and the bytes of it.
    pub fn workspace(&self) -> Option<(usize, u64)> {
        match self.source_arguments.split_last().filter(|_| self.kernel.is_some_and(|it| it.has_workspace))? {
            (Argument::Buffer { element, shape }, given) => {
                Some((given.len(), shape.iter().copied().fold(element.bytes().into(), u64::saturating_mul)))
            }
            _ => None,
        }
    }

    pub fn types(&self, values: &[Value]) -> SmallVec<[Type; 3]> {
        few(values.iter().map(|&value| self.values[value]))
    }

    /// An entry for each value. A map that has to grow to that takes several times as long.
    pub fn value_map<T: Clone + Default>(&self) -> SecondaryMap<Value, T> {
        let mut map = SecondaryMap::new();
        map.resize(self.values.len());
        map
    }

    pub fn add_block(&mut self, parameters: &[Type]) -> Block {
        let parameters = parameters.iter().map(|&ty| self.values.push(ty)).collect();
        self.blocks.push(BlockData { parameters, ..BlockData::default() })
    }

    /// An instruction with new result values, not yet in any block.
    pub fn make_inst(
        &mut self,
        op: OpId,
        operands: &[Value],
        immediates: &[Datum],
        results: &[Type],
        location: &Location,
    ) -> Inst {
        Inst {
            op,
            operands: few_cloned(operands),
            immediates: few_cloned(immediates),
            results: few(results.iter().map(|&ty| self.values.push(ty))),
            places: SmallVec::new(),
            location: location.clone(),
        }
    }

    /// The type arguments and immediates of `inst`, unless it breaks its op's signature.
    pub fn bind(&self, description: &Description, inst: &Inst) -> Option<Statics> {
        let signature = &description.ops[inst.op].signature;
        signature.bind(description, &self.types(&inst.operands), &inst.immediates, &self.types(&inst.results))
    }

    /// The same for an instruction that is known to be well formed, so that its guards need not run.
    pub fn variables_of(&self, description: &Description, inst: &Inst) -> Option<Statics> {
        let signature = &description.ops[inst.op].signature;
        signature.assign(description, &self.types(&inst.operands), &inst.immediates, &self.types(&inst.results))
    }

    /// For a message: "`core.zext` from `i8` to `i32`".
    pub fn describe(&self, description: &Description, inst: &Inst) -> String {
        let names =
            |values: &[Value]| itertools::join(self.types(values).iter().map(|&ty| description.type_name(ty)), ", ");
        let types = [("from", names(&inst.operands)), ("to", names(&inst.results))];
        let types =
            types.iter().filter(|(_, names)| !names.is_empty()).map(|(word, names)| format!(" {word} `{names}`"));
        format!("`{}`{}", description.op_name(inst.op), types.collect::<String>())
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.values().flat_map(|block| &block.insts)
    }

    pub fn use_counts(&self) -> SecondaryMap<Value, u32> {
        let mut uses = self.value_map();
        self.blocks.values().flat_map(BlockData::uses).for_each(|value| uses[value] += 1);
        uses
    }

    /// How many edges enter each block.
    pub fn entry_counts(&self) -> SecondaryMap<Block, u32> {
        let mut entries = SecondaryMap::with_capacity(self.blocks.len());
        self.blocks.values().flat_map(|block| block.terminator.edges()).for_each(|edge| entries[edge.block] += 1);
        entries
    }

    /// A replacement may have been replaced in turn.
    pub fn forward_uses(&mut self, replaced: &SecondaryMap<Value, Option<Value>>) {
        self.replace_uses(|value| std::iter::successors(Some(value), |&it| replaced[it]).last().unwrap_or(value));
    }

    pub fn replace_uses(&mut self, mut replacement: impl FnMut(Value) -> Value) {
        self.blocks.values_mut().flat_map(BlockData::uses_mut).for_each(|value| *value = replacement(*value));
    }
}
