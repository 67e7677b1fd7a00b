//! Small pieces of text that every report needs.

/// `text` without the characters that could drive a terminal, start a line, or make XML ill-formed.
pub fn printable(text: &str) -> String {
    let is_barred = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace('\t', " ").replace(is_barred, "\u{fffd}")
}

/// A number with commas between its thousands.
pub fn grouped(number: impl Into<u128>) -> String {
    let digits = number.into().to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// `1 order`, or `2,000 orders`.
pub fn counted(number: impl Into<u128>, noun: &str) -> String {
    let number = number.into();
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([grouped(0u8), grouped(999u32), grouped(109_601u32)], ["0", "999", "109,601"]);
        assert_eq!([counted(1u8, "order"), counted(2000u32, "order")], ["1 order", "2,000 orders"]);
    }
}
