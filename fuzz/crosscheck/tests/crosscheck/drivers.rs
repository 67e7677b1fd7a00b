//! The other tests trust the drivers to report failures, so check that they do.

use anyhow::Result;
use phasefuzz_crosscheck::{End, Scratch, Tool};

const OVERFLOWS: &str =
    "int main(int argc, char **argv) { volatile int sum = 2147483647 + argc; return 0; }";

#[test]
fn qemu_reports_the_status_and_the_signal() -> Result<()> {
    let scratch = Scratch::new()?;
    let source = "int getchar(void);
        int main(void) { int c = getchar(); return c < 0 ? *(volatile int *)0 : c; }";
    let program = scratch.build(Tool::GCC, &[], &[scratch.write("echo.c", source)?])?;
    assert_eq!(program.run(b"A")?.end, End::Exited(b'A'));
    assert_eq!(program.run(b"")?.end, End::Signalled(11));
    Ok(())
}

#[test]
fn the_sanitizers_stop_at_undefined_behaviour() -> Result<()> {
    let scratch = Scratch::new()?;
    let output = scratch.build_sanitized(&[], &[scratch.write("bad.c", OVERFLOWS)?])?.run(b"")?;
    assert_eq!(output.end, End::Exited(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("signed integer overflow"));
    Ok(())
}
