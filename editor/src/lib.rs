//! The tools of a description's author: `rappel fmt` and `rappel lsp`. They know nothing of MLIR.

mod format;
mod server;

pub use format::format;
pub use server::{serve, serve_stdio};
