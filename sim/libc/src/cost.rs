//! What a call is charged, in instructions. The figures are a convention, not a measurement: they
//! keep fuel in step with the host's work, and make a call dearer than the few instructions that a
//! pass might put in its place.

/// Every call. On top of this comes one for each byte of text read, compared or written.
pub(crate) const CALL: u64 = 10;

/// Copying or filling memory, which goes a word at a time.
pub(crate) fn of_block(bytes: u64) -> u64 {
    bytes.div_ceil(4)
}
