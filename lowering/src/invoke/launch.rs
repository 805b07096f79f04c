//! One launch of a kernel on given data, in a form that the interpreter and a driver can both run.

use tdgen::Description;
use tdgen::model::Type;

use super::array::{View, element_bytes};
use super::{Array, Output, lay_out};
use crate::ir::{Argument, Function, Kernel};
use crate::{Error, Result};

pub struct Launch {
    /// In workgroups, along x, y and z.
    pub grid: [u32; 3],
    /// In work items.
    pub block: [u32; 3],
    /// One for each argument that the source declares, and then the workspace if there is one.
    pub arguments: Vec<KernelArgument>,
    /// The arguments that are buffers.
    pub outputs: Vec<Output>,
    views: Vec<View>,
}

pub enum KernelArgument {
    /// A number or a vector, with each lane in a power of two of bytes.
    Value { ty: Type, bytes: Vec<u8> },
    /// Memory that the runner provides, aligned to at least 64 bytes. It may be empty.
    Buffer {
        bytes: Vec<u8>,
        /// The offset, the sizes and the strides, for a memref that is passed as its descriptor.
        /// The kernel then takes the address twice, and these after it.
        descriptor: Option<Vec<i64>>,
    },
}

impl Launch {
    /// Needs an array that fits each of `Expected::all`.
    pub fn new(
        description: &Description,
        kernel: &Function,
        [grid, block]: [[u32; 3]; 2],
        arrays: &[Array],
    ) -> Result<Launch> {
        let sizes = Kernel { block_size: Some(block), grid_size: Some(grid), has_workspace: false };
        sizes.check().map_err(|reason| Error::new(&kernel.location, reason))?;
        let mut launch = Launch { grid, block, arguments: Vec::new(), outputs: Vec::new(), views: Vec::new() };
        for (at, (argument, array)) in kernel.source_arguments.iter().zip(arrays).enumerate() {
            let (element, view, bytes) = lay_out(description, kernel, at, array)?;
            if let Argument::Value(_) = argument {
                launch.arguments.push(KernelArgument::Value { ty: element, bytes });
                continue;
            }
            let descriptor = matches!(argument, Argument::Descriptor { .. }).then(|| view.words());
            launch.arguments.push(KernelArgument::Buffer { bytes, descriptor });
            launch.outputs.push(Output { name: format!("arg{at}"), element, rank: view.sizes.len() });
            launch.views.push(view);
        }
        if let Some((_, bytes)) = kernel.workspace() {
            let words = Array::len_of(&[bytes / 4]);
            let words =
                words.ok_or_else(|| Error::new(&kernel.location, "its workspace is too large to be run here"))?;
            launch.arguments.push(KernelArgument::Buffer { bytes: vec![0; 4 * words], descriptor: None });
        }
        Ok(launch)
    }

    /// What each buffer holds at first, in the order of `outputs`. The workspace comes after those.
    pub fn buffers(&self) -> impl Iterator<Item = &[u8]> {
        self.arguments.iter().filter_map(|argument| match argument {
            KernelArgument::Buffer { bytes, .. } => Some(&bytes[..]),
            KernelArgument::Value { .. } => None,
        })
    }

    /// Takes what the workspace holds afterwards. An error says what its counters tell.
    pub fn check_workspace(workspace: &[u8]) -> Result<(), String> {
        match workspace.first_chunk().map(|&word| u32::from_le_bytes(word)) {
            Some(bytes @ 1..) => {
                Err(format!("the kernel allocated {bytes} bytes in one piece, which `rappel.item_bytes` must allow"))
            }
            _ if workspace.iter().take(Kernel::COUNTER_BYTES).all(|&byte| byte == 0) => Ok(()),
            _ => Err("the kernel has not left its workspace ready for another launch".into()),
        }
    }

    /// The outputs, from what each buffer holds afterwards. `None` if one has shrunk.
    pub fn arrays(&self, buffers: &[Vec<u8>]) -> Option<Vec<Array>> {
        let gather = |((output, view), buffer): ((&Output, &View), &Vec<u8>)| {
            let step = element_bytes(output.element);
            let elements = view.positions()?.map(|position| buffer.get(position as usize * step..)?.get(..step));
            Array::gather(output.element, view.sizes.clone(), &elements.collect::<Option<Vec<_>>>()?.concat())
        };
        self.outputs.iter().zip(&self.views).zip(buffers).map(gather).collect()
    }
}
