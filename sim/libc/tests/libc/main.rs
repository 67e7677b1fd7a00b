//! The library's contract with a guest. The crosschecks compare its results with glibc's.

mod guest;

use guest::{Flat, Halt, OUTPUT_LIMIT};
use phasefuzz_libc::Value::{Double, Int, Long, Pointer};
use phasefuzz_libc::{Function, Guest, Heap, Misuse, Signature, Stop};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn each_function_is_found_by_its_name_and_its_index() {
    let functions: Vec<_> = (0..).map_while(Function::from_index).collect();
    for &function in &functions {
        assert_eq!(Function::named(function.name()), Some(function));
        assert_eq!(functions[function.index()], function);
        assert!(function.signature().parameters.len() <= Signature::MAX_PARAMETERS);
    }
    assert_eq!(Function::named("__isoc99_sscanf").map(Function::name), Some("sscanf"));
    assert_eq!(Function::named("fopen"), None);
}

#[test]
fn printf_prints_and_is_charged_by_the_byte() {
    let mut guest = Flat::new();
    let (format, word) = (guest.text("%+05d|%-4hhx|%#lo|%.2s|%8.3e|%g|%a"), guest.text("word"));
    let arguments = [
        Pointer(format),
        Int(42),
        Int(-1),
        Long(8),
        Pointer(word),
        Double(1234.5),
        Double(1e-5),
        Double(5e-324),
    ];
    let expected = "+0042|ff  |010|wo|1.234e+03|1e-05|0x0.0000000000001p-1022";
    assert_eq!(guest.run("printf", &arguments), Ok(Int(expected.len() as i32)));
    assert_eq!(guest.library.stdout, expected.as_bytes());
    assert_eq!(guest.cost, 10 + expected.len() as u64);
}

#[test]
fn decimal_digits_are_exactly_rounded() {
    let cases = [
        ("%.8g", 5e-324, "4.9406565e-324"),
        ("%e", 12028.145, "1.202815e+04"),
        ("%.0f", 2.5, "2"),
        ("%#g", 999_999.5, "1.00000e+06"),
        ("%g", 100.0, "100"),
    ];
    for (format, value, expected) in cases {
        let mut guest = Flat::new();
        let format = Pointer(guest.text(format));
        guest.run("printf", &[format, Double(value)]).unwrap();
        assert_eq!(guest.library.stdout, expected.as_bytes(), "{expected}");
    }
}

#[test]
fn output_stops_at_its_limit_however_wide_the_field() {
    for (format, argument) in
        [("%2000000000d", Int(1)), ("%.2000000000d", Int(1)), ("%.2000000000f", Double(1.0))]
    {
        let mut guest = Flat::new();
        let format = Pointer(guest.text(format));
        assert_eq!(guest.run("printf", &[format, argument]), Err(Stop::OutputLimit.into()));
        assert_eq!(guest.library.stdout.len(), OUTPUT_LIMIT);
    }
}

#[test]
fn scanf_leaves_what_it_does_not_match() {
    let mut guest = Flat::new();
    guest.stdin = b" -0x10 2.5e1x";
    let (format, integer, real) =
        (guest.text("%hi%lf%d"), guest.text("..."), guest.text("........"));
    assert_eq!(guest.run("scanf", &[format, integer, real, 0].map(Pointer)), Ok(Int(2)));
    assert_eq!(guest.read(integer, 3).unwrap(), b"\xf0\xff.");
    assert_eq!(guest.read(real, 8).unwrap(), 25_f64.to_le_bytes());
    assert_eq!([(); 2].map(|()| guest.run("getchar", &[])), [Ok(Int(b'x'.into())), Ok(Int(-1))]);
}

#[test]
fn errno_set_before_it_has_an_address_is_kept() {
    let mut guest = Flat::new();
    let huge = Pointer(guest.text("99999999999999999999"));
    assert_eq!(guest.run("strtol", &[huge, Pointer(0), Int(10)]), Ok(Long(i64::MAX)));
    let Ok(Pointer(errno)) = guest.run("__errno_location", &[]) else { panic!() };
    assert_eq!(guest.read(errno, 4).unwrap(), [34, 0, 0, 0]);
    guest.run("sqrt", &[Double(-1.0)]).unwrap();
    assert_eq!(guest.read(errno, 4).unwrap(), [33, 0, 0, 0]);
}

