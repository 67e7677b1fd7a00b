//! `phasefuzz test`.

use crate::sandbox::{Sandbox, repository};

#[test]
fn our_own_programs_pass() {
    let (sandbox, fixed17) = (Sandbox::new(), repository("fixed17"));
    assert_eq!(sandbox.json(&format!("test '{fixed17}'"), 0)["passed"], 17);
    sandbox.json(&format!("test '{}'", repository("bench")), 0);
}

#[test]
fn each_way_to_fail_is_reported_and_stops_nothing() {
    let sandbox = Sandbox::new();
    let echo = "#include <stdio.h>\nint main(void) { printf(\"%c\\n\", getchar()); return 3; }";
    for (name, expected, status) in
        [("a", "x\r\n", "\u{feff}3\r\n"), ("b", "y\n", "3"), ("c", "x", "4"), ("d", "x", "three")]
    {
        sandbox.write(&format!("t/{name}.c"), echo);
        sandbox.write(&format!("t/{name}.c.stdin"), "x");
        sandbox.write(&format!("t/{name}.c.expected"), expected);
        sandbox.write(&format!("t/{name}.c.status"), status);
    }
    sandbox.write("t/e.c", "int main(void) { return *(int *)0; }");
    sandbox.write("t/f.c", "int main(void) { for (;;); }");
    sandbox.write("t/g.c", "int main(void) { return }");
    sandbox.write("t/h.c", "#include <stdio.h>\nint main(void) { puts(\"\\033[2J\"); }");
    sandbox.write("t/i.c", "#include <stdlib.h>\nint main(void) { abort(); }");
    sandbox.write("t/i.c.status", "134");

    let report = sandbox.json("test t --fuel 100000", 1);
    assert_eq!((&report["passed"], &report["failed"]), (&2.into(), &7.into()));
    let reasons =
        ["line 1", "status is 3", "0 to 255", "unmapped", "out of fuel", "g.c:1", "line 1"];
    for (failure, reason) in report["failures"].as_array().unwrap().iter().zip(reasons) {
        assert!(failure["reason"].as_str().unwrap().contains(reason), "{failure}");
    }
    let text = sandbox.run("test t --fuel 100000").stdout;
    assert!(text.ends_with("2 passed, 7 failed\n") && !text.contains('\x1b'), "{text}");
}

#[test]
fn nothing_to_test_is_no_success() {
    assert_eq!(Sandbox::new().run("test .").status, 2);
}
