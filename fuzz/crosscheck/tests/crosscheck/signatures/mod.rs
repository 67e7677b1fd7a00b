//! Calls with random signatures work in both directions between our code and GCC's.
//!
//! One file holds the callers and another the callees. Each side compares every number that it
//! receives with the constant that the other side sent. GCC's side is optimised, so that it relies
//! on all that the ABI promises, such as the extension of narrow integers.

mod types;

use std::env;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use phasefuzz_crosscheck::{End, Scratch, Tool};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::ours;
use types::{Leaf, Type, any_type, promoted_type};

const CALLS_PER_BATCH: usize = 120;

/// `check` prints the number of the first call that goes wrong.
const CHECKER: &str = r#"
    #include <stdio.h>
    #include <stdlib.h>
    static int checks;
    void check(int call, int holds) { checks++; if (!holds) { printf("%d", call); exit(1); } }
    void call_all(void);
    int main(void) { call_all(); printf("%d", checks); }
"#;

#[test]
fn random_signatures_work_in_both_directions() -> Result<()> {
    let batches = env::var("PHASEFUZZ_SIGNATURE_BATCHES").map_or(Ok(1), |count| count.parse())?;
    (0..batches).try_for_each(|seed| Batch::new(seed).check())
}

#[derive(Debug)]
struct Signature {
    result: Option<Type>,
    named: Vec<Type>,
    /// What follows `...`, if the function is variadic.
    unnamed: Option<Vec<Type>>,
}

fn signature() -> impl Strategy<Value = Signature> {
    // Runs of one scalar use up the registers of a class, so that later arguments meet the border.
    let filler = |name| (0..9usize).prop_map(move |count| vec![Type::Scalar(name); count]);
    let named = (filler("double"), filler("long"), vec(any_type(), 1..9))
        .prop_map(|(floats, ints, rest)| [floats, ints, rest].concat());
    let named = prop_oneof![named, vec(any_type(), 1..14)];
    let unnamed = prop::option::weighted(0.3, vec(promoted_type(), 0..8));
    (prop::option::weighted(0.9, any_type()), named, unnamed).prop_map(
        |(result, mut named, unnamed)| {
            // `va_start` is undefined after a parameter whose type would be promoted.
            named.extend(unnamed.as_ref().map(|_| Type::Scalar("double")));
            Signature { result, named, unnamed }
        },
    )
}

/// The C text of one call.
#[derive(Default)]
struct Call {
    declarations: String,
    caller: String,
    callee: String,
    checks: usize,
}

impl Call {
    fn new(number: usize, signature: &Signature, rng: &mut impl Rng) -> Call {
        let types = signature.named.iter().chain(signature.unnamed.iter().flatten());
        let (mut call, mut params, mut arguments) = (Call::default(), Vec::new(), Vec::new());
        for (position, ty) in types.enumerate() {
            let (name, alias) = (format!("a{position}"), format!("T{number}_{position}"));
            if position < signature.named.len() {
                params.push(format!("{alias} {name}"));
            } else {
                writeln!(call.callee, "{alias} {name} = va_arg(list, {alias});").unwrap();
            }
            let leaves = call.declare(ty, &alias, &name, rng);
            call.caller += &fill(&alias, &name, &leaves);
            call.callee += &compare(number, &leaves);
            arguments.push(name);
        }
        if signature.unnamed.is_some() {
            let (last, body) = (&arguments[params.len() - 1], &call.callee);
            call.callee = format!("va_list list; va_start(list, {last});\n{body}va_end(list);\n");
            params.push("...".to_owned());
        }

        let invocation = format!("callee{number}({})", arguments.join(", "));
        let mut result = "void".to_owned();
        if let Some(ty) = &signature.result {
            result = format!("R{number}");
            let leaves = call.declare(ty, &result, "r", rng);
            call.callee += &(fill(&result, "r", &leaves) + "return r;\n");
            call.caller += &format!("{result} r = {invocation};\n{}", compare(number, &leaves));
        } else {
            call.caller += &format!("{invocation};\n");
        }
        let heading = format!("{result} callee{number}({})", params.join(", "));
        call.declarations += &format!("{heading};\n");
        call.callee = format!("{heading} {{\n{}}}\n", call.callee);
        call.caller = format!("void caller{number}(void) {{\n{}}}\n", call.caller);
        call
    }