#[test]
fn undefined_calls_are_reported() {
    let mut guest = Flat::new();
    let text = guest.text("%y and more");
    let calls = [
        ("memcpy", &[Pointer(text), Pointer(text + 1), Long(2)][..], Misuse::Overlap),
        ("strcpy", &[Pointer(text + 2), Pointer(text)], Misuse::Overlap),
        ("abs", &[Int(i32::MIN)], Misuse::Overflow),
        ("div", &[Int(1), Int(0)], Misuse::Domain),
        ("isalpha", &[Int(256)], Misuse::Domain),
        ("printf", &[Pointer(text)], Misuse::Format),
    ];
    for (name, arguments, misuse) in calls {
        assert_eq!(guest.run(name, arguments), Err(Halt::Misuse(misuse)), "{name}");
    }
}

#[test]
fn an_array_is_read_no_further_than_c_allows() {
    let mut guest = Flat::new();
    let (array, other, format) = (guest.at_the_edge(b"abc"), guest.text("abd"), guest.text("%.3s"));
    assert_eq!(
        guest.run("memchr", &[Pointer(array), Int(b'c'.into()), Long(99)]),
        Ok(Pointer(array + 2))
    );
    assert_eq!(guest.run("strncmp", &[Pointer(array), Pointer(other), Long(99)]), Ok(Int(-1)));
    assert_eq!(guest.run("printf", &[Pointer(format), Pointer(array)]), Ok(Int(3)));
    assert_eq!(guest.run("strlen", &[Pointer(array)]), Err(Halt::BadAddress));
}

#[test]
fn a_reset_forgets_the_last_run() {
    let mut guest = Flat::new();
    assert_eq!(guest.run("rand", &[]), Ok(Int(1_804_289_383)));
    guest.run("putchar", &[Int(1)]).unwrap();
    guest.library.reset(OUTPUT_LIMIT);
    assert_eq!(guest.run("rand", &[]), Ok(Int(1_804_289_383)));
    assert_eq!(guest.library.stdout, b"");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn qsort_is_stable(mut pairs in prop::collection::vec([0..5_u8, 0..255], 0..40)) {
        let mut guest = Flat::new();
        let base = guest.text(pairs.as_flattened());
        guest.run("qsort", &[Pointer(base), Long(pairs.len() as i64), Long(2), Pointer(1)]).unwrap();
        pairs.sort_by_key(|&[key, _]| key);
        prop_assert_eq!(guest.read(base, 2 * pairs.len() as u64).unwrap(), pairs.as_flattened());
    }

    #[test]
    fn a_printed_double_reads_back(value in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL, hexadecimal: bool) {
        let mut guest = Flat::new();
        let (buffer, format) = (Pointer(guest.text([0; 40])), guest.text(if hexadecimal { "%a" } else { "%.17g" }));
        guest.run("sprintf", &[buffer, Pointer(format), Double(value)]).unwrap();
        prop_assert_eq!(guest.run("atof", &[buffer]), Ok(Double(value)));
    }

    #[test]
    fn live_blocks_are_aligned_and_apart(steps in prop::collection::vec((0..300_u64, 4..8_u32, any::<bool>()), 0..60)) {
        let mut heap = Heap::default();
        heap.reset(16..1 << 20);
        let mut live: Vec<(u64, u64)> = Vec::new();
        for (size, power, frees) in steps {
            if frees && !live.is_empty() {
                let (address, size) = live.swap_remove(size as usize % live.len());
                prop_assert_eq!([heap.free(address), heap.free(address)], [Some(size), None]);
                continue;
            }
            let address = heap.allocate(size, 1 << power).unwrap();
            prop_assert!(address.is_multiple_of(1 << power) && address + size <= heap.end());
            let is_apart = |&(other, length): &(u64, u64)| address >= other + length.max(1) || other >= address + size.max(1);
            prop_assert!(live.iter().all(is_apart));
            live.push((address, size));
        }
    }
}
