//! Constants, spelt in ASCII so that they read back to the same value and type.

use super::Printer;
use crate::syntax::*;

impl Printer {
    pub(super) fn integer(&mut self, literal: IntLiteral) {
        let IntLiteral { value, decimal, unsigned, length } = literal;
        if decimal {
            self.write(format_args!("{value}"));
        } else {
            self.write(format_args!("{value:#x}"));
        }
        self.push(if unsigned { "U" } else { "" });
        self.push(match length {
            IntLength::Int => "",
            IntLength::Long => "L",
            IntLength::LongLong => "LL",
        });
    }

    pub(super) fn float(&mut self, FloatLiteral { value, precision }: FloatLiteral) {
        match precision {
            _ if value.is_infinite() => self.push("1e9999"),
            Precision::Float => self.write(format_args!("{:?}", value as f32)),
            _ => self.write(format_args!("{value:?}")),
        }
        self.push(match precision {
            Precision::Float => "f",
            Precision::Double => "",
            Precision::LongDouble => "L",
        });
    }

    pub(super) fn character(&mut self, CharLiteral { value, encoding }: CharLiteral) {
        if encoding == Encoding::Narrow {
            let first = (value.leading_zeros() as usize / 8).min(3);
            self.quoted(&value.to_be_bytes().map(u32::from)[first..], encoding, '\'');
        } else {
            self.quoted(&[value], encoding, '\'');
        }
    }

    pub(super) fn string(&mut self, literal: &StringLiteral) {
        self.quoted(&literal.units, literal.encoding, '"');
    }

    fn quoted(&mut self, units: &[u32], encoding: Encoding, quote: char) {
        self.push(match encoding {
            Encoding::Narrow => "",
            Encoding::Wide => "L",
            Encoding::Utf16 => "u",
            Encoding::Utf32 => "U",
        });
        self.text.push(quote);
        for (index, &unit) in units.iter().enumerate() {
            let previous = index.checked_sub(1).map(|before| units[before]);
            match u8::try_from(unit).map(char::from) {
                Ok('\n') => self.push("\\n"),
                Ok('\t') => self.push("\\t"),
                // Two question marks could start a trigraph.
                Ok('?') if previous == Some(unit) => self.push("\\?"),
                Ok(special) if special == quote || special == '\\' => {
                    self.text.extend(['\\', special])
                }
                // A hexadecimal escape has no end of its own, and would take in a digit after it.
                Ok(digit) if digit.is_ascii_hexdigit() && previous > Some(0xff) => {
                    self.write(format_args!("\\{unit:03o}"))
                }
                Ok(plain @ ' '..='~') => self.text.push(plain),
                Ok('\0') if index + 1 == units.len() => self.push("\\0"),
                Ok(_) => self.write(format_args!("\\{unit:03o}")),
                Err(_) => self.write(format_args!("\\x{unit:x}")),
            }
        }
        self.text.push(quote);
    }
}
