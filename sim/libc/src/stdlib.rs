//! The heap, integer arithmetic, time and the ways to end.

use crate::errno::{self, EINVAL, ENOMEM};
use crate::memory::{HEAP_ALIGN, Memory, NULL};
use crate::{Guest, Misuse, Pointer, Result, Stop, Type, stdio, string};

/// How far `clock` moves each time it is read, in microseconds. It cannot follow the instruction
/// count, or a program that prints it would differ from its own optimised form.
const CLOCK_STEP: i64 = 1000;

pub(crate) fn aligned_alloc<G: Guest>(guest: &mut G, align: u64, size: u64) -> Result<Pointer, G> {
    if !align.is_power_of_two() {
        return errno::fail(guest, EINVAL, NULL);
    }
    match guest.allocate(size, align.max(HEAP_ALIGN))? {
        Some(block) => Ok(block),
        None => errno::fail(guest, ENOMEM, NULL),
    }
}

pub(crate) fn malloc<G: Guest>(guest: &mut G, size: u64) -> Result<Pointer, G> {
    aligned_alloc(guest, HEAP_ALIGN, size)
}

pub(crate) fn calloc<G: Guest>(guest: &mut G, count: u64, size: u64) -> Result<Pointer, G> {
    let total = count.saturating_mul(size);
    match malloc(guest, total)? {
        NULL => Ok(NULL),
        block => string::memset(guest, block, 0, total),
    }
}

pub(crate) fn realloc<G: Guest>(guest: &mut G, old: Pointer, size: u64) -> Result<Pointer, G> {
    if old == NULL {
        return malloc(guest, size);
    }
    let old_size = guest.allocation_size(old)?;
    if size == 0 {
        return guest.free(old).map(|()| NULL);
    }
    let new = malloc(guest, size)?;
    if new != NULL {
        string::memmove(guest, new, old, size.min(old_size))?;
        guest.free(old)?;
    }
    Ok(new)
}

pub(crate) fn free<G: Guest>(guest: &mut G, block: Pointer) -> Result<(), G> {
    if block == NULL { Ok(()) } else { guest.free(block) }
}

/// The result of an `overflowing_` operation, where C leaves an overflow undefined.
pub(crate) fn exact<G: Guest, T>(guest: &G, (value, overflowed): (T, bool)) -> Result<T, G> {
    guest.require(!overflowed, Misuse::Overflow).map(|()| value)
}

/// Quotient and remainder, for a type whose least value is `least`. Where they are undefined, they
/// are what the hardware gives.
pub(crate) fn divide<G: Guest>(
    guest: &G,
    dividend: i64,
    divisor: i64,
    least: i64,
) -> Result<(i64, i64), G> {
    if divisor == 0 {
        return guest.undefined(Misuse::Domain).map(|()| (-1, dividend));
    }
    guest.require((dividend, divisor) != (least, -1), Misuse::Overflow)?;
    Ok((dividend.wrapping_div(divisor), dividend.wrapping_rem(divisor)))
}

pub(crate) fn div<G: Guest>(guest: &G, dividend: i32, divisor: i32) -> Result<(i32, i32), G> {
    let (quotient, remainder) = divide(guest, dividend.into(), divisor.into(), i32::MIN.into())?;
    Ok((quotient as i32, remainder as i32))
}

pub(crate) fn clock<G: Guest>(guest: &mut G) -> i64 {
    guest.library().clock_readings += 1;
    guest.library().clock_readings * CLOCK_STEP
}

/// It is always the start of 1970.
pub(crate) fn time<G: Guest>(guest: &mut G, copy: Pointer) -> Result<i64, G> {
    if copy != NULL {
        guest.write(copy, &0_i64.to_le_bytes())?;
    }
    Ok(0)
}

pub(crate) fn atexit<G: Guest>(guest: &mut G, handler: Pointer) -> i32 {
    const MAX_HANDLERS: usize = 1 << 16;
    let handlers = &mut guest.library().exit_handlers;
    if handlers.len() == MAX_HANDLERS {
        return -1;
    }
    handlers.push(handler);
    0
}

pub(crate) fn exit<G: Guest>(guest: &mut G, status: i32) -> Result<(), G> {
    while let Some(handler) = guest.library().exit_handlers.pop() {
        guest.call(handler, &[], Type::Void)?;
    }
    Err(Stop::Exit(status).into())
}

pub(crate) fn assert_fail<G: Guest>(
    guest: &mut G,
    condition: Pointer,
    file: Pointer,
    line: i32,
    function: Pointer,
) -> Result<(), G> {
    let line = format!(":{line}: ");
    let (file, function) = (guest.string(file)?, guest.string(function)?);
    let message = [
        file,
        line.as_bytes(),
        function,
        b": Assertion `",
        guest.string(condition)?,
        b"' failed.\n",
    ]
    .concat();
    stdio::put(guest, stdio::STDERR, &message)?;
    Err(Stop::Abort.into())
}
