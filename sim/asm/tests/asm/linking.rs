//! Symbols across files, addresses, and what the image knows about them.

use phasefuzz_asm::layout::{self, DataItem, DataKind, lay_out_data};
use phasefuzz_asm::{Entry, Image};
use proptest::prelude::*;

use crate::{PUTS, link, seeded};

fn address(image: &Image, name: &str) -> u64 {
    image.symbols.iter().find(|symbol| *symbol.name == *name).unwrap().address
}

fn data_words(image: &Image) -> Vec<u64> {
    image.segments[2].bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
}

#[test]
fn the_word_that_holds_the_last_byte_of_data_is_all_mapped() {
    let image = link(&["main: ret; .section .rodata; .zero 12; .data; .byte 1"]).unwrap();
    assert_eq!([image.segments[1].size, image.segments[2].size], [16, 8]);
}

#[test]
fn a_name_means_the_local_then_the_global_then_the_weak_then_the_library() {
    let image = link(&[
        "main: .data; .dword own, strong, weak, puts, absent; own = 1; .weak strong, absent; strong = 2",
        ".globl own, strong; .weak weak; own = 3; strong = 4; weak = 5",
    ]);
    assert_eq!(data_words(&image.unwrap()), [1, 4, 5, PUTS, 0]);
}

#[test]
fn common_symbols_share_the_largest_room_unless_local() {
    let image = link(&[
        "main: .comm shared, 8, 8; .local own; .comm own, 8, 8; .data; .dword shared, own",
        ".comm shared, 100, 64; .lcomm own, 8; .data; .dword shared, own",
    ]);
    let words = data_words(&image.unwrap());
    assert_eq!((words[0], words[0] % 64), (words[2], 0));
    assert!(words[1] >= words[0] + 100 && words[3] > words[1], "{words:x?}");
}

#[test]
fn the_global_offset_table_holds_the_address() {
    let image = link(&["main: auipc a0, %got_pcrel_hi(puts); ld a0, %pcrel_lo(main)(a0)"]).unwrap();
    assert_eq!(image.segments[1].bytes, PUTS.to_le_bytes());
}

#[test]
fn start_goes_before_main() {
    let entry = |text| link(&[text]).unwrap().entry;
    assert_eq!(entry("nop; main: ret"), Entry::Main(layout::TEXT.start + 4));
    let start = Entry::Start { address: layout::TEXT.start, program_headers: None };
    assert_eq!(entry(".globl _start; _start: nop; main: ret"), start);
}

#[test]
fn each_instruction_knows_its_function_and_its_lines() {
    let text = ".file 1 \"dir\" \"x.c\" md5 0x1\nmain:\n.loc 1 7 3\ncall helper\nloop: j loop\n.size main, .-main\nhelper: ret";
    let image = link(&[text]).unwrap();
    let describe = |address| {
        let origin = image.origin_at(address).unwrap();
        let source = origin.source.map(|line| (image.file_name(line), line.number));
        (&*image.function_at(address).unwrap().name, origin.assembly.number, source)
    };
    assert_eq!(describe(address(&image, "main") + 4), ("main", 4, Some(("x.c", 7))));
    assert_eq!(describe(address(&image, "loop")), ("main", 5, Some(("x.c", 7))));
    assert_eq!(describe(address(&image, "helper")), ("helper", 7, None));
    assert_eq!(image.origin_at(address(&image, "helper") + 4), None);
}

fn item() -> impl Strategy<Value = (DataItem, &'static str)> {
    let sections = [
        (DataKind::ReadOnly, ".rodata"),
        (DataKind::Writable, ".data"),
        (DataKind::Zeroed, ".bss"),
    ];
    (prop::sample::select(sections.to_vec()), 0..100_u64, 0..9_u32).prop_map(
        |((kind, section), size, power)| (DataItem { kind, size, align: 1 << power }, section),
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn objects_get_the_same_addresses_with_and_without_text(items in prop::collection::vec(item(), 0..12)) {
        let object = |(number, (item, section)): (usize, &(DataItem, &str))| {
            format!(".section {section}; .balign {}; o{number}: .zero {}\n", item.align, item.size)
        };
        let image = link(&[format!("main: {}", String::from_iter(items.iter().enumerate().map(object)))]).unwrap();
        let direct = lay_out_data(&Vec::from_iter(items.iter().map(|(item, _)| *item))).unwrap();
        let assembled = (0..items.len()).map(|number| address(&image, &format!("o{number}")));
        prop_assert_eq!(Vec::from_iter(assembled), direct.addresses);
        prop_assert_eq!(layout::DATA.start + image.segments[2].size, direct.zeroed.end);
    }
}
