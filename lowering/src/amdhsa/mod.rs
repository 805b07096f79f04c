//! The AMDHSA code object, version 5: what a kernel finds in its registers and arguments, and what it must declare.
//!
//! All of it is read from the function and the description, so `allocate`, `emit` and `eval` agree without a side table.

mod arguments;
mod directives;
mod preloads;
mod resources;

pub(crate) use arguments::{Arguments, HIDDEN};
pub(crate) use directives::{descriptor, metadata, opening};
pub(crate) use preloads::{Preloaded, Preloads};
pub use resources::Resources;
pub(crate) use resources::register_limit;
