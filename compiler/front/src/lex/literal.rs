//! The values of numbers, character constants and strings (C11 6.4.4 and 6.4.5).

use rustc_apfloat::ieee::{Double, Single};
use rustc_apfloat::{Float, Round};

use crate::syntax::{CharLiteral, Encoding, FloatLiteral, IntLength, IntLiteral, Precision};

/// What a preprocessing number turns out to be.
pub enum Number {
    Int(IntLiteral),
    Float(FloatLiteral),
}

/// Reads a number, or says what is wrong with it.
pub fn number(spelling: &[u8]) -> Result<Number, &'static str> {
    let text = str::from_utf8(spelling).map_err(|_| "invalid number")?;
    let (radix, digits) = match spelling {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', b'0'..=b'9', ..] => (8, text),
        _ => (10, text),
    };
    let length =
        digits.bytes().take_while(|&byte| char::from(byte).is_digit(radix.max(10))).count();
    let (digits, suffix) = digits.split_at(length);
    match (radix, suffix.as_bytes()) {
        (8 | 10, [b'.' | b'e' | b'E', ..]) => float(text, false).map(Number::Float),
        (16, [b'.' | b'p' | b'P', ..]) => float(text, true).map(Number::Float),
        _ => integer(digits, radix, suffix).map(Number::Int),
    }
}

fn integer(digits: &str, radix: u32, suffix: &str) -> Result<IntLiteral, &'static str> {
    let without_u = suffix.strip_prefix(['u', 'U']).or(suffix.strip_suffix(['u', 'U']));
    let length = match without_u.unwrap_or(suffix) {
        "" => IntLength::Int,
        "l" | "L" => IntLength::Long,
        "ll" | "LL" => IntLength::LongLong,
        _ => return Err("invalid suffix on an integer constant"),
    };
    let value = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => "this integer constant does not fit in 64 bits",
        _ => "invalid digits in an integer constant",
    })?;
    Ok(IntLiteral { value, decimal: radix == 10, unsigned: without_u.is_some(), length })
}

fn float(text: &str, hexadecimal: bool) -> Result<FloatLiteral, &'static str> {
    let (body, precision) = match text.as_bytes() {
        [.., b'f' | b'F'] => (&text[..text.len() - 1], Precision::Float),
        [.., b'l' | b'L'] => (&text[..text.len() - 1], Precision::LongDouble),
        [.., b'i' | b'j'] => return Err("complex numbers are outside the supported subset of C"),
        _ => (text, Precision::Double),
    };
    let value = match (hexadecimal, precision) {
        (false, Precision::Float) => body.parse::<f32>().ok().map(f64::from),
        (false, _) => body.parse().ok(),
        (true, Precision::Float) => {
            hexadecimal_bits::<Single>(body).map(|bits| f32::from_bits(bits as u32).into())
        }
        (true, _) => hexadecimal_bits::<Double>(body).map(|bits| f64::from_bits(bits as u64)),
    };
    Ok(FloatLiteral { value: value.ok_or("invalid floating constant")?, precision })
}

fn hexadecimal_bits<F: Float>(text: &str) -> Option<u128> {
    Some(F::from_str_r(text, Round::NearestTiesToEven).ok()?.value.to_bits())
}

/// The encoding that a literal's prefix names, and what stands between its quotes.
pub fn split_quoted(spelling: &[u8]) -> (Encoding, &[u8]) {
    let (encoding, prefix) = match spelling {
        [b'u', b'8', ..] => (Encoding::Narrow, 2),
        [b'u', ..] => (Encoding::Utf16, 1),
        [b'U', ..] => (Encoding::Utf32, 1),
        [b'L', ..] => (Encoding::Wide, 1),
        _ => (Encoding::Narrow, 0),
    };
    (encoding, &spelling[prefix + 1..spelling.len() - 1])
}

/// Reads a character constant.
pub fn character(spelling: &[u8]) -> Result<CharLiteral, &'static str> {
    let (encoding, body) = split_quoted(spelling);
    let mut units = Vec::new();
    decode(body, encoding, &mut units)?;
    let value = match (units.len(), encoding) {
        (0, _) => return Err("empty character constant"),
        (1, _) | (2..=4, Encoding::Narrow) => units.iter().fold(0, |value, unit| value << 8 | unit),
        _ => return Err("this character constant is too long for its type"),
    };
    Ok(CharLiteral { value, encoding })
}

/// Appends the code units that the inside of a literal stands for.
pub fn decode(
    mut body: &[u8],
    encoding: Encoding,
    units: &mut Vec<u32>,
) -> Result<(), &'static str> {
    while !body.is_empty() {
        // A backslash before a byte beyond ASCII is half of a Shift JIS character, and stays.
        let escape = body.windows(2).position(|pair| pair[0] == b'\\' && pair[1].is_ascii());
        let (plain, rest) = body.split_at(escape.unwrap_or(body.len()));
        if encoding == Encoding::Narrow {
            units.extend(plain.iter().map(|&byte| u32::from(byte)));
        } else {
            let text =
                str::from_utf8(plain).map_err(|_| "the text of a wide literal must be UTF-8")?;
            text.chars().for_each(|character| encode(character, encoding, units));
        }
        body = if rest.is_empty() {
            rest
        } else {
            &rest[1 + decode_escape(&rest[1..], encoding, units)?..]
        };
    }
    Ok(())
}

/// Decodes what follows a backslash, and returns its length.
fn decode_escape(
    text: &[u8],
    encoding: Encoding,
    units: &mut Vec<u32>,
) -> Result<usize, &'static str> {
    let (value, length) = match text[0] {
        byte @ (b'\'' | b'"' | b'?' | b'\\') => (byte.into(), 1),
        b'a' => (7, 1),
        b'b' => (8, 1),
        b't' => (9, 1),
        b'n' => (10, 1),
        b'v' => (11, 1),
        b'f' => (12, 1),
        b'r' => (13, 1),
        b'e' | b'E' => (27, 1),
        b'0'..=b'7' => leading_digits(text, 8, 3),
        b'x' => match leading_digits(&text[1..], 16, usize::MAX) {
            (_, 0) => return Err("`\\x` needs hexadecimal digits"),
            (value, digits) => (value, 1 + digits),
        },
        letter @ (b'u' | b'U') => {
            let wanted = if letter == b'u' { 4 } else { 8 };
            let (value, digits) = leading_digits(&text[1..], 16, wanted);
            let character = char::from_u32(value as u32).filter(|_| digits == wanted);
            encode(character.ok_or("invalid universal character name")?, encoding, units);
            return Ok(1 + digits);
        }
        _ => return Err("unknown escape sequence"),
    };
    let bits = match encoding {
        Encoding::Narrow => 8,
        Encoding::Utf16 => 16,
        Encoding::Wide | Encoding::Utf32 => 32,
    };
    if value >> bits != 0 {
        return Err("this escape sequence is out of range for its type");
    }
    units.push(value as u32);
    Ok(length)
}

/// The value and the count of up to `most` digits at the start of `text`.
fn leading_digits(text: &[u8], radix: u32, most: usize) -> (u64, usize) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0u64, 0), |(value, count), digit| {
        (value.saturating_mul(radix.into()).saturating_add(digit.into()), count + 1)
    })
}

fn encode(character: char, encoding: Encoding, units: &mut Vec<u32>) {
    match encoding {
        Encoding::Narrow => units.extend(character.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
        Encoding::Utf16 => {
            units.extend(character.encode_utf16(&mut [0; 2]).iter().map(|&unit| u32::from(unit)))
        }
        Encoding::Wide | Encoding::Utf32 => units.push(character.into()),
    }
}
