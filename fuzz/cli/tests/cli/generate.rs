//! `phasefuzz gen`

use crate::sandbox::Sandbox;

#[test]
fn the_comment_is_the_command_that_prints_the_program_again() {
    let sandbox = Sandbox::new();
    let first = sandbox.run("gen --size 40 --dialect c89 --without goto,floats").stdout;
    let command =
        first.strip_prefix("/* phasefuzz ").and_then(|rest| rest.split_once(" (")).unwrap().0;
    assert_eq!(sandbox.run(command).stdout, first);
    assert_ne!(sandbox.run("gen --size 40 --dialect c89 --without goto,floats").stdout, first);
}

#[test]
fn a_folder_of_programs_is_a_golden_suite() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("gen --seed 1 --count 5 --out suite").status, 0);
    assert_eq!(sandbox.run("gen --seed 6 --count 5 --out suite --dialect minimal").status, 0);
    assert_eq!(sandbox.read("suite/3.c"), sandbox.run("gen --seed 3").stdout);
    assert_eq!(sandbox.json("test suite", 0)["passed"], 10);
}

#[test]
fn another_program_is_not_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("suite/1.c", "mine");
    let run = sandbox.run("gen --seed 1 --out suite");
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("1.c exists"), "{run:#?}");
    assert_eq!(sandbox.read("suite/1.c"), "mine");
}

#[test]
fn help_lists_the_features_and_a_wrong_one_is_refused() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("gen --help").stdout.contains("function-pointers"));
    let run = sandbox.run("gen --without pointer");
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("pointers"), "{run:#?}");
}
