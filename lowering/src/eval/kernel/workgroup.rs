//! The running workgroup as its ops see it: which work item runs, its ids, and its stack memory.

use tdgen::model::{Atomicity, CoreOp, Datum, Type};
use tdgen::semantics::{Concrete, Fault, Poison};

use super::printf;
use super::races::{Race, Races};
use super::segments::Segments;
use crate::eval::memory::Kind;
use crate::eval::world::{Frame, ProgramWorld};
use crate::invoke::Launch;

pub struct Workgroup {
    grid: [u32; 3],
    block: [u32; 3],
    pub wave_size: u32,
    id: [u32; 3],
    /// The wave that `enter_lane` speaks of.
    pub wave: u32,
    /// The running work item, with x varying fastest.
    item: u32,
    /// Of each work item but the running one, whose frame is the world's.
    frames: Vec<Frame>,
    /// Set by a barrier, for whoever runs the lanes.
    pub at_barrier: bool,
    /// Set during an atomic access.
    pub atomicity: Option<Atomicity>,
    pub races: Races,
    pub segments: Segments,
    /// After a race, the mark of the earlier access.
    pub raced_with: Option<Poison>,
}

fn coordinates(number: u64, [width, height, _]: [u32; 3]) -> [u64; 3] {
    let row = number / u64::from(width);
    [number % u64::from(width), row % u64::from(height), row / u64::from(height)]
}

fn shown(number: u64, sizes: [u32; 3]) -> String {
    let [x, y, z] = coordinates(number, sizes);
    if sizes[1..] == [1, 1] { x.to_string() } else { format!("({x}, {y}, {z})") }
}

impl Workgroup {
    pub fn new(launch: &Launch, wave_size: u32) -> Workgroup {
        let count: u32 = launch.block.iter().product();
        Workgroup {
            grid: launch.grid,
            block: launch.block,
            wave_size,
            id: [0; 3],
            wave: 0,
            item: 0,
            frames: (0..count).map(|_| Frame::default()).collect(),
            at_barrier: false,
            atomicity: None,
            races: Races::new(count, wave_size),
            segments: Segments::default(),
            raced_with: None,
        }
    }

    /// Workgroups start in order, with x varying fastest.
    pub fn start(&mut self, id: [u32; 3]) {
        self.id = id;
        self.races.start_workgroup();
    }

    /// Where a generic address of the running work item lies in the interpreter's memory.
    pub fn resolve(&self, address: u64) -> u64 {
        self.segments.resolve(address, self.item)
    }

    pub fn work_items(&self) -> u32 {
        self.frames.len() as u32
    }

    /// For a message.
    pub fn name(&self, item: u32) -> String {
        format!("work item {}", shown(item.into(), self.block))
    }

    fn full_name(&self, group: u64, item: u32) -> String {
        format!("{} of workgroup {}", self.name(item), shown(group, self.grid))
    }

    /// For a message.
    pub fn running(&self) -> String {
        self.full_name(self.races.workgroup(), self.item)
    }

    pub fn enter_lane(&mut self, lane: u32, frame: &mut Frame) {
        std::mem::swap(frame, &mut self.frames[self.item as usize]);
        self.item = self.wave * self.wave_size + lane;
        std::mem::swap(frame, &mut self.frames[self.item as usize]);
    }

    fn id(&self, op: CoreOp, immediates: &[Datum]) -> Result<u32, Fault> {
        let [axis, bound] = [0, 1].map(|at| immediates.get(at).and_then(Datum::int));
        let axis = axis.unwrap_or(0) as usize;
        let id = match op {
            CoreOp::WorkItemId => coordinates(self.item.into(), self.block)[axis] as u32,
            CoreOp::WorkgroupId => self.id[axis],
            CoreOp::WorkgroupSize => self.block[axis],
            CoreOp::WorkgroupCount => self.grid[axis],
            CoreOp::SubgroupLane => self.item % self.wave_size,
            CoreOp::SubgroupSize => self.wave_size,
            CoreOp::SubgroupId => self.item / self.wave_size,
            _ => return Err(Fault::Unknown(format!("the interpreter cannot run `{op}` inside a meaning"))),
        };
        match bound.filter(|&bound| i128::from(id) >= bound) {
            Some(bound) => Err(Fault::Undefined(format!("this id is {id}, but was promised to be less than {bound}"))),
            None => Ok(id),
        }
    }
}

impl ProgramWorld {
    /// Runs a primitive of `gpu.tdl`, or a fence.
    pub fn perform_in_kernel(
        &mut self,
        op: CoreOp,
        operands: &[&Concrete],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Result<Option<Concrete>, Fault> {
        match (op, &mut self.workgroup, immediates) {
            (CoreOp::Fence, None, _) => {}
            (CoreOp::Fence, Some(it), _) => {
                Atomicity::of(immediates).into_iter().for_each(|how| it.races.fence(it.item, how))
            }
            (_, None, _) => return Err(Fault::Unknown(format!("`{op}` runs only in a kernel"))),
            (CoreOp::Barrier, Some(workgroup), _) => workgroup.at_barrier = true,
            (CoreOp::Printf, _, [Datum::Text(format)]) => {
                let format = self.symbol(format)?;
                let format = crate::eval::console::string(&mut self.memory, format)?;
                self.printed.extend(printf::format(&format, operands)?);
            }
            (_, Some(workgroup), _) => {
                let id = workgroup.id(op, immediates)?;
                return Ok(result.map(|ty| Concrete::from_bits(ty, id.into())));
            }
        }
        Ok(None)
    }

    /// Looks for a race with an access that has just been made.
    pub fn watch(&mut self, address: u64, bytes: usize, writes: bool) -> Result<(), Fault> {
        let (Some(workgroup), Some((kind, offset))) = (&mut self.workgroup, self.memory.kind_at(address)) else {
            return Ok(());
        };
        if !matches!(kind, Kind::Given(_) | Kind::Global(_) | Kind::Workgroup(_)) {
            return Ok(());
        }
        let (item, how) = (workgroup.item, workgroup.atomicity);
        let Some(Race { earlier, wrote }) = workgroup.races.access(item, address, bytes, writes, how, self.mark) else {
            return Ok(());
        };
        workgroup.raced_with = Some(earlier.mark);
        let [verb, earlier_verb] = [if writes { "writes" } else { "reads" }, if wrote { "wrote" } else { "read" }];
        let other = workgroup.full_name(earlier.group, earlier.item);
        let scope = if how.is_some() && earlier.scope.is_some() { ", outside the scope of the atomics" } else { "" };
        Err(Fault::Undefined(format!(
            "data race: this {verb} offset {offset} of {kind}, which {other} {earlier_verb}{scope}"
        )))
    }
}
