//! Fills the buffers, builds the pipeline, runs the grid once and reads the buffers back.
//!
//! Each call into the driver is safe for the same reasons: its handles are of the one device and are never destroyed,
//! and what its arguments point to outlives it.

use std::{ptr, slice};

use ash::{Device, vk};

use super::push_constants;
use crate::runner::device::job::{Answer, Job, Passed, Refusal};

const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

/// A storage buffer, and its memory as the host sees it.
struct Mapped {
    buffer: vk::Buffer,
    bytes: *mut u8,
    len: usize,
}

pub fn run(device: &Device, family: u32, memory: &vk::PhysicalDeviceMemoryProperties, job: &Job) -> Answer {
    let buffers: Vec<Mapped> = job.buffers.iter().map(|it| upload(device, memory, it)).collect::<Result<_, _>>()?;
    let (set_layouts, sets) = bind(device, job, &buffers)?;
    let constants = push_constants(job);
    let range = vk::PushConstantRange::default().stage_flags(STAGE).size(constants.len() as u32);
    let ranges = if constants.is_empty() { &[][..] } else { &[range] };
    let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(ranges);
    let layout = unsafe { device.create_pipeline_layout(&layout, None) }?;
    let pipeline = build(device, layout, job)?;

    let pool = vk::CommandPoolCreateInfo::default().queue_family_index(family);
    let pool = unsafe { device.create_command_pool(&pool, None) }?;
    let one = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
    let for_host = vk::MemoryBarrier::default()
        .src_access_mask(vk::AccessFlags::SHADER_WRITE)
        .dst_access_mask(vk::AccessFlags::HOST_READ);
    let (from, to) = (vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineStageFlags::HOST);
    unsafe {
        let commands = device.allocate_command_buffers(&one)?[0];
        device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
        device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
        device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, layout, 0, &sets, &[]);
        if !constants.is_empty() {
            device.cmd_push_constants(commands, layout, STAGE, 0, &constants);
        }
        device.cmd_dispatch(commands, job.grid[0], job.grid[1], job.grid[2]);
        device.cmd_pipeline_barrier(commands, from, to, vk::DependencyFlags::empty(), &[for_host], &[], &[]);
        device.end_command_buffer(commands)?;
        let queue = device.get_device_queue(family, 0);
        device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[commands])], vk::Fence::null())?;
        device.queue_wait_idle(queue)?;
    }
    // SAFETY: the memory is still mapped, and the device is done with it.
    Ok(buffers.iter().map(|mapped| unsafe { slice::from_raw_parts(mapped.bytes, mapped.len) }.to_vec()).collect())
}

fn upload(device: &Device, memory: &vk::PhysicalDeviceMemoryProperties, contents: &[u8]) -> Result<Mapped, Refusal> {
    let info = vk::BufferCreateInfo::default().size(contents.len() as u64).usage(vk::BufferUsageFlags::STORAGE_BUFFER);
    let buffer = unsafe { device.create_buffer(&info, None) }?;
    let needs = unsafe { device.get_buffer_memory_requirements(buffer) };
    let shared = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
    let fits = |(kind, at): &(&vk::MemoryType, u32)| {
        needs.memory_type_bits >> at & 1 == 1 && kind.property_flags.contains(shared)
    };
    let (_, kind) =
        memory.memory_types_as_slice().iter().zip(0..).find(fits).ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED)?;
    let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
    unsafe {
        let memory = device.allocate_memory(&info, None)?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        let bytes = device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast();
        // SAFETY: the mapping is at least as large as the buffer.
        ptr::copy_nonoverlapping(contents.as_ptr(), bytes, contents.len());
        Ok(Mapped { buffer, bytes, len: contents.len() })
    }
}

/// Set 0, and its layout.
fn bind(
    device: &Device,
    job: &Job,
    buffers: &[Mapped],
) -> Result<([vk::DescriptorSetLayout; 1], Vec<vk::DescriptorSet>), Refusal> {
    let (mut bindings, mut contents) = (Vec::new(), Vec::new());
    for (binding, passed) in &job.arguments {
        let Passed::Buffer(at) = passed else { continue };
        let layout = vk::DescriptorSetLayoutBinding::default().descriptor_type(STORAGE).descriptor_count(1);
        bindings.push(layout.binding(*binding).stage_flags(STAGE));
        contents.push([vk::DescriptorBufferInfo::default().buffer(buffers[*at].buffer).range(vk::WHOLE_SIZE)]);
    }
    let layout = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    let layouts = [unsafe { device.create_descriptor_set_layout(&layout, None) }?];
    let room = [vk::DescriptorPoolSize::default().ty(STORAGE).descriptor_count(bindings.len().max(1) as u32)];
    let pool = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&room);
    let pool = unsafe { device.create_descriptor_pool(&pool, None) }?;
    let wanted = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
    let sets = unsafe { device.allocate_descriptor_sets(&wanted) }?;
    for (binding, buffer) in bindings.iter().zip(&contents) {
        let write = vk::WriteDescriptorSet::default().dst_set(sets[0]).dst_binding(binding.binding);
        unsafe { device.update_descriptor_sets(&[write.descriptor_type(STORAGE).buffer_info(buffer)], &[]) };
    }
    Ok((layouts, sets))
}

fn build(device: &Device, layout: vk::PipelineLayout, job: &Job) -> Result<vk::Pipeline, Refusal> {
    let name = job.entry_name()?;
    let module = unsafe { device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&job.words), None) }?;
    let stage = vk::PipelineShaderStageCreateInfo::default().stage(STAGE).module(module).name(&name);
    let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
    let pipelines = unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(pipelines.map_err(|(_, result)| result)?[0])
}
