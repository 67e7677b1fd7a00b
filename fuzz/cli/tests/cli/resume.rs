//! Sweeps that are killed, starved of disk or split must give what an undisturbed one does.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, repository};
use crate::sweep::SUM;

const FAULTY: &str = "--passes isel,regalloc,copyprop,dce,regstack,storefwd \
                      --fault copyprop-stale-source,dce-stores,storefwd-no-narrowing";
const ENDLESS: &str = "sweep --passes dce --size 10 --time 1h";
const SIGKILL: i32 = 9;

/// The report of `folders`, with each case's text in place of its path, and no times or places.
fn results(sandbox: &Sandbox, folders: &str) -> Value {
    let mut report = sandbox.json(&format!("report {folders}"), 1);
    report["seconds"].take();
    for key in ["folders", "shards"] {
        report["sweeps"][0][key].take();
    }
    for finding in report["findings"].as_array_mut().unwrap() {
        finding["case"] = sandbox.read(finding["case"].as_str().unwrap()).into();
    }
    report
}

fn names_in(folder: &Path) -> Vec<String> {
    let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string();
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().map(|it| name(it).unwrap()).collect();
    names.sort();
    names
}

fn spawn(sandbox: &Sandbox, args: &str) -> Child {
    sandbox.command(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Whether it was still running.
fn kill(mut child: Child) -> bool {
    child.kill().unwrap();
    child.wait().unwrap().signal() == Some(SIGKILL)
}

/// Starts a sweep, and gives it with its report once that satisfies `is_far_enough`.
fn spawn_until(
    sandbox: &Sandbox,
    args: &str,
    is_far_enough: impl Fn(&Value) -> bool,
) -> (Child, Value) {
    let (mut child, started) = (spawn(sandbox, args), Instant::now());
    loop {
        let has_ended = child.try_wait().unwrap().is_some();
        match serde_json::from_str(&sandbox.run("report --json").stdout) {
            Ok(report) if is_far_enough(&report) => return (child, report),
            _ if has_ended || started.elapsed() > Duration::from_secs(120) => {
                kill(child);
                panic!("`{args}` never got far enough");
            }
            _ => sleep(Duration::from_millis(30)),
        }
    }
}

fn has_programs(report: &Value) -> bool {
    report["programs"] != 0
}

/// Kills a sweep `kills` times, at random moments spread over its length, and splits it in four.
fn check_kills_and_shards(sandbox: &Sandbox, sweep: &str, kills: u32) {
    let started = Instant::now();
    sandbox.json(&format!("{sweep} --out calm"), 1);
    let (length, expected) = (started.elapsed(), results(sandbox, "calm"));
    assert!(expected["findings"].as_array().unwrap().len() >= 2, "{expected:#}");

    let (mut random, mut killed) = (fastrand::Rng::with_seed(1), 0);
    let (mut longest, resume) = (length * 2 / kills, format!("{sweep} --out killed --resume"));
    while killed < kills {
        let child = spawn(sandbox, &format!("{resume} --jobs {}", random.u32(1..=3)));
        sleep(longest.mul_f64(random.f64()));
        if kill(child) {
            killed += 1;
        } else {
            // It got to its end too soon: all over again, with less time between the kills.
            assert_eq!(results(sandbox, "killed"), expected);
            fs::remove_dir_all(sandbox.path("killed")).unwrap();
            (killed, longest) = (0, longest.mul_f64(0.7));
        }
    }
    sandbox.json(&resume, 1);
    assert_eq!(results(sandbox, "killed"), expected);
    let names = |out| names_in(&sandbox.path(out).join("sweep-0001"));
    assert_eq!(names("killed"), names("calm"));

    for shard in [3, 1, 4, 2] {
        sandbox.run(&format!("{sweep} --shard {shard}/4 --out split"));
    }
    assert_eq!(results(sandbox, "split"), expected);
}

#[test]
fn a_killed_sweep_and_a_split_one_give_what_an_undisturbed_one_does() {
    let sandbox = Sandbox::new();
    sandbox.write("sum.c", SUM);
    sandbox.write("typo.c", "int main(void) { retrun 0; }");
    let sweep = format!("sweep sum.c typo.c --random 60 --size 30 --seed 1 {FAULTY}");
    check_kills_and_shards(&sandbox, &sweep, 4);
}

#[test]
#[ignore = "takes minutes; the test above is its quick form"]
fn twenty_kills_and_four_shards_change_nothing_in_a_long_sweep() {
    let faults = "copyprop-stale-source,dce-stores,storefwd-no-narrowing";
    let files = repository("fixed17");
    let sweep = format!("sweep {files} --orders random:4 --random 300 --seed 1 --fault {faults}");
    check_kills_and_shards(&Sandbox::new(), &sweep, 20);
}

#[test]
fn a_sweep_that_is_killed_in_a_reduction_keeps_its_findings_and_examines_nothing_again() {
    let sandbox = Sandbox::new();
    let sweep = "sweep --random 3 --size 300 --seed 1 --passes dce --fault dce-stores";
    let (child, report) = spawn_until(&sandbox, sweep, |report| report["programs"] == 3);
    kill(child);
    assert_eq!(report["findings"][0]["id"], "dce-dead");
    let resumed = sandbox.run(&format!("{sweep} --resume"));
    assert!(resumed.status == 1 && !resumed.stderr.contains("a failure shows"), "{resumed:#?}");
    sandbox.json(&format!("{sweep} --out calm"), 1);
    assert_eq!(results(&sandbox, "phasefuzz-out"), results(&sandbox, "calm"));
}

#[test]
fn an_unfinished_sweep_is_no_all_clear_and_goes_on_with_the_seed_that_it_drew() {
    let sandbox = Sandbox::new();
    let (child, _) = spawn_until(&sandbox, ENDLESS, has_programs);
    let second = sandbox.run(&format!("{ENDLESS} --resume"));
    assert!(kill(child));
    assert!(second.status == 2 && second.stderr.contains("still running"), "{second:#?}");
    let before = sandbox.json("report", 2);
    assert_eq!(before["complete"], false);
    assert_eq!(before["sweeps"][0]["interrupted"], json!(["phasefuzz-out/sweep-0001"]));

    let is_further = |report: &Value| report["programs"].as_u64() > before["programs"].as_u64();
    let (child, after) = spawn_until(&sandbox, &format!("{ENDLESS} --resume"), is_further);
    kill(child);
    assert_eq!(after["seed"], before["seed"]);
    assert_eq!(names_in(&sandbox.path("phasefuzz-out")), ["sweep-0001"]);
}

#[test]
fn a_sweep_stops_at_a_full_disk_and_loses_nothing() {
    let sandbox = Sandbox::new();
    let sweep = format!("sweep --random 60 --size 30 --seed 1 --no-reduce {FAULTY}");
    sandbox.json(&format!("{sweep} --out calm"), 1);
    sandbox.json(&format!("{} --out empty", sweep.replace("60", "0")), 2);
    // In blocks of 512 bytes: no room for any checkpoint, and room for the first.
    let size = fs::metadata(sandbox.path("empty/sweep-0001/results.sqlite")).unwrap().len();
    for blocks in [1, size / 512] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {sweep} --resume");
        let mut starved = Command::new("sh");
        starved
            .args(["-c", &script, env!("CARGO_BIN_EXE_phasefuzz")])
            .current_dir(sandbox.path(""));
        let output = starved.output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && stderr.contains("cannot write"), "{stderr}");
    }
    let stopped: Value = serde_json::from_str(&sandbox.run("report --json").stdout).unwrap();
    assert_eq!(stopped["sweeps"][0]["interrupted"], json!(["phasefuzz-out/sweep-0001"]));
    sandbox.json(&format!("{sweep} --resume"), 1);
    assert_eq!(results(&sandbox, "phasefuzz-out"), results(&sandbox, "calm"));
}

