//! Tests of the reference interpreter on small programs.

mod arithmetic;
mod limits;
mod observer;
mod undefined;
mod valid;

use phasefuzz_front::typed::Program;
use phasefuzz_front::{self as front, SourceMap, Std};
use phasefuzz_reference::{Options, Outcome};

const HEADERS: &str = "#include <limits.h>\n#include <stdarg.h>\n#include <stdio.h>\n\
                       #include <stdlib.h>\n#include <string.h>\n#include <ctype.h>\n";

/// Checks `source`, after the usual headers.
fn load(source: &str) -> (Program, SourceMap) {
    let mut sources = SourceMap::new();
    let text = format!("{HEADERS}{source}\n");
    let checked = front::parse_text(text.as_bytes(), Std::C11, &mut sources)
        .and_then(|unit| front::check(&[unit], Std::C11));
    match checked {
        Ok(program) => (program, sources),
        Err(diagnostic) => panic!("{}", diagnostic.render(&sources)),
    }
}

fn run(source: &str, options: &Options) -> Outcome {
    phasefuzz_reference::run(&load(source).0, options)
}

fn strict() -> Options<'static> {
    Options { strict: true, ..Options::default() }
}
