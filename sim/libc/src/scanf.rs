//! The `scanf` family.

use crate::format::{Format, Length};
use crate::math::Real;
use crate::memory::Memory;
use crate::number::Signedness::{self, Signed, Unsigned};
use crate::scanner::{Scanner, Text};
use crate::stdio::{self, EOF};
use crate::{Guest, Misuse, Pointer, Result, Stop, Type, ctype};

/// How one directive of the format went.
enum Progress {
    Matched,
    Assigned,
    Mismatch,
    EndOfInput,
}

pub(crate) fn fscanf<G: Guest>(
    guest: &mut G,
    stream: Pointer,
    format: Pointer,
    arguments: G::VaList,
) -> Result<i32, G> {
    if stream != stdio::STDIN {
        return stdio::wrong_stream(guest, stream, EOF);
    }
    scan(guest, Text::Stdin, format, arguments)
}

pub(crate) fn scan<G: Guest>(
    guest: &mut G,
    text: Text,
    format: Pointer,
    mut arguments: G::VaList,
) -> Result<i32, G> {
    let format = guest.string(format)?.to_vec();
    guest.charge(format.len() as u64)?;
    let mut format = Format(&format);
    let mut scanner = Scanner::new(guest, text);
    let mut assigned = 0;
    while let Some(byte) = format.take() {
        let progress = match byte {
            b'%' if format.take_if(b'%') => {
                scanner.skip_spaces().and_then(|()| scanner.literal(b'%'))?
            }
            b'%' => scanner.conversion(&mut format, &mut arguments)?,
            _ if ctype::is_space(byte) => scanner.skip_spaces().map(|()| Progress::Matched)?,
            _ => scanner.literal(byte)?,
        };
        match progress {
            Progress::Matched => {}
            Progress::Assigned => assigned += 1,
            Progress::EndOfInput if assigned == 0 => return Ok(EOF),
            Progress::Mismatch | Progress::EndOfInput => break,
        }
    }
    Ok(assigned)
}

impl<G: Guest> Scanner<'_, G> {
    fn literal(&mut self, wanted: u8) -> Result<Progress, G> {
        Ok(match self.peek(0)? {
            None => Progress::EndOfInput,
            Some(byte) if byte == wanted => self.advance(1).map(|()| Progress::Matched)?,
            Some(_) => Progress::Mismatch,
        })
    }

    fn conversion(
        &mut self,
        format: &mut Format,
        arguments: &mut G::VaList,
    ) -> Result<Progress, G> {
        let assigns = !format.take_if(b'*');
        let (width, length) = (format.number(), format.length());
        let letter = format.take().unwrap_or(0);
        let target =
            assigns.then(|| self.guest.next_argument(arguments, Type::Pointer)).transpose()?;
        if letter == b'n' {
            if let Some(target) = target {
                self.guest.write_integer(target, self.position, length.integer_size())?;
            }
            return Ok(Progress::Matched);
        }
        if !matches!(letter, b'c' | b'[') {
            self.skip_spaces()?;
        }
        if self.peek(0)?.is_none() {
            return Ok(Progress::EndOfInput);
        }
        self.field_end = match width {
            0 if letter == b'c' => self.position + 1,
            0 => u64::MAX,
            _ => self.position + u64::from(width),
        };
        let matched = self.field(letter, length, format, target)?;
        self.field_end = u64::MAX;
        Ok(match (matched, assigns) {
            (false, _) => Progress::Mismatch,
            (true, false) => Progress::Matched,
            (true, true) => Progress::Assigned,
        })
    }

    /// Reads one field into `target`, and says whether the input had one.
    fn field(
        &mut self,
        letter: u8,
        length: Length,
        format: &mut Format,
        target: Option<Pointer>,
    ) -> Result<bool, G> {
        let size = length.integer_size();
        match (letter.to_ascii_lowercase(), length) {
            (b'd', _) => self.integer_field(10, Signed, size, target),
            (b'i', _) => self.integer_field(0, Signed, size, target),
            (b'u', _) => self.integer_field(10, Unsigned, size, target),
            (b'o', _) => self.integer_field(8, Unsigned, size, target),
            (b'x', _) => self.integer_field(16, Unsigned, size, target),
            (b'p', _) => self.integer_field(16, Unsigned, size_of::<Pointer>(), target),
            (b'a' | b'e'..=b'g', Length::Plain) => self.real_field::<f32>(target),
            (b'a' | b'e'..=b'g', Length::Long) => self.real_field::<f64>(target),
            (b'a' | b'e'..=b'g', Length::LongDouble) => {
                Err(Stop::Unsupported("long double").into())
            }
            (b'c', Length::Plain) => self.text_field(|_| true, b"", target),
            (b's', Length::Plain) => self.text_field(|byte| !ctype::is_space(byte), b"\0", target),
            (b'[', Length::Plain) if let Some(set) = scan_set(format) => {
                self.text_field(|byte| set[usize::from(byte)], b"\0", target)
            }
            (b'c' | b's' | b'[', Length::Long) => Err(Stop::Unsupported("wide input").into()),
            (b'$', _) => Err(Stop::Unsupported("numbered arguments in a format").into()),
            _ => self.guest.undefined(Misuse::Format).map(|()| false),
        }
    }

    fn integer_field(
        &mut self,
        base: u32,
        signedness: Signedness,
        size: usize,
        target: Option<Pointer>,
    ) -> Result<bool, G> {
        let Some(parsed) = self.integer(base, signedness)? else { return Ok(false) };
        if let Some(target) = target {
            self.guest.write_integer(target, parsed.value, size)?;
        }
        Ok(true)
    }

    fn real_field<T: Real>(&mut self, target: Option<Pointer>) -> Result<bool, G> {
        let Some(parsed) = self.real::<T>()? else { return Ok(false) };
        if let Some(target) = target {
            parsed.value.store(self.guest, target)?;
        }
        Ok(true)
    }

    fn text_field(
        &mut self,
        is_wanted: impl Fn(u8) -> bool,
        ending: &[u8],
        target: Option<Pointer>,
    ) -> Result<bool, G> {
        let mut text = self.take_while(is_wanted)?;
        if text.is_empty() {
            return Ok(false);
        }
        if let Some(target) = target {
            text.extend_from_slice(ending);
            self.guest.write(target, &text)?;
        }
        Ok(true)
    }
}

/// Reads the rest of `%[...]`, if it is closed, and gives the bytes that it accepts.
fn scan_set(format: &mut Format) -> Option<[bool; 256]> {
    let negated = format.take_if(b'^');
    let mut accepted = [negated; 256];
    // The first member may be the closing bracket.
    let mut member = format.take()?;
    loop {
        accepted[usize::from(member)] = !negated;
        if let [b'-', last, ..] = *format.0
            && last != b']'
            && member <= last
        {
            accepted[member.into()..=last.into()].fill(!negated);
            format.take();
        }
        member = format.take()?;
        if member == b']' {
            return Some(accepted);
        }
    }
}
