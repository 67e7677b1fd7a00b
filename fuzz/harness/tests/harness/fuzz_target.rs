//! The body of `pass_order`, on seeded bytes.

use phasefuzz_harness::back::Faults;
use phasefuzz_harness::files::find_c_files;
use phasefuzz_harness::fuzzing::PassOrderInput;
use phasefuzz_harness::replay::{Status, replay};

use crate::common::{faults, on_threads};

fn input(seed: u64) -> PassOrderInput {
    let mut bytes = vec![0; seed as usize * 40];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    PassOrderInput::from_bytes(&bytes)
}

#[test]
fn a_correct_compiler_passes_on_bytes_of_any_length() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..30 {
        on_threads(1, || input(seed).check_with(&Faults::NONE, folder.path())).unwrap();
    }
}

#[test]
fn a_failure_leaves_a_case_that_replays() {
    let (folder, faults) = (tempfile::tempdir().unwrap(), faults(&["dce-stores"]));
    on_threads(1, || {
        let report = (0..100).find_map(|seed| input(seed).check_with(&faults, folder.path()).err());
        let cases = find_c_files(&[folder.path().into()]).unwrap();
        assert!(report.unwrap().contains(&format!("phasefuzz reduce {}", cases[0].display())));
        assert_eq!(replay(&cases, &Default::default()).cases[0].status, Status::Fails);
    });
}
