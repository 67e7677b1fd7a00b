//! The parts of a conversion specification that `printf` and `scanf` share.

/// What is left of a format string.
pub(crate) struct Format<'a>(pub &'a [u8]);

/// A length modifier.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Length {
    Char,
    Short,
    Plain,
    /// `l`, `ll`, `j`, `z` or `t`.
    Long,
    /// `L`, which glibc reads as `ll` on an integer.
    LongDouble,
}

impl Length {
    /// The size of an integer of this length.
    pub fn integer_size(self) -> usize {
        match self {
            Self::Char => 1,
            Self::Short => 2,
            Self::Plain => 4,
            Self::Long | Self::LongDouble => 8,
        }
    }
}

impl<'a> Format<'a> {
    pub fn take(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub fn take_if(&mut self, wanted: u8) -> bool {
        self.0.first() == Some(&wanted) && self.take().is_some()
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let length = self.0.iter().take_while(|&&byte| is_wanted(byte)).count();
        let taken;
        (taken, self.0) = self.0.split_at(length);
        taken
    }

    /// A width or a precision; 0 if there is none.
    pub fn number(&mut self) -> u32 {
        let digits = self.take_while(|byte| byte.is_ascii_digit()).iter();
        digits
            .fold(0, |value, digit| value.saturating_mul(10).saturating_add((digit - b'0').into()))
    }

    pub fn length(&mut self) -> Length {
        let (length, letters) = match self.0 {
            [b'h', b'h', ..] => (Length::Char, 2),
            [b'h', ..] => (Length::Short, 1),
            [b'l', b'l', ..] => (Length::Long, 2),
            [b'l' | b'j' | b'z' | b't', ..] => (Length::Long, 1),
            [b'L', ..] => (Length::LongDouble, 1),
            _ => (Length::Plain, 0),
        };
        self.0 = &self.0[letters..];
        length
    }
}
