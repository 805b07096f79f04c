//! Legality. An op is legal where selection succeeds on it alone, so the two can never disagree.

use std::sync::{PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Instruction, Selector};
use crate::graph::{Graph, Id, Site};
use crate::model::{CoreOp, Datum, Description, Immediate, ImmediateKind, OpId, Statics, Type};

/// No two of its bytes are equal, so no instruction has it as an immediate.
const AWKWARD_CONSTANT: i128 = 0x1357_9bdf_2468_ace1;

/// An op at some types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub op: OpId,
    /// Each operand's type, and its value if it must be that constant.
    pub operands: SmallVec<[(Type, Option<Datum>); 3]>,
    pub immediates: SmallVec<[Datum; 1]>,
    pub result: Option<Type>,
}

impl Use {
    /// A use with immediates that only the most general instruction takes.
    pub fn sample(description: &Description, op: OpId, statics: &Statics) -> Option<Use> {
        let signature = &description.ops[op].signature;
        let types: Vec<Type> = signature.ports().map(|port| port.ty.ty(description, statics)).collect::<Option<_>>()?;
        let (operands, results) = types.split_at(signature.operands.len());
        let lanes = |types: &[Type]| types.first().map_or(1, |ty| i128::from(ty.lanes));
        let sample = |immediate: &Immediate| match immediate.kind {
            ImmediateKind::Int(_) => {
                Some(Datum::Int(immediate.bounds(description, statics).map_or(1, |bounds| *bounds.end())))
            }
            ImmediateKind::List => {
                Some((0..lanes(results)).map(|lane| (3 + 5 * lane * lane) % (2 * lanes(operands))).collect())
            }
            ImmediateKind::Constant | ImmediateKind::Pool => {
                Datum::Int(AWKWARD_CONSTANT).as_constant(*results.first()?)
            }
            _ => Some(Datum::Text("symbol".into())),
        };
        let immediates: SmallVec<[Datum; 1]> = signature.immediates.iter().map(sample).collect::<Option<_>>()?;
        signature.bind(description, operands, &immediates, results)?;
        Some(Use {
            op,
            operands: operands.iter().map(|&ty| (ty, None)).collect(),
            immediates,
            result: results.first().copied(),
        })
    }
}

pub struct Coverage<'d> {
    pub selector: Selector<'d>,
    answers: RwLock<FxHashMap<Use, bool>>,
}

impl<'d> Coverage<'d> {
    /// The longest chain of rules that may lie between a legal op and its instructions.
    pub const MAX_RULE_CHAIN: usize = 12;

    /// How many nodes those rules may make of one op.
    pub const MAX_NODES: usize = 500;

    pub fn new(description: &'d Description) -> Coverage<'d> {
        Coverage { selector: Selector::new(description), answers: RwLock::default() }
    }

    pub fn is_legal(&self, used: &Use) -> bool {
        if let Some(&known) = self.answers.read().unwrap_or_else(PoisonError::into_inner).get(used) {
            return known;
        }
        let legal = self.can_select(used);
        self.answers.write().unwrap_or_else(PoisonError::into_inner).insert(used.clone(), legal);
        legal
    }

    fn can_select(&self, used: &Use) -> bool {
        let description = self.selector.description;
        let mut graph = Graph::new(&self.selector.rules, 8);
        let mut operand = |(key, (ty, constant)): (usize, &(Type, Option<Datum>))| match constant {
            Some(constant) => graph.add_constant(constant.clone(), *ty),
            None => match description.pointer_integer(*ty).filter(|_| ty.is_pointer() && description.marks_spaces()) {
                Some(integer) => {
                    let address = graph.add_opaque(key as u32, integer, None);
                    graph.add(description.core(CoreOp::PointerTo), &[address], &[], Some(*ty), None)
                }
                None => graph.add_opaque(key as u32, *ty, None),
            },
        };
        let operands: Vec<Id> = used.operands.iter().enumerate().map(&mut operand).collect();
        let site = (!description.ops[used.op].effects.is_pure()).then_some(Site(0));
        let root = graph.add(used.op, &operands, &used.immediates, used.result, site);
        for _ in 0..Coverage::MAX_RULE_CHAIN {
            let stuck = self.stuck_classes(&graph, operands.is_empty());
            if !stuck.contains(&graph.find(root)) {
                return true;
            }
            if graph.node_count() > Coverage::MAX_NODES || !graph.rewrite_once(&stuck) {
                break;
            }
        }
        false
    }

    /// The classes that no instructions compute from the opaque values.
    fn stuck_classes(&self, graph: &Graph<'d>, is_uniform: bool) -> Vec<Id> {
        let mut ways: Vec<(Id, SmallVec<[Id; 3]>)> = Vec::new();
        for class in graph.classes() {
            let is_given = graph.nodes(class).iter().any(|node| node.op().is_none());
            ways.extend(is_given.then(|| (class, SmallVec::new())));
            // An op must be legal whether or not the lanes of a wave agree on its operands.
            let is_general = |it: &Instruction| is_uniform || self.selector.shared_operands(graph, it).next().is_none();
            self.selector
                .candidates(graph, class, |it, _| ways.extend(is_general(&it).then_some((class, it.operands))));
        }
        ways.extend(graph.refinements().map(|(class, refined)| (class, SmallVec::from_slice(&[refined]))));
        let mut computed = FxHashSet::default();
        while let Some((class, _)) = ways.iter().find(|(class, needs)| {
            !computed.contains(class) && needs.iter().all(|&need| computed.contains(&graph.find(need)))
        }) {
            computed.insert(*class);
        }
        graph.classes().filter(|class| !computed.contains(class)).collect()
    }
}
