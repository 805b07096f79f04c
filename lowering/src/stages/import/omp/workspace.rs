//! The buffer after a kernel's arguments, which holds what the stack and workgroup memory cannot.
//!
//! It has counters, then what exists once, then a slot for each workgroup that takes part. A slot has its team's area,
//! then one for each thread. Their sizes are known only at the end, and fill in the constants that stood for them.

use tdgen::model::{AddressSpace, Atomicity, CoreOp, Datum, Ordering, Scope, Type};

use super::guard::{blocks_from, stack_pointers};
use crate::Result;
use crate::ir::{Argument, Block, Cfg, Inst, Kernel, Terminator, Value};
use crate::mlir::Operation;
use crate::stages::import::function::Importer;
use crate::stages::import::refuse;

/// The slots are as many as fit in this, but at least one.
const USUAL_BYTES: u64 = 1 << 20;
const MAX_BYTES: u64 = 1 << 30;
const ALIGNMENT: u64 = 64;
const MAX_SLOTS: u32 = 1024;
/// Of one allocation of run-time size, for all threads together, and at most for each.
const TEAM_CAP: u32 = 256 << 10;
const THREAD_CAP: u32 = 4096;
/// A larger variable of sequential code lies in the workspace.
const MAX_SHARED_VARIABLE: u64 = 2048;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Area {
    Once,
    #[default]
    Team,
    Thread,
}

#[derive(Clone)]
pub(super) struct Workspace {
    base: Value,
    /// The bytes of each area, and those of a slot.
    sizes: [Value; 3],
    slot_bytes: Value,
    slots: Value,
    /// Where this work item's areas start.
    starts: [Value; 3],
    used: [u64; 3],
    alignment: u64,
    /// A target with typed memory needs all atomics on the buffer to have one type.
    counter: Type,
    /// The first says by how much an allocation broke the cap.
    counters: u32,
    cap: u32,
    most_slots: u32,
    /// This workgroup, among those that have a slot.
    pub group: Value,
    pub groups: Value,
    /// All workgroups of the grid.
    pub grid: Value,
}

fn stated(function: Operation, name: &str, default: u32) -> Result<u32> {
    let Some(number) = function.attribute(name) else { return Ok(default) };
    let number = number.integer().filter(|number| (1..=MAX_BYTES.into()).contains(number));
    Ok(number.ok_or_else(|| refuse(function, format!("`{name}` must be a number from 1 to {MAX_BYTES}")))? as u32)
}

