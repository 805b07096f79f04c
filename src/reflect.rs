//! What `--reflect` writes: all that a host program must know to launch each kernel of a SPIR-V module, and what the
//! metadata of a code object leaves out.
//!
//! These types are the format, which docs/running-kernels.md describes. A field may be added within a version.

use std::collections::HashSet;

use lowering::amdhsa::Resources;
use lowering::emit::spirv::{Interface, Parameter, Scalar};
use lowering::ir::{Argument, Function, Module};
use serde::Serialize;
use spirv::{Capability, Op};
use tdgen::Description;
use tdgen::model::{AddressSpace, Type};

use crate::failure::{Failure, Result};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Reflection<'a> {
    version: u32,
    target: &'a str,
    capabilities: Vec<String>,
    kernels: Vec<Kernel<'a>>,
}

#[derive(Serialize)]
struct Kernel<'a> {
    name: &'a str,
    local_size: Option<[u32; 3]>,
    grid_size: Option<[u32; 3]>,
    workgroup_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    workspace: Option<Workspace>,
    #[serde(flatten)]
    passing: Passing,
}

#[derive(Serialize)]
struct Workspace {
    argument: usize,
    bytes: u64,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Passing {
    Bound {
        bindings: Vec<Binding>,
        push_constant_bytes: u32,
        push_constants: Vec<PushConstant>,
    },
    Listed {
        arguments: Vec<Listed>,
    },
    /// A code object says it itself.
    InMetadata {},
}

#[derive(Serialize)]
struct Binding {
    set: u32,
    binding: usize,
    #[serde(flatten)]
    contents: Contents,
}

#[derive(Serialize)]
struct PushConstant {
    offset: u32,
    bytes: u32,
    #[serde(flatten)]
    contents: Contents,
}

#[derive(Serialize)]
struct Listed {
    bytes: u32,
    #[serde(flatten)]
    contents: Contents,
    /// Where the target has no type for a whole value: the bytes of it that this argument starts at.
    #[serde(skip_serializing_if = "Option::is_none")]
    from_byte: Option<u32>,
}

#[derive(Serialize)]
struct Contents {
    /// Its position in the source.
    argument: usize,
    #[serde(rename = "type")]
    ty: String,
    #[serde(flatten)]
    holds: Holds,
}

#[derive(Serialize)]
#[serde(tag = "holds", rename_all = "snake_case")]
enum Holds {
    Buffer { shape: Vec<Option<u64>> },
    Value,
    Offset,
    Size { dimension: usize },
    Stride { dimension: usize },
}

/// Needs the module from which `words` were made.
pub fn json(description: &Description, module: &Module, words: &[u32]) -> Result<String> {
    let kernels = module.functions.iter().filter(|function| function.kernel.is_some() && !function.is_declaration());
    let reflection = Reflection {
        version: VERSION,
        target: description.target().map_or("", |target| &target.name),
        capabilities: capabilities(words).map(|capability| format!("{capability:?}")).collect(),
        kernels: kernels.map(|function| kernel(description, module, function)).collect::<Result<_>>()?,
    };
    let text = serde_json::to_string_pretty(&reflection);
    Ok(text.map_err(|why| Failure::new(format!("cannot write JSON: {why}")))? + "\n")
}

pub fn capabilities(words: &[u32]) -> impl Iterator<Item = Capability> {
    const HEADER_WORDS: usize = 5;
    let pairs = words.get(HEADER_WORDS..).unwrap_or_default().as_chunks().0.iter();
    let declared = pairs.take_while(|[opcode, _]| opcode & 0xffff == Op::Capability as u32);
    declared.filter_map(|&[_, number]| Capability::from_u32(number))
}

/// Needs a kernel that calls nothing.
pub fn workgroup_bytes(module: &Module, kernel: &Function) -> u64 {
    let symbols = kernel.insts().flat_map(|inst| &inst.immediates).filter_map(|immediate| immediate.text());
    let named: HashSet<_> = symbols.collect();
    let shared = module.globals.iter().filter(|it| it.space == AddressSpace::Workgroup && named.contains(&it.name));
    shared.map(|global| global.size).sum()
}

/// The size of an OpenCL argument. Three lanes take the room of four.
pub fn argument_bytes(ty: Type) -> u32 {
    ty.lane().bytes() * ty.lanes.next_power_of_two()
}

fn kernel<'a>(description: &Description, module: &Module, function: &'a Function) -> Result<Kernel<'a>> {
    let (passing, workgroup_bytes) = match description.code_object() {
        Some(_) => (Passing::InMetadata {}, Resources::of(description, function).workgroup_bytes),
        None => (passing(description, function)?, workgroup_bytes(module, function)),
    };
    Ok(Kernel {
        name: &function.name,
        local_size: function.kernel.and_then(|kernel| kernel.block_size),
        grid_size: function.kernel.and_then(|kernel| kernel.grid_size),
        workgroup_bytes,
        workspace: function.workspace().map(|(argument, bytes)| Workspace { argument, bytes }),
        passing,
    })
}

