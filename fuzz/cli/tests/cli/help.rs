//! The examples in `--help` work, and the shells complete what it lists.

use crate::sandbox::Sandbox;
use crate::sweep::SUM;

/// The lines of the section of `help` whose heading starts with `heading`.
fn section<'a>(help: &'a str, heading: &str) -> Vec<&'a str> {
    let lines = help.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
    lines.take_while(|line| !line.is_empty()).map(str::trim).collect()
}

fn commands(sandbox: &Sandbox) -> Vec<String> {
    let help = sandbox.run("--help").stdout;
    let names = section(&help, "Commands:").into_iter().filter_map(|line| line.split(' ').next());
    names.filter(|&name| name != "help").map(String::from).collect()
}

/// A folder with the files and the earlier results that the examples speak of.
fn with_props() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("prog.c", SUM);
    sandbox.write("known.txt", "dce-dead\n");
    for preparation in [
        "gen --seed 1 --count 2 --size 5 --out programs",
        "sweep prog.c --passes dce --fault dce-stores --no-reduce",
        "sweep programs --passes dce --out last-night",
        "sweep programs --passes dce --seed 1 --shard 1/2 --out tonight/shard-1",
        "sweep programs --passes dce --seed 1 --shard 2/2 --out tonight/shard-2",
    ] {
        assert!(sandbox.run(preparation).status < 2, "{preparation}");
    }
    sandbox
}

/// The arguments of `example`, with a limit that comes long before that of its `--time`.
fn shortened(example: &str) -> String {
    let args = example.strip_prefix("phasefuzz ").unwrap().split(" > ").next().unwrap();
    let limit = match args.split(' ').next() {
        Some("sweep") if args.contains("--time") => "--random 4 --size 5 --depth 1",
        Some("tune") => "--tries 3",
        _ => "",
    };
    format!("{args} {limit}").replace("tonight/shard-*", "tonight/shard-1 tonight/shard-2")
}

#[test]
fn every_command_has_examples_that_work() {
    let sandbox = with_props();
    let commands = commands(&sandbox);
    assert!(commands.len() > 10, "{commands:?}");
    for command in commands.iter().map(String::as_str).chain([""]) {
        let help = sandbox.run(&format!("{command} --help")).stdout;
        let examples = section(&help, "Example");
        assert!(!examples.is_empty(), "`{command}` has no example");
        for example in examples {
            assert!(example.starts_with(&format!("phasefuzz {command}")), "{example}");
            let run = sandbox.run(&shortened(example));
            let is_error = run.stderr.contains("error:") || run.status == 2;
            let may_fail = example.contains("--fault") || ["run", "replay"].contains(&command);
            assert!(!is_error && (run.status == 0 || may_fail), "{example}: {run:#?}");
        }
    }
}

#[test]
fn the_shells_complete_commands_options_and_values() {
    let sandbox = Sandbox::new();
    let commands = commands(&sandbox);
    for shell in ["bash", "zsh", "fish"] {
        let script = sandbox.run(&format!("completions {shell}"));
        for word in commands.iter().map(String::as_str).chain(["pass-cmd", "minimal"]) {
            script.assert_says(0, word);
        }
    }
}

#[test]
fn colour_is_for_terminals_and_no_color_turns_it_off() {
    let sandbox = Sandbox::new();
    let has_colour = |variables: &[&str]| {
        let mut command = sandbox.command("--help");
        command.env_clear().envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(has_colour(&["CLICOLOR_FORCE"]));
    assert!(!has_colour(&[]) && !has_colour(&["CLICOLOR_FORCE", "NO_COLOR"]));
}
