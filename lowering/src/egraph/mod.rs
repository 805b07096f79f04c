//! A function's way into an e-graph and out again, which `simplify` and `select` share.
//!
//! Ops with effects keep their order in a skeleton. Pure values float in the graph and are placed anew.
//! In order: `skeleton`, saturation (in `tdgen`), `ways`, `extract`, `fuse`, `place`.

mod banks;
mod cycles;
mod extract;
mod fuse;
mod place;
mod sites;
mod skeleton;
mod snapshot;
mod strided;
mod ties;
mod ways;

pub use banks::Banks;
pub use extract::Extraction;
pub use skeleton::Skeleton;
pub use snapshot::{Snapshot, SnapshotClass, SnapshotNode};
pub use ways::{Kind, Way, Ways};
