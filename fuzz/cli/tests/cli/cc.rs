//! `cc` and `passes`.

use crate::sandbox::{Sandbox, repository};

fn with_bubble() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("bubble.c", std::fs::read(repository("bench/bubble.c")).unwrap());
    sandbox
}

#[test]
fn several_files_become_assembly_that_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("include/twice.h", "int twice(int);");
    sandbox.write("a b.c", "#include <twice.h>\nint main(void) { return twice(N); }");
    sandbox.write("twice.c", "int twice(int x) { return 2 * x; }");
    let run = sandbox.run("cc 'a b.c' twice.c -I include -DN=21 -O2 -S -o out.s");
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (0, "", ""));
    assert_eq!(sandbox.run("run out.s").status, 42);
    assert!(sandbox.run("cc -E -I include -DN=21 'a b.c'").stdout.contains("twice(21)"));
    assert!(sandbox.run("cc --annotate twice.c").stdout.contains("return 2 * x;"));
}

#[test]
fn an_order_can_be_resumed_from_its_ir() {
    let sandbox = with_bubble();
    sandbox.run("cc bubble.c --passes regalloc --emit ir -o half.ir");
    let whole = sandbox.run("cc bubble.c --passes regalloc,copyprop,dce").stdout;
    assert!(whole.contains("main:"));
    assert_eq!(sandbox.run("cc half.ir --passes copyprop,dce").stdout, whole);
}

#[test]
fn assembly_goes_through_the_passes_too() {
    let sandbox = Sandbox::new();
    let function = |name: &str, body: &str| {
        format!(
            ".globl {name}\n.type {name}, @function\n{name}:\n{body}\nret\n.size {name}, .-{name}\n"
        )
    };
    let main = function("main", "li a0, 1234\nli a0, 7");
    sandbox.write("x.s", main + &function("raw", "ecall"));
    let run = sandbox.run("cc x.s --passes dce");
    assert!(run.stdout.contains("ecall") && !run.stdout.contains("1234"), "{run:?}");
    assert!(run.stderr.starts_with("warning: x.s: `raw` is left as it is"), "{run:?}");
    assert_eq!(sandbox.run("run x.s -O2").status, 7);
    assert_eq!(sandbox.json("cfg x.s", 0)["functions"][0]["name"], "main");

    sandbox.write("bad.s", "nop\naddi a0, a0, 5000");
    assert!(sandbox.run("cc bad.s").stderr.contains("bad.s:2: the immediate 5000"));
}

#[test]
fn a_dump_shows_the_ir_after_the_chosen_run() {
    let sandbox = with_bubble();
    let ir = sandbox.run("cc bubble.c --passes dce,regalloc,copyprop,dce --emit ir").stdout;
    let dump = |point| {
        sandbox.run(&format!(
            "cc bubble.c --passes dce,regalloc,copyprop,dce,isel --dump-after '{point}'"
        ))
    };
    assert_eq!(dump("dce#2").stderr, format!("# after dce, run 2\n{ir}\n"));
    assert_eq!([dump("dce"), dump("all")].map(|run| run.stderr.matches("# after").count()), [2, 5]);
    assert_eq!([dump("dce#3").status, dump("layout").status], [2, 2]);
}

#[test]
fn the_rewrite_limit_spans_the_order() {
    let sandbox = with_bubble();
    let rewrites = |limit: u64| -> Vec<u64> {
        let result = sandbox.json(
            &format!("cc bubble.c --passes regalloc,copyprop,dce --rewrite-limit {limit}"),
            0,
        );
        let sum = |step: &serde_json::Value| {
            let rules =
                step["rules"].as_array().unwrap().iter().filter(|rule| rule["rewrites"] == true);
            rules.map(|rule| rule["count"].as_u64().unwrap()).sum()
        };
        result["steps"].as_array().unwrap().iter().map(sum).collect()
    };
    let all = rewrites(u64::MAX);
    assert_eq!(rewrites(all[0] + 2), [all[0], 2, 0]);
    assert_eq!(
        sandbox.run("cc bubble.c -O2 --rewrite-limit 0").stdout,
        sandbox.run("cc bubble.c").stdout
    );
    assert!(sandbox.run("cc bubble.c --passes regalloc --stats").stderr.contains("promote"));
}

#[test]
fn a_failure_loses_no_file() {
    let sandbox = with_bubble();
    sandbox.write("bad.c", "int main(void) {\n  return x;\n}");
    sandbox.write("old.s", "kept");
    let run = sandbox.run("cc bad.c -o old.s");
    assert!(run.status == 2 && run.stderr.contains("bad.c:2:10"), "{run:?}");
    assert_eq!(sandbox.read("old.s"), "kept");
    for args in ["cc -E bubble.c -o ./bubble.c", "cc -o bad.c bubble.c"] {
        assert!(sandbox.run(args).stderr.contains("will not be overwritten"), "{args}");
    }
}

#[test]
fn what_is_listed_can_be_asked_for() {
    let sandbox = with_bubble();
    let names = |args, key: &str| -> Vec<String> {
        let list = sandbox.json(args, 0)[key].as_array().unwrap().clone();
        assert!(list.len() >= 4 && list.iter().all(|entry| entry["summary"].is_string()));
        let text = sandbox.run(args).stdout;
        let names = list.iter().map(|entry| entry["name"].as_str().unwrap().to_owned());
        names.inspect(|name| assert!(text.contains(&format!("\n{name} ")), "{name}")).collect()
    };
    assert_eq!(
        sandbox
            .run(&format!("cc bubble.c --passes {}", names("passes", "passes").join(",")))
            .status,
        0
    );
    assert_eq!(
        sandbox
            .run(&format!("cc bubble.c --fault {}", names("passes --faults", "faults")[0]))
            .status,
        0
    );
    assert!(sandbox.run("passes").stdout.contains("\n  :all "));
    assert!(sandbox.run("passes --rules").stdout.contains("\n  promote "));
}
