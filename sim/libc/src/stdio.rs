//! The three standard streams, and unformatted input and output on them.

use crate::errno::{self, EBADF};
use crate::memory::{Memory, NULL};
use crate::{Guest, Library, Misuse, Pointer, Result, Stop};

pub(crate) const STDIN: Pointer = 0x10;
pub(crate) const STDOUT: Pointer = 0x20;
pub(crate) const STDERR: Pointer = 0x30;

pub(crate) const EOF: i32 = -1;

impl Library {
    fn output(&mut self, stream: Pointer) -> Option<&mut Vec<u8>> {
        match stream {
            STDOUT => Some(&mut self.stdout),
            STDERR => Some(&mut self.stderr),
            _ => None,
        }
    }
}

/// Fails a call on something that is no stream, or on a stream that flows the other way.
pub(crate) fn wrong_stream<G: Guest, T>(guest: &mut G, stream: Pointer, result: T) -> Result<T, G> {
    guest.require([STDIN, STDOUT, STDERR].contains(&stream), Misuse::Domain)?;
    errno::fail(guest, EBADF, result)
}

/// Lets `produce` append to a stream, telling it the length past which it may as well stop.
/// Gives the number of bytes written, or `None` if the stream cannot be written.
pub(crate) fn append<G: Guest>(
    guest: &mut G,
    stream: Pointer,
    produce: impl FnOnce(&G, &mut Vec<u8>, usize) -> Result<(), G>,
) -> Result<Option<usize>, G> {
    let limit = guest.library().output_limit;
    // Taken out, so that the guest's memory can be read straight into it.
    let Some(mut output) = guest.library().output(stream).map(std::mem::take) else {
        return wrong_stream(guest, stream, None);
    };
    let start = output.len();
    let produced = produce(guest, &mut output, limit);
    let end = output.len();
    output.truncate(limit);
    *guest.library().output(stream).expect("it was there above") = output;
    produced?;
    if end > limit {
        return Err(Stop::OutputLimit.into());
    }
    guest.charge((end - start) as u64)?;
    Ok(Some(end - start))
}

/// Writes `bytes`, and says whether the stream took them.
pub(crate) fn put<G: Guest>(guest: &mut G, stream: Pointer, bytes: &[u8]) -> Result<bool, G> {
    let written = append(guest, stream, |_, output, _| {
        output.extend_from_slice(bytes);
        Ok(())
    });
    Ok(written?.is_some())
}

pub(crate) fn fputc<G: Guest>(guest: &mut G, character: i32, stream: Pointer) -> Result<i32, G> {
    Ok(if put(guest, stream, &[character as u8])? { character & 0xff } else { EOF })
}

fn put_string<G: Guest>(
    guest: &mut G,
    stream: Pointer,
    string: Pointer,
    ending: &[u8],
) -> Result<Option<usize>, G> {
    append(guest, stream, |guest, output, _| {
        output.extend_from_slice(guest.string(string)?);
        output.extend_from_slice(ending);
        Ok(())
    })
}

pub(crate) fn puts<G: Guest>(guest: &mut G, string: Pointer) -> Result<i32, G> {
    Ok(put_string(guest, STDOUT, string, b"\n")?.map_or(EOF, |length| length as i32))
}

pub(crate) fn fputs<G: Guest>(guest: &mut G, string: Pointer, stream: Pointer) -> Result<i32, G> {
    Ok(put_string(guest, stream, string, b"")?.map_or(EOF, |_| 1))
}

pub(crate) fn fwrite<G: Guest>(
    guest: &mut G,
    from: Pointer,
    size: u64,
    count: u64,
    stream: Pointer,
) -> Result<u64, G> {
    let written = append(guest, stream, |guest, output, _| {
        output.extend_from_slice(guest.read(from, size.saturating_mul(count))?);
        Ok(())
    })?;
    Ok(if written.is_some_and(|length| length > 0) { count } else { 0 })
}

pub(crate) fn perror<G: Guest>(guest: &mut G, prefix: Pointer) -> Result<(), G> {
    if prefix != NULL && guest.byte(prefix, 0)? != 0 {
        put_string(guest, STDERR, prefix, b": ")?;
    }
    let message = errno::message(errno::get(guest)?);
    put(guest, STDERR, format!("{message}\n").as_bytes()).map(drop)
}

/// The byte of standard input that lies `ahead` of the next.
pub(crate) fn peek(guest: &mut impl Guest, ahead: usize) -> Option<u8> {
    let input = &guest.library().input;
    let Some(past_pushed) = ahead.checked_sub(input.pushed_back.len()) else {
        return input.pushed_back.iter().nth_back(ahead).copied();
    };
    let position = input.position + past_pushed;
    let byte = guest.stdin(position).first().copied();
    guest.library().input.at_end |= byte.is_none();
    byte
}

/// Moves past the next byte of standard input, which has been seen.
pub(crate) fn advance(guest: &mut impl Guest) {
    let input = &mut guest.library().input;
    if input.pushed_back.pop().is_none() {
        input.position += 1;
    }
}

/// Reads up to `limit` bytes, or up to and including `last`.
fn take<G: Guest>(
    guest: &mut G,
    stream: Pointer,
    limit: u64,
    last: Option<u8>,
) -> Result<Vec<u8>, G> {
    let mut bytes = Vec::new();
    while (bytes.len() as u64) < limit
        && let Ok(byte) = u8::try_from(fgetc(guest, stream)?)
    {
        bytes.push(byte);
        if Some(byte) == last {
            break;
        }
    }
    Ok(bytes)
}

pub(crate) fn fgetc<G: Guest>(guest: &mut G, stream: Pointer) -> Result<i32, G> {
    if stream != STDIN {
        return wrong_stream(guest, stream, EOF);
    }
    let Some(byte) = peek(guest, 0) else { return Ok(EOF) };
    advance(guest);
    guest.charge(1)?;
    Ok(byte.into())
}

pub(crate) fn ungetc<G: Guest>(guest: &mut G, character: i32, stream: Pointer) -> Result<i32, G> {
    const MAX_PUSHED_BACK: usize = 1 << 16;
    if stream != STDIN {
        return wrong_stream(guest, stream, EOF);
    }
    let input = &mut guest.library().input;
    if character == EOF || input.pushed_back.len() == MAX_PUSHED_BACK {
        return Ok(EOF);
    }
    input.pushed_back.push(character as u8);
    input.at_end = false;
    Ok(character & 0xff)
}

pub(crate) fn fgets<G: Guest>(
    guest: &mut G,
    to: Pointer,
    size: i32,
    stream: Pointer,
) -> Result<Pointer, G> {
    let Ok(room) = u64::try_from(i64::from(size) - 1) else { return Ok(NULL) };
    let line = take(guest, stream, room, Some(b'\n'))?;
    if line.is_empty() && room > 0 {
        return Ok(NULL);
    }
    guest.write_string(to, &line).map(|()| to)
}

pub(crate) fn fread<G: Guest>(
    guest: &mut G,
    to: Pointer,
    size: u64,
    count: u64,
    stream: Pointer,
) -> Result<u64, G> {
    let bytes = take(guest, stream, size.saturating_mul(count), None)?;
    guest.write(to, &bytes)?;
    Ok((bytes.len() as u64).checked_div(size).unwrap_or(0))
}

pub(crate) fn feof(guest: &mut impl Guest, stream: Pointer) -> i32 {
    (stream == STDIN && guest.library().input.at_end).into()
}

pub(crate) fn clearerr(guest: &mut impl Guest, stream: Pointer) {
    guest.library().input.at_end &= stream != STDIN;
}
