//! Seeded data, the same on every machine. Each argument has a stream of its own.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use tdgen::model::Type;
use tdgen::semantics::convert_float;

/// Floats lie in [-4, 4]. Of the integers, one in eight is extreme and one in eight is small.
pub fn numbers(seed: u64, stream: u64, lane: Type, count: usize) -> Vec<u128> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(stream);
    let draw = if lane.is_float() { float } else { integer };
    (0..count).map(|_| draw(&mut random, lane)).collect()
}

fn float(random: &mut ChaCha8Rng, lane: Type) -> u128 {
    let unit = (random.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
    convert_float(Type::F64, lane, (8.0 * unit - 4.0).to_bits().into())
}

fn integer(random: &mut ChaCha8Rng, lane: Type) -> u128 {
    let bits = i128::from(random.next_u64() as i64) << 64 | i128::from(random.next_u64());
    let least = -1 << (lane.bits() - 1);
    lane.unsigned(match random.next_u32() % 8 {
        0 => [0, -1, least, !least][(bits & 3) as usize],
        1 => bits % 9,
        _ => bits,
    })
}
