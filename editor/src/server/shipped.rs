//! The shipped files are inside the program. An editor needs them on disk, so the first jump into one writes them out.

use std::fs;
use std::path::{Path, PathBuf};

use tdgen::FileSystem;
use tempfile::TempDir;

pub struct Shipped {
    sources: FileSystem,
    /// It is removed when the server ends.
    folder: Option<TempDir>,
}

impl Shipped {
    pub fn new(sources: FileSystem) -> Shipped {
        Shipped { sources, folder: None }
    }

    /// `name` starts with `dialects/`.
    pub fn path(&mut self, name: &Path) -> Option<PathBuf> {
        if self.folder.is_none() {
            self.folder = self.write().ok();
        }
        Some(self.folder.as_ref()?.path().join(name))
    }

    fn write(&self) -> std::io::Result<TempDir> {
        let folder = TempDir::with_prefix("rappel-")?;
        for (name, text) in &self.sources.shipped {
            let path = folder.path().join("dialects").join(name);
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            fs::write(&path, text)?;
            let mut permissions = fs::metadata(&path)?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&path, permissions)?;
        }
        Ok(folder)
    }
}
