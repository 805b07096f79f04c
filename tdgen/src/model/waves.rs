//! What a target states whose work items run as the lanes of a wave: how values span registers, which results arrive
//! late, and which instructions must keep their distance.

use serde::{Deserialize, Serialize};

use super::{Datum, Description, Expr, FeatureSet, Op, RegisterClassId, RegisterId, Statics, Type};

/// One bit for each of `Description::kinds`. Ops state their kinds, and the tables below name them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kinds(pub u64);

impl Kinds {
    pub fn meets(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }
}

/// `counter NAME { ... }` counts accesses that are under way. Each field is a `let` of the same name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counter {
    pub requires: FeatureSet,
    /// These finish in the order in which they started.
    pub ordered: Kinds,
    /// These finish in any order.
    pub unordered: Kinds,
    /// The largest count that a wait can name. It waits for nothing.
    pub largest: u32,
    /// These start only when the counter is at zero.
    pub awaited_by: Kinds,
}

impl Counter {
    pub fn counts(&self, kinds: Kinds) -> bool {
        kinds.meets(self.ordered) || kinds.meets(self.unordered)
    }
}

/// Of a target whose output is an AMDHSA code object: the numbers of its compute unit. Each is a `let` of the same name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CodeObject {
    /// How many SIMDs the waves of one workgroup are spread over.
    pub simds: u32,
    /// The most waves that one SIMD holds.
    pub max_waves: u32,
    /// The `per_lane` registers of one SIMD, which its waves take in multiples of `vector_granule`.
    pub vector_pool: u32,
    pub vector_granule: u32,
    /// How many of them `schedule` may spend to hide latency.
    pub vector_budget: u32,
    /// Its other registers, if they can run short. Each wave takes `special_scalars` more than it names.
    pub scalar_pool: Option<u32>,
    pub special_scalars: u32,
    /// The scalar registers from this number on are special ones, which a kernel does not declare.
    pub ordinary_scalars: u32,
    /// The bytes of workgroup memory that the SIMDs share, and the most that a workgroup may have.
    pub workgroup_pool: u32,
    pub workgroup_limit: u32,
    /// The most bytes of private memory that a work item may have.
    pub private_limit: u32,
    /// The fewest scalar registers that a kernel may have preloaded.
    pub least_preloaded: u32,
    /// A function from the count of vector registers to further lines of a kernel's descriptor.
    pub directives: Option<super::FunctionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Ports {
    Operands,
    Results,
    All,
}

/// `hazard NAME { ... }` keeps two instructions apart that name one register. Each field is a `let` of the same name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hazard {
    pub requires: FeatureSet,
    pub first: Kinds,
    /// By default, the results.
    pub first_ports: Ports,
    /// The register is in one of these, and the first instruction's value spans `at_least` registers.
    pub classes: Vec<RegisterClassId>,
    pub at_least: u32,
    pub second: Kinds,
    /// By default, the operands.
    pub second_ports: Ports,
    /// A second instruction of these kinds is safe.
    pub except: Kinds,
    /// How many instructions must lie between the two.
    pub distance: u32,
    /// If set, only these count toward the distance, and the remedy is the sequence `drain` instead of `pad`.
    pub counted: Option<Kinds>,
    /// One of these between the two is enough.
    pub cleared_by: Kinds,
    /// If set, the hardware would stall by itself, and the remedy is the sequence `hint`. It is given this number,
    /// plus how many counted instructions lie between the two.
    pub hint: Option<u32>,
}

/// What an op with an empty `asm` does with the registers of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Regrouping {
    /// The result is the operand's registers from this one on.
    Part(u32),
    /// The result is the registers of all operands, end to end.
    Join,
    /// The result is the first operand, with the second in place of its registers from this one on.
    Replace(u32),
}

impl Description {
    /// The register with a bit for each lane that runs. A target that has one runs waves.
    pub fn execution_mask(&self) -> Option<RegisterId> {
        self.target()?.execution_mask
    }

    pub fn code_object(&self) -> Option<&CodeObject> {
        self.target()?.code_object.as_ref()
    }

    pub fn wave_size(&self) -> Option<u32> {
        self.gpu()?.wave_size
    }

    /// The class whose registers hold those of `class`: itself, unless it is one of masks.
    pub fn register_file(&self, class: RegisterClassId) -> RegisterClassId {
        self.register_classes[class].masks_in.unwrap_or(class)
    }

    /// Whether the lanes of a wave may hold different values in this class.
    pub fn varies_by_lane(&self, class: RegisterClassId) -> bool {
        self.register_classes[class].per_lane || self.register_classes[class].masks_in.is_some()
    }

    /// Whether this class holds one value for all the lanes of a wave.
    pub fn is_shared(&self, class: RegisterClassId) -> bool {
        self.execution_mask().is_some() && !self.varies_by_lane(class)
    }

    /// How many consecutive registers a value takes.
    pub fn span(&self, class: RegisterClassId, ty: Type) -> u32 {
        let bits = if self.register_classes[class].masks_in.is_some() { self.wave_size() } else { Some(ty.size()) };
        let width = self.register_classes[self.register_file(class)].width;
        bits.zip(width).map_or(1, |(bits, width)| bits.div_ceil(width))
    }

    /// What the number of the first of `span` registers must be a multiple of.
    pub fn alignment(&self, class: RegisterClassId, span: u32) -> u32 {
        let stated = self.register_classes[self.register_file(class)].alignment.and_then(|function| {
            Expr::Call(function, vec![Expr::Literal(span.into())]).evaluate(self, &Statics::default())?.int()
        });
        stated.and_then(|stated| stated.try_into().ok()).unwrap_or(1).max(1)
    }

    /// `None` unless `op` has an empty `asm`. `first` is its first operand's class and type.
    pub fn regrouping(&self, op: &Op, first: (RegisterClassId, Type), immediates: &[Datum]) -> Option<Regrouping> {
        if !op.only_regroups() {
            return None;
        }
        let lane = immediates.first().and_then(Datum::int).and_then(|lane| u32::try_from(lane).ok()).unwrap_or(0);
        let skipped = self.register_classes[first.0].width.map_or(0, |it| lane.saturating_mul(first.1.bits()) / it);
        let offset = op.offset.saturating_add(skipped);
        Some(match (op.signature.operands.len(), op.signature.results.first()?.tied) {
            (1, _) => Regrouping::Part(offset),
            (_, Some(_)) => Regrouping::Replace(offset),
            (_, None) => Regrouping::Join,
        })
    }

    /// Whether `op` is a branch that each lane takes by its own bit of a mask.
    pub fn is_divergent_branch(&self, op: &Op) -> bool {
        let class = |port: &super::Port| self.port_class(port, port.ty.ty(self, &Statics::default())?);
        let holds_masks = |class: RegisterClassId| self.register_classes[class].masks_in.is_some();
        op.is_branch() && op.only_regroups() && op.signature.operands.first().and_then(class).is_some_and(holds_masks)
    }
}
