//! Numbers from text: the `strto` functions, and their grammar, which `scanf` shares.

use crate::errno::{self, EINVAL, ERANGE};
use crate::math::Real;
use crate::memory::{Memory, NULL};
use crate::scanner::{Scanner, Text};
use crate::{Guest, Misuse, Pointer, Result};
use rustc_apfloat::{Float, Round};
use std::num::FpCategory;

/// A value that was read, and whether its type could hold it.
pub(crate) struct Parsed<T> {
    pub value: T,
    pub out_of_range: bool,
}

/// Whether an integer is read as `long` or as `unsigned long`.
#[derive(Clone, Copy)]
pub(crate) enum Signedness {
    Signed,
    Unsigned,
}

impl<G: Guest> Scanner<'_, G> {
    /// Takes any sign, and says whether it was a minus.
    fn sign(&mut self) -> Result<bool, G> {
        Ok(self.take_if(|byte| byte == b'+' || byte == b'-')? == Some(b'-'))
    }

    /// Reads an integer. In base 0 its prefix decides.
    pub fn integer(&mut self, base: u32, signedness: Signedness) -> Result<Option<Parsed<u64>>, G> {
        let negative = self.sign()?;
        let hexadecimal =
            matches!(base, 0 | 16) && self.sees(0, "0x")? && self.sees_digit(2, 16)?;
        let base = match base {
            _ if hexadecimal => self.advance(2).map(|()| 16)?,
            0 if self.sees(0, "0")? => 8,
            0 => 10,
            _ => base,
        };
        if !self.sees_digit(0, base)? {
            return Ok(None);
        }
        let mut magnitude = 0_i128;
        while let Some(digit) = self.peek(0)?.and_then(|byte| char::from(byte).to_digit(base)) {
            magnitude = (magnitude * i128::from(base) + i128::from(digit)).min(1 << 64);
            self.advance(1)?;
        }
        let exact = if negative { -magnitude } else { magnitude };
        let value = match signedness {
            Signedness::Signed => exact.clamp(i64::MIN.into(), i64::MAX.into()),
            Signedness::Unsigned if magnitude > u64::MAX.into() => u64::MAX.into(),
            Signedness::Unsigned => exact,
        };
        Ok(Some(Parsed { value: value as u64, out_of_range: value != exact }))
    }

    /// Reads a floating-point number, correctly rounded.
    pub fn real<T: Real>(&mut self) -> Result<Option<Parsed<T>>, G> {
        let negative = self.sign()?;
        let exactly = |value| Some(Parsed { value, out_of_range: false });
        let magnitude = if self.take_word("infinity")? || self.take_word("inf")? {
            exactly(T::from_bits(T::Soft::INFINITY.to_bits()))
        } else if self.take_word("nan")? {
            self.skip_nan_payload()?;
            exactly(T::NAN)
        } else if self.sees(0, "0x")? && self.sees_significand(2, 16)? {
            self.advance(2)?;
            self.finite(16, "p", hexadecimal)?
        } else if self.sees_significand(0, 10)? {
            self.finite(10, "e", |digits, exponent| format!("{digits}e{exponent}").parse().ok())?
        } else {
            None
        };
        Ok(magnitude
            .map(|read| Parsed { value: if negative { -read.value } else { read.value }, ..read }))
    }

    fn skip_nan_payload(&mut self) -> Result<(), G> {
        if !self.sees(0, "(")? {
            return Ok(());
        }
        let mut end = 1;
        while self.peek(end)?.is_some_and(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            end += 1;
        }
        if self.sees(end, ")")? { self.advance(end + 1) } else { self.guest.charge(end) }
    }

    fn sees_significand(&mut self, ahead: u64, base: u32) -> Result<bool, G> {
        let point = self.sees(ahead, ".")?;
        self.sees_digit(ahead + u64::from(point), base)
    }

    fn digits(&mut self, base: u32) -> Result<String, G> {
        let digits = self.take_while(|byte| char::from(byte).is_digit(base))?;
        Ok(digits.into_iter().map(char::from).collect())
    }

    /// Reads a significand and any exponent after `marker`, and has `convert` round them.
    fn finite<T: Real>(
        &mut self,
        base: u32,
        marker: &str,
        convert: fn(&str, i64) -> Option<T>,
    ) -> Result<Option<Parsed<T>>, G> {
        let whole = self.digits(base)?;
        let fraction = if self.take_word(".")? { self.digits(base)? } else { String::new() };
        let significand = format!("0{whole}.{fraction}");
        let mut exponent = 0;
        if self.sees(0, marker)? {
            let signed = self.sees(1, "+")? || self.sees(1, "-")?;
            if self.sees_digit(1 + u64::from(signed), 10)? {
                self.advance(1)?;
                exponent =
                    self.integer(10, Signedness::Signed)?.map_or(0, |read| read.value as i64);
            }
        }
        let is_zero = significand.bytes().all(|byte| byte == b'0' || byte == b'.');
        Ok(convert(&significand, exponent).map(|value| Parsed {
            value,
            out_of_range: !is_zero && value.category() != FpCategory::Normal,
        }))
    }
}

fn hexadecimal<T: Real>(digits: &str, exponent: i64) -> Option<T> {
    // Far past every format's range, and within the 16 bits that the parser counts in.
    let exponent = exponent.clamp(-20_000, 20_000);
    let parsed = T::Soft::from_str_r(&format!("0x{digits}p{exponent}"), Round::NearestTiesToEven);
    Some(T::from_bits(parsed.ok()?.value.to_bits()))
}

/// Reads a number from `string`, and stores where it ends through `end`, unless that is null.
fn convert<G: Guest, T: Default>(
    guest: &mut G,
    string: Pointer,
    end: Pointer,
    read: impl FnOnce(&mut Scanner<G>) -> Result<Option<Parsed<T>>, G>,
) -> Result<T, G> {
    let mut scanner = Scanner::new(guest, Text::String(string));
    scanner.skip_spaces()?;
    let parsed = read(&mut scanner)?;
    let length = if parsed.is_some() { scanner.position } else { 0 };
    if end != NULL {
        guest.write(end, &(string + length).to_le_bytes())?;
    }
    match parsed {
        Some(Parsed { value, out_of_range: true }) => errno::fail(guest, ERANGE, value),
        Some(Parsed { value, .. }) => Ok(value),
        None => Ok(T::default()),
    }
}

pub(crate) fn strtol<G: Guest>(
    guest: &mut G,
    string: Pointer,
    end: Pointer,
    base: i32,
    signedness: Signedness,
) -> Result<u64, G> {
    if !matches!(base, 0 | 2..=36) {
        return errno::fail(guest, EINVAL, 0);
    }
    convert(guest, string, end, |scanner| scanner.integer(base as u32, signedness))
}

pub(crate) fn strtod<G: Guest, T: Real + Default>(
    guest: &mut G,
    string: Pointer,
    end: Pointer,
) -> Result<T, G> {
    convert(guest, string, end, |scanner| scanner.real())
}

pub(crate) fn atoi<G: Guest>(guest: &mut G, string: Pointer) -> Result<i32, G> {
    let value = strtol(guest, string, NULL, 10, Signedness::Signed)? as i64;
    guest.require(i32::try_from(value).is_ok(), Misuse::Overflow)?;
    Ok(value as i32)
}
