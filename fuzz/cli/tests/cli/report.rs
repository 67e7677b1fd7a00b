use std::fs;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::sweep::SUM;

const SMALL: &str = "sweep --passes dce --random 6 --size 10";
/// With the fault, only `sum.c` fails.
const BUGGY: &str = "--passes dce --fault dce-stores --no-reduce";

fn with_programs() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("sum.c", SUM);
    sandbox.write("plain.c", "int main(void) { return 0; }");
    sandbox
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, args: &str, reason: &str) {
    let run = sandbox.run(args);
    assert!(run.status == 2 && run.stderr.contains(reason), "{run:#?}");
}

fn ids(findings: &Value) -> Vec<&Value> {
    findings.as_array().unwrap().iter().map(|finding| &finding["id"]).collect()
}

#[test]
fn a_missing_shard_is_named_and_is_no_all_clear() {
    let sandbox = Sandbox::new();
    for shard in [1, 3] {
        sandbox.json(&format!("{SMALL} --seed 1 --shard {shard}/3 --out night/{shard}"), 0);
    }
    let report = sandbox.json("report night/1 night/3/sweep-0001", 2);
    assert_eq!([&report["programs"], &report["complete"]], [&json!(4), &json!(false)]);
    assert_eq!(report["sweeps"][0]["missing_shards"], json!(["2/3"]));
    sandbox.json(&format!("{SMALL} --seed 1 --shard 2/3 --out night/2"), 0);
    assert_eq!(sandbox.json("report night", 0)["programs"], 6);
}

#[test]
fn doubles_and_strangers_are_refused() {
    let sandbox = Sandbox::new();
    for (out, flags) in [("a", "1/2 --seed 1"), ("b", "2/2 --seed 2"), ("c", "2/3 --seed 1")] {
        sandbox.json(&format!("{SMALL} --shard {flags} --out {out}"), 0);
    }
    assert_refused(&sandbox, "report a a/sweep-0001", "counted twice");
    assert_refused(&sandbox, "report a b", "--seed is 2, not 1");
    assert_refused(&sandbox, "report a c", "--shard is 2/3");
    assert_refused(&sandbox, &format!("{SMALL} --shard 1/2"), "--seed");
}

#[test]
fn different_sweeps_add_up() {
    let sandbox = with_programs();
    sandbox.json(&format!("sweep sum.c {BUGGY} --out a"), 1);
    sandbox.json(&format!("sweep sum.c plain.c {BUGGY} --on isel --out b"), 1);
    let report = sandbox.json("report a b", 1);
    assert_eq!([&report["programs"], &report["orders"]], [3, 2 + 2 * 5]);
    assert_eq!(ids(&report["findings"]), ["dce-dead"]);
    assert_eq!(report["findings"][0]["count"], 2);
}

#[test]
fn an_older_sweep_never_stands_in_for_the_newest() {
    let sandbox = with_programs();
    sandbox.json("sweep plain.c --passes dce", 0);
    sandbox.json("report", 0);
    fs::create_dir(sandbox.path("phasefuzz-out/sweep-0002")).unwrap();
    assert_refused(&sandbox, "report", "sweep-0002 holds no results");
    sandbox.write("phasefuzz-out/sweep-0002/results.sqlite", "not what it was");
    assert_refused(&sandbox, "report", "results.sqlite is damaged");
    assert_refused(&sandbox, "sweep plain.c --passes dce --resume", "results.sqlite is damaged");
    assert_refused(&sandbox, "report nowhere", "cannot read nowhere");
}

#[test]
fn a_moved_folder_still_has_its_cases() {
    let sandbox = with_programs();
    sandbox.json(&format!("sweep sum.c {BUGGY}"), 1);
    fs::rename(sandbox.path("phasefuzz-out/sweep-0001"), sandbox.path("file:moved?")).unwrap();
    assert_eq!(
        sandbox.json("report file:moved?", 1)["findings"][0]["case"],
        "file:moved?/dce-dead.c"
    );
}

#[test]
fn a_finding_fails_every_night_until_a_replay_shows_it_fixed() {
    let sandbox = with_programs();
    sandbox.json(&format!("sweep plain.c {BUGGY} --out night0"), 0);
    sandbox.json(&format!("sweep sum.c {BUGGY} --out night1"), 1);
    let first = sandbox.json("report night1 --against night0", 1);
    assert_eq!(first["against"]["new"], json!(["dce-dead"]));
    for night in [2, 3] {
        sandbox.json(&format!("sweep plain.c {BUGGY} --out night{night}"), 0);
        let report = sandbox.json(&format!("report night{night} --against night{}", night - 1), 1);
        assert_eq!(
            [&report["carried"], &report["against"]["new"]],
            [&json!(["dce-dead"]), &json!([])]
        );
        fs::remove_dir_all(sandbox.path(&format!("night{}", night - 1))).unwrap();
        sandbox.json(&format!("replay {}", report["findings"][0]["case"]), 1);
    }
    sandbox.json("sweep plain.c --passes dce --out night4", 0);
    assert_eq!(
        ids(&sandbox.json("report night4 --against night3", 0)["against"]["fixed"]),
        ["dce-dead"]
    );
    sandbox.json("sweep plain.c --passes dce --out night5", 0);
    assert_eq!(sandbox.json("report night5 --against night4", 0)["against"]["fixed"], json!([]));
    assert_refused(&sandbox, "report night5 --against night5", "with itself");
}

