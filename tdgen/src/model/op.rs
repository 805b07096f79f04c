//! An op: its signature, its meaning, and what a machine instruction adds to them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    Body, CoreOp, Datum, Description, DialectId, Expr, FeatureSet, Origin, RegisterClassId, Slot, Statics, Type,
    TypeSet, index,
};
use super::{Forms, Lazy, Source};

index!(OpId);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Op {
    pub dialect: DialectId,
    pub name: String,
    pub doc: String,
    pub origin: Origin,
    pub signature: Signature,
    /// Set for the ops of `core` that the engine knows by name.
    pub core: Option<CoreOp>,
    /// `None` for a primitive, a library function, and an instruction that only sequences use.
    pub meaning: Option<Lazy<Body>>,
    /// In place of `meaning`, if that depends on types or immediates: each case, after the conditions that lead to it.
    pub cases: Vec<(Vec<Expr>, Body)>,
    /// The C function that computes one `f64` lane. Its name with an `f` computes an `f32` lane.
    pub library: Option<String>,
    /// The text of a machine instruction. It reads the ports' registers from their slots.
    pub asm: Option<Lazy<Expr>>,
    /// Two operands that may be exchanged.
    pub commutative: Option<(usize, usize)>,
    pub effects: Effects,
    /// Each result lane depends only on the same lane of the vector operands.
    pub lanewise: bool,
    /// `simplify` replaces the meaning by this op wherever it finds it.
    pub idiom: bool,
    /// Whether the lanes of a wave get equal results: always, or perhaps not. `None` if they do for equal operands.
    pub uniform: Option<bool>,
    pub tolerance: Tolerance,
    /// With all its immediates zero it is its first operand, so a pattern also matches where it is absent.
    pub optional: bool,
    pub forms: Forms,
    pub requires: FeatureSet,
    pub cost: u32,
    pub latency: u32,
    /// In bytes.
    pub size: u32,
    /// How many bytes away a branch's label may be.
    pub reach: Option<u32>,
    /// The branch with the same operands that is taken when this one is not.
    pub inverse: Option<OpId>,
    /// What the tables of counters and hazards know it as.
    pub kinds: super::Kinds,
    /// The classes of flags that it overwrites without having them as a result.
    pub clobbers: Vec<RegisterClassId>,
    /// With an empty `asm`: how many registers of the wide value come before the part.
    pub offset: u32,
    /// Its result is in a register when a kernel starts. The container knows the register by this name.
    pub preloaded: Option<String>,
}

/// How far the floats that a machine gives may be from the meaning's. Each field is a `let` of the same name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tolerance {
    /// In units in the last place. Even 0 lets a zero have either sign, and less than that allows nothing.
    pub ulps: Option<Expr>,
    /// Whether a denormal operand or result may count as zero.
    pub flushes: Option<Expr>,
    /// The bound holds for operands of up to this magnitude, and its unit is at least that of 1.
    pub operands_up_to: Option<u32>,
}

/// An op with none of these is pure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effects {
    pub reads: bool,
    pub writes: bool,
    /// It may not run where it did not run before.
    pub traps: bool,
    /// Two of them with equal operands give different results.
    pub allocates: bool,
    /// It exchanges values between the lanes of a wave, so it keeps its place in the control flow.
    pub convergent: bool,
}

impl Effects {
    pub fn is_pure(self) -> bool {
        self == Effects::default()
    }

    /// As a description spells them.
    pub(crate) fn names(self) -> Vec<&'static str> {
        let Effects { reads, writes, traps, allocates, convergent } = self;
        let all = [
            (reads, "reads"),
            (writes, "writes"),
            (traps, "traps"),
            (allocates, "allocates"),
            (convergent, "convergent"),
        ];
        all.into_iter().filter_map(|(has, name)| has.then_some(name)).collect()
    }

    /// Whether the op must run even if nothing uses its results.
    pub fn is_observable(self) -> bool {
        self.writes || self.convergent
    }
}

