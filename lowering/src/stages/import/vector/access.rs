//! The ops that move vectors to and from memory. Each becomes a tile, or an address for each lane.

use itertools::Itertools;
use tdgen::model::{CoreOp, Datum, Type};

use super::shape;
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation};
use crate::stages::import::builder::{Axis, Direction, Tile, positions, row_major_strides};
use crate::stages::import::function::{Importer, integers};
use crate::stages::import::refuse;
use crate::stages::import::types::{Element, stored};

/// One dimension of a vector, as it runs through a memref.
struct Span {
    /// The memref's dimension.
    axis: usize,
    length: u64,
    /// Whether it may run past that dimension's end.
    may_overrun: bool,
}

fn direction(op: Operation) -> Direction {
    if op.results().is_empty() { Direction::Write } else { Direction::Read }
}

impl<'d> Importer<'_, 'd> {
    /// `load`, `store` and their masked forms, whose vector spans the last dimensions of the memref.
    pub(super) fn plain_access(&mut self, op: Operation<'d>) -> Result<Option<Value>> {
        let operands = op.operands();
        let (place, mask, vector) = match (op.name(), &operands[..]) {
            ("vector.store", [value, place @ ..]) => (place, None, *value),
            ("vector.maskedload" | "vector.maskedstore", [place @ .., mask, data]) => (place, Some(*mask), *data),
            (_, place) => (place, None, op.results()[0]),
        };
        let element = self.element_of(op, place[0])?;
        let data = if op.name() == "vector.load" { self.placeholder(op)? } else { self.value(vector) };
        if element.ty == self.code.ty(data) && mask.is_none() {
            let (address, _) = self.element_address(op, place)?;
            return Ok(match direction(op) {
                Direction::Read => Some(self.code.load_element(address, &element)),
                Direction::Write => {
                    self.code.store_element(address, &element, data);
                    None
                }
            });
        }
        let (shape, rank) = (shape(vector), place.len() - 1);
        let (beyond, spanned) = shape.split_at(shape.len().saturating_sub(rank));
        if beyond.iter().any(|&length| length > 1) || !element.shape.is_empty() {
            return Err(refuse(op, "its vector does not fit the shape of its memref"));
        }
        let spans =
            (rank - spanned.len()..).zip(spanned).map(|(axis, &length)| Span { axis, length, may_overrun: false });
        let tile = self.tile(op, place, &spans.collect::<Vec<_>>(), mask)?;
        Ok(self.code.access_tile(direction(op), &tile, data))
    }

    /// Stands for the data of a read that replaces every lane.
    fn placeholder(&mut self, op: Operation) -> Result<Value> {
        Ok(self.code.constant(self.result_type(op)?, Datum::Int(0)))
    }

    /// Memory is accessed in the order of its own dimensions, which is also the mask's. One shuffle does the rest.
    pub(super) fn transfer(&mut self, op: Operation<'d>, outer_mask: Option<mlir::Value<'d>>) -> Result<Option<Value>> {
        let groups = op.operand_groups();
        let (direction, mask) = (direction(op), groups[3].first().copied().or(outer_mask));
        let (place, vector) = match direction {
            Direction::Read => ([&groups[0][..], &groups[1]].concat(), op.results()[0]),
            Direction::Write => ([&groups[1][..], &groups[2]].concat(), groups[0][0]),
        };
        let map = op.attribute("permutation_map").and_then(|map| map.picked_dimensions()).unwrap_or_default();
        let (shape, in_bounds) = (shape(vector), integers(op, "in_bounds"));
        let (element, lanes) = (self.element_of(op, place[0])?, self.context.described.ty(&vector.ty()));
        if lanes.map(Type::lane) != Ok(element.ty.lane()) || shape.get(map.len()..) != Some(&element.shape[..]) {
            return Err(refuse(op, "its vector is not made of the elements of its memref"));
        }
        // The vector's dimensions in memory order, without those that are broadcast. An element's own come last.
        let outer = (0..map.len()).filter_map(|own| Some((map[own]?, own))).sorted().collect_vec();
        let order = outer.iter().map(|&(_, own)| own).chain(map.len()..shape.len()).collect_vec();
        let span = |&(axis, own): &(usize, usize)| Span {
            axis,
            length: shape[own],
            may_overrun: in_bounds.get(own) != Some(&1),
        };
        let tile = self.tile(op, &place, &outer.iter().map(span).collect_vec(), mask)?;
        let tile_shape = order.iter().map(|&own| shape[own]).collect_vec();

        if direction == Direction::Write {
            let strides = row_major_strides(&shape);
            let picks = positions(0, &tile_shape, &order.iter().map(|&own| strides[own]).collect_vec());
            let data = self.code.pick(self.value(vector), &picks);
            return Ok(self.code.access_tile(direction, &tile, data));
        }
        let padding = self.code.repeat(self.value(groups[2][0]), tile_shape.iter().product::<u64>() as u32);
        let read = self.code.access_tile(direction, &tile, padding);
        let mut strides = vec![0; shape.len()];
        order.iter().zip(row_major_strides(&tile_shape)).for_each(|(&own, stride)| strides[own] = stride);
        Ok(read.map(|read| self.code.pick(read, &positions(0, &shape, &strides))))
    }

    /// `place` is the memref and its indices.
    fn tile(
        &mut self,
        op: Operation,
        place: &[mlir::Value<'d>],
        spans: &[Span],
        mask: Option<mlir::Value<'d>>,
    ) -> Result<Tile> {
        let ((base, element), descriptor) = (self.element_address(op, place)?, self.descriptor(place[0]));
        let mut tile = Tile { base, axes: Vec::new(), mask: None };
        for span in spans {
            let index = self.value(place[1 + span.axis]);
            tile.axes.push(Axis {
                length: span.length as u32,
                stride: self.code.scale(descriptor.strides[span.axis], element.bytes),
                bound: span.may_overrun.then(|| self.code.binary(CoreOp::Sub, descriptor.sizes[span.axis], index)),
            });
        }
        if tile.axes.is_empty() {
            tile.axes.push(Axis { length: 1, stride: self.code.index(element.bytes), bound: None });
        }
        if let Some(mask) = mask {
            self.apply_mask(op, &mut tile, mask, &element)?;
        }
        self.add_element_axes(op, &mut tile, &element)?;
        Ok(tile)
    }

    /// A mask that was made from bounds is kept as those bounds, which are cheaper to test.
    fn apply_mask(&mut self, op: Operation, tile: &mut Tile, mask: mlir::Value<'d>, element: &Element) -> Result<()> {
        let lengths = || tile.axes.iter().map(|axis| u64::from(axis.length));
        if element.ty.is_vector() || u64::from(self.code.ty(self.value(mask)).lanes) != lengths().product::<u64>() {
            return Err(refuse(op, "its mask must have one lane for each scalar in memory"));
        }
        let maker = mask.definition().filter(|maker| maker.name() == "vector.create_mask");
        let Some(maker) = maker.filter(|_| lengths().eq(shape(mask))) else {
            tile.mask = Some(self.value(mask));
            return Ok(());
        };
        for (axis, bound) in tile.axes.iter_mut().zip(self.flattened(&maker.operands())) {
            axis.bound = Some(axis.bound.map_or(bound, |end| self.code.binary(CoreOp::Smin, end, bound)));
        }
        Ok(())
    }

    fn add_element_axes(&mut self, op: Operation, tile: &mut Tile, element: &Element) -> Result<()> {
        if !element.ty.is_vector() {
            return Ok(());
        } else if stored(element.ty) != element.ty {
            return Err(refuse(op, "elements that are vectors of an odd width can only be loaded and stored whole"));
        }
        let lanes = element.row_lanes();
        for (length, stride) in
            [(element.ty.lanes / lanes, element.row_bytes), (lanes, element.ty.lane().bytes().into())]
        {
            tile.axes.push(Axis { length, stride: self.code.index(stride), bound: None });
        }
        Ok(())
    }

    /// Gathers, scatters, expanding loads and compressing stores. All step along the memref's last dimension.
    pub(super) fn lane_access(&mut self, op: Operation<'d>, outer_mask: Option<Value>) -> Result<Option<Value>> {
        let operands = op.operands();
        let ((base, element), descriptor) = (self.element_address(op, &operands)?, self.descriptor(operands[0]));
        let (rest, code) = (self.flattened(&operands[1 + descriptor.sizes.len()..]), &mut self.code);
        let step = descriptor.strides.last().copied().unwrap_or_else(|| code.index(1));
        let stride = code.scale(step, element.bytes);
        match rest[..] {
            [.., data] if element.ty != code.ty(data).lane() => Err(refuse(op, "its memref must hold scalars")),
            [mask, data] => Ok(code.access_compressed(direction(op), base, stride, mask, data)),
            [indices, mask, data] => {
                let mask = outer_mask.map_or(mask, |outer| code.binary(CoreOp::And, mask, outer));
                Ok(code.access_lanes(direction(op), mask, data, |code, at| {
                    let index = code.slice(indices, at, 1);
                    let index = code.convert(index, Type::I64);
                    let bytes = code.mul(index, stride);
                    code.offset(base, bytes)
                }))
            }
            _ => Err(self.unknown(op)),
        }
    }
}
