//! Runs a job in a child process, because a driver can crash or hang, and picks the drivers that the child sees.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use itertools::Itertools;
use tdgen::model::Api;

use super::job::{Answer, Job, Refusal, Wish};
use super::{opencl, vulkan};
use crate::failure::{Failure, Format, Result};
use crate::tools::{self, Scratch};

/// As a device's name, it asks for the drivers that `scripts/drivers` installs.
const SOFTWARE: &str = "software";

/// The child's side: reads a job from the file, and leaves the answer in it.
pub fn serve(path: &Path) -> Result<()> {
    let unusable = |why: &dyn std::error::Error| Failure::new(format!("cannot use {}: {why}", path.display()));
    let bytes = fs::read(path).map_err(|why| unusable(&why))?;
    let job: Job = postcard::from_bytes(&bytes).map_err(|why| unusable(&why))?;
    let answer = match job.api {
        Api::Vulkan => vulkan::launch(&job),
        Api::OpenCl => opencl::launch(&job),
    };
    fs::write(path, postcard::to_stdvec(&answer).map_err(|why| unusable(&why))?).map_err(|why| unusable(&why))
}

/// Without a `device`, it takes a GPU, or else the installed software driver, or else whatever the system has.
pub fn run(mut job: Job, device: Option<&str>, limit: Duration) -> Result<Vec<Vec<u8>>> {
    let software = software_folder(job.api);
    let attempts = match (device, software.as_deref()) {
        (Some(SOFTWARE), None) => return Err(Failure::new(format!("no software driver is installed. {INSTALL}"))),
        (Some(SOFTWARE), folder) => vec![(Wish::Any, folder)],
        (Some(name), None) => vec![(Wish::Named(name.into()), None)],
        (Some(name), folder) => vec![(Wish::Named(name.into()), None), (Wish::Named(name.into()), folder)],
        (None, None) => vec![(Wish::Any, None)],
        (None, folder) => vec![(Wish::Gpu, None), (Wish::Any, folder)],
    };
    let (mut has_loader, mut others) = (false, Vec::new());
    for (wish, folder) in attempts {
        job.wish = wish;
        match start(&job, folder, limit)? {
            Ok(buffers) => return Ok(buffers),
            Err(Refusal::Failed(message)) => return Err(Failure::new(message)),
            Err(Refusal::NoLoader) => {}
            Err(Refusal::NoDevice(names)) => {
                has_loader = true;
                others.extend(names);
            }
        }
    }
    let (api, others) = (job.api, others.iter().unique().map(|name| format!("`{name}`")).join(", "));
    Err(match (device.filter(|_| !others.is_empty()), api) {
        (Some(name), _) => Failure::Usage(format!("no {api} device has `{name}` in its name, only {others}")),
        (_, Api::Vulkan) if !has_loader => Failure::new("cannot load libvulkan.so.1. On Debian, install `libvulkan1`"),
        _ => Failure::new(format!("no {api} device runs SPIR-V kernels here. Install your GPU's driver. {INSTALL}")),
    })
}

const INSTALL: &str = "`scripts/drivers` in Rappel's source installs lavapipe and PoCL, which run on the CPU";

fn software_folder(api: Api) -> Option<PathBuf> {
    let stated = env::var_os("RAPPEL_DRIVERS").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let drivers = stated.or_else(|| Some(tools::cache_folder()?.join("drivers")))?;
    Some(drivers.join(api.to_string().to_lowercase())).filter(|folder| folder.join("installed").is_file())
}

fn start(job: &Job, software: Option<&Path>, limit: Duration) -> Result<Answer> {
    let garbled = |why| Failure::new(format!("cannot talk to the driver's process: {why}"));
    let scratch = Scratch::new()?;
    let file = scratch.write("job", &postcard::to_stdvec(job).map_err(garbled)?)?;
    let program = env::current_exe().map_err(|why| Failure::new(format!("cannot find this program: {why}")))?;
    let mut command = Command::new(program);
    // The kernel shares our output, so that what it prints is seen.
    command.arg("drive").arg(file).stdin(Stdio::null());
    command.args((Format::chosen() == Format::Json).then_some("--diagnostics=json"));
    if let Some(folder) = software {
        let manifest = folder.join(format!("share/vulkan/icd.d/lvp_icd.{}.json", env::consts::ARCH));
        command.env("VK_DRIVER_FILES", &manifest).env("VK_ICD_FILENAMES", &manifest);
        command.env("OCL_ICD_VENDORS", folder.join("etc/OpenCL/vendors")).env("POCL_CACHE_DIR", scratch.path("cache"));
        // The drivers need a newer C++ library than the one that this program would load first.
        command.env("LD_LIBRARY_PATH", folder.join("lib")).env("MESA_SHADER_CACHE_DISABLE", "true");
    }
    match tools::status(&mut command, Some(limit))? {
        Some(status) if status.success() => postcard::from_bytes(&scratch.read("job")?).map_err(garbled),
        Some(status) => Err(Failure::new(format!("the driver crashed ({status}); `rappel eval` may say why"))),
        None => Err(Failure::new(format!("the kernel did not end in {} s. `--timeout` allows more", limit.as_secs()))),
    }
}
