//! Bytes to preprocessing tokens (C11 5.1.1.2, phases 2 and 3).
//!
//! The lexer assumes no encoding, and is lenient: what is not a token becomes [`Kind::Stray`],
//! which is an error only if it reaches the parser.

pub mod literal;
mod token;

use std::borrow::Cow;

use memchr::{memchr_iter, memchr2, memmem};
pub use token::{Kind, Spellings, Symbol, Token};

use crate::source::start_of_text;
use crate::{Diagnostic, Loc};

/// How many tokens a text of C has before preprocessing; zero if it cannot be read.
pub fn count_tokens(source: &[u8]) -> usize {
    tokenize(source, Loc::NONE, &mut Spellings::new()).map_or(0, |tokens| tokens.len() - 1)
}

/// The tokens of `source`, whose first byte is at `start`. The last one is [`Kind::End`].
pub fn tokenize(
    source: &[u8],
    start: Loc,
    spellings: &mut Spellings,
) -> Result<Vec<Token>, Diagnostic> {
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = source {
        return Err(Diagnostic::new(start, "this file is in UTF-16; save it as UTF-8"));
    }
    let (text, splices) = splice_lines(source);
    let mut splices = splices.into_iter().peekable();
    let mut base = start;
    let mut loc_at = |offset| {
        while let Some(splice) = splices.next_if(|splice| splice.offset <= offset) {
            base = base.advance(splice.removed);
        }
        base.advance(offset)
    };

    let mut tokens = Vec::with_capacity(text.len() / 3 + 1);
    let mut offset = start_of_text(&text);
    let (mut spaced, mut starts_line) = (false, true);
    while offset < text.len() {
        let rest = &text[offset..];
        offset += match rest {
            [b'\n' | b'\r', ..] => {
                starts_line = true;
                1
            }
            // The last is the mark with which DOS editors end a file.
            [b' ' | b'\t' | 0x0b | 0x0c, ..] | [0x1a] => 1,
            [b'/', b'/', ..] => line_length(rest),
            [b'/', b'*', comment @ ..] => match memmem::find(comment, b"*/") {
                Some(length) => length + 4,
                None => {
                    return Err(Diagnostic::new(loc_at(offset), "this comment is never closed"));
                }
            },
            _ => {
                let (kind, symbol, length) = scan(rest, spellings);
                tokens.push(Token {
                    spaced,
                    starts_line,
                    ..Token::new(kind, symbol, loc_at(offset))
                });
                (spaced, starts_line) = (false, false);
                offset += length;
                continue;
            }
        };
        spaced = true;
    }
    tokens.push(Token::end(tokens.last().map_or(start, |last| last.loc)));
    Ok(tokens)
}

/// The token at the start of `text`, and its length.
#[inline]
pub fn scan(text: &[u8], spellings: &mut Spellings) -> (Kind, Symbol, usize) {
    let (kind, length) = match text {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(text)),
        [b'"' | b'\'', ..] => quoted(text, 0),
        [b'L' | b'u' | b'U', b'"' | b'\'', ..] => quoted(text, 1),
        [b'u', b'8', b'"', ..] => quoted(text, 2),
        [first, ..] if is_name_byte(*first) => {
            (Kind::Name, text.iter().take_while(|&&byte| is_name_byte(byte)).count())
        }
        [b'<', b':', ..] => (Kind::OpenBracket, 2),
        [b':', b'>', ..] => (Kind::CloseBracket, 2),
        [b'<', b'%', ..] => (Kind::OpenBrace, 2),
        [b'%', b'>', ..] => (Kind::CloseBrace, 2),
        [b'%', b':', b'%', b':', ..] => (Kind::HashHash, 4),
        [b'%', b':', ..] => (Kind::Hash, 2),
        _ => match token::punctuator(text) {
            Some(punctuator) => return punctuator,
            None => (Kind::Stray, 1),
        },
    };
    (kind, spellings.intern(&text[..length]), length)
}

fn is_name_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80..)
}

fn line_length(text: &[u8]) -> usize {
    memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

/// A preprocessing number takes in every letter, digit and dot, and a sign after an exponent.
fn number_length(text: &[u8]) -> usize {
    let continues = |pair: &&[u8]| match pair {
        [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] | [_, b'.'] => true,
        _ => is_name_byte(pair[1]),
    };
    1 + text.windows(2).take_while(continues).count()
}

/// A string or character constant whose opening quote follows `prefix` bytes.
fn quoted(text: &[u8], prefix: usize) -> (Kind, usize) {
    let quote = text[prefix];
    let mut length = prefix + 1;
    loop {
        match text[length..] {
            [] | [b'\n' | b'\r', ..] => return (Kind::Stray, length),
            [b'\\', b'\\' | b'"' | b'\'', ..] => length += 2,
            [b'"', ..] if quote == b'"' => return (Kind::StringLiteral, length + 1),
            [b'\'', ..] if quote == b'\'' => return (Kind::CharLiteral, length + 1),
            _ => length += 1,
        }
    }
}

/// Where a backslash and a line ending were taken out of the text.
struct Splice {
    offset: usize,
    removed: usize,
}

/// Joins each line that ends in a backslash to the next.
fn splice_lines(source: &[u8]) -> (Cow<'_, [u8]>, Vec<Splice>) {
    let (mut text, mut splices, mut copied) = (Vec::new(), Vec::new(), 0);
    for backslash in memchr_iter(b'\\', source) {
        // Like GCC and Clang, overlook blanks that trail the backslash.
        let blanks =
            source[backslash + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let ending = match source[backslash + 1 + blanks..] {
            [b'\r', b'\n', ..] => 2,
            [b'\n' | b'\r', ..] => 1,
            _ => continue,
        };
        let before = &source[copied..backslash];
        if ends_within_shift_jis_comment(before) {
            continue;
        }
        text.extend_from_slice(before);
        let removed = 1 + blanks + ending;
        splices.push(Splice { offset: text.len(), removed });
        copied = backslash + removed;
    }
    if splices.is_empty() {
        return (source.into(), splices);
    }
    text.extend_from_slice(&source[copied..]);
    (text.into(), splices)
}

/// Common kanji end in the byte of a backslash in Shift JIS. One at the end of a `//` comment must
/// not swallow the next line.
fn ends_within_shift_jis_comment(text: &[u8]) -> bool {
    if !matches!(text.last(), Some(0x81..=0x9f | 0xe0..=0xfc)) {
        return false;
    }
    let line = text.rsplit(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or(text);
    memmem::find(line, b"//").is_some_and(|comment| str::from_utf8(&line[comment..]).is_err())
}
