//! A cursor over a string or over standard input, shared by `scanf` and the `strto` functions.

use crate::memory::Memory;
use crate::{Guest, Pointer, Result, ctype, stdio};

/// Where text comes from.
#[derive(Clone, Copy)]
pub(crate) enum Text {
    Stdin,
    String(Pointer),
}

pub(crate) struct Scanner<'a, G> {
    pub guest: &'a mut G,
    text: Text,
    /// How many bytes have been taken.
    pub position: u64,
    /// The position at which the current field's width runs out.
    pub field_end: u64,
}

impl<'a, G: Guest> Scanner<'a, G> {
    pub fn new(guest: &'a mut G, text: Text) -> Self {
        Self { guest, text, position: 0, field_end: u64::MAX }
    }

    /// The byte that lies `ahead` of the next. Those before it must have been seen.
    pub fn peek(&mut self, ahead: u64) -> Result<Option<u8>, G> {
        let position = self.position + ahead;
        Ok(match self.text {
            _ if position >= self.field_end => None,
            Text::Stdin => stdio::peek(self.guest, ahead as usize),
            Text::String(string) => {
                Some(self.guest.byte(string, position)?).filter(|&byte| byte != 0)
            }
        })
    }

    /// Moves past bytes that have been seen.
    pub fn advance(&mut self, count: u64) -> Result<(), G> {
        self.position += count;
        if let Text::Stdin = self.text {
            (0..count).for_each(|_| stdio::advance(self.guest));
        }
        self.guest.charge(count)
    }

    pub fn take_if(&mut self, is_wanted: impl Fn(u8) -> bool) -> Result<Option<u8>, G> {
        let byte = self.peek(0)?.filter(|&byte| is_wanted(byte));
        self.advance(byte.is_some().into())?;
        Ok(byte)
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> Result<Vec<u8>, G> {
        std::iter::from_fn(|| self.take_if(&is_wanted).transpose()).collect()
    }

    pub fn skip_spaces(&mut self) -> Result<(), G> {
        while self.take_if(ctype::is_space)?.is_some() {}
        Ok(())
    }

    /// Whether `word` lies `ahead` of the next byte, in either case.
    pub fn sees(&mut self, ahead: u64, word: &str) -> Result<bool, G> {
        for (index, letter) in (ahead..).zip(word.bytes()) {
            if !self.peek(index)?.is_some_and(|byte| byte.eq_ignore_ascii_case(&letter)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Takes `word`, in either case, if it is next.
    pub fn take_word(&mut self, word: &str) -> Result<bool, G> {
        let found = self.sees(0, word)?;
        self.advance(if found { word.len() as u64 } else { 0 })?;
        Ok(found)
    }

    /// Whether a digit of `base` lies `ahead` of the next byte.
    pub fn sees_digit(&mut self, ahead: u64, base: u32) -> Result<bool, G> {
        Ok(self.peek(ahead)?.is_some_and(|byte| char::from(byte).is_digit(base)))
    }
}