/// Every type parameter is the whole type of at least one port, so the types of an op's values decide them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Signature {
    pub type_parameters: Vec<TypeParameter>,
    pub operands: Vec<Port>,
    pub immediates: Vec<Immediate>,
    pub results: Vec<Port>,
    /// Operands and immediates in the order in which a description writes them.
    pub order: Vec<Parameter>,
    /// Runs of operands that lie in consecutive registers.
    pub operand_tuples: Vec<Range<usize>>,
    pub result_tuples: Vec<Range<usize>>,
    /// Any operands may follow the declared ones, and the results are free, as in a call.
    pub variadic: bool,
    /// How many of the last operands may be given again and again. Such a use stands for a chain of plain ones, each of
    /// which takes the results of the one before as its first operands.
    pub repeated: usize,
    pub regions: Vec<super::Region>,
    /// The immediates that take the cases of an attribute.
    pub attributes: Vec<(usize, super::AttributeId)>,
    /// The `where` clauses, over type parameters and immediates.
    pub guards: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Parameter {
    Operand(usize),
    Immediate(usize),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TypeParameter {
    pub name: String,
    pub slot: Slot,
    pub set: TypeSet,
}

/// An operand or a result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Port {
    pub name: String,
    /// Where an `asm` template or a sequence finds the port's register.
    pub slot: Slot,
    pub ty: Expr,
    /// Set when it is not the first class that holds the type.
    pub class: Option<RegisterClassId>,
    /// From `in REGISTER`: the one register of that class that the instruction can name here.
    pub fixed: Option<super::RegisterId>,
    /// From `in LIST`: the only registers of that class that it can name here. Empty if it can name all.
    pub within: Vec<super::RegisterId>,
    /// For an operand, what other forms of the op take in its place. `class` is the first of its classes.
    pub source: Option<Source>,
    /// For a result, the operand whose register it overwrites.
    pub tied: Option<usize>,
    /// For a result, that it shares a register with no operand.
    pub early: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Immediate {
    pub name: String,
    pub slot: Slot,
    pub kind: ImmediateKind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ImmediateKind {
    /// `imm`, or `imm<low..=high>`. The bounds may depend on the type parameters.
    Int(Option<(Expr, Expr)>),
    /// `list`: integers.
    List,
    /// `constant`: the lanes of the op's result, as `Datum::as_constant` spells them.
    Constant,
    /// `pool`: a constant that is placed in read-only memory. A template sees its label.
    Pool,
    /// `symbol`: the name of a function or global.
    Symbol,
    /// `label`: where a branch goes. An instruction holds `Int(0)` here, and a template sees the block's label.
    Label,
}

impl ImmediateKind {
    /// As a description spells it.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            ImmediateKind::Int(_) => "imm",
            ImmediateKind::List => "list",
            ImmediateKind::Constant => "constant",
            ImmediateKind::Pool => "pool",
            ImmediateKind::Symbol => "symbol",
            ImmediateKind::Label => "label",
        }
    }
}

impl Op {
    /// Of one plain instruction.
    pub const USUAL_COST: u32 = 10;

    /// Whether this is a conditional branch: it gives an `i1` to the terminator right after it.
    pub fn is_branch(&self) -> bool {
        !self.signature.results.is_empty()
            && self.signature.immediates.iter().any(|immediate| matches!(immediate.kind, ImmediateKind::Label))
    }

    /// Whether the template is empty: the result is the one operand's register, read as another type.
    pub fn is_view(&self) -> bool {
        self.only_regroups() && self.signature.operands.len() == 1 && !self.is_branch()
    }

    /// Whether the template is empty, so that the engine decides what code there is.
    pub fn only_regroups(&self) -> bool {
        matches!(self.asm.as_deref(), Some(Expr::Text(pieces)) if pieces.is_empty())
    }
}

impl Port {
    pub fn allows(&self, register: super::RegisterId) -> bool {
        self.within.is_empty() || self.within.contains(&register)
    }
}

impl Signature {
    pub fn ports(&self) -> impl Iterator<Item = &Port> {
        self.operands.iter().chain(&self.results)
    }

    /// The type arguments of a use with these types, if they fit. Immediates are not looked at.
    pub fn bind_types(&self, description: &Description, operands: &[Type], results: &[Type]) -> Option<Statics> {
        let (operands, results) = match self.variadic {
            true => (operands.get(..self.operands.len())?, &[][..]),
            false => (operands, results),
        };
        if operands.len() != self.operands.len() || results.len() != self.results.len() {
            return None;
        }
        let typed_ports = || self.ports().zip(operands.iter().chain(results));
        let mut statics = Statics::default();
        for (port, &ty) in typed_ports() {
            if let Expr::Variable(slot) = port.ty {
                statics.set(slot, Datum::Type(ty));
            }
        }
        let in_set = |parameter: &TypeParameter| Some(parameter.set.contains(statics.get(parameter.slot)?.ty()?));
        let fits = self.type_parameters.iter().all(|parameter| in_set(parameter) == Some(true))
            && typed_ports().all(|(port, &ty)| port.ty.ty(description, &statics) == Some(ty));
        fits.then_some(statics)
    }

