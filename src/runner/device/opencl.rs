//! Launches a kernel through OpenCL, whose library is loaded only now. It runs in a child process.

#![allow(unsafe_code)]

use std::ptr;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, Device};
use opencl3::error_codes::{ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, ClMem};
use opencl3::platform::get_platforms;
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;
use spirv::Capability;

use super::job::{Answer, Job, Offer, Passed, Refusal, require, within};

impl From<ClError> for Refusal {
    fn from(error: ClError) -> Refusal {
        Refusal::Failed(format!("the OpenCL driver answered {error}"))
    }
}

pub fn launch(job: &Job) -> Answer {
    let device = job.choose(offers()?)?.device;
    require(job.capabilities().filter(|&capability| !has(&device, capability)).collect())?;
    check_limits(&device, job)?;
    let context = Context::from_device(&device)?;
    let kernel = build(&context, &device, job)?;
    let mut contents = job.buffers.clone();
    let buffer = |bytes: &mut Vec<u8>| {
        // SAFETY: the driver copies `bytes.len()` bytes before it returns.
        unsafe {
            Buffer::create(&context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes.len(), bytes.as_mut_ptr().cast())
        }
    };
    let buffers: Vec<Buffer<u8>> = contents.iter_mut().map(buffer).collect::<Result<_, _>>()?;
    for (at, passed) in &job.arguments {
        // SAFETY: each pointer is good for the size given, and the driver checks that size against the parameter's.
        match passed {
            Passed::Buffer(buffer) => unsafe { kernel.set_arg(*at, &buffers[*buffer].get()) },
            Passed::Bytes(bytes) => {
                unsafe { set_kernel_arg(kernel.get(), *at, bytes.len(), bytes.as_ptr().cast()) }.map_err(ClError)
            }
        }?;
    }
    let queue = CommandQueue::create_default(&context, 0)?;
    let local = job.block.map(|size| size as usize);
    let global: [usize; 3] = std::array::from_fn(|axis| local[axis] * job.grid[axis] as usize);
    // SAFETY: both arrays have three sizes. What the kernel does wrong ends with this process.
    unsafe { queue.enqueue_nd_range_kernel(kernel.get(), 3, ptr::null(), global.as_ptr(), local.as_ptr(), &[]) }?;
    for (buffer, bytes) in buffers.iter().zip(&mut contents) {
        // SAFETY: the read blocks, and `bytes` has the buffer's size.
        unsafe { queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, bytes, &[]) }?;
    }
    queue.finish()?;
    Ok(contents)
}

/// The devices that take SPIR-V.
fn offers() -> Result<Vec<Offer<Device>>, Refusal> {
    let platforms = match get_platforms() {
        Err(ClError(DLOPEN_RUNTIME_LOAD_FAILED)) => return Err(Refusal::NoLoader),
        platforms => platforms.unwrap_or_default(),
    };
    let devices = platforms.iter().flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default());
    let offer = |device: Device| {
        device.il_version().ok().filter(|languages| languages.contains("SPIR-V"))?;
        let name = format!("{} ({})", device.name().ok()?, device.version().ok()?.trim());
        let is_gpu = device.dev_type().ok()? & CL_DEVICE_TYPE_GPU != 0;
        Some(Offer { name, is_gpu, is_discrete: device.host_unified_memory().is_ok_and(|shared| !shared), device })
    };
    Ok(devices.map(Device::new).filter_map(offer).collect())
}

/// One that is not listed here is left for the driver to judge.
fn has(device: &Device, capability: Capability) -> bool {
    let extension = match capability {
        Capability::Float16 => "cl_khr_fp16",
        Capability::Float64 => "cl_khr_fp64",
        Capability::Int64Atomics => "cl_khr_int64_base_atomics",
        Capability::AtomicFloat32AddEXT | Capability::AtomicFloat64AddEXT => "cl_ext_float_atomics",
        Capability::GroupNonUniformBallot => "cl_khr_subgroup_ballot",
        Capability::GroupNonUniformShuffle => "cl_khr_subgroup_shuffle",
        Capability::USMStorageClassesINTEL => "cl_intel_unified_shared_memory",
        // Before OpenCL 3 there is no such question, and every device that takes SPIR-V has them.
        Capability::GenericPointer => return device.generic_address_space_support().unwrap_or(true),
        Capability::Addresses => return device.address_bits().is_ok_and(|bits| bits == 64),
        _ => return true,
    };
    device.extensions().is_ok_and(|names| names.split_whitespace().any(|name| name == extension))
}

fn check_limits(device: &Device, job: &Job) -> Result<(), Refusal> {
    within("work items in a workgroup", job.block.iter().product::<u32>(), device.max_work_group_size()? as u64)?;
    within("bytes of workgroup memory", job.workgroup_bytes, device.local_mem_size()?)?;
    let largest = job.buffers.iter().map(Vec::len).max().unwrap_or(0);
    within("bytes in a buffer", largest as u64, device.max_mem_alloc_size()?)
}

fn build(context: &Context, device: &Device, job: &Job) -> Result<Kernel, Refusal> {
    let bytes: Vec<u8> = job.words.iter().flat_map(|word| word.to_ne_bytes()).collect();
    let mut program = Program::create_from_il(context, &bytes)?;
    let is_exact = device.single_fp_config()? & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0;
    let options = if is_exact { "-cl-fp32-correctly-rounded-divide-sqrt" } else { "" };
    if let Err(error) = program.build(context.devices(), options) {
        let log = program.get_build_log(device.id()).unwrap_or_default();
        return Err(Refusal::Failed(format!("the OpenCL driver cannot build the module ({error})\n{}", log.trim())));
    }
    job.entry_name()?;
    Ok(Kernel::create(&program, &job.entry)?)
}
