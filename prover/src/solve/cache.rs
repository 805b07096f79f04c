//! The queries that have been settled, by a hash of their content. A file keeps them between runs, one on each line.

use std::fs::{self, File};
use std::hash::Hash;
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;
use siphasher::sip128::{Hasher128, SipHasher13};

#[derive(Default)]
pub struct Cache(Mutex<(FxHashSet<u128>, Option<File>)>);

pub fn key(content: impl Hash) -> u128 {
    let mut hasher = SipHasher13::new();
    content.hash(&mut hasher);
    hasher.finish128().as_u128()
}

impl Cache {
    /// A file that cannot be read or written only makes the run slower.
    pub fn in_file(path: &Path) -> Cache {
        let text = fs::read_to_string(path).unwrap_or_default();
        let keys = text.lines().filter_map(|line| u128::from_str_radix(line, 16).ok()).collect();
        _ = path.parent().map(fs::create_dir_all);
        Cache(Mutex::new((keys, File::options().append(true).create(true).open(path).ok())))
    }

    pub fn contains(&self, key: u128) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0.contains(&key)
    }

    pub fn insert(&self, key: u128) {
        let (keys, file) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let (true, Some(file)) = (keys.insert(key), file) {
            // One write, so that the lines of two runs do not mix.
            _ = file.write_all(format!("{key:032x}\n").as_bytes());
        }
    }
}
