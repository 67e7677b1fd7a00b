//! The `printf` family. Integers and strings go straight into the output, with no allocation:
//! nearly every program of a sweep ends in them.

use crate::errno::{self, EILSEQ};
use crate::format::{Format, Length};
use crate::memory::{Memory, NULL};
use crate::notation::{MOST_DIGITS, Notation};
use crate::{Guest, Misuse, Pointer, Result, Stop, Type, stdio};

/// The longest text that `sprintf` and `snprintf` will format.
const MAX_STRING: usize = 1 << 26;

pub(crate) fn fprintf<G: Guest>(
    guest: &mut G,
    stream: Pointer,
    format: Pointer,
    arguments: G::VaList,
) -> Result<i32, G> {
    let mut effects = Effects::default();
    let length = stdio::append(guest, stream, |guest, output, limit| {
        Printer { guest, arguments, output, limit, effects: &mut effects }.print(format)
    })?;
    effects.apply(guest, length.map_or(-1, |length| length as i32))
}

pub(crate) fn snprintf<G: Guest>(
    guest: &mut G,
    to: Pointer,
    size: u64,
    format: Pointer,
    arguments: G::VaList,
) -> Result<i32, G> {
    let (mut text, mut effects) = (Vec::new(), Effects::default());
    Printer {
        guest: &*guest,
        arguments,
        output: &mut text,
        limit: MAX_STRING,
        effects: &mut effects,
    }
    .print(format)?;
    if text.len() > MAX_STRING {
        return Err(Stop::Unsupported("formatting a string of more than 64 MiB").into());
    }
    guest.charge(text.len() as u64)?;
    if let Some(room) = size.checked_sub(1) {
        guest.write_string(to, &text[..room.min(text.len() as u64) as usize])?;
    }
    effects.apply(guest, text.len() as i32)
}

/// Changes to the guest that wait until the format is no longer borrowed from it.
#[derive(Default)]
struct Effects {
    /// From `%n`: where to store, how wide, and what.
    counts: Vec<(Pointer, Length, usize)>,
    /// A wide character had no form in the C locale.
    unencodable: bool,
}

impl Effects {
    fn apply<G: Guest>(self, guest: &mut G, result: i32) -> Result<i32, G> {
        for (to, length, count) in self.counts {
            guest.write_integer(to, count as u64, length.integer_size())?;
        }
        if self.unencodable { errno::fail(guest, EILSEQ, -1) } else { Ok(result) }
    }
}

/// One conversion specification.
#[derive(Clone, Copy)]
struct Spec {
    left_justified: bool,
    zero_padded: bool,
    alternate: bool,
    /// What stands before a signed number that is not negative.
    plus: &'static [u8],
    width: usize,
    precision: Option<usize>,
    length: Length,
    letter: u8,
}

struct Printer<'a, G: Guest> {
    guest: &'a G,
    arguments: G::VaList,
    output: &'a mut Vec<u8>,
    /// Once the output is longer than this, the rest no longer matters.
    limit: usize,
    effects: &'a mut Effects,
}

