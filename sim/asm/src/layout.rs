//! Where things lie in the address space of a linked program.
//!
//! From low to high: the library's entry points, code, read-only data, the stack, the library's
//! variables, data, zeroed data, the heap. All that can be written is contiguous, and all lies below
//! 2 GiB, where `lui` can reach it. A static ELF executable keeps its own addresses instead.

use std::ops::Range;

/// Addresses that stand for the functions of the C library.
pub const LIBRARY_TEXT: Range<u64> = 0x8000..0x1_0000;
/// Room for code.
pub const TEXT: Range<u64> = 0x1_0000..0x1000_0000;
/// Room for read-only data.
pub const READ_ONLY: Range<u64> = 0x1000_0000..0x2000_0000;
/// Room for the stack, which grows down from the end.
pub const STACK: Range<u64> = 0x2000_0000..0x4000_0000;
/// Room for the variables of the C library.
pub const LIBRARY_DATA: Range<u64> = STACK.end..STACK.end + 0x40;
/// Room for writable data, then zeroed data. The heap may start where they end.
pub const DATA: Range<u64> = LIBRARY_DATA.end..0x6000_0000;

/// The part of memory that a piece of data belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataKind {
    /// `.rodata`
    ReadOnly,
    /// `.data`
    Writable,
    /// `.bss`
    Zeroed,
}

/// An object, or a whole section, in need of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataItem {
    /// Where it belongs.
    pub kind: DataKind,
    /// Its size in bytes.
    pub size: u64,
    /// Its alignment, a power of two.
    pub align: u64,
}

/// The addresses of a program's data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    /// The address of each item, in the order given.
    pub addresses: Vec<u64>,
    /// The extent of the read-only data. It starts with [`READ_ONLY`].
    pub read_only: Range<u64>,
    /// The extent of the writable data. It starts with [`DATA`].
    pub writable: Range<u64>,
    /// The extent of the zeroed data. It starts where the writable data ends.
    pub zeroed: Range<u64>,
}

/// The data does not fit its part of the address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the program's data is too large: the limit is {} MiB", .limit.div_ceil(1 << 20))]
pub struct DataTooLarge {
    /// The room there is, in bytes.
    pub limit: u64,
}

/// Places the items of each kind one after another, in the order given.
///
/// The first of a kind is aligned for the strictest of that kind. Objects therefore get the same
/// addresses whether they are placed one by one or as the section that holds them.
pub fn lay_out_data(items: &[DataItem]) -> Result<DataLayout, DataTooLarge> {
    let mut addresses = vec![0; items.len()];
    let mut place = |kind, start: u64, room: Range<u64>| {
        let too_large = DataTooLarge { limit: room.end - room.start };
        let of_kind = || items.iter().enumerate().filter(|(_, item)| item.kind == kind);
        let mut align = of_kind().map(|(_, item)| item.align).max().unwrap_or(1);
        let mut end = start;
        for (index, item) in of_kind() {
            let address = end.checked_next_multiple_of(align.max(item.align)).ok_or(too_large)?;
            end = address.checked_add(item.size).filter(|&end| end <= room.end).ok_or(too_large)?;
            addresses[index] = address;
            align = 1;
        }
        Ok(start..end)
    };
    let read_only = place(DataKind::ReadOnly, READ_ONLY.start, READ_ONLY)?;
    let writable = place(DataKind::Writable, DATA.start, DATA)?;
    let zeroed = place(DataKind::Zeroed, writable.end, DATA)?;
    // Compilers read a whole aligned word where only its first bytes belong to the object.
    let padded = |extent: Range<u64>| extent.start..extent.end.next_multiple_of(8);
    Ok(DataLayout { addresses, read_only: padded(read_only), writable, zeroed: padded(zeroed) })
}
