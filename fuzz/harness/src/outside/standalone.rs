//! The shell commands that compile and run a case without phasefuzz.

use std::path::Path;

use phasefuzz_front::Std;

use super::subject::{OutsideSubject, Step};
use super::template::{Template, Values, shell_line};

/// Debian's tools stand in for our linker and simulator.
const BUILD: &str = "riscv64-linux-gnu-gcc -static {in} {link} -lm -o {out}";
const RUN: &str = "qemu-riscv64 {out}";

impl OutsideSubject {
    /// One line that takes the C in `file` through `steps` and runs it, in the folder that holds it.
    pub(super) fn shell_commands(&self, steps: &[Step], std: Std, file: &str) -> String {
        let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        let (mut lines, mut input) = (Vec::new(), format!("./{file}"));
        for (number, command) in self.pipeline(steps, std).iter().enumerate() {
            let output = format!("./{stem}.{number}.{}", self.suffix(command.to));
            lines.push(redirected(command.template, &command.values, &input, &output));
            input = output;
        }
        let standard = |text: &str| text.parse::<Template>().expect("it is a valid command");
        let (values, run) = (&self.target.values, self.target.run.clone());
        let is_linked_by_us = run.is_none() && !self.learnt.writes_executables;
        if let Some(build) = self.target.build.clone().or(is_linked_by_us.then(|| standard(BUILD)))
        {
            let output = format!("./{stem}.out");
            lines.push(redirected(&build, values, &input, &output));
            input = output;
        }
        let run = run.unwrap_or_else(|| standard(RUN));
        lines.push(shell_line(&run.anchored().fill(&values.clone().with("out", input))));
        lines.join(" && ")
    }
}

fn redirected(template: &Template, values: &Values, input: &str, output: &str) -> String {
    let mut line = shell_line(
        &template.anchored().fill(&values.clone().with("in", input).with("out", output)),
    );
    for (place, arrow, file) in [("in", '<', input), ("out", '>', output)] {
        if !template.mentions(place) {
            line = format!("{line} {arrow} {}", shell_line(&[file.into()]));
        }
    }
    line
}
