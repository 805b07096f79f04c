//! Tests what proofs take for granted. What is proved and refuted is tested by the files in `tests/prove`.

mod encoding;
mod lemmas;
mod upstream;

use std::sync::LazyLock;

use tdgen::{Description, FileSystem, Root};

/// It includes `core`.
static UPSTREAM: LazyLock<Description> = LazyLock::new(|| {
    let sources = FileSystem::with_shipped_folder(concat!(env!("CARGO_MANIFEST_DIR"), "/../dialects")).unwrap();
    tdgen::compile(&[Root::Shipped("upstream".into())], &sources).unwrap()
});