#[test]
fn what_does_not_match_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("src/x.c", "#include \"x.h\"\nint main(void) { return X; }");
    sandbox.write("src/x.h", "#define X 0");
    let sweep = "sweep src --passes dce --random 1 --size 10";
    let first = sandbox.json(&format!("{sweep} --seed 1"), 0);
    let is_refused = |flags: &str, reason: &str| {
        let run = sandbox.run(&format!("{sweep} --resume {flags}"));
        assert!(run.status == 2 && run.stderr.contains(reason), "{run:#?}");
    };
    is_refused("--seed 2", "--seed is 2, not 1");
    is_refused("--on isel", "--passes is dce,isel, not dce");
    is_refused("--seed 1 --shard 1/2", "--shard is 1/2, not 1/1");
    for flag in [
        "--fault dce-stores",
        "--time 1s",
        "--orders closure",
        "--depth 1",
        "--require dce",
        "--prefix isel",
        "--max-states 9",
        "--score-every 1",
        "--no-reduce",
        "--no-reference",
        "--fail-fast",
        "-D Y",
    ] {
        is_refused(flag, &format!("  {} is ", flag.split(' ').next().unwrap()));
    }
    sandbox.write("course.h", "int input(void);");
    is_refused("--prelude course.h", "--prelude with --link is course.h");
    is_refused("--without floats", "the generator is");
    assert_eq!(sandbox.json(&format!("{sweep} --resume --jobs 3"), 0), first);
    for (name, reason) in [("y.c", "y.c is new"), ("x.c.stdin", "x.c, its"), ("x.h", "x.c, its")] {
        sandbox.write(&format!("src/{name}"), "#define X 1");
        is_refused("", reason);
        fs::remove_file(sandbox.path(&format!("src/{name}"))).unwrap();
    }
}

#[test]
fn a_sweep_does_not_take_its_own_cases_for_new_files() {
    let sandbox = Sandbox::new();
    sandbox.write("sum.c", SUM);
    let sweep = "sweep . --passes dce --fault dce-stores --no-reduce --out results --resume";
    assert_eq!(sandbox.json(sweep, 1), sandbox.json(sweep, 1));
}