    fn declare(&mut self, ty: &Type, alias: &str, name: &str, rng: &mut impl Rng) -> Vec<Leaf> {
        writeln!(self.declarations, "typedef {} {alias};", ty.specifier()).unwrap();
        let leaves = ty.leaves(name, rng);
        self.checks += leaves.len();
        leaves
    }
}

fn fill(alias: &str, name: &str, leaves: &[Leaf]) -> String {
    let stores = leaves.iter().map(|Leaf { path, constant }| format!("{path} = {constant};\n"));
    format!("{alias} {name};\n") + &stores.collect::<String>()
}

fn compare(call: usize, leaves: &[Leaf]) -> String {
    let check = |Leaf { path, constant }: &Leaf| format!("check({call}, {path} == {constant});\n");
    leaves.iter().map(check).collect()
}

struct Batch(Vec<Call>);

impl Batch {
    fn new(seed: u64) -> Batch {
        let config = ProptestConfig { rng_seed: RngSeed::Fixed(seed), ..ProptestConfig::default() };
        let (mut runner, signatures) = (TestRunner::new(config), signature());
        let call = |number| {
            let signature =
                signatures.new_tree(&mut runner).expect("nothing is filtered").current();
            Call::new(number, &signature, runner.rng())
        };
        Batch((0..CALLS_PER_BATCH).map(call).collect())
    }

    fn check(&self) -> Result<()> {
        let scratch = Scratch::new()?;
        let calls: String =
            (0..self.0.len()).map(|number| format!("caller{number}();\n")).collect();
        let callers =
            self.source(|call| &call.caller) + &format!("void call_all(void) {{\n{calls}}}\n");
        let callers = scratch.write("callers.c", callers)?;
        let callees = scratch.write("callees.c", self.source(|call| &call.callee))?;
        let checker = by_gcc(&scratch.write("checker.c", CHECKER)?)?;

        for (our_side, other_side) in [(&callers, &callees), (&callees, &callers)] {
            let theirs = by_gcc(other_side)?;
            for order in ours::orders() {
                let assembly = scratch.write("ours.s", ours::compile(our_side, &order)?)?;
                let output =
                    scratch.build(Tool::GCC, &[], &[&assembly, &theirs, &checker])?.run(b"")?;
                let context = format!("our {}, passes `{order}`", our_side.display());
                let printed = String::from_utf8(output.stdout)?.parse::<usize>();
                match (output.end, printed) {
                    (End::Exited(0), Ok(checks)) => {
                        assert_eq!(
                            checks,
                            self.0.iter().map(|call| call.checks).sum::<usize>(),
                            "{context}"
                        );
                    }
                    (End::Exited(1), Ok(number)) => {
                        let Call { declarations, caller, callee, .. } = &self.0[number];
                        bail!(
                            "{context}: a wrong value arrives in\n{declarations}{caller}{callee}"
                        );
                    }
                    (end, _) => bail!("{context}: {end:?}"),
                }
            }
        }
        Ok(())
    }

    fn source(&self, side: impl Fn(&Call) -> &String) -> String {
        let calls = self.0.iter().map(|call| call.declarations.clone() + side(call));
        "#include <stdarg.h>\nvoid check(int, int);\n".to_owned() + &calls.collect::<String>()
    }
}

fn by_gcc(source: &Path) -> Result<PathBuf> {
    let object = source.with_extension("o");
    Tool::GCC.args(["-O1", "-w", "-c"]).arg(source).arg("-o").arg(&object).succeed()?;
    Ok(object)
}
