//! The README's example is what the commands print.

use std::fs;

use crate::sandbox::{Sandbox, repository};

#[test]
fn the_example_is_true() {
    let readme = fs::read_to_string(repository("README.md")).unwrap().replace("\r\n", "\n");
    let (_, example) = readme.split_once("```console\n").unwrap();
    let (example, _) = example.split_once("```").unwrap();
    let sandbox = Sandbox::new();
    let commands: Vec<&str> = example.split("$ phasefuzz ").skip(1).collect();
    assert_eq!(commands.len(), 2);
    for command in commands {
        let (args, shown) = command.split_once('\n').unwrap();
        let run = sandbox.run(&args.replace("fixed17", &format!("'{}'", repository("fixed17"))));
        assert_eq!(run.status, 1, "{run:#?}");
        // A line of dots stands for any text.
        shown.split("...\n").fold(&*run.stdout, |rest, piece| {
            rest.split_once(piece).unwrap_or_else(|| panic!("no\n{piece}\nin\n{rest}")).1
        });
    }
}
