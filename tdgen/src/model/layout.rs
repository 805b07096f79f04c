//! How a value of any type lies in the registers of a target.

use super::{AddressSpace, Description, Extension, RegisterClass, Scalar, Type};

/// A value is `parts` registers of type `part`, low lanes and low bits first. What they hold beyond it is arbitrary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The type with each lane grown to what holds it: `v5i13` gives `v5i16`, and `i100` gives `i128`.
    pub container: Type,
    pub part: Type,
    pub parts: u32,
}

impl Description {
    /// The types that values keep after `legalize`.
    pub fn register_types(&self) -> impl Iterator<Item = Type> {
        let classes = self.register_classes.values().filter(|class| class.copyable && self.values().is_none());
        let values = self.values().into_iter().flat_map(|values| &values.types);
        let values = values.filter(|&&(_, features)| self.enabled.includes(features)).map(|&(ty, _)| ty);
        classes.flat_map(|class| class.types.iter().copied()).chain(values)
    }

    /// The type that a `promote` row computes in.
    pub fn promoted(&self, narrow: Type, extension: Extension) -> Option<Type> {
        match (narrow.is_float(), extension) {
            (true, Extension::Fpext) => narrow.wider(),
            (true, _) | (false, Extension::Fpext) => None,
            _ => match self.layout(narrow)?.container {
                container if container != narrow => Some(container),
                _ => Some(self.layout(narrow.with_int_bits(narrow.bits() + 1)?)?.container),
            },
        }
    }

    /// `None` without a target, and for a custom type.
    pub fn layout(&self, ty: Type) -> Option<Layout> {
        if ty.is_pointer() && self.values().is_some() {
            let is_global = matches!(AddressSpace::of(ty), Some(AddressSpace::Device | AddressSpace::Host));
            let ty = if is_global && !self.holds(ty) { AddressSpace::Global.pointer() } else { ty };
            return self.holds(ty).then_some(Layout { container: ty, part: ty, parts: 1 });
        }
        let ty = if ty.is_pointer() { self.pointer_integer(ty)? } else { ty };
        let is_held = |class: &RegisterClass| class.copyable && class.types.contains(&ty);
        if self.values().is_none() && self.register_classes.values().any(is_held) {
            return Some(Layout { container: ty, part: ty, parts: 1 });
        }
        // In a wave, each `i1` is a mask of its own.
        let is_packed = ty.is_vector() && !(ty.is_mask() && self.execution_mask().is_some());
        let (mut vector, mut scalar, bits) = (None::<Type>, None::<Type>, ty.bits());
        // The narrowest lanes. Then the fewest that are enough, or else the most.
        let rank = |it: Type| (it.bits(), it.lanes < ty.lanes, it.lanes.abs_diff(ty.lanes));
        self.register_types().for_each(|held| {
            let holds = held.element == ty.element
                || matches!(held.element, Scalar::Int(own) if ty.is_int() && u32::from(own) > bits);
            let best = if held.is_vector() { &mut vector } else { &mut scalar };
            if holds && (is_packed || !held.is_vector()) && best.is_none_or(|best| rank(held) < rank(best)) {
                *best = Some(held);
            }
        });
        if let Some(part) = vector.or(scalar) {
            return Some(Layout {
                container: ty.with_element(part.element),
                part,
                parts: ty.lanes.div_ceil(part.lanes),
            });
        }
        if ty.is_float() {
            return self.layout(ty.as_int());
        }
        let part =
            self.register_types().filter(|held| held.is_int() && !held.is_vector()).max_by_key(|held| held.bits())?;
        let container = ty.with_int_bits(ty.bits().next_power_of_two()).filter(|_| ty.is_int())?;
        Some(Layout { container, part, parts: container.size() / part.bits() })
    }
}
