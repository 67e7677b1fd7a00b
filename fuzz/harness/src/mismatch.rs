//! Two runs that differ, each described in one short line.

use phasefuzz_machine::End;

/// The most bytes of output that are shown.
const EXCERPT: usize = 48;

/// How each run ended and what it wrote to `stream`, from near the first byte that differs.
pub(crate) fn describe_mismatch(stream: &str, a: (End, &[u8]), b: (End, &[u8])) -> [String; 2] {
    let common = a.1.iter().zip(b.1).take_while(|(a, b)| a == b).count();
    let line_start = a.1[..common].iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
    let is_short = a.1.len().max(b.1.len()) <= EXCERPT;
    let start = if is_short { 0 } else { line_start.max(common.saturating_sub(EXCERPT / 2)) };
    let line = 1 + a.1[..start].iter().filter(|&&byte| byte == b'\n').count();
    let place = if start > 0 { format!(" on line {line}") } else { String::new() };
    [a, b].map(|(end, output)| {
        if a.1 == b.1 {
            return end.to_string();
        }
        let (shown, rest) = output[start..].split_at(EXCERPT.min(output.len() - start));
        let before = if start > line_start { "..." } else { "" };
        let after = if rest.is_empty() { "" } else { "..." };
        format!("{end}, {stream}{place} {before}\"{}\"{after}", shown.escape_ascii())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe(a: &str, b: &str) -> [String; 2] {
        describe_mismatch("output", (End::Exit(0), a.as_bytes()), (End::OutOfFuel, b.as_bytes()))
    }

    #[test]
    fn equal_output_is_left_out() {
        assert_eq!(describe("1\n", "1\n"), ["exit status 0", "out of fuel"]);
    }

    #[test]
    fn short_output_is_shown_whole_and_cannot_drive_a_terminal() {
        assert_eq!(describe("1\n", "\x1b[2J")[1], r#"out of fuel, output "\x1b[2J""#);
    }

    #[test]
    fn long_output_is_shown_from_the_line_that_differs() {
        let same = "a line\n".repeat(20);
        let [expected, actual] = describe(&format!("{same}x = 1\n"), &format!("{same}x = 2\n"));
        assert_eq!(expected, r#"exit status 0, output on line 21 "x = 1\n""#);
        assert_eq!(actual, r#"out of fuel, output on line 21 "x = 2\n""#);
    }
}
