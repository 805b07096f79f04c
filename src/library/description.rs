//! Loading descriptions.

use std::fmt;

use itertools::Itertools;

use super::Error;
use crate::input::{change_feature, choose_cpu, load_description};

/// Some dialects with all that they import, and perhaps a target with its features and processor.
#[derive(Clone)]
pub struct Description(pub(super) tdgen::Description);

impl Description {
    /// Loads shipped targets and dialects by their names, and `.tdl` files by their paths.
    ///
    /// The first is as `--target` takes it, if there is to be a target, and the others are as `--dialect` takes them.
    /// With none, the description is `core`.
    pub fn load(names: &[&str]) -> Result<Description, Error> {
        load_description(&names.iter().map(|&name| name.to_owned()).collect_vec()).map(Description).map_err(Error::of)
    }

    /// Turns features of the target on and off, as `--features` does: `"+a,-b"`.
    pub fn with_features(mut self, changes: &str) -> Result<Description, Error> {
        let mut changes = changes.split(',').filter(|change| !change.is_empty());
        changes.try_for_each(|change| change_feature(&mut self.0, change)).map_err(Error)?;
        Ok(self)
    }

    /// Chooses the processor to tune for, as `--cpu` does.
    pub fn with_cpu(mut self, name: &str) -> Result<Description, Error> {
        choose_cpu(&mut self.0, name).map_err(Error)?;
        Ok(self)
    }
}

impl fmt::Debug for Description {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let dialects = self.0.dialects.values().map(|dialect| &dialect.name).collect_vec();
        let target = self.0.target().map(|target| &target.name);
        f.debug_struct("Description").field("dialects", &dialects).field("target", &target).finish_non_exhaustive()
    }
}
