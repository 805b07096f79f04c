//! Opens a Vulkan device with the features that a module's capabilities need.

use std::ffi::CStr;

use ash::{Device, Instance, ext, khr, vk};
use itertools::Itertools;
use spirv::Capability;

use crate::runner::device::job::{Job, Refusal, require};

const STORAGE_8: &CStr = khr::_8bit_storage::NAME;
const NARROW: &CStr = khr::shader_float16_int8::NAME;
const ATOMIC_64: &CStr = khr::shader_atomic_int64::NAME;
const ATOMIC_FLOAT: &CStr = ext::shader_atomic_float::NAME;

#[derive(Default)]
struct Features {
    core: vk::PhysicalDeviceFeatures,
    storage_16: vk::PhysicalDevice16BitStorageFeatures<'static>,
    storage_8: vk::PhysicalDevice8BitStorageFeatures<'static>,
    narrow: vk::PhysicalDeviceShaderFloat16Int8Features<'static>,
    atomic_64: vk::PhysicalDeviceShaderAtomicInt64Features<'static>,
    atomic_float: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
}

impl Features {
    /// The flag that allows a capability, and the extension that has the flag.
    fn flag(&mut self, capability: Capability) -> Option<(&mut vk::Bool32, Option<&'static CStr>)> {
        use Capability::*;
        Some(match capability {
            Int16 => (&mut self.core.shader_int16, None),
            Int64 => (&mut self.core.shader_int64, None),
            Float64 => (&mut self.core.shader_float64, None),
            StorageBuffer16BitAccess => (&mut self.storage_16.storage_buffer16_bit_access, None),
            StoragePushConstant16 => (&mut self.storage_16.storage_push_constant16, None),
            StorageBuffer8BitAccess => (&mut self.storage_8.storage_buffer8_bit_access, Some(STORAGE_8)),
            StoragePushConstant8 => (&mut self.storage_8.storage_push_constant8, Some(STORAGE_8)),
            Int8 => (&mut self.narrow.shader_int8, Some(NARROW)),
            Float16 => (&mut self.narrow.shader_float16, Some(NARROW)),
            Int64Atomics => (&mut self.atomic_64.shader_buffer_int64_atomics, Some(ATOMIC_64)),
            AtomicFloat32AddEXT => (&mut self.atomic_float.shader_buffer_float32_atomic_add, Some(ATOMIC_FLOAT)),
            AtomicFloat64AddEXT => (&mut self.atomic_float.shader_buffer_float64_atomic_add, Some(ATOMIC_FLOAT)),
            _ => return None,
        })
    }

    /// Links the structures that these extensions allow.
    fn chain(&mut self, extensions: &[&CStr]) -> vk::PhysicalDeviceFeatures2<'_> {
        let mut chain = vk::PhysicalDeviceFeatures2::default().features(self.core).push_next(&mut self.storage_16);
        let optional: [(&CStr, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 4] = [
            (STORAGE_8, &mut self.storage_8),
            (NARROW, &mut self.narrow),
            (ATOMIC_64, &mut self.atomic_64),
            (ATOMIC_FLOAT, &mut self.atomic_float),
        ];
        for (_, structure) in optional.into_iter().filter(|(name, _)| extensions.contains(name)) {
            chain = chain.push_next(structure);
        }
        chain
    }
}

pub fn open(instance: &Instance, physical: vk::PhysicalDevice, family: u32, job: &Job) -> Result<Device, Refusal> {
    // SAFETY, throughout: `physical` is of this instance, and each chain outlives the call that reads it.
    let listed = unsafe { instance.enumerate_device_extension_properties(physical) }?;
    let listed: Vec<&CStr> = listed.iter().filter_map(|extension| extension.extension_name_as_c_str().ok()).collect();
    let mut offered = Features::default();
    let mut chain = offered.chain(&listed);
    unsafe { instance.get_physical_device_features2(physical, &mut chain) };
    offered.core = chain.features;
    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
    unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
    let is_missing = |&capability: &Capability| match offered.flag(capability) {
        Some((flag, _)) => *flag == vk::FALSE,
        None => !subgroups.supported_operations.contains(subgroup_operations(capability)),
    };
    require(job.capabilities().filter(is_missing).collect())?;

    let (mut wanted, mut extensions) = (Features::default(), Vec::new());
    for capability in job.capabilities() {
        if let Some((flag, extension)) = wanted.flag(capability) {
            *flag = vk::TRUE;
            extensions.extend(extension);
        }
    }
    // The capabilities do not say whether the atomics are in workgroup memory.
    wanted.atomic_64.shader_shared_int64_atomics = offered.atomic_64.shader_shared_int64_atomics;
    wanted.atomic_float.shader_shared_float32_atomic_add = offered.atomic_float.shader_shared_float32_atomic_add;
    wanted.atomic_float.shader_shared_float64_atomic_add = offered.atomic_float.shader_shared_float64_atomic_add;
    // A stray index then harms only the kernel's own buffers.
    wanted.core.robust_buffer_access = offered.core.robust_buffer_access;

    let names = extensions.iter().unique().map(|name| name.as_ptr()).collect_vec();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
    let mut chain = wanted.chain(&extensions);
    let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
    Ok(unsafe { instance.create_device(physical, &info.push_next(&mut chain), None) }?)
}

fn subgroup_operations(capability: Capability) -> vk::SubgroupFeatureFlags {
    match capability {
        Capability::GroupNonUniform => vk::SubgroupFeatureFlags::BASIC,
        Capability::GroupNonUniformVote => vk::SubgroupFeatureFlags::VOTE,
        Capability::GroupNonUniformBallot => vk::SubgroupFeatureFlags::BALLOT,
        Capability::GroupNonUniformShuffle => vk::SubgroupFeatureFlags::SHUFFLE,
        Capability::GroupNonUniformArithmetic => vk::SubgroupFeatureFlags::ARITHMETIC,
        _ => vk::SubgroupFeatureFlags::empty(),
    }
}
