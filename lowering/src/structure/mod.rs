//! Turns any control flow into nested ifs and loops, for a target that says `let structured = true`.
//!
//! Needs legal ops. Adds only `const`, `poison` and `xor` at `i1`, and `const`, `eq` and `ult` at `i32`.
//! `regions.rs` states the shapes that it leaves, and `uniformity.rs` tells which values the lanes of a wave share.

mod regions;
mod uniformity;

pub use regions::{If, Loop, Region, Regions};
pub use uniformity::Uniformity;
