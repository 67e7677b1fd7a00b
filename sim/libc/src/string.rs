//! `string.h`.
//!
//! A search or comparison reads only as far as its answer lies, so a loop over a long string stays
//! linear, and an array need not be terminated where C does not ask for that.

use crate::memory::{Memory, NULL};
use crate::{Guest, Misuse, Pointer, Result, cost, stdlib};

/// The `limit` of the functions that take none.
pub(crate) const UNLIMITED: u64 = u64::MAX;

pub(crate) fn memmove<G: Guest>(
    guest: &mut G,
    to: Pointer,
    from: Pointer,
    size: u64,
) -> Result<Pointer, G> {
    guest.copy(to, from, size)?;
    guest.charge(cost::of_block(size))?;
    Ok(to)
}

pub(crate) fn memcpy<G: Guest>(
    guest: &mut G,
    to: Pointer,
    from: Pointer,
    size: u64,
) -> Result<Pointer, G> {
    guest.require(to.abs_diff(from) >= size, Misuse::Overlap)?;
    memmove(guest, to, from, size)
}

pub(crate) fn memset<G: Guest>(
    guest: &mut G,
    to: Pointer,
    byte: i32,
    size: u64,
) -> Result<Pointer, G> {
    guest.fill(to, byte as u8, size)?;
    guest.charge(cost::of_block(size))?;
    Ok(to)
}

pub(crate) fn memcmp<G: Guest>(
    guest: &mut G,
    left: Pointer,
    right: Pointer,
    size: u64,
) -> Result<i32, G> {
    let pairs = guest.read(left, size)?.iter().zip(guest.read(right, size)?);
    let mut differences = pairs.map(|(&left, &right)| i32::from(left) - i32::from(right));
    let difference = differences.find(|&difference| difference != 0).unwrap_or(0);
    guest.charge(size)?;
    Ok(difference)
}

/// The first of at most `limit` bytes that `is_wanted`, with its address.
fn find<G: Guest>(
    guest: &mut G,
    from: Pointer,
    limit: u64,
    is_wanted: impl Fn(u8) -> bool,
) -> Result<Option<(Pointer, u8)>, G> {
    for index in 0..limit {
        let byte = guest.byte(from, index)?;
        if is_wanted(byte) {
            guest.charge(index + 1)?;
            return Ok(Some((from + index, byte)));
        }
    }
    guest.charge(limit)?;
    Ok(None)
}

/// The first byte of `string` that `is_wanted`, or else its NUL, with its address.
fn find_or_end<G: Guest>(
    guest: &mut G,
    string: Pointer,
    is_wanted: impl Fn(u8) -> bool,
) -> Result<(Pointer, u8), G> {
    let found = find(guest, string, UNLIMITED, |byte| byte == 0 || is_wanted(byte))?;
    Ok(found.expect("memory ends before the limit does"))
}

pub(crate) fn memchr<G: Guest>(
    guest: &mut G,
    from: Pointer,
    wanted: i32,
    size: u64,
) -> Result<Pointer, G> {
    Ok(find(guest, from, size, |byte| byte == wanted as u8)?.map_or(NULL, |(address, _)| address))
}

pub(crate) fn strchr<G: Guest>(guest: &mut G, string: Pointer, wanted: i32) -> Result<Pointer, G> {
    let (address, byte) = find_or_end(guest, string, |byte| byte == wanted as u8)?;
    Ok(if byte == wanted as u8 { address } else { NULL })
}

pub(crate) fn strrchr<G: Guest>(guest: &mut G, string: Pointer, wanted: i32) -> Result<Pointer, G> {
    let length = strnlen(guest, string, UNLIMITED)?;
    let index = guest.read(string, length + 1)?.iter().rposition(|&byte| byte == wanted as u8);
    Ok(index.map_or(NULL, |index| string + index as u64))
}

pub(crate) fn strnlen<G: Guest>(guest: &mut G, string: Pointer, limit: u64) -> Result<u64, G> {
    let length = guest.read_string(string, limit)?.len() as u64;
    guest.charge(length)?;
    Ok(length)
}

pub(crate) fn wcslen<G: Guest>(guest: &mut G, string: Pointer) -> Result<u64, G> {
    let mut length = 0;
    while guest.array(string.wrapping_add(4 * length))? != [0; 4] {
        length += 1;
    }
    guest.charge(length)?;
    Ok(length)
}

/// Compares at most `limit` bytes of two strings, each byte seen through `fold`.
pub(crate) fn compare<G: Guest>(
    guest: &mut G,
    [left, right]: [Pointer; 2],
    limit: u64,
    fold: impl Fn(&u8) -> u8,
) -> Result<i32, G> {
    for index in 0..limit {
        let (left, right) = (fold(&guest.byte(left, index)?), fold(&guest.byte(right, index)?));
        if left != right || left == 0 {
            guest.charge(index + 1)?;
            return Ok(i32::from(left) - i32::from(right));
        }
    }
    guest.charge(limit)?;
    Ok(0)
}

