//! What the `front` fuzz target asks of any bytes.

use phasefuzz_front::syntax::Unit;
use phasefuzz_front::{Diagnostic, SourceMap, Std, check, parse_text};

/// Puts `source` through the front end in each edition of C. It must be refused with an error that
/// can be shown, or else print as a valid program that prints the same again.
///
/// # Panics
///
/// If the front end has a bug.
pub fn check_front_end(source: &[u8]) {
    for std in [Std::C11, Std::C89] {
        let mut sources = SourceMap::new();
        let text = match load(source, std, &mut sources) {
            Ok(unit) => unit.to_string(),
            Err(error) => {
                assert!(error.render(&sources).starts_with("error"));
                continue;
            }
        };
        // After `#undef`, a name can be one that is a macro again in the printed program.
        if source.windows(5).any(|word| word == b"undef") {
            continue;
        }
        match load(text.as_bytes(), std, &mut sources) {
            Ok(unit) => assert_eq!(unit.to_string(), text),
            Err(error) => panic!("{text}\n{}", error.render(&sources)),
        }
    }
}

fn load(source: &[u8], std: Std, sources: &mut SourceMap) -> Result<Unit, Diagnostic> {
    let unit = parse_text(source, std, sources)?;
    check(std::slice::from_ref(&unit), std)?;
    Ok(unit)
}
