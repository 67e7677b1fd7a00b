//! A pass written in Rust, swept in process: `cargo test -p phasefuzz-harness --example rust_pass`.

use phasefuzz_harness::user::{Broken, PassCheck};

/// Turns `addi a0, sp, 8` and `lw a0, 0(a0)` into `lw a0, 8(sp)`.
fn fold_addresses(assembly: &str) -> String {
    let mut output = String::new();
    let mut lines = assembly.lines().peekable();
    while let Some(line) = lines.next() {
        match line.strip_prefix("\taddi a0, sp, ") {
            Some(offset) if lines.next_if_eq(&"\tlw a0, 0(a0)").is_some() => {
                output += &format!("\tlw a0, {offset}(sp)\n");
            }
            _ => output += &format!("{line}\n"),
        }
    }
    output
}

fn main() -> Result<(), Broken> {
    let summary = PassCheck::new("fold", fold_addresses).sweep()?;
    println!("{} distinct programs, and all are right", summary.states);
    Ok(())
}

#[test]
fn folding_changes_no_result() {
    PassCheck::new("fold", fold_addresses).programs(5).sweep().unwrap();
}

#[test]
fn a_fuzz_target_takes_any_bytes() {
    PassCheck::new("fold", fold_addresses).fuzz(include_bytes!("rust_pass.rs")).unwrap();
}
