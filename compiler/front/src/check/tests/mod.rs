//! Tests of the checker, on C text. `fuzz/crosscheck` also compares it with GCC on random input.

mod data;
mod linking;
mod refusals;
mod typing;

use std::path::Path;

use crate::typed::{Global, Program};
use crate::{NoFiles, Options, SourceMap, Std, check, parse};

/// Checks the files of a program. An error comes back as `line: message`.
fn check_files(std: Std, files: &[&str]) -> Result<Program, String> {
    let (options, mut sources) = (Options { std, ..Options::default() }, SourceMap::new());
    let mut parse = |text: &&str| {
        parse(Path::new("test.c"), text.as_bytes(), &options, &NoFiles, &mut sources)
            .unwrap_or_else(|error| panic!("{error}, in: {text}"))
    };
    let units: Vec<_> = files.iter().map(&mut parse).collect();
    check(&units, std).map_err(|error| {
        let position = sources.position(error.loc).expect("every error has a place");
        format!("{}: {error}", position.line)
    })
}

#[track_caller]
fn accepted(source: &str) -> Program {
    check_files(Std::C11, &[source]).unwrap_or_else(|error| panic!("{error}, in: {source}"))
}

#[track_caller]
fn assert_refused(std: Std, files: &[&str], reason: &str) {
    match check_files(std, files) {
        Ok(_) => panic!("accepted: {files:?}"),
        Err(error) => assert!(error.contains(reason), "{files:?} gave `{error}`, not `{reason}`"),
    }
}

fn global<'a>(program: &'a Program, name: &str) -> &'a Global {
    program.globals.values().find(|global| global.name == name).expect("it is defined")
}