#[test]
fn a_finding_whose_case_is_gone_is_not_fixed() {
    let sandbox = with_programs();
    sandbox.json(&format!("sweep sum.c {BUGGY} --out old"), 1);
    sandbox.json("sweep plain.c --passes dce --out new", 0);
    fs::remove_file(sandbox.path("old/sweep-0001/dce-dead.c")).unwrap();
    assert_eq!(
        ids(&sandbox.json("report new --against old", 1)["against"]["undecided"]),
        ["dce-dead"]
    );
}

#[test]
fn a_known_finding_is_shown_but_fails_nothing_and_stops_nothing() {
    let sandbox = with_programs();
    sandbox.write("known.txt", "dce-dead  # until the stores are kept\r\n");
    sandbox.write("other.txt", "dce\ndce-dead-too\n");
    let sweep = format!("sweep sum.c plain.c {BUGGY} --fail-fast");
    assert_eq!(sandbox.json(&format!("{sweep} --known other.txt"), 1)["programs"], 1);
    let result = sandbox.json(&format!("{sweep} --known known.txt"), 0);
    assert_eq!([&result["programs"], &result["known"]], [&json!(2), &json!(["dce-dead"])]);
    assert_eq!(ids(&sandbox.json("report --known known.txt", 0)["findings"]), ["dce-dead"]);
    sandbox.json("report --known other.txt", 1);
    assert_refused(&sandbox, "report --known absent.txt", "absent.txt");
}

#[test]
fn a_sweep_that_stopped_at_a_finding_is_no_all_clear_once_that_is_known() {
    let sandbox = with_programs();
    sandbox.write("known.txt", "dce-dead");
    sandbox.json(&format!("sweep sum.c plain.c {BUGGY} --fail-fast"), 1);
    sandbox.json("report --known known.txt", 2);
}

#[test]
fn several_compilers_keep_their_own_findings_and_only_the_user_says_how_to_run_them() {
    let sandbox = with_programs();
    let write_compiler = |name: &str, flags: &str| {
        let binary = env!("CARGO_BIN_EXE_phasefuzz");
        sandbox.write(name, format!("exec '{binary}' cc {flags} \"$@\""));
    };
    ["one", "two"].iter().for_each(|name| write_compiler(name, "--fault dce-stores"));
    let compilers = "--cc 'sh one {in} --passes {passes}' --cc 'sh two {in} --passes {passes}'";
    let sweep = format!("sweep sum.c --passes dce,isel --no-reduce {compilers}");
    let first = sandbox.json(&format!("{sweep} --out old"), 1);
    let findings = first["findings"].as_array().unwrap();
    assert_eq!((findings.len(), &findings[0]["id"]), (2, &findings[1]["id"]));
    assert_eq!(sandbox.json("report old", 1), first);
    assert_eq!(sandbox.json(&format!("{sweep} --out old --resume"), 1), first);

    write_compiler("two", "");
    assert_refused(&sandbox, &format!("{sweep} --out old --resume"), "the subject's settings");
    sandbox.json("sweep plain.c --passes dce --out new", 0);
    let unaided = sandbox.json("report new --against old", 1);
    assert_eq!(ids(&unaided["against"]["undecided"]).len(), 2);
    let aided = sandbox.json(&format!("report new --against old {compilers}"), 1);
    assert_eq!(aided["findings"][0]["subject"], findings[0]["subject"]);
    assert_eq!(aided["against"]["fixed"][0]["subject"], findings[1]["subject"]);
}

#[test]
fn a_pass_that_gains_less_on_the_same_file_is_named_but_fails_nothing() {
    let sandbox = with_programs();
    for (out, flags) in [("old", ""), ("new", "--off isel")] {
        let binary = env!("CARGO_BIN_EXE_phasefuzz");
        sandbox.write("mycc", format!("exec '{binary}' cc \"$@\" {flags}"));
        let compiler = "--cc 'sh mycc {in} --passes {passes}'";
        sandbox.json(&format!("sweep sum.c --passes isel,regalloc {compiler} --out {out}"), 0);
    }
    let gains = &sandbox.json("report new --against old", 0)["against"]["gains"];
    let is_isel_alone = |it: &Value| it["pass"] == "isel" && it["gain"] == "alone";
    assert!(gains["shrunk"].as_array().unwrap().iter().any(is_isel_alone), "{gains:#}");
}
