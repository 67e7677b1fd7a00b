//! `errno` and its messages, with Linux's numbers.

use crate::memory::Memory;
use crate::state::Object;
use crate::{Guest, Pointer, Result};
use std::borrow::Cow;

pub(crate) const EBADF: i32 = 9;
pub(crate) const ENOMEM: i32 = 12;
pub(crate) const EINVAL: i32 = 22;
pub(crate) const EDOM: i32 = 33;
pub(crate) const ERANGE: i32 = 34;
pub(crate) const EILSEQ: i32 = 84;

pub(crate) fn location<G: Guest>(guest: &mut G) -> Result<Pointer, G> {
    let value = guest.library().errno;
    guest.object(Object::Errno, 4, |_| value.to_le_bytes().into())
}

pub(crate) fn get<G: Guest>(guest: &mut G) -> Result<i32, G> {
    let address = location(guest)?;
    guest.array(address).map(i32::from_le_bytes)
}

pub(crate) fn set<G: Guest>(guest: &mut G, error: i32) -> Result<(), G> {
    guest.library().errno = error;
    match guest.library().objects.get(&Object::Errno) {
        Some(&address) => guest.write(address, &error.to_le_bytes()),
        None => Ok(()),
    }
}

/// Sets `errno` and gives `result`, the caller's sign of failure.
pub(crate) fn fail<G: Guest, T>(guest: &mut G, error: i32, result: T) -> Result<T, G> {
    set(guest, error).map(|()| result)
}

pub(crate) fn message(error: i32) -> Cow<'static, str> {
    Cow::Borrowed(match error {
        0 => "Success",
        1 => "Operation not permitted",
        2 => "No such file or directory",
        5 => "Input/output error",
        EBADF => "Bad file descriptor",
        ENOMEM => "Cannot allocate memory",
        13 => "Permission denied",
        EINVAL => "Invalid argument",
        EDOM => "Numerical argument out of domain",
        ERANGE => "Numerical result out of range",
        EILSEQ => "Invalid or incomplete multibyte or wide character",
        _ => return format!("Unknown error {error}").into(),
    })
}

pub(crate) fn strerror<G: Guest>(guest: &mut G, error: i32) -> Result<Pointer, G> {
    let text = format!("{}\0", message(error));
    guest.object(Object::ErrorMessage(error), text.len(), |_| text.into())
}