fn passing(description: &Description, function: &Function) -> Result<Passing> {
    let interface = Interface::new(description, function)?;
    let groups = interface.scalars.chunk_by(|a, b| a.argument == b.argument);
    let scalars = groups.flat_map(|fields| (0..fields.len()).map(move |at| (fields, at)));
    let scalars: Vec<(&[Scalar], usize)> = scalars.collect();
    Ok(if description.has_logical_pointers() {
        let buffers = (0..function.source_arguments.len()).filter_map(|argument| buffer(function, argument));
        let pushed = |&(fields, at): &(&[Scalar], usize)| {
            let Scalar { ty, offset, .. } = fields[at];
            let bytes = ty.lane().bytes().next_power_of_two() * ty.lanes;
            PushConstant { offset, bytes, contents: scalar(function, fields, at, ty) }
        };
        Passing::Bound {
            bindings: buffers.map(|contents| Binding { set: 0, binding: contents.argument, contents }).collect(),
            push_constant_bytes: interface.scalar_bytes,
            push_constants: scalars.iter().map(pushed).collect(),
        }
    } else {
        let listed = |parameter: &Parameter| match *parameter {
            Parameter::Buffer { argument } => {
                Some(Listed { bytes: Type::PTR.bytes(), contents: buffer(function, argument)?, from_byte: None })
            }
            Parameter::Value { ty, offset, .. } => {
                let (fields, at) = scalars[interface.scalars.partition_point(|it| it.offset <= offset) - 1];
                let from_byte = (ty != fields[at].ty).then(|| offset - fields[at].offset);
                Some(Listed { bytes: argument_bytes(ty), contents: scalar(function, fields, at, ty), from_byte })
            }
        };
        Passing::Listed { arguments: interface.parameters.iter().filter_map(listed).collect() }
    })
}

fn buffer(function: &Function, argument: usize) -> Option<Contents> {
    let (element, shape) = match &function.source_arguments[argument] {
        Argument::Value(ty) if !ty.is_pointer() => return None,
        Argument::Buffer { element, shape } => (*element, shape.iter().copied().map(Some).collect()),
        Argument::Descriptor { element, shape, .. } => (*element, shape.clone()),
        Argument::Value(_) | Argument::Opaque => (Type::I8, vec![None]),
    };
    Some(Contents { argument, ty: element.to_string(), holds: Holds::Buffer { shape } })
}

/// One of the `fields` of an argument, passed as `ty`.
fn scalar(function: &Function, fields: &[Scalar], at: usize, ty: Type) -> Contents {
    let (argument, rank) = (fields[at].argument, fields.len() / 2);
    let holds = match at {
        _ if matches!(function.source_arguments[argument], Argument::Value(_)) => Holds::Value,
        0 => Holds::Offset,
        _ if at <= rank => Holds::Size { dimension: at - 1 },
        _ => Holds::Stride { dimension: at - 1 - rank },
    };
    Contents { argument, ty: ty.to_string(), holds }
}