/// Copies a string with its NUL, and gives the address of the copy's NUL.
pub(crate) fn stpcpy<G: Guest>(guest: &mut G, to: Pointer, from: Pointer) -> Result<Pointer, G> {
    let length = strnlen(guest, from, UNLIMITED)?;
    Ok(memcpy(guest, to, from, length + 1)? + length)
}

pub(crate) fn strncpy<G: Guest>(
    guest: &mut G,
    to: Pointer,
    from: Pointer,
    size: u64,
) -> Result<Pointer, G> {
    let length = strnlen(guest, from, size)?;
    memcpy(guest, to, from, length)?;
    memset(guest, to.wrapping_add(length), 0, size - length)?;
    Ok(to)
}

pub(crate) fn strncat<G: Guest>(
    guest: &mut G,
    to: Pointer,
    from: Pointer,
    limit: u64,
) -> Result<Pointer, G> {
    let end = to + strnlen(guest, to, UNLIMITED)?;
    let length = strnlen(guest, from, limit)?;
    memcpy(guest, end, from, length)?;
    guest.write(end + length, &[0])?;
    Ok(to)
}

pub(crate) fn strndup<G: Guest>(guest: &mut G, from: Pointer, limit: u64) -> Result<Pointer, G> {
    let length = strnlen(guest, from, limit)?;
    let copy = stdlib::malloc(guest, length + 1)?;
    if copy != NULL {
        memcpy(guest, copy, from, length)?;
        guest.write(copy + length, &[0])?;
    }
    Ok(copy)
}

pub(crate) fn strxfrm<G: Guest>(
    guest: &mut G,
    to: Pointer,
    from: Pointer,
    size: u64,
) -> Result<u64, G> {
    let length = strnlen(guest, from, UNLIMITED)?;
    if size > 0 {
        memcpy(guest, to, from, size.min(length + 1))?;
    }
    Ok(length)
}

/// Which bytes a span is made of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Span {
    InSet,
    NotInSet,
}

/// The byte that ends the span at the start of `string`, with its address.
pub(crate) fn span_end<G: Guest>(
    guest: &mut G,
    string: Pointer,
    span: Span,
    set: Pointer,
) -> Result<(Pointer, u8), G> {
    let mut ends_span = [span == Span::InSet; 256];
    let size = strnlen(guest, set, UNLIMITED)?;
    for &member in guest.read(set, size)? {
        ends_span[usize::from(member)] = span == Span::NotInSet;
    }
    find_or_end(guest, string, |byte| ends_span[usize::from(byte)])
}

pub(crate) fn strpbrk<G: Guest>(
    guest: &mut G,
    string: Pointer,
    set: Pointer,
) -> Result<Pointer, G> {
    let (address, byte) = span_end(guest, string, Span::NotInSet, set)?;
    Ok(if byte == 0 { NULL } else { address })
}

pub(crate) fn strstr<G: Guest>(
    guest: &mut G,
    haystack: Pointer,
    needle: Pointer,
) -> Result<Pointer, G> {
    let length = strnlen(guest, needle, UNLIMITED)?;
    let mut start = haystack;
    while compare(guest, [start, needle], length, u8::clone)? != 0 {
        if guest.byte(start, 0)? == 0 {
            return Ok(NULL);
        }
        start += 1;
    }
    Ok(start)
}

/// Cuts the first token out of `string`. Gives it, or null, and where to go on.
fn split_token<G: Guest>(
    guest: &mut G,
    string: Pointer,
    separators: Pointer,
) -> Result<(Pointer, Pointer), G> {
    let (token, first) = span_end(guest, string, Span::InSet, separators)?;
    if first == 0 {
        return Ok((NULL, token));
    }
    let (end, separator) = span_end(guest, token, Span::NotInSet, separators)?;
    if separator == 0 {
        return Ok((token, end));
    }
    guest.write(end, &[0])?;
    Ok((token, end + 1))
}

pub(crate) fn strtok<G: Guest>(
    guest: &mut G,
    string: Pointer,
    separators: Pointer,
) -> Result<Pointer, G> {
    let string = if string == NULL { guest.library().next_token } else { string };
    let (token, rest) = split_token(guest, string, separators)?;
    guest.library().next_token = rest;
    Ok(token)
}

pub(crate) fn strtok_r<G: Guest>(
    guest: &mut G,
    string: Pointer,
    separators: Pointer,
    saved: Pointer,
) -> Result<Pointer, G> {
    let string = if string == NULL { u64::from_le_bytes(guest.array(saved)?) } else { string };
    let (token, rest) = split_token(guest, string, separators)?;
    guest.write(saved, &rest.to_le_bytes())?;
    Ok(token)
}
