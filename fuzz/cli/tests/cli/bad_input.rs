//! Whatever a command is given by mistake, it names the cause and gives no all-clear.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;

use crate::sandbox::{Run, Sandbox};
use crate::sweep::SUM;

/// The commands that take a file of C, each with the status for one that it cannot use.
const READERS_OF_C: [(&str, i32); 8] = [
    ("sweep --passes dce", 2),
    ("reduce --passes dce", 2),
    ("measure", 2),
    ("tune --tries 2", 2),
    ("cc", 2),
    ("cfg", 2),
    ("run", 125),
    ("test", 1),
];

/// The header of an executable for x86-64.
fn foreign_executable() -> Vec<u8> {
    let mut header = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x02\0\x3e\0\x01".to_vec();
    header.resize(64, 0);
    header
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_file_that_is_not_c_is_named_for_what_it_is() {
    let sandbox = Sandbox::new();
    for (name, bytes, words) in [
        ("cut.c", b"int main(void) { retu".to_vec(), "the file ends"),
        ("cut", b"int main(void) { retu".to_vec(), "the file ends"),
        ("wide.c", utf16(SUM), "UTF-16"),
        ("archive.zip", b"PK\x03\x04\x14\0\0\0".to_vec(), "is not C source"),
        ("program", foreign_executable(), "ELF file"),
        ("short", foreign_executable()[..9].to_vec(), "ELF file"),
    ] {
        sandbox.write(name, bytes);
        for (command, status) in READERS_OF_C {
            sandbox.run(&format!("{command} {name}")).assert_says(status, words);
        }
        sandbox.run(&format!("replay {name}")).assert_says(2, "cannot run");
        sandbox.run(&format!("report {name}")).assert_says(2, name);
    }
    sandbox.run("run program").assert_says(125, "not for 64-bit RISC-V");
}

#[test]
fn what_judges_c_refuses_assembly_and_an_empty_file() {
    let sandbox = Sandbox::new();
    sandbox.write("x.s", ".globl main\nmain: ret\n");
    sandbox.write("empty", "");
    for (command, status) in &READERS_OF_C[..4] {
        sandbox.run(&format!("{command} x.s")).assert_says(*status, "x.s is assembly, not C");
        sandbox.run(&format!("{command} empty")).assert_says(*status, "no `main`");
    }
}

#[test]
fn ir_whose_data_cannot_be_laid_out_is_refused() {
    let sandbox = Sandbox::new();
    for (data, words) in [
        ("8, 8\n.address 4, 0(@g)", "past its size"),
        ("2, 1\n.ascii \"abc\"", "past its size"),
        ("16, 8\n.address 4, 0(@g)\n.address 0, 0(@g)", "overlap"),
        ("8, 0", "no power of two"),
    ] {
        sandbox.write("x.ir", format!(".data @g, {data}"));
        sandbox.run("cc x.ir").assert_says(2, words);
    }
}

#[test]
fn damaged_facts_in_assembly_are_not_believed() {
    let sandbox = Sandbox::new();
    sandbox.write("x.c", "long a = 5, *p = &a; int main(void) { return *p; }");
    let facts = sandbox.run("cc x.c --emit facts").stdout;
    assert!(facts.contains(".address 0,"), "{facts}");
    sandbox.write("x.s", facts.replace(".address 0,", ".address 99,"));
    assert_eq!(sandbox.run("run x.s -O2").status, 5);
}

#[test]
fn reduce_tells_an_artifact_from_c_without_an_extension() {
    let sandbox = Sandbox::new();
    sandbox.write("sum", SUM);
    let found = sandbox.json("reduce sum --passes dce --fault dce-stores --keep-names", 1);
    assert!(sandbox.read(found["findings"][0]["case"].as_str().unwrap()).contains("origin: sum\n"));
    let artifact = format!("crash-{}", "5e".repeat(20));
    sandbox.write(&artifact, "any text");
    sandbox.write("renamed", [1, 0, 200, 3]);
    for name in [&artifact, "renamed"] {
        assert_eq!(sandbox.json(&format!("reduce {name}"), 0)["programs"], 1);
    }
}

#[test]
fn a_file_in_another_encoding_is_named_with_the_remedy() {
    let sandbox = Sandbox::new();
    sandbox.write("x.c", SUM);
    sandbox.write("x.c.expected", utf16("45\n"));
    sandbox.write("case.c", utf16("/* phasefuzz case, format 1"));
    for name in ["core.toml", "phasefuzz.toml", "x.ir"] {
        sandbox.write(name, b"\n# caf\xe9\n");
    }
    for (args, status, words) in [
        ("test x.c", 1, ".expected file is in UTF-16"),
        ("replay case.c", 2, "it is in UTF-16"),
        ("measure x.c --core core.toml", 2, "core.toml: line 2 is not UTF-8"),
        ("measure x.c --subject mine", 2, "phasefuzz.toml: line 2 is not UTF-8"),
        ("cc x.ir", 2, "x.ir: line 2 is not UTF-8"),
    ] {
        sandbox.run(args).assert_says(status, words);
    }
}

#[test]
fn a_script_with_crlf_and_a_missing_runtime_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("x.c", SUM);
    let script = r"printf '#!/bin/sh\r\ncat\r\n' > pass; chmod +x pass";
    sandbox
        .shell(&format!("{script}; phasefuzz cc x.c --pass-cmd x=./pass"))
        .assert_says(2, "CRLF");
    sandbox.run("sweep --random 1 --link absent.c").assert_says(2, "cannot read absent.c");
    sandbox.run("sweep --pass-cmd 'x=sh absent.sh'").assert_says(2, "there is no file absent.sh");
}

