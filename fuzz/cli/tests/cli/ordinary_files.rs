//! Files as editors save them give what clean ones do.

use crate::sandbox::Sandbox;

const GREETING: &str = "#include <stdio.h>
#define GREETING \\
    \"héllo 世界\"
// 挨拶を表示する
int main(void) {
    int count = 0; /* déjà vu */
    while (count < 2) count++;
    printf(\"%s %d\\n\", GREETING, count);
}
";
const OUTPUT: &str = "héllo 世界 2\n";
const FOLDER: &str = "課題 1/é";

/// `text` clean, as Notepad saves it, and with tabs and no final newline.
fn saved_forms(text: &str) -> [String; 3] {
    let notepad = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [text.into(), notepad, text.trim_end().replace("    ", "\t")]
}

/// Checks that `args` prints the same for each form of `text`, saved as `name`, and gives that.
#[track_caller]
fn for_each_form(sandbox: &Sandbox, name: &str, text: &str, args: &str) -> String {
    let [clean, others @ ..] = saved_forms(text).map(|form| {
        sandbox.write(name, form);
        let run = sandbox.run(args);
        assert_eq!(run.status, 0, "{run:#?}");
        run.stdout
    });
    others.iter().for_each(|other| assert_eq!(*other, clean));
    clean
}

#[test]
fn c_assembly_and_ir_run_however_they_are_saved() {
    let sandbox = Sandbox::new();
    let [c, assembly, ir] = ["c", "S", "IR"].map(|it| format!("{FOLDER}/挨拶 a.{it}"));
    assert_eq!(for_each_form(&sandbox, &c, GREETING, &format!("run '{c}'")), OUTPUT);
    let compiled = |flags| sandbox.run(&format!("cc '{c}' {flags}")).stdout;
    for text in [compiled("--annotate"), compiled("-g")] {
        assert_eq!(
            for_each_form(&sandbox, &assembly, &text, &format!("run '{assembly}' -O1")),
            OUTPUT
        );
    }
    let resumed = for_each_form(&sandbox, &ir, &compiled("--emit ir"), &format!("cc '{ir}'"));
    assert_eq!(resumed, compiled(""));
    let expected = format!("{c}.expected");
    let tested = for_each_form(&sandbox, &expected, OUTPUT, &format!("test '{FOLDER}'"));
    assert_eq!(tested, "1 passed, 0 failed\n");
}

#[test]
fn a_core_and_a_subject_are_read_however_they_are_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("x.c", GREETING);
    let core = "# 遅いコア\nissue_width = 1\n[latency]\n    load = 9 # très lent\n";
    let slow = for_each_form(&sandbox, "core.toml", core, "measure x.c --core core.toml");
    assert_ne!(slow, sandbox.run("measure x.c").stdout);
    let config = "# 自作\n[subjects.mine]\n    cc = 'phasefuzz cc {in}'\n";
    let measured = for_each_form(&sandbox, "phasefuzz.toml", config, "measure x.c --subject mine");
    assert!(measured.contains("mine"), "{measured}");
}

#[test]
fn c_in_an_older_encoding_keeps_its_bytes_in_a_case() {
    let sandbox = Sandbox::new();
    // The comment is Shift JIS, and ends in the byte of a backslash. The string is Latin-1.
    let program = b"#include <stdio.h>\nint a;\nint main(void) { // \x95\x5c\n a = 1;\n\
                    if (a) puts(\"caf\xe9\"); }";
    sandbox.write(&format!("{FOLDER}/x.c"), program);
    let sweep =
        format!("sweep '{FOLDER}' --passes dce --fault dce-stores --no-reduce --out '結果 1'");
    let found = sandbox.json(&sweep, 1);
    let case = found["findings"][0]["case"].as_str().unwrap();
    assert_eq!(sandbox.command(&format!("run '{case}'")).output().unwrap().stdout, b"caf\xe9\n");
    sandbox.json(&format!("replay '{case}'"), 1);
}
