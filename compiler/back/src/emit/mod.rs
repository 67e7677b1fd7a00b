//! The two ways out of the back end: assembly text, and encoded bytes with no text in between.
//!
//! Both start from the same finalized code, and give data the same addresses.

mod binary;
mod text;

pub use binary::{AddressMap, LinkError};
pub use text::{SourceLines, assembly};

use phasefuzz_asm::layout::DataKind;

use crate::ir::Data;

fn kind_of(data: &Data) -> DataKind {
    match (data.read_only, data.bytes.is_empty(), data.relocations.is_empty()) {
        _ if data.pinned => DataKind::Writable,
        // A position-independent executable cannot have addresses in read-only data.
        (true, _, true) => DataKind::ReadOnly,
        (false, true, true) => DataKind::Zeroed,
        _ => DataKind::Writable,
    }
}
