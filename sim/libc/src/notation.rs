//! The digits of `%f`, `%e`, `%g` and `%a`. Rust's formatting gives exactly rounded decimal digits,
//! ties to even, as glibc does; this file arranges them in C's ways.

/// Past this many digits, every double has only zeros.
pub(crate) const MOST_DIGITS: usize = 1100;

/// A floating-point conversion, without its sign, prefix and padding.
#[derive(Clone, Copy)]
pub(crate) struct Notation {
    /// `a`, `e`, `f` or `g`.
    pub letter: u8,
    pub precision: Option<usize>,
    /// The flag `#`.
    pub alternate: bool,
}

impl Notation {
    /// Formats a number that is not negative, in lower case.
    pub fn format(self, value: f64) -> String {
        let precision = self.precision.unwrap_or(6);
        let (mut significand, exponent) = match self.letter {
            _ if value.is_nan() => return "nan".into(),
            _ if value.is_infinite() => return "inf".into(),
            b'a' => hexadecimal(value, self.precision),
            b'f' => (fixed(value, precision), String::new()),
            b'e' => with_decimal_exponent(scientific(value, precision)),
            _ => general(value, precision.max(1) - 1),
        };
        if self.alternate && !significand.contains('.') {
            significand.push('.');
        } else if self.letter == b'g' && !self.alternate && significand.contains('.') {
            significand.truncate(significand.trim_end_matches('0').trim_end_matches('.').len());
        }
        significand + &exponent
    }
}

fn fixed(value: f64, precision: usize) -> String {
    let computed = precision.min(MOST_DIGITS);
    format!("{value:.computed$}") + &"0".repeat(precision - computed)
}

fn scientific(value: f64, precision: usize) -> (String, isize) {
    let computed = precision.min(MOST_DIGITS);
    let text = format!("{value:.computed$e}");
    let (significand, exponent) = text.split_once('e').expect("the value is finite");
    let exponent = exponent.parse().expect("an exponent is a number");
    (significand.to_owned() + &"0".repeat(precision - computed), exponent)
}

fn with_decimal_exponent((significand, exponent): (String, isize)) -> (String, String) {
    (significand, format!("e{exponent:+03}"))
}

/// Whichever notation suits the exponent, with `after_first` significant digits after the first.
fn general(value: f64, after_first: usize) -> (String, String) {
    let (significand, exponent) = scientific(value, after_first);
    match after_first.checked_sub_signed(exponent) {
        Some(precision) if exponent >= -4 => (fixed(value, precision), String::new()),
        _ => with_decimal_exponent((significand, exponent)),
    }
}

/// As in glibc, a subnormal number starts with `0`, and rounding may carry into a `2`.
fn hexadecimal(value: f64, precision: Option<usize>) -> (String, String) {
    const FRACTION_DIGITS: usize = 13;
    let (biased, fraction) = (value.to_bits() >> 52, value.to_bits() & ((1 << 52) - 1));
    let exponent = if value == 0.0 { 0 } else { biased.max(1) as i64 - 1023 };
    let needed = FRACTION_DIGITS.saturating_sub(fraction.trailing_zeros() as usize / 4);
    let precision = precision.unwrap_or(needed);
    let kept = precision.min(FRACTION_DIGITS);
    // Both the significand and the power of 16 are exact as doubles.
    let significand = (biased.min(1) << 52 | fraction) as f64;
    let rounded =
        (significand / (1_u64 << (4 * (FRACTION_DIGITS - kept))) as f64).round_ties_even();
    let mut digits = format!("{:01$x}", rounded as u64, kept + 1) + &"0".repeat(precision - kept);
    if precision > 0 {
        digits.insert(1, '.');
    }
    (digits, format!("p{exponent:+}"))
}
