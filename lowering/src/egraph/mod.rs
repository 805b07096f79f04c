//! A function's way into an e-graph and out again, which `simplify` and `select` share.
//!
//! Ops with effects keep their order in a skeleton. Pure values float in the graph and are placed anew.
//! In order: `skeleton`, saturation (in `tdgen`), `ways`, `order`, `extract`, `fuse`, `place`.

mod banks;
mod extract;
mod fuse;
mod order;
mod place;
mod readers;
mod sites;
mod skeleton;
mod snapshot;
mod strided;
mod structures;
mod ties;
mod ways;

pub use banks::Banks;
pub use extract::Extraction;
pub use skeleton::Skeleton;
pub use snapshot::{Snapshot, SnapshotClass, SnapshotNode};
pub use structures::Structures;
pub use ways::{Kind, Way, Ways};
