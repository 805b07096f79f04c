//! Launches a kernel through Vulkan, whose library is loaded only now.
//!
//! It runs in a child process that ends right after, so it destroys nothing that it creates.

#![allow(unsafe_code)]

mod dispatch;
mod features;

use ash::{Entry, Instance, vk};

use super::job::{Answer, Job, Offer, Passed, Refusal, within};

impl From<vk::Result> for Refusal {
    fn from(result: vk::Result) -> Refusal {
        Refusal::Failed(format!("the Vulkan driver answered {result:?}: {result}"))
    }
}

struct Physical {
    handle: vk::PhysicalDevice,
    properties: vk::PhysicalDeviceProperties,
    /// Of queues that compute.
    family: u32,
}

pub fn launch(job: &Job) -> Answer {
    // SAFETY: the loader is trusted, and is never unloaded while a driver's threads run.
    let entry = Box::leak(Box::new(unsafe { Entry::load() }.map_err(|_| Refusal::NoLoader)?));
    let application = vk::ApplicationInfo::default().application_name(c"rappel").api_version(vk::API_VERSION_1_1);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    // SAFETY: `info` outlives the call.
    let instance = match unsafe { entry.create_instance(&info, None) } {
        Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => return Err(Refusal::NoDevice(Vec::new())),
        instance => instance?,
    };
    let Offer { device: physical, name, .. } = job.choose(offers(&instance))?;
    // Mesa's first lavapipes all give this as their version.
    if name.starts_with("llvmpipe") && physical.properties.driver_version < vk::make_api_version(0, 23, 0, 0) {
        crate::failure::warn(
            "this old lavapipe gets loops and remainders wrong. `scripts/drivers` installs a newer one",
        );
    }
    check_limits(&physical.properties.limits, job)?;
    let device = features::open(&instance, physical.handle, physical.family, job)?;
    // SAFETY: the handle is of this instance.
    let memory = unsafe { instance.get_physical_device_memory_properties(physical.handle) };
    dispatch::run(&device, physical.family, &memory, job)
}

/// The devices that compute, with Vulkan 1.1 or later.
fn offers(instance: &Instance) -> Vec<Offer<Physical>> {
    let offer = |handle| {
        // SAFETY: the handle is of this instance.
        let (properties, families) = unsafe {
            (
                instance.get_physical_device_properties(handle),
                instance.get_physical_device_queue_family_properties(handle),
            )
        };
        let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE))? as u32;
        (properties.api_version >= vk::API_VERSION_1_1).then_some(Offer {
            name: properties.device_name_as_c_str().ok()?.to_string_lossy().into_owned(),
            is_gpu: properties.device_type != vk::PhysicalDeviceType::CPU,
            is_discrete: properties.device_type == vk::PhysicalDeviceType::DISCRETE_GPU,
            device: Physical { handle, properties, family },
        })
    };
    // SAFETY: the instance is alive.
    unsafe { instance.enumerate_physical_devices() }.unwrap_or_default().into_iter().filter_map(offer).collect()
}

fn push_constants(job: &Job) -> Vec<u8> {
    let mut block = Vec::new();
    for (offset, passed) in &job.arguments {
        if let Passed::Bytes(bytes) = passed {
            let place = *offset as usize..*offset as usize + bytes.len();
            block.resize(block.len().max(place.end.next_multiple_of(4)), 0);
            block[place].copy_from_slice(bytes);
        }
    }
    block
}

fn check_limits(limits: &vk::PhysicalDeviceLimits, job: &Job) -> Result<(), Refusal> {
    for (at, axis) in ["x", "y", "z"].into_iter().enumerate() {
        within(&format!("workgroups along {axis}"), job.grid[at], limits.max_compute_work_group_count[at])?;
        within(&format!("work items along {axis}"), job.block[at], limits.max_compute_work_group_size[at])?;
    }
    within("work items in a workgroup", job.block.iter().product::<u32>(), limits.max_compute_work_group_invocations)?;
    within("bytes of workgroup memory", job.workgroup_bytes, limits.max_compute_shared_memory_size)?;
    within("bytes of push constants", push_constants(job).len() as u64, limits.max_push_constants_size)?;
    within("buffers", job.buffers.len() as u64, limits.max_per_stage_descriptor_storage_buffers)?;
    let largest = job.buffers.iter().map(Vec::len).max().unwrap_or(0);
    within("bytes in a buffer", largest as u64, limits.max_storage_buffer_range)
}
