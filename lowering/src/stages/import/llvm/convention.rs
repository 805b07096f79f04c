//! Decides which values pass for each argument and result of LLVM's types, so that they lie where C has them.
//!
//! It asks the target's convention where a parameter would go. Registers that must stay unused get parameters of their own.

use std::rc::Rc;

use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use super::layout::{I128, Leaf};
use crate::ir::{CallPlaces, Passing, Place, Signature};
use crate::mlir::{self, Attribute, TypeKind};
use crate::stages::import::Context;
use crate::stages::import::types::Types;

/// Of a `byval` argument, which is passed word by word.
const MAX_COPIED_BYTES: u64 = 1 << 16;
pub const WORD_BYTES: u64 = 8;

/// An argument or a result, and the dictionary of its attributes.
pub type Port<'d> = (Rc<mlir::Type>, Option<Attribute<'d>>);

#[derive(Clone, Copy)]
pub enum Form {
    /// Each part with the same bits.
    Parts,
    /// As an `i32`, made by this op.
    Extended(CoreOp),
    /// An array of short lanes on the stack, in words.
    Packed,
    /// `byval`: the words of what it points to.
    Words { size: u64, alignment: u64 },
    /// `byval` where there is no stack for arguments: the address of a copy.
    Copy { size: u64, alignment: u64 },
}

pub struct Passage {
    pub form: Form,
    /// The parameters before it that only take up room.
    pub padding: Types,
    pub passed: Types,
    /// What stands for it inside a function.
    pub parts: Types,
}

#[derive(Default)]
pub struct Plan {
    pub signature: Signature,
    pub arguments: Vec<Passage>,
    pub result: Option<Passage>,
}

fn entry<'d>(port: &Port<'d>, name: &str) -> Option<Attribute<'d>> {
    port.1?.entry(name)
}

impl Context<'_> {
    /// An error is the reason that a type is refused.
    pub(super) fn plan(&self, arguments: &[Port], result: Option<&Port>) -> Result<Plan, String> {
        let mut plan = Plan { result: result.map(|port| self.passage(port)).transpose()?, ..Plan::default() };
        plan.signature.results = plan.result.iter().flat_map(|result| result.passed.clone()).collect();
        for port in arguments {
            let (mut passage, mut passing) = (self.passage(port)?, Passing::Plain);
            if let Some(object) = entry(port, "llvm.byval").and_then(Attribute::held_type) {
                passing = self.copy(&mut plan, &mut passage, port, &object)?;
            } else if entry(port, "llvm.sret").is_some() && self.gpu.is_none() {
                passing = Passing::ResultArea;
            } else if matches!(port.0.kind, TypeKind::Array { .. }) && self.gpu.is_none() {
                passing = self.keep_whole(&mut plan, &mut passage, port);
            }
            plan.push(&passage.passed, passing);
            plan.arguments.push(passage);
        }
        Ok(plan)
    }

    fn passage(&self, port: &Port) -> Result<Passage, String> {
        let leaves = self.leaves(&port.0)?;
        let marks = [("llvm.signext", CoreOp::Sext), ("llvm.zeroext", CoreOp::Zext)];
        let is_narrow = matches!(port.0.kind, TypeKind::Integer(1..32)) && self.gpu.is_none();
        let (form, passed) = match marks.into_iter().find(|(mark, _)| is_narrow && entry(port, mark).is_some()) {
            Some((_, extend)) => (Form::Extended(extend), Types::from_elem(Type::I32, 1)),
            None => (Form::Parts, leaves.iter().map(|leaf| self.passed_type(leaf)).collect()),
        };
        Ok(Passage { form, padding: Types::new(), passed, parts: leaves.iter().map(|leaf| leaf.ty).collect() })
    }

    pub(super) fn quad_type(&self) -> Type {
        self.description.convention().and_then(|it| it.quad).filter(|ty| ty.size() == I128.size()).unwrap_or(I128)
    }

    fn passed_type(&self, leaf: &Leaf) -> Type {
        match (&leaf.source.kind, self.description.convention()) {
            (TypeKind::Quad, _) => self.quad_type(),
            // One lane is a scalar to `core`, but is passed as the vector that it is.
            (TypeKind::Vector { .. }, Some(_)) if leaf.ty == Type::I64 && self.gpu.is_none() => {
                Some(Type::I8.with_lanes(8)).filter(|&bytes| self.description.holds(bytes)).unwrap_or(leaf.ty)
            }
            _ => leaf.ty,
        }
    }

    fn copy(
        &self,
        plan: &mut Plan,
        passage: &mut Passage,
        port: &Port,
        object: &mlir::Type,
    ) -> Result<Passing, String> {
        let shape = self.layout.shape(object)?;
        let (size, alignment) = (shape.size, stated_alignment(port, "llvm.align").unwrap_or(shape.alignment));
        if size > MAX_COPIED_BYTES || alignment > MAX_COPIED_BYTES {
            return Err(format!("a `byval` argument has at most {MAX_COPIED_BYTES} bytes"));
        } else if self.gpu.is_some() {
            passage.form = Form::Copy { size, alignment };
            return Ok(Passing::Plain);
        }
        passage.form = Form::Words { size, alignment };
        passage.passed = Types::from_elem(Type::I64, size.div_ceil(WORD_BYTES) as usize);
        plan.align_stack(self.description, passage, alignment);
        Ok(Passing::Stacked)
    }

    fn keep_whole(&self, plan: &mut Plan, passage: &mut Passage, port: &Port) -> Passing {
        let description = self.description;
        let is_wanted = description.convention().is_some_and(|convention| convention.whole_arrays);
        let places =
            if is_wanted { plan.next_places(description, &passage.passed, Passing::Plain) } else { Vec::new() };
        let left = places.iter().take_while(|place| place.register().is_some()).count();
        let Some(&lane) = passage.passed.first().filter(|_| left < places.len()) else { return Passing::Plain };
        passage.padding = Types::from_elem(description.layout(lane).map_or(lane, |layout| layout.part), left);
        plan.push(&passage.padding, Passing::Plain);
        plan.align_stack(description, passage, stated_alignment(port, "llvm.alignstack").unwrap_or(1));
        if [8, 16, 32].contains(&lane.size()) && !lane.is_vector() && passage.passed.iter().all(|&ty| ty == lane) {
            let words = (u64::from(lane.bytes()) * passage.passed.len() as u64).div_ceil(WORD_BYTES);
            (passage.form, passage.passed) = (Form::Packed, Types::from_elem(Type::I64, words as usize));
        }
        Passing::Stacked
    }
}