impl<G: Guest> Printer<'_, G> {
    fn print(mut self, format: Pointer) -> Result<(), G> {
        let start = self.output.len();
        let mut format = Format(self.guest.string(format)?);
        while self.output.len() <= self.limit && !self.effects.unencodable {
            self.output.extend_from_slice(format.take_while(|byte| byte != b'%'));
            let from_percent = format.0;
            if format.take().is_none() {
                break;
            }
            let spec = self.spec(&mut format)?;
            if !self.convert(spec, self.output.len() - start)? {
                self.guest.undefined(Misuse::Format)?;
                self.output.extend_from_slice(&from_percent[..from_percent.len() - format.0.len()]);
            }
        }
        Ok(())
    }

    fn argument(&mut self, ty: Type) -> Result<u64, G> {
        self.guest.next_argument(&mut self.arguments, ty)
    }

    /// A width or a precision, written out or passed as an argument.
    fn amount(&mut self, format: &mut Format) -> Result<i64, G> {
        Ok(if format.take_if(b'*') {
            self.argument(Type::Int)? as i64
        } else {
            format.number().into()
        })
    }

    fn spec(&mut self, format: &mut Format) -> Result<Spec, G> {
        let flags =
            format.take_while(|byte| matches!(byte, b'-' | b'0' | b'#' | b'+' | b' ' | b'\''));
        let has = |flag| flags.contains(&flag);
        let width = self.amount(format)?;
        let precision = if format.take_if(b'.') { self.amount(format)? } else { -1 };
        Ok(Spec {
            left_justified: has(b'-') || width < 0,
            zero_padded: has(b'0'),
            alternate: has(b'#'),
            plus: if has(b'+') {
                b"+"
            } else if has(b' ') {
                b" "
            } else {
                b""
            },
            width: width.unsigned_abs() as usize,
            precision: precision.try_into().ok(),
            length: format.length(),
            letter: format.take().unwrap_or(0),
        })
    }

    /// Carries out `spec`, after `written` bytes of this call, and says whether it was valid.
    fn convert(&mut self, spec: Spec, written: usize) -> Result<bool, G> {
        match (spec.letter, spec.length) {
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' | b'B', _) => self.integer(spec)?,
            (b'a' | b'e'..=b'g' | b'A' | b'E'..=b'G', Length::LongDouble) => {
                return Err(Stop::Unsupported("long double").into());
            }
            (b'a' | b'e'..=b'g' | b'A' | b'E'..=b'G', _) => self.real(spec)?,
            (b'c', length) => {
                let character = self.argument(Type::Int)?;
                self.effects.unencodable = length == Length::Long && character > 0x7f;
                self.text(spec, &[character as u8]);
            }
            (b's', _) => self.string(spec)?,
            (b'p', _) => self.pointer(spec)?,
            (b'n', length) => {
                let to = self.argument(Type::Pointer)?;
                self.effects.counts.push((to, length, written));
            }
            (b'%', _) => self.output.push(b'%'),
            (b'$', _) => return Err(Stop::Unsupported("numbered arguments in a format").into()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn integer(&mut self, spec: Spec) -> Result<(), G> {
        let size = spec.length.integer_size();
        let unused = 64 - 8 * size;
        let bits = self.argument(if size == 8 { Type::Long } else { Type::Int })? << unused;
        let (signed, unsigned) = (bits as i64 >> unused, bits >> unused);
        let radix_prefix = [b'0', spec.letter];
        match spec.letter {
            b'd' | b'i' => {
                self.digits::<10>(spec, [spec.sign(signed < 0), b""], signed.unsigned_abs())
            }
            b'u' => self.digits::<10>(spec, [b""; 2], unsigned),
            b'o' => self.digits::<8>(spec, [b""; 2], unsigned),
            letter => {
                let prefix: &[u8] =
                    if spec.alternate && unsigned != 0 { &radix_prefix } else { b"" };
                if letter.eq_ignore_ascii_case(&b'x') {
                    self.digits::<16>(spec, [b"", prefix], unsigned);
                } else {
                    self.digits::<2>(spec, [b"", prefix], unsigned);
                }
            }
        }
        Ok(())
    }

    fn digits<const BASE: u64>(&mut self, spec: Spec, prefixes: [&[u8]; 2], mut value: u64) {
        let alphabet = if spec.letter == b'X' { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
        let mut buffer = [0; 64];
        let mut first = buffer.len();
        while value != 0 {
            first -= 1;
            buffer[first] = alphabet[(value % BASE) as usize];
            value /= BASE;
        }
        let digits = &buffer[first..];
        let octal_zero = usize::from(BASE == 8 && spec.alternate);
        let zeros = spec.precision.unwrap_or(1).saturating_sub(digits.len()).max(octal_zero);
        let zero_padded = spec.zero_padded && spec.precision.is_none();
        self.field(Spec { zero_padded, ..spec }, prefixes, zeros, digits);
    }

    fn pointer(&mut self, spec: Spec) -> Result<(), G> {
        match self.argument(Type::Pointer)? {
            NULL => self.text(spec, b"(nil)"),
            pointer => {
                self.guest.expose(pointer)?;
                self.digits::<16>(spec, [spec.plus, b"0x"], pointer);
            }
        }
        Ok(())
    }

    fn string(&mut self, spec: Spec) -> Result<(), G> {
        let limit = spec.precision.map_or(u64::MAX, |precision| precision as u64);
        match self.argument(Type::Pointer)? {
            NULL => {
                self.guest.undefined(Misuse::Domain)?;
                self.text(spec, if limit >= 6 { b"(null)" } else { b"" });
            }
            string if spec.length == Length::Long => {
                let text = self.narrowed(string, limit)?;
                self.text(spec, &text);
            }
            string => self.text(spec, self.guest.read_string(string, limit)?),
        }
        Ok(())
    }

    /// At most `limit` characters of a wide string. The C locale has only ASCII.
    fn narrowed(&mut self, string: Pointer, limit: u64) -> Result<Vec<u8>, G> {
        let mut text = Vec::new();
        for index in 0..limit {
            match u32::from_le_bytes(self.guest.array(string.wrapping_add(4 * index))?) {
                0 => break,
                character @ ..0x80 => text.push(character as u8),
                _ => self.effects.unencodable = true,
            }
        }
        Ok(text)
    }

    fn real(&mut self, spec: Spec) -> Result<(), G> {
        let value = f64::from_bits(self.argument(Type::Double)?);
        // A precision past the limit only adds zeros to an output that is too long already.
        let most = self.limit.saturating_add(MOST_DIGITS);
        let precision = spec.precision.map(|precision| precision.min(most));
        let notation = Notation {
            letter: spec.letter.to_ascii_lowercase(),
            precision,
            alternate: spec.alternate,
        };
        let (mut prefix, mut body) = (*b"0x", notation.format(value.abs()));
        if spec.letter.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            body.make_ascii_uppercase();
        }
        let has_prefix = value.is_finite() && spec.letter.eq_ignore_ascii_case(&b'a');
        let prefixes =
            [spec.sign(value.is_sign_negative()), if has_prefix { &prefix } else { b"" }];
        let zero_padded = spec.zero_padded && value.is_finite();
        self.field(Spec { zero_padded, ..spec }, prefixes, 0, body.as_bytes());
        Ok(())
    }

    fn text(&mut self, spec: Spec, text: &[u8]) {
        if !self.effects.unencodable {
            self.field(Spec { zero_padded: false, ..spec }, [b""; 2], 0, text);
        }
    }

    /// Writes a sign and a radix prefix, `zeros` zeros and `body`, padded to the width.
    fn field(&mut self, spec: Spec, [sign, radix]: [&[u8]; 2], zeros: usize, body: &[u8]) {
        let padding = spec.width.saturating_sub(sign.len() + radix.len() + zeros + body.len());
        let (before, zeros, after) = match (spec.left_justified, spec.zero_padded) {
            (true, _) => (0, zeros, padding),
            (false, true) => (0, zeros + padding, 0),
            (false, false) => (padding, zeros, 0),
        };
        self.repeat(b' ', before);
        self.output.extend(sign.iter().chain(radix));
        self.repeat(b'0', zeros);
        self.output.extend_from_slice(body);
        self.repeat(b' ', after);
    }

    fn repeat(&mut self, byte: u8, count: usize) {
        self.output.extend(std::iter::repeat_n(byte, count.min(self.limit.saturating_add(1))));
    }
}

impl Spec {
    fn sign(self, negative: bool) -> &'static [u8] {
        if negative { b"-" } else { self.plus }
    }
}
