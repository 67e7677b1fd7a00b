//! The passes: what they are, the faults planted in them, and what they did to one program.

use std::io::{self, Write};

use phasefuzz_harness::back::Fault;
use phasefuzz_harness::back::passes::{PASSES, Parameter, Pass, Rule, RuleKind, Scope};
use phasefuzz_harness::stepwise::StepReport;
use serde::Serialize;
use serde_json::json;

use crate::Align::{Left, Right};
use crate::{Table, grouped};

/// Lists the passes with their parameters and, if `with_rules`, their rules.
pub fn write_passes(mut out: impl Write, with_rules: bool) -> io::Result<()> {
    let mut table = Table::new([("pass", Left), ("does", Left)]);
    for pass in PASSES {
        table.row([pass.name, pass.summary]);
        for Parameter { name, summary, default, max } in pass.parameters {
            table.row(match (default, max) {
                (0, 1) => [format!("  :{name}"), summary.to_string()],
                _ => [format!("  :{name}=N"), format!("{summary} (0 to {max}, default {default})")],
            });
        }
        for rule in pass.rules.iter().filter(|_| with_rules) {
            table.row([
                format!("  {}", rule.name),
                rule_summary(rule.kind == RuleKind::Rewrite, rule.summary),
            ]);
        }
    }
    write!(out, "{table}")
}

fn rule_summary(rewrites: bool, summary: &str) -> String {
    if rewrites { summary.into() } else { format!("declined: {summary}") }
}

/// The passes, with their parameters and rules.
pub fn passes_json() -> impl Serialize {
    let parameter = |&Parameter { name, summary, default, max }| json!({ "name": name, "summary": summary, "default": default, "max": max });
    let rule = |rule: &Rule| json!({ "name": rule.name, "summary": rule.summary, "rewrites": rule.kind == RuleKind::Rewrite });
    let pass = |pass: &&Pass| {
        json!({
            "name": pass.name,
            "summary": pass.summary,
            "scope": if pass.scope() == Scope::Function { "function" } else { "program" },
            "parameters": Vec::from_iter(pass.parameters.iter().map(parameter)),
            "rules": Vec::from_iter(pass.rules.iter().map(rule)),
        })
    };
    json!({ "passes": Vec::from_iter(PASSES.iter().map(pass)) })
}

/// Lists the planted faults.
pub fn write_faults(mut out: impl Write) -> io::Result<()> {
    let mut table = Table::new([("fault", Left), ("what goes wrong", Left)]);
    Fault::all().for_each(|fault| table.row([fault.name, fault.summary]));
    write!(out, "{table}")
}

/// The planted faults, each with the pass and the rule that it is in.
pub fn faults_json() -> impl Serialize {
    let fault = |&Fault { name, summary, site, rule, .. }| json!({ "name": name, "summary": summary, "site": site, "rule": rule });
    json!({ "faults": Vec::from_iter(Fault::all().map(fault)) })
}

/// Shows how each step changed the static count, and how often each of its rules applied.
pub fn write_steps(mut out: impl Write, steps: &[StepReport]) -> io::Result<()> {
    let columns = [
        ("pass", Left),
        ("static", Right),
        ("change", Right),
        ("count", Right),
        ("rule", Left),
        ("", Left),
    ];
    let mut table = Table::new(columns);
    if let Some(first) = steps.first() {
        table.row(["(start)".into(), grouped(first.before)]);
    }
    for step in steps {
        let change = i128::from(step.after) - i128::from(step.before);
        let mut heading = [step.pass.clone(), grouped(step.after), format!("{change:+}")];
        if step.rules.is_empty() {
            table.row(&heading);
        }
        for rule in &step.rules {
            let counted =
                [grouped(rule.count), rule.name.into(), rule_summary(rule.rewrites, rule.summary)];
            table.row(std::mem::take(&mut heading).into_iter().chain(counted));
        }
    }
    write!(out, "{table}")
}

/// The output of a compilation, and its steps.
pub fn compilation_json(output: &[u8], steps: &[StepReport]) -> impl Serialize + use<> {
    json!({ "output": String::from_utf8_lossy(output), "steps": steps })
}