#[test]
fn a_mistyped_key_feature_or_level_gets_the_nearest() {
    let sandbox = Sandbox::new();
    sandbox.write("x.c", SUM);
    sandbox.write("outer.toml", "isue_width = 1");
    sandbox.write("inner.toml", "[latency]\nlod = 1");
    for (args, words) in [
        ("cc x.c --core outer.toml", "the nearest is `issue_width`"),
        ("cc x.c --core inner.toml", "the nearest is `load`"),
        ("cc x.c -O3", "it has -O0, -O1, -O2, -Os"),
        ("gen --without flots", "similar value exists: 'floats'"),
        ("gen --dialect minimul", "similar value exists: 'minimal'"),
    ] {
        sandbox.run(args).assert_says(2, words);
    }
}

#[test]
fn what_lies_about_in_a_folder_is_no_program_but_a_broken_link_is_missed() {
    let sandbox = Sandbox::new();
    sandbox.write("in/x.c", SUM);
    sandbox.write("in/._x.c", b"\0\x05\x16\x07");
    symlink("user@host.1", sandbox.path("in/.#x.c")).unwrap();
    symlink("/dev/zero", sandbox.path("in/device.c")).unwrap();
    assert_eq!(sandbox.json("sweep in --passes dce --require-complete", 0)["programs"], 1);
    symlink("gone.c", sandbox.path("in/link.c")).unwrap();
    let result = sandbox.json("sweep in --passes dce --require-complete", 2);
    assert_eq!([&result["programs"], &result["skipped"]], [1, 1]);
}

#[test]
fn no_name_or_source_drives_the_terminal() {
    let sandbox = Sandbox::new();
    let name = "\x1b[2J\u{9b}\x07";
    sandbox.write(&format!("{name}bad.c"), format!("int main(void) {{ /* {name} */ return a; }}"));
    sandbox.write(&format!("{name}trap.c"), "int main(void) { return *(int *)0; }");
    sandbox.write("x.ir", name);
    sandbox.write("core.toml", r#""\u001b[2J" = 1"#);
    let files = ["bad.c", "trap.c", "absent.c"].map(|file| format!("'{name}{file}'"));
    let commands = READERS_OF_C.map(|(command, _)| command).into_iter().filter(|&it| it != "cc");
    let commands = commands.chain(["run --trace --profile", "run --reference", "replay", "report"]);
    let mut all: Vec<_> =
        commands.flat_map(|it| files.iter().map(move |file| format!("{it} {file}"))).collect();
    all.extend(["cc x.ir".into(), "measure . --core core.toml".into()]);
    for args in all {
        let Run { stdout, stderr, .. } = sandbox.run(&args);
        let shown = stdout + &stderr;
        assert!(!shown.is_empty(), "{args:?}");
        assert!(!shown.contains(|it: char| it.is_control() && it != '\n'), "{args:?}: {shown:?}");
    }
}

#[test]
fn a_closed_pipe_ends_every_command_quietly() {
    let sandbox = Sandbox::new();
    sandbox.write("x.c", "#include <stdio.h>\nint main(void) { puts(\"x\"); }");
    let others = ["report", "replay x.c", "gen", "passes", "completions zsh"].map(String::from);
    for args in READERS_OF_C.map(|(command, _)| format!("{command} x.c")).iter().chain(&others) {
        let (_, writer) = io::pipe().unwrap();
        let run = Run::of(sandbox.command(args).stdout(writer));
        assert_eq!((run.status, &*run.stderr), (141, ""), "{args}");
    }
}

#[test]
fn a_place_that_cannot_be_written_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("x.c", SUM);
    sandbox.json("sweep x.c --passes dce", 0);
    // Nothing can be made within a file, even by root.
    for args in [
        "sweep x.c --passes dce --out",
        "reduce x.c --passes dce --fault dce-stores --out",
        "tune x.c --passes dce --fault dce-stores --out",
        "gen --out",
        "cc x.c -o",
        "report --html",
    ] {
        sandbox.run(&format!("{args} x.c/out")).assert_says(2, "x.c/out: ");
    }
}

#[test]
fn a_damaged_store_is_named_and_left_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("x.c", SUM);
    sandbox.json("sweep x.c --passes dce", 0);
    let store = sandbox.path("phasefuzz-out/sweep-0001/results.sqlite");
    let mut bytes = fs::read(&store).unwrap();
    let count = br#""programs":1,"skipped""#;
    let at = bytes.windows(count.len()).position(|it| it == count).unwrap();
    bytes[at + r#""programs":"#.len()] = b'7';
    fs::write(&store, bytes).unwrap();
    sandbox.run("report").assert_says(2, "its checksum is wrong");
    for length in [6000, 100, 0] {
        File::options().write(true).open(&store).unwrap().set_len(length).unwrap();
        for args in ["report", "sweep x.c --passes dce --resume"] {
            sandbox.run(args).assert_says(2, "results.sqlite is damaged");
        }
        assert_eq!(fs::metadata(&store).unwrap().len(), length);
    }
}