    /// The variables of a use with these types and immediates, if it is well formed.
    pub fn bind(
        &self,
        description: &Description,
        operands: &[Type],
        immediates: &[Datum],
        results: &[Type],
    ) -> Option<Statics> {
        self.assign(description, operands, immediates, results).filter(|statics| self.admits(description, statics))
    }

    /// The same, whether or not the immediates are allowed.
    pub fn assign(
        &self,
        description: &Description,
        operands: &[Type],
        immediates: &[Datum],
        results: &[Type],
    ) -> Option<Statics> {
        let mut statics = self.bind_types(description, operands, results)?;
        if immediates.len() != self.immediates.len() {
            return None;
        }
        for (immediate, datum) in self.immediates.iter().zip(immediates) {
            statics.set(immediate.slot, datum.clone());
        }
        Some(statics)
    }

    /// Whether the immediates in `statics` are in bounds and the guards hold.
    pub fn admits(&self, description: &Description, statics: &Statics) -> bool {
        self.immediates.iter().all(|immediate| self.fits(description, immediate, statics) == Some(true))
            && self.guards.iter().all(|guard| guard.holds(description, statics))
    }

    /// The same, while some immediates may still be unbound.
    pub fn may_admit(&self, description: &Description, statics: &Statics) -> bool {
        self.immediates.iter().all(|immediate| self.fits(description, immediate, statics) != Some(false))
            && self.guards.iter().all(|guard| guard.decide(description, statics, &|_, _| None) != Some(false))
    }

    fn fits(&self, description: &Description, immediate: &Immediate, statics: &Statics) -> Option<bool> {
        let datum = statics.get(immediate.slot)?;
        Some(match &immediate.kind {
            ImmediateKind::Int(Some(_)) => {
                let bounds = immediate.bounds(description, statics)?;
                datum.int().is_some_and(|value| bounds.contains(&value))
            }
            ImmediateKind::Int(None) => datum.int().is_some(),
            ImmediateKind::List => datum.list().is_some(),
            ImmediateKind::Symbol => datum.text().is_some(),
            ImmediateKind::Label => true,
            ImmediateKind::Constant | ImmediateKind::Pool => {
                let ty = description.underlying(self.results.first()?.ty.ty(description, statics)?);
                datum.as_constant(ty).as_ref() == Some(datum)
            }
        })
    }

    /// For printing: the name of each `Slot` that the signature declares.
    pub fn static_names(&self) -> Vec<String> {
        let types = self.type_parameters.iter().map(|parameter| (parameter.slot, &parameter.name));
        let mut names = Vec::new();
        for (slot, name) in types.chain(self.immediates.iter().map(|immediate| (immediate.slot, &immediate.name))) {
            let at = slot.as_u32() as usize;
            names.resize(names.len().max(at + 1), String::new());
            names[at].clone_from(name);
        }
        names
    }

    /// Each choice of type arguments, unless a parameter ranges over an open family.
    /// Choices that a guard on types alone rules out, or that give a port no type, are left out.
    pub fn instances(&self, description: &Description) -> Option<Vec<Statics>> {
        let mut instances = vec![Statics::default()];
        for parameter in &self.type_parameters {
            let members = parameter.set.members()?;
            let with_each = |statics: Statics| {
                members.iter().map(move |&ty| {
                    let mut statics = statics.clone();
                    statics.set(parameter.slot, Datum::Type(ty));
                    statics
                })
            };
            instances = instances.into_iter().flat_map(with_each).collect();
        }
        instances.retain(|statics| {
            self.type_guards().all(|guard| guard.holds(description, statics))
                && self.ports().all(|port| port.ty.ty(description, statics).is_some())
        });
        Some(instances)
    }

    /// The guards that mention no immediate.
    pub fn type_guards(&self) -> impl Iterator<Item = &Expr> {
        self.guards.iter().filter(|guard| !self.immediates.iter().any(|immediate| guard.mentions(immediate.slot)))
    }
}

impl Immediate {
    pub fn bounds(&self, description: &Description, statics: &Statics) -> Option<std::ops::RangeInclusive<i128>> {
        let ImmediateKind::Int(Some((low, high))) = &self.kind else { return None };
        Some(low.evaluate(description, statics)?.int()?..=high.evaluate(description, statics)?.int()?)
    }
}
