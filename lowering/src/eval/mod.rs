//! The interpreter: runs a program after any stage, with each op doing what its meaning says.
//!
//! Until `allocate` it follows values (`values`). From then on it follows only places (`places`), so that it shows
//! what a wrong allocation computes. It stops at the first undefined behaviour, and says where.

mod console;
mod interpreter;
mod kernel;
mod libc;
mod memory;
mod places;
mod registers;
mod values;
mod world;

use tdgen::Description;
use tdgen::model::Type;
use tdgen::semantics::{Concrete, Fault, World};

use crate::invoke::{Array, Invocation, Output};
use crate::{Program, Result, Stage};
use interpreter::Interpreter;
pub use kernel::{LaunchOptions, evaluate_launch};
use memory::{Kind, Memory};

/// Makes the call, in at most `steps` instructions, and gives each of its outputs. Needs a deep stack.
/// What the program prints is in `printed`, even after an error.
pub fn evaluate(
    description: &Description,
    program: &Program,
    call: &Invocation,
    steps: u64,
    printed: &mut Vec<u8>,
) -> Result<Vec<Array>> {
    let mut wrapper = call.caller.clone();
    wrapper.advance(description, program.stage)?;
    let mut interpreter = Interpreter::new(description, program, &wrapper.module, steps)?;
    let outputs = make_call(&mut interpreter, call);
    *printed = interpreter.world.printed;
    outputs
}

fn make_call(interpreter: &mut Interpreter, call: &Invocation) -> Result<Vec<Array>> {
    let caller = interpreter.caller()?;
    let location = &interpreter.functions[caller].location;
    let (table, mut record) =
        provide(&mut interpreter.world.memory, call).map_err(|fault| interpreter.explain(fault, location))?;
    if interpreter.stage.form(interpreter.description) < Stage::Allocate {
        let ty = interpreter.functions[caller].signature.parameters[0];
        interpreter.follow_values(caller, vec![Concrete::from_bits(ty, table.into())])?;
    } else {
        interpreter.start_in_places(caller, table)?;
    }
    let mut read = |output: &Output| {
        let array = collect(&mut interpreter.world, output, record);
        record += 8 * output.record_words() as u64;
        array.map_err(|(fault, place)| {
            let mut error = interpreter.explain(fault, location);
            error.message = format!("in `{place}`: {}", error.message);
            error
        })
    };
    call.outputs.iter().map(&mut read).collect()
}

/// Puts the regions in memory. Gives the address of their table, and that of the last.
fn provide(memory: &mut Memory, call: &Invocation) -> Result<(u64, u64), Fault> {
    let mut addresses = Vec::new();
    for region in &call.regions {
        addresses.push(memory.allocate_with(
            Kind::Given(region.name.clone()),
            region.bytes.len() as u64,
            &region.bytes,
        )?);
    }
    let table: Vec<u8> = addresses.iter().flat_map(|address| address.to_le_bytes()).collect();
    let table = memory.allocate_with(Kind::Given("the table of regions".into()), table.len() as u64, &table)?;
    Ok((table, addresses.pop().unwrap_or_default()))
}

/// A fault comes with the output or element that has it.
fn collect(world: &mut impl World, output: &Output, record: u64) -> Result<Array, (Fault, String)> {
    let mut read = |address: u64, count: usize| {
        let mut bytes = vec![Ok(0); count];
        world.load(address, &mut bytes)?;
        bytes.into_iter().collect::<Result<Vec<u8>, _>>().map_err(|poison| Fault::Poisoned("an output", poison))
    };
    let too_large = || (Fault::Unknown("it has too many elements".into()), output.name.clone());
    let words = read(record, 8 * output.record_words()).map_err(|fault| (fault, output.name.clone()))?;
    let words: Vec<i64> = words.as_chunks().0.iter().map(|&word| i64::from_le_bytes(word)).collect();
    let mut bytes = Vec::new();
    for (at, address) in output.addresses(&words).ok_or_else(too_large)?.enumerate() {
        let place = || if output.rank == 0 { output.name.clone() } else { format!("{}[{at}]", output.name) };
        bytes.extend(read(address, output.used_bytes()).map_err(|fault| (fault, place()))?);
        bytes.resize((at + 1) * output.element_bytes(), 0);
    }
    output.array(&words, &bytes).ok_or_else(too_large)
}

fn address(bits: u64) -> Concrete {
    Concrete::from_bits(Type::I64, bits.into())
}
