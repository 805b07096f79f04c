//! The formatter on files, the server with a scripted client, and the grammar for highlighting.

mod client;
mod format;
mod grammar;
mod server;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tdgen::FileSystem;

/// The shipped files, but `core` without its rules, tables and bindings, which only slow these tests.
static SHIPPED: LazyLock<FileSystem> = LazyLock::new(|| {
    let mut sources = FileSystem::with_shipped_folder(repository().join("dialects")).unwrap();
    let only_rewrites =
        |path: &str| ["core/rules", "core/legalize", "core/bindings"].iter().any(|it| path.starts_with(it));
    sources.shipped.iter_mut().filter(|(path, _)| only_rewrites(path)).for_each(|(_, text)| text.clear());
    sources
});

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}