impl<'d> Importer<'_, 'd> {
    /// Adds the parameter, and sends away the workgroups that have no slot.
    pub(super) fn open_workspace(&mut self, op: Operation<'d>) -> Result<()> {
        let function = self.code.function();
        let base = function.values.push(AddressSpace::Global.pointer());
        function.signature.parameters.push(AddressSpace::Global.pointer());
        function.blocks[Block::ENTRY].parameters.push(base);
        function.argument_names.push("workspace".into());

        let code = &mut self.code;
        let [once, team, thread, slot_bytes, slots] =
            [(); 5].map(|()| code.op(CoreOp::Const, &[], &[Datum::Int(0)], Type::I32));
        let (group, grid) = code.linear_workgroup();
        let wide = code.resize(slots, Type::I64);
        let (has_slot, inside, outside) =
            (code.compare(CoreOp::Ult, group, wide), code.new_block(&[]), code.new_block(&[]));
        code.branch(has_slot, (inside, &[]), (outside, &[]));
        code.enter(outside);
        code.terminate(Terminator::Return(Vec::new()));
        code.enter(inside);

        let (group, id) = (code.resize(group, Type::I32), code.linear_id());
        let [earlier_slots, earlier_threads] =
            [(group, slot_bytes), (id, thread)].map(|(count, size)| code.mul(count, size));
        let [own_slot, in_slot] = [(once, earlier_slots), (team, earlier_threads)].map(|(a, b)| code.add(a, b));
        let starts = [code.word(0), own_slot, code.add(own_slot, in_slot)];
        let grid = self.positive_count(grid);
        let most_slots = stated(op, "rappel.team_slots", MAX_SLOTS)?;
        self.omp.workspace = Some(Workspace {
            base,
            sizes: [once, team, thread],
            slot_bytes,
            slots,
            starts,
            used: [Kernel::COUNTER_BYTES as u64, 0, 0],
            alignment: 8,
            counter: if super::survey::has_wide_atomics(op) { Type::I64 } else { Type::I32 },
            counters: 1,
            cap: stated(op, "rappel.item_bytes", THREAD_CAP.min(TEAM_CAP / self.code.most_work_items()))?,
            most_slots: if self.omp.league.is_some() { most_slots } else { 1 },
            group,
            groups: self.code.binary(CoreOp::Smin, grid, slots),
            grid,
        });
        Ok(())
    }

    /// After the body of `op` is read.
    pub fn close_openmp(&mut self, op: Operation) -> Result<()> {
        let Some(workspace) = self.omp.workspace.take() else { return Ok(()) };
        let [once, team, thread] =
            workspace.used.map(|bytes| bytes.min(MAX_BYTES).next_multiple_of(workspace.alignment));
        let slot = team + thread * u64::from(self.code.most_work_items());
        let grid = self.code.known(workspace.grid).map_or(u64::MAX, |groups| groups as u64);
        let slots = match op.attribute("rappel.team_slots") {
            None if slot > 0 => (USUAL_BYTES.saturating_sub(once) / slot).clamp(1, workspace.most_slots.into()),
            None if workspace.most_slots > 1 => grid.min(i32::MAX as u64),
            _ => workspace.most_slots.into(),
        };
        let slots = slots.min(grid);
        let bytes = slot.saturating_mul(slots).saturating_add(once);
        if bytes > MAX_BYTES {
            return Err(refuse(op, format!("its workspace would take more than {MAX_BYTES} bytes")));
        }
        let function = self.code.function();
        let constants = workspace.sizes.into_iter().chain([workspace.slot_bytes, workspace.slots]);
        for (constant, number) in constants.zip([once, team, thread, slot, slots]) {
            let insts = function.blocks[Block::ENTRY].insts.iter_mut();
            insts
                .filter(|inst| inst.results[..] == [constant])
                .for_each(|inst| inst.immediates[0] = Datum::Int(number.into()));
        }
        function.source_arguments.push(Argument::Buffer { element: Type::I32, shape: vec![bytes / 4] });
        Ok(())
    }

    /// Only the code of a kernel is guarded, and only guarded code asks.
    pub(super) fn workspace(&mut self) -> &mut Workspace {
        self.omp.workspace.as_mut().expect("a kernel of OpenMP has a workspace")
    }

    /// Gives the offset of new memory in each such area.
    pub(super) fn reserve(&mut self, area: Area, bytes: u64, alignment: u64) -> u64 {
        let (workspace, alignment) = (self.workspace(), alignment.min(ALIGNMENT));
        let offset = workspace.used[area as usize].min(MAX_BYTES).next_multiple_of(alignment);
        (workspace.used[area as usize], workspace.alignment) = (offset + bytes, workspace.alignment.max(alignment));
        offset
    }

    /// Where this work item's area starts in the workspace.
    pub(super) fn area_start(&mut self, area: Area) -> Value {
        self.omp.workspace.as_ref().map(|it| it.starts[area as usize]).unwrap_or_else(|| self.code.word(0))
    }

    pub(super) fn area_address(&mut self, area: Area, offset: u64) -> Value {
        let start = self.area_start(area);
        self.workspace_address(start, offset)
    }

    /// In the area of another workgroup's team.
    pub(super) fn slot_address(&mut self, group: Value, offset: u64) -> Value {
        let Workspace { sizes: [once, ..], slot_bytes, .. } = *self.workspace();
        let earlier = self.code.mul(group, slot_bytes);
        let start = self.code.add(once, earlier);
        self.workspace_address(start, offset)
    }

    fn workspace_address(&mut self, start: Value, offset: u64) -> Value {
        let (base, start, offset) =
            (self.workspace().base, self.code.resize(start, Type::I64), self.code.index(offset));
        let area = self.code.offset(base, start);
        self.code.offset(area, offset)
    }

    /// Its address and its type. It is 0 when a launch starts.
    pub(super) fn new_counter(&mut self) -> (Value, Type) {
        let workspace = self.workspace();
        workspace.counters += 1;
        let (number, ty) = (workspace.counters - 1, workspace.counter);
        debug_assert!(8 * (number as usize) < Kernel::COUNTER_BYTES);
        (self.area_address(Area::Once, 8 * u64::from(number)), ty)
    }

    pub(super) fn has_counters(&mut self) -> bool {
        self.workspace().counters > 1
    }

    pub(super) fn set_counter(&mut self, counter: Value, value: Value, ordering: Ordering) {
        let how = Atomicity { scope: Scope::Device, ordering }.immediates();
        self.code.push(self.context.description.core(CoreOp::AtomicStore), &[counter, value], &how, &[]);
    }

    pub(super) fn clear_counters(&mut self) {
        let Workspace { counters, counter, .. } = *self.workspace();
        for number in 1..counters {
            let (address, zero) =
                (self.area_address(Area::Once, 8 * u64::from(number)), self.code.constant(counter, Datum::Int(0)));
            self.set_counter(address, zero, Ordering::Relaxed);
        }
    }

    /// Takes the `chosen` memory that the blocks from `first` on allocate off the stack. Memory of a run-time size
    /// goes in any case, unless a loop allocates it again and again.
    pub(super) fn relocate(&mut self, first: Block, area: Area, may_share: bool, chosen: impl Fn(Value) -> bool) {
        let (description, current, location) =
            (self.context.description, self.code.current(), self.code.location.clone());
        let roots = stack_pointers(description, self.code.function(), first);
        let mut cfg = None;
        for block in blocks_from(self.code.function(), first).filter(|_| !roots.is_empty()) {
            self.code.enter(block);
            for inst in std::mem::take(&mut self.code.function().blocks[block].insts) {
                self.code.location = inst.location.clone();
                let memory = match (description.ops[inst.op].core, &inst.immediates[..]) {
                    (Some(CoreOp::Slot), &[Datum::Int(bytes), Datum::Int(alignment)]) if chosen(inst.results[0]) => {
                        Some(self.static_memory(area, may_share, bytes as u64, alignment as u64))
                    }
                    (Some(CoreOp::Alloca), &[Datum::Int(alignment)]) if !self.repeats => {
                        let cfg: &Cfg = cfg.get_or_insert_with(|| Cfg::new(self.code.function()));
                        let is_repeated = cfg.loop_depth(block) > 0;
                        (!is_repeated).then(|| self.capped_memory(area, inst.operands[0], alignment as u64))
                    }
                    _ => None,
                };
                let inst = match memory {
                    Some(memory) => self.redefined(inst, memory),
                    None => inst,
                };
                self.code.function().blocks[block].insts.push(inst);
            }
        }
        let types = &mut self.code.function().values;
        for (&pointer, &root) in &roots {
            if types[pointer] == AddressSpace::Private.pointer() {
                types[pointer] = types[root];
            }
        }
        self.code.enter(current);
        self.code.location = location;
    }

    /// An instruction that gives `memory` in place of the allocation's.
    fn redefined(&mut self, allocation: Inst, memory: Value) -> Inst {
        let (ty, zero) = (self.code.ty(memory), self.code.index(0));
        self.code.function().values[allocation.results[0]] = ty;
        let op = self.context.description.core(CoreOp::Ptradd);
        Inst { op, operands: [memory, zero][..].into(), immediates: Default::default(), ..allocation }
    }

    fn static_memory(&mut self, area: Area, may_share: bool, bytes: u64, alignment: u64) -> Value {
        if may_share && area == Area::Team && bytes <= MAX_SHARED_VARIABLE {
            return self.workgroup_memory(Type::I32, bytes.max(1).next_multiple_of(8), alignment);
        }
        let offset = self.reserve(area, bytes, alignment);
        self.area_address(area, offset)
    }

    /// No kernel can stop its launch, so a size beyond the cap is left in the first counter for the host to find.
    fn capped_memory(&mut self, area: Area, bytes: Value, alignment: u64) -> Value {
        let Workspace { base, counter, cap, .. } = *self.workspace();
        let bytes = self.code.resize(bytes, Type::I64);
        let [limit, most, zero] = [cap, i32::MAX as u32, 0].map(|number| self.code.index(number));
        let (is_beyond, bytes) =
            (self.code.compare(CoreOp::Ult, limit, bytes), self.code.binary(CoreOp::Umin, bytes, most));
        let reported = self.code.select(is_beyond, bytes, zero);
        let reported = self.code.resize(reported, counter);
        let how = Atomicity { scope: Scope::Device, ordering: Ordering::Relaxed }.immediates();
        self.code.op(CoreOp::AtomicUmax, &[base, reported], &how, counter);
        self.static_memory(area, false, cap.into(), alignment)
    }
}
