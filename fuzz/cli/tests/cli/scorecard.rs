//! The scorecard's figures are those that other commands, and other kinds of subject, give.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::sweep::SUM;

#[test]
fn the_scorecard_agrees_with_measure() {
    let sandbox = Sandbox::new();
    sandbox.write("sum.c", SUM);
    sandbox.json("sweep sum.c --depth 1", 0);
    let card = &sandbox.json("report", 0)["scorecard"];
    let counts = |flags: &str| {
        let result = sandbox.json(&format!("measure sum.c {flags}"), 0);
        let row = result["rows"].as_array().unwrap().last().unwrap();
        json!({"static": row["static"], "dynamic": row["dynamic"]})
    };
    let (program, whole, without) = (&card["programs"][0], counts("-O2"), counts("-O2 --off dce"));
    assert_eq!([&program["baseline"], &program["yardstick"]], [&counts("-O0"), &whole]);
    assert_eq!(program["alone"]["isel"], counts("--passes isel"));
    assert_eq!(program["left_out"]["dce"], without);

    let number = |value: &Value| value.as_f64().unwrap();
    let ratio = number(&without["static"]) / number(&whole["static"]);
    assert!((number(&card["passes"]["dce"]["left_out"]["static"]["ratio"]) - ratio).abs() < 1e-6);
    let shown = format!("{:+.1}%", (ratio - 1.0) * 100.0);
    let text = sandbox.run("report").stdout;
    assert!(text.lines().any(|line| line.split_whitespace().take(2).eq(["dce", &shown])), "{text}");
}

#[test]
fn a_compiler_of_one_command_scores_as_it_does_in_process() {
    let sandbox = Sandbox::new();
    sandbox.write("sum.c", SUM);
    let command =
        format!("--cc '\"{}\" cc {{in}} --passes {{passes}}'", env!("CARGO_BIN_EXE_phasefuzz"));
    let [inside, outside] = ["", &command].map(|subject| {
        let flags = format!("--passes regalloc:all,dce --orders all {subject}");
        sandbox.json(&format!("sweep sum.c {flags}"), 0)["scorecard"].take()
    });
    assert_eq!(inside["pairs"][1]["enabled"], 1, "{inside:#}");
    for key in ["pairs", "passes", "sizes"] {
        assert_eq!(inside[key], outside[key], "{key}");
    }
}
