//! The TOML file that describes a core.

use std::path::{Path, PathBuf};

use phasefuzz_back::UnknownName;
use phasefuzz_isa::Core;
use toml::{Table, Value};

use crate::files::{self, FileError};

/// Why a file does not describe a core.
#[derive(Debug, thiserror::Error)]
pub enum CoreError {
    /// It could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// It is not TOML of the right shape, or no core could be like it.
    #[error("{} does not describe a core: {}", .0.display(), .1)]
    Invalid(PathBuf, String),
}

/// Reads the description of a core.
pub fn load_core(path: &Path) -> Result<Core, CoreError> {
    let invalid = |cause: &dyn ToString| CoreError::Invalid(path.into(), cause.to_string());
    let text = files::read_text(path)?;
    let known = Table::try_from(Core::DEFAULT).expect("a core is tables of numbers");
    let given: Table = text.parse().map_err(|cause| invalid(&cause))?;
    check_keys(&given, &known).map_err(|cause| invalid(&cause))?;
    // From the text again, so that a wrong value is shown with its line.
    let core: Core = toml::from_str(&text).map_err(|cause| invalid(&cause))?;
    core.validate().map_err(|cause| invalid(&cause))?;
    Ok(core)
}

fn check_keys(given: &Table, known: &Table) -> Result<(), UnknownName> {
    given.iter().try_for_each(|(key, value)| match (value, known.get(key)) {
        (_, None) => Err(UnknownName::among("key", key, known.keys())),
        (Value::Table(given), Some(Value::Table(known))) => check_keys(given, known),
        _ => Ok(()),
    })
}
