//! Each `phasefuzz` line in the `sh` blocks of the manual runs, on small stand-ins for its files.

use std::fs;

use crate::sandbox::{Sandbox, repository};

const PROGRAM: &str = "int total;
int main(void) { for (int i = 0; i < 4; i++) total += i; return total - 6; }
";
const PROGRAMS: &str = "prog.c program.c main.c old.c hello.c sort.c csmith.c bench/loop_sum.c \
                        bench/other.c fixed17/first.c suite/first.c";

fn with_props() -> Sandbox {
    let sandbox = Sandbox::new();
    PROGRAMS.split_whitespace().for_each(|name| sandbox.write(name, PROGRAM));
    sandbox.write("util.c", "int unused;\n");
    sandbox.write("known.txt", "dce-dead\n");
    ["helpers.s", "runtime.s"].iter().for_each(|name| sandbox.write(name, "helper: ret\n"));
    let preparation = format!(
        "phasefuzz sweep prog.c --passes dce --fault dce-stores;
         phasefuzz sweep prog.c --passes dce --out last-night &&
         mkdir -p reports/cases/planted reports/cases/real &&
         cp '{0}'/planted/dce-stores.c reports/cases/planted &&
         cp '{0}'/real/licm-copy-chain.c reports/cases/real",
        repository("reports/cases")
    );
    assert_eq!(sandbox.shell(&preparation).status, 0);
    sandbox
}

/// `line` without its comment, and with limits that are reached at once.
fn shortened(line: &str) -> String {
    let line =
        line.split(" # ").next().unwrap().replace("NAME", "dce-stores").replace(" 1000", " 2");
    match line.split(' ').nth(1) {
        Some("sweep") if line.contains("--orders") => line,
        Some("sweep") => line + " --random 4 --size 5 --depth 1",
        Some("tune") => line + " --tries 3",
        Some("run") if line.contains("a.out") => {
            format!("riscv64-linux-gnu-gcc -static prog.c && {line}")
        }
        _ => line,
    }
}

#[test]
fn every_command_in_the_manual_runs() {
    let mut count = 0;
    for page in fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path()) {
        if page.is_dir() {
            continue;
        }
        let text = fs::read_to_string(&page).unwrap().replace("\\\n", "");
        let blocks = text.split("```sh\n").skip(1).map(|it| it.split_once("```").unwrap().0);
        let is_example =
            |line: &&str| line.starts_with("phasefuzz ") || line.starts_with("riscv64-");
        let mut sandbox = None;
        for line in blocks.flat_map(str::lines).filter(is_example) {
            let run = sandbox.get_or_insert_with(with_props).shell(&shortened(line));
            let may_fail = line.contains("--fault") || line.contains(" replay ");
            assert!(
                run.status == 0 || may_fail && run.status == 1,
                "{}: {line}: {run:#?}",
                page.display()
            );
            count += 1;
        }
    }
    assert!(count > 30, "only {count} examples were found");
}
