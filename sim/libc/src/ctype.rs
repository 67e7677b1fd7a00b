//! `ctype.h` in the C locale, with the tables that glibc's macros index.

use crate::memory::Memory;
use crate::state::Object;
use crate::{Guest, Misuse, Pointer, Result};
use std::ops::RangeInclusive;

/// A class of characters. The values are the bits of glibc's table.
#[derive(Clone, Copy)]
pub(crate) enum Class {
    Blank = 0x1,
    Control = 0x2,
    Punctuation = 0x4,
    Alphanumeric = 0x8,
    Upper = 0x100,
    Lower = 0x200,
    Alphabetic = 0x400,
    Digit = 0x800,
    HexDigit = 0x1000,
    Space = 0x2000,
    Printable = 0x4000,
    Graphic = 0x8000,
}

/// The tables also cover the values of a signed `char`.
const INDICES: RangeInclusive<i32> = -128..=255;

/// Unlike Rust's test, C's includes the vertical tab.
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn classes(character: i32) -> i32 {
    let Ok(byte) = u8::try_from(character) else { return 0 };
    let memberships = [
        (Class::Blank, byte == b' ' || byte == b'\t'),
        (Class::Control, byte.is_ascii_control()),
        (Class::Punctuation, byte.is_ascii_punctuation()),
        (Class::Alphanumeric, byte.is_ascii_alphanumeric()),
        (Class::Upper, byte.is_ascii_uppercase()),
        (Class::Lower, byte.is_ascii_lowercase()),
        (Class::Alphabetic, byte.is_ascii_alphabetic()),
        (Class::Digit, byte.is_ascii_digit()),
        (Class::HexDigit, byte.is_ascii_hexdigit()),
        (Class::Space, is_space(byte)),
        (Class::Printable, byte == b' ' || byte.is_ascii_graphic()),
        (Class::Graphic, byte.is_ascii_graphic()),
    ];
    memberships.iter().map(|&(class, member)| if member { class as i32 } else { 0 }).sum()
}

fn require_character<G: Guest>(guest: &G, character: i32) -> Result<(), G> {
    guest.require((-1..=255).contains(&character), Misuse::Domain)
}

pub(crate) fn is<G: Guest>(guest: &G, class: Class, character: i32) -> Result<i32, G> {
    require_character(guest, character)?;
    Ok(classes(character) & class as i32)
}

/// A change of case, such as `u8::to_ascii_lowercase`.
type Conversion = fn(&u8) -> u8;

fn converted(character: i32, conversion: Conversion) -> i32 {
    let is_byte = character != -1 && INDICES.contains(&character);
    if is_byte { conversion(&(character as u8)).into() } else { character }
}

pub(crate) fn convert<G: Guest>(guest: &G, character: i32, to: Conversion) -> Result<i32, G> {
    require_character(guest, character)?;
    Ok(converted(character, to))
}

pub(crate) fn class_table<G: Guest>(guest: &mut G) -> Result<Pointer, G> {
    table(guest, Object::CharacterClasses, |index| (classes(index) as u16).to_le_bytes())
}

pub(crate) fn case_table<G: Guest>(
    guest: &mut G,
    object: Object,
    to: Conversion,
) -> Result<Pointer, G> {
    table(guest, object, |index| converted(index, to).to_le_bytes())
}

/// The address of a pointer to entry 0 of a table. The table follows that pointer.
fn table<G: Guest, const WIDTH: usize>(
    guest: &mut G,
    object: Object,
    entry: impl Fn(i32) -> [u8; WIDTH],
) -> Result<Pointer, G> {
    let entry_zero = size_of::<Pointer>() + 128 * WIDTH;
    guest.object(object, entry_zero + 256 * WIDTH, |address| {
        let pointer = (address + entry_zero as u64).to_le_bytes();
        pointer.into_iter().chain(INDICES.flat_map(entry)).collect()
    })
}
