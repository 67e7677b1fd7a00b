//! Cutting a file into statements, and a statement into labels, a word and operands.

use crate::error::{Result, invalid, shown};
use smallvec::SmallVec;

/// A file without its comments, cut into statements.
#[derive(Clone, Debug, Default)]
pub struct Text {
    bytes: Vec<u8>,
    /// The line of each statement, and where in `bytes` it ends.
    statements: Vec<(u32, usize)>,
}

impl Text {
    /// Takes comments out of `source`, and cuts it at line ends and semicolons.
    pub fn new(source: &[u8]) -> Self {
        let mut rest = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
        let mut text = Self { bytes: Vec::with_capacity(rest.len()), statements: Vec::new() };
        let mut line = 1;
        while !rest.is_empty() {
            let length = match rest {
                [end @ (b'\n' | b';'), ..] => {
                    text.statements.push((line, text.bytes.len()));
                    line += u32::from(*end == b'\n');
                    1
                }
                [b'#', ..] | [b'/', b'/', ..] => {
                    rest.iter().take_while(|&&byte| byte != b'\n').count()
                }
                [b'/', b'*', comment @ ..] => {
                    let end = comment.windows(2).position(|pair| pair == b"*/");
                    let length = end.map_or(rest.len(), |end| end + 4);
                    line += rest[..length].iter().filter(|&&byte| byte == b'\n').count() as u32;
                    text.bytes.push(b' ');
                    length
                }
                [_, after @ ..] => {
                    let is_plain =
                        |byte: &&u8| !matches!(byte, b'\n' | b';' | b'#' | b'/' | b'"' | b'\'');
                    let length = literal_length(rest)
                        .unwrap_or_else(|| 1 + after.iter().take_while(is_plain).count());
                    text.bytes.extend_from_slice(&rest[..length]);
                    length
                }
                [] => 0,
            };
            rest = &rest[length..];
        }
        text.statements.push((line, text.bytes.len()));
        text
    }

    /// Each statement that is not blank, with the number of its line.
    pub fn statements(&self) -> impl Iterator<Item = (u32, &[u8])> {
        let mut start = 0;
        self.statements.iter().filter_map(move |&(line, end)| {
            let statement = self.bytes[std::mem::replace(&mut start, end)..end].trim_ascii();
            (!statement.is_empty()).then_some((line, statement))
        })
    }
}

/// The length of the string or character constant that `text` starts with, if it does.
/// An unclosed string ends with its line; a character constant need not be closed.
pub(super) fn literal_length(text: &[u8]) -> Option<usize> {
    let mut length = 1;
    let (&quote, _) = text.split_first().filter(|(first, _)| matches!(first, b'"' | b'\''))?;
    loop {
        match text[length..] {
            [] | [b'\n', ..] | [b'\\', b'\n', ..] => return Some(length),
            [b'"', ..] if quote == b'"' => return Some(length + 1),
            [b'\\', _, ..] => length += 2,
            _ => length += 1,
        }
        if quote == b'\'' {
            return Some(length + usize::from(text.get(length) == Some(&b'\'')));
        }
    }
}

pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

/// The name, number or quoted name that `text` starts with, which may be empty, and what follows it.
pub(crate) fn split_word(text: &[u8]) -> (&str, &[u8]) {
    let (word, rest) = match text {
        [b'"', ..] => {
            let (quoted, rest) = text.split_at(literal_length(text).unwrap_or(0));
            (quoted[1..].strip_suffix(b"\"").unwrap_or_default(), rest)
        }
        _ => text.split_at(text.iter().take_while(|&&byte| is_name_byte(byte)).count()),
    };
    match str::from_utf8(word) {
        Ok(word) if !word.is_empty() && !word.contains(char::is_control) => {
            (word, rest.trim_ascii_start())
        }
        _ => ("", text),
    }
}

/// The label that `statement` starts with, if any, and what follows it.
pub fn split_label(statement: &[u8]) -> Option<(&str, &[u8])> {
    let (label, rest) = split_word(statement);
    Some((label, rest.strip_prefix(b":")?.trim_ascii_start())).filter(|_| !label.is_empty())
}

/// Cuts at the commas that lie outside strings and character constants.
pub(crate) fn split_operands(text: &[u8]) -> SmallVec<[&[u8]; 5]> {
    let mut operands = SmallVec::new();
    let (mut start, mut at) = (0, 0);
    while at < text.len() {
        if text[at] == b',' {
            operands.push(text[start..at].trim_ascii());
            start = at + 1;
        }
        at += literal_length(&text[at..]).unwrap_or(1);
    }
    if !text.is_empty() {
        operands.push(text[start..].trim_ascii());
    }
    operands
}

/// An operand that is just the name of a symbol.
pub(super) fn name(operand: &[u8]) -> Result<&str> {
    match split_word(operand) {
        (name, []) if !name.is_empty() && name != "." => Ok(name),
        _ => Err(invalid!("expected a name, found `{}`", shown(operand))),
    }
}

/// Appends the bytes of an operand made of one or more strings.
pub(super) fn unquote(mut operand: &[u8], bytes: &mut Vec<u8>) -> Result<()> {
    loop {
        let Some(mut rest) = operand.strip_prefix(b"\"") else {
            return Err(invalid!("expected a string, found `{}`", shown(operand)));
        };
        while !rest.starts_with(b"\"") {
            bytes.push(
                take_character(&mut rest).ok_or_else(|| invalid!("the string is not closed"))?,
            );
        }
        operand = rest[1..].trim_ascii_start();
        if operand.is_empty() {
            return Ok(());
        }
    }
}

/// Takes one byte, or the escape sequence for one.
pub(super) fn take_character(text: &mut &[u8]) -> Option<u8> {
    let first = *text.split_off_first()?;
    if first != b'\\' {
        return Some(first);
    }
    if let [b'0'..=b'7', ..] = text {
        return Some(take_digits(text, 8, 3));
    }
    Some(match *text.split_off_first()? {
        b'x' | b'X' => take_digits(text, 16, usize::MAX),
        b'b' => 8,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 11,
        b'f' => 12,
        b'r' => b'\r',
        other => other,
    })
}

fn take_digits(text: &mut &[u8], base: u8, limit: usize) -> u8 {
    let digits = text.iter().take(limit).map_while(|&byte| char::from(byte).to_digit(base.into()));
    let (count, value) = digits.fold((0, 0_u8), |(count, value), digit| {
        (count + 1, value.wrapping_mul(base).wrapping_add(digit as u8))
    });
    *text = &text[count..];
    value
}
