//! The bundled headers say what glibc's say, and promise only what our library has.

use anyhow::Result;
use phasefuzz_crosscheck::{Scratch, Tool};
use phasefuzz_harness::front::headers::BUNDLED;
use phasefuzz_harness::front::syntax::{Item, Storage};
use phasefuzz_harness::machine::library_address;

use super::assert_prints_as_with_gcc;

fn public_headers() -> impl Iterator<Item = (&'static str, &'static str)> {
    BUNDLED.iter().copied().filter(|(name, _)| !name.starts_with("phasefuzz/"))
}

fn includes() -> String {
    public_headers().map(|(name, _)| format!("#include <{name}>\n")).collect()
}

#[test]
fn macros_have_glibcs_types_and_values() -> Result<()> {
    let mut body = String::new();
    for line in public_headers().flat_map(|(_, text)| text.lines()) {
        let Some((name, value)) =
            line.strip_prefix("#define ").and_then(|rest| rest.split_once(' '))
        else {
            continue;
        };
        let is_long_double = name.starts_with("LDBL_") && value.ends_with('L');
        if let Some(function) = name.strip_suffix("_C(n)") {
            body += &format!("SHOW_AS(\"{name}\", {function}_C(1));\n");
        } else if value.starts_with('"') {
            body += &format!("puts({name});\n");
        } else if name.trim_start_matches('_').starts_with(char::is_uppercase) && !is_long_double {
            body += &format!("SHOW_AS(\"{name}\", {name});\n");
        }
    }
    assert_prints_as_with_gcc(&format!("{}int main(void) {{\n{body}}}\n", includes()))
}

#[test]
fn declarations_agree_with_glibcs() -> Result<()> {
    // A struct without a tag differs from every other, so it cannot be declared again.
    let repeatable = |line: &&str| line.ends_with(';') && !line.contains('{');
    let lines = public_headers().flat_map(|(_, text)| text.lines()).filter(repeatable);
    let declarations = lines.collect::<Vec<_>>().join("\n");
    let scratch = Scratch::new()?;
    let file = scratch.write("both.c", includes() + &declarations)?;
    // This keeps glibc from hiding the functions of ctype.h behind macros.
    Tool::GCC.args(["-fsyntax-only", "-D__NO_CTYPE", "-D_GNU_SOURCE"]).arg(&file).succeed()?;
    Ok(())
}

#[test]
fn the_library_defines_all_that_is_declared() {
    let mut count = 0;
    for (name, _) in BUNDLED {
        let Some(Item::Include(header)) = Item::include(name) else { panic!("{name} is bundled") };
        for item in &header.items {
            let Item::Declaration(declaration) = item else { continue };
            if declaration.specifiers.storage == Some(Storage::Typedef) {
                continue;
            }
            for declared in
                declaration.declarators.iter().filter_map(|each| each.declarator.name.as_ref())
            {
                assert!(library_address(declared).is_some(), "{name} declares {declared}");
                count += 1;
            }
        }
    }
    assert!(count > 200);
}
