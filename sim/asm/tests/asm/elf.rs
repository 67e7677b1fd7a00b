//! Loading ELF files, whole and damaged.

use phasefuzz_asm::{ElfError, Entry, ProgramHeaders, load_elf};
use proptest::prelude::*;

use crate::seeded;

const TYPE: usize = 16;
const MACHINE: usize = 18;
const SEGMENT: usize = 64;
const SEGMENT_SIZE_IN_MEMORY: usize = SEGMENT + 40;

/// An executable whose one segment maps the whole file, which ends in an `ecall`.
fn executable() -> Vec<u8> {
    let header = [
        (2, 2),
        (243, 2),
        (1, 4),
        (0x1_0078, 8),
        (64, 8),
        (0, 8),
        (0, 4),
        (64, 2),
        (56, 2),
        (1, 2),
        (0, 6),
    ];
    let segment = [(1, 4), (5, 4), (0, 8), (0x1_0000, 8), (0, 8), (124, 8), (200, 8), (4096, 8)];
    let mut file = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    for (value, size) in header.into_iter().chain(segment).chain([(0x73_u64, 4)]) {
        file.extend(&value.to_le_bytes()[..size]);
    }
    file
}

#[test]
fn an_executable_loads() {
    let image = load_elf(&executable()).unwrap();
    let program_headers = Some(ProgramHeaders { address: 0x1_0040, count: 1 });
    assert_eq!(image.entry, Entry::Start { address: 0x1_0078, program_headers });
    let [segment] = &image.segments[..] else { panic!("{:?}", image.segments) };
    assert_eq!(
        (segment.address, segment.size, segment.executable, segment.writable),
        (0x1_0000, 200, true, false)
    );
    assert_eq!(segment.bytes, executable());
}

#[test]
fn other_kinds_of_file_are_named() {
    let with = |offset: usize, byte| {
        let mut file = executable();
        file[offset] = byte;
        load_elf(&file).unwrap_err()
    };
    assert_eq!(with(4, 1), ElfError::OtherMachine);
    assert_eq!(with(MACHINE, 62), ElfError::OtherMachine);
    assert_eq!(with(TYPE, 1), ElfError::NotExecutable);
    assert_eq!(with(TYPE, 3), ElfError::Dynamic);
    assert_eq!(with(SEGMENT, 3), ElfError::Dynamic);
    assert_eq!(with(SEGMENT_SIZE_IN_MEMORY + 4, 1), ElfError::TooLarge);
}

#[test]
fn a_file_cut_short_is_damaged() {
    let file = executable();
    for length in 0..file.len() {
        assert!(matches!(load_elf(&file[..length]), Err(ElfError::Damaged(_))), "{length}");
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn whatever_loads_is_consistent(changes in prop::collection::vec((4..124_usize, any::<u8>()), 1..6)) {
        let mut file = executable();
        changes.into_iter().for_each(|(offset, byte)| file[offset] = byte);
        for segment in load_elf(&file).iter().flat_map(|image| &image.segments) {
            prop_assert!(segment.bytes.len() as u64 <= segment.size);
            prop_assert!(segment.address.checked_add(segment.size).is_some());
        }
    }
}
