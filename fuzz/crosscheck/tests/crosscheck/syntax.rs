//! The preprocessor and the printer, against GCC and Clang.

use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use phasefuzz_crosscheck::{Scratch, Tool};
use phasefuzz_harness::front::{NoFiles, Options, SourceMap, preprocess};
use phasefuzz_harness::{files, load};

#[test]
fn printed_programs_mean_the_same_to_other_compilers() -> Result<()> {
    let folders = ["../../fixed17", "tests/corners"]
        .map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let programs = files::find_c_files(&folders)?;
    assert!(programs.len() >= 17);
    for program in programs {
        let beside = |suffix| anyhow::Ok(files::read_beside(&program, suffix)?.unwrap_or_default());
        let loaded = load::load_c(std::slice::from_ref(&program), &Options::default())?;
        let scratch = Scratch::new()?;
        let printed = scratch.write("printed.c", loaded.units[0].to_string())?;
        Tool::CLANG.args(["-fsyntax-only"]).arg(&printed).succeed()?;
        let output = scratch.build(Tool::GCC, &[], &[printed])?.run(&beside("stdin")?)?;
        assert_eq!(output.stdout, beside("expected")?, "{}", program.display());
    }
    Ok(())
}

#[test]
fn random_macros_expand_as_in_gcc() -> Result<()> {
    let mut random = Rng::with_seed(1);
    let ours = |source: &str| {
        preprocess(
            Path::new("x.c"),
            source.as_bytes(),
            &Options::default(),
            &NoFiles,
            &mut SourceMap::new(),
        )
    };
    let sources = std::iter::repeat_with(|| random_macros(&mut random)).take(6000);
    let accepted: Vec<_> =
        sources.filter_map(|source| Some((ours(&source).ok()?, source))).collect();
    assert!(accepted.len() > 2000, "only {} are valid", accepted.len());

    let batch: String = accepted
        .iter()
        .map(|(_, source)| format!("{source}@\n#undef A\n#undef B\n#undef F\n#undef G\n#undef V\n"))
        .collect();
    let theirs = Tool::GCC.args(["-E", "-P", "-xc", "-"]).stdin(batch).succeed()?;
    let theirs: Vec<_> = theirs.split(|&byte| byte == b'@').collect();
    assert_eq!(theirs.len(), accepted.len() + 1);
    let unspaced = |text: &[u8]| String::from_utf8_lossy(text).replace(char::is_whitespace, "");
    for ((ours, source), theirs) in accepted.iter().zip(theirs) {
        assert_eq!(unspaced(ours), unspaced(theirs), "{source}");
    }
    Ok(())
}

/// Five macros that call each other, and a line that uses them.
fn random_macros(random: &mut Rng) -> String {
    let anywhere =
        ["A", "B", "F", "G", "V", "n", "1", "F(A)", "G(B,)", "(n)", "(F, 1)", "V()", "V(G, A, 1)"];
    let mut words = |own: &[&str]| {
        let choices = [&anywhere, own, own].concat();
        (0..random.usize(0..5))
            .map(|_| choices[random.usize(..choices.len())])
            .collect::<Vec<_>>()
            .join(" ")
    };
    let macros = [
        ("A", words(&["F ("])),
        ("B", words(&["n ## 1"])),
        ("F(x)", words(&["x", "#x", "x ## x", "F(x)", "G(x, x)"])),
        ("G(x, y)", words(&["x", "y", "x ## y", "x(y)", "n ## y ## x"])),
        ("V(x, ...)", words(&["x", "__VA_ARGS__", "#__VA_ARGS__", "V(__VA_ARGS__)"])),
    ];
    let definitions: String =
        macros.iter().map(|(head, body)| format!("#define {head} {body}\n")).collect();
    format!("{definitions}{} {} ;\n", words(&["A)"]), words(&["F(F(F))", "G(F, A)"]))
}