fn stated_alignment(port: &Port, name: &str) -> Option<u64> {
    u64::try_from(entry(port, name)?.integer()?).ok().filter(|alignment| alignment.is_power_of_two())
}

impl Plan {
    pub fn push(&mut self, types: &[Type], passing: Passing) {
        self.signature.parameters.extend(types);
        self.signature.passing.extend(types.iter().map(|_| passing));
    }

    /// Where the registers of these parameters would go, after those so far. Empty if there is no convention.
    pub fn next_places(&self, description: &Description, types: &[Type], passing: Passing) -> Vec<Place> {
        let mut all = Signature::default();
        let mut push = |ty: Type, passing| {
            description.layout(ty).into_iter().for_each(|layout| all.push_parts(ty, layout, passing));
            all.parameters.len()
        };
        let before =
            self.signature.parameters.iter().zip(&self.signature.passing).fold(0, |_, (&ty, &it)| push(ty, it));
        types.iter().for_each(|&ty| _ = push(ty, passing));
        CallPlaces::new(description, &all).map_or(Vec::new(), |places| places.parameters[before..].to_vec())
    }

    /// The bytes of stack that the parameters so far take.
    pub fn stack_bytes(&self, description: &Description) -> u64 {
        match self.next_places(description, &[Type::I64], Passing::Stacked)[..] {
            [Place::Incoming(offset), ..] => offset.into(),
            _ => 0,
        }
    }

    fn align_stack(&mut self, description: &Description, passage: &mut Passage, alignment: u64) {
        let alignment = alignment.min(description.convention().map_or(1, |it| it.stack_alignment.into()));
        let used = self.stack_bytes(description);
        let words = vec![Type::I64; ((used.next_multiple_of(alignment) - used) / WORD_BYTES) as usize];
        self.push(&words, Passing::Stacked);
        passage.padding.extend(words);
    }
}
