//! The 64 registers, and their roles under the LP64D calling convention.

use std::fmt;

/// A register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RegClass {
    /// `x0` to `x31`.
    Int,
    /// `f0` to `f31`.
    Float,
}

/// A register. Indices 0 to 31 are the integer registers, and 32 to 63 the floating-point ones.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(u8);

macro_rules! registers {
    ($($constant:ident $name:literal $index:literal,)*) => {
        const NAMES: [&str; Reg::COUNT] = [$($name),*];

        impl Reg {
            $(#[doc = concat!("`", $name, "`")] pub const $constant: Reg = Reg($index);)*

            fn from_abi_name(name: &str) -> Option<Reg> {
                match name {
                    $($name => Some(Reg::$constant),)*
                    "fp" => Some(Reg::S0),
                    _ => None,
                }
            }
        }
    };
}

registers! {
    ZERO "zero" 0, RA "ra" 1, SP "sp" 2, GP "gp" 3,
    TP "tp" 4, T0 "t0" 5, T1 "t1" 6, T2 "t2" 7,
    S0 "s0" 8, S1 "s1" 9, A0 "a0" 10, A1 "a1" 11,
    A2 "a2" 12, A3 "a3" 13, A4 "a4" 14, A5 "a5" 15,
    A6 "a6" 16, A7 "a7" 17, S2 "s2" 18, S3 "s3" 19,
    S4 "s4" 20, S5 "s5" 21, S6 "s6" 22, S7 "s7" 23,
    S8 "s8" 24, S9 "s9" 25, S10 "s10" 26, S11 "s11" 27,
    T3 "t3" 28, T4 "t4" 29, T5 "t5" 30, T6 "t6" 31,
    FT0 "ft0" 32, FT1 "ft1" 33, FT2 "ft2" 34, FT3 "ft3" 35,
    FT4 "ft4" 36, FT5 "ft5" 37, FT6 "ft6" 38, FT7 "ft7" 39,
    FS0 "fs0" 40, FS1 "fs1" 41, FA0 "fa0" 42, FA1 "fa1" 43,
    FA2 "fa2" 44, FA3 "fa3" 45, FA4 "fa4" 46, FA5 "fa5" 47,
    FA6 "fa6" 48, FA7 "fa7" 49, FS2 "fs2" 50, FS3 "fs3" 51,
    FS4 "fs4" 52, FS5 "fs5" 53, FS6 "fs6" 54, FS7 "fs7" 55,
    FS8 "fs8" 56, FS9 "fs9" 57, FS10 "fs10" 58, FS11 "fs11" 59,
    FT8 "ft8" 60, FT9 "ft9" 61, FT10 "ft10" 62, FT11 "ft11" 63,
}

impl Reg {
    /// How many registers there are, in both files.
    pub const COUNT: usize = 64;
    /// `a0` to `a7`.
    pub const INT_ARGS: [Reg; 8] =
        [Reg::A0, Reg::A1, Reg::A2, Reg::A3, Reg::A4, Reg::A5, Reg::A6, Reg::A7];
    /// `s0` to `s11` and `fs0` to `fs11`, as a mask of [`Reg::bit`]s.
    pub const CALLEE_SAVED: u64 = 0x0ffc_0300_0ffc_0300;
    /// `zero`, `sp`, `gp` and `tp`, which never hold a program's values.
    pub const RESERVED: u64 = Reg::ZERO.bit() | Reg::SP.bit() | Reg::GP.bit() | Reg::TP.bit();
    /// The registers that a call may change, `ra` among them.
    pub const CALLER_SAVED: u64 = !(Reg::CALLEE_SAVED | Reg::RESERVED);

    /// The register with this index, which is below [`Reg::COUNT`].
    #[inline]
    pub const fn from_index(index: usize) -> Reg {
        assert!(index < Reg::COUNT);
        Reg(index as u8)
    }

    /// The register of `class` that the low five bits of `number` name.
    #[inline]
    pub const fn new(class: RegClass, number: u32) -> Reg {
        Reg(class as u8 * 32 + (number & 31) as u8)
    }

    /// Reads an ABI name such as `a0` or `fp`, or a numbered one such as `x10` or `f3`.
    pub fn from_name(name: &str) -> Option<Reg> {
        Reg::from_abi_name(name).or_else(|| {
            let (class, digits) = match name.as_bytes() {
                [b'x', b'0'..=b'9'] | [b'x', b'1'..=b'3', _] => (RegClass::Int, &name[1..]),
                [b'f', b'0'..=b'9'] | [b'f', b'1'..=b'3', _] => (RegClass::Float, &name[1..]),
                _ => return None,
            };
            digits.parse().ok().filter(|&number| number < 32).map(|number| Reg::new(class, number))
        })
    }

    /// The registers in a mask of [`Reg::bit`]s, in order.
    #[inline]
    pub fn in_mask(mut mask: u64) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || {
            let lowest = (mask != 0).then(|| Reg(mask.trailing_zeros() as u8));
            mask &= mask.wrapping_sub(1);
            lowest
        })
    }

    /// The position among all 64 registers.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The position within its own file, as instructions encode it.
    #[inline]
    pub const fn number(self) -> u32 {
        self.0 as u32 & 31
    }

    /// The mask that holds only this register.
    #[inline]
    pub const fn bit(self) -> u64 {
        1 << self.0
    }

    /// The file that it belongs to.
    #[inline]
    pub const fn class(self) -> RegClass {
        if self.0 < 32 { RegClass::Int } else { RegClass::Float }
    }

    /// The ABI name.
    pub const fn name(self) -> &'static str {
        NAMES[self.index()]
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
