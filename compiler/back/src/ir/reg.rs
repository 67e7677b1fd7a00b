//! Registers, physical and virtual, and sets of the physical ones.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use phasefuzz_isa as isa;
pub use phasefuzz_isa::RegClass as Class;

/// A register. Numbers are dense, so they index tables and bit sets: the integer registers, the
/// float registers, then virtual registers with the class in the lowest bit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Reg(u32);

const FIRST_FLOAT: u32 = 32;
const FIRST_VIRTUAL: u32 = 64;

#[expect(missing_docs, reason = "the psABI's names")]
impl Reg {
    pub const ZERO: Reg = Reg(0);
    pub const RA: Reg = Reg(1);
    pub const SP: Reg = Reg(2);
    pub const T0: Reg = Reg(5);
    pub const T1: Reg = Reg(6);
    pub const T6: Reg = Reg(31);
    pub const A0: Reg = Reg(10);
    pub const A1: Reg = Reg(11);
    pub const A2: Reg = Reg(12);
    pub const FA0: Reg = Reg(FIRST_FLOAT + 10);
    pub const FA1: Reg = Reg(FIRST_FLOAT + 11);
}

impl Reg {
    /// `a0` to `a7`, or `fa0` to `fa7`.
    #[inline]
    pub const fn argument(class: Class, position: u8) -> Reg {
        assert!(position < 8);
        match class {
            Class::Int => Reg(Reg::A0.0 + position as u32),
            Class::Float => Reg(Reg::FA0.0 + position as u32),
        }
    }

    /// The virtual register with this number. A number belongs to one class within a function.
    #[inline]
    pub const fn virtual_(number: u32, class: Class) -> Reg {
        Reg(FIRST_VIRTUAL + 2 * number + class as u32)
    }

    /// The inverse of [`Reg::index`].
    #[inline]
    pub const fn from_index(index: usize) -> Reg {
        Reg(index as u32)
    }

    /// The position of this register in a table of all registers.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The number of a virtual register.
    #[inline]
    pub fn virtual_number(self) -> Option<u32> {
        self.0.checked_sub(FIRST_VIRTUAL).map(|packed| packed / 2)
    }

    /// Whether this register has yet to be given a home.
    #[inline]
    pub const fn is_virtual(self) -> bool {
        self.0 >= FIRST_VIRTUAL
    }

    /// The machine register, unless this one is virtual.
    #[inline]
    pub fn physical(self) -> Option<isa::Reg> {
        (!self.is_virtual()).then(|| isa::Reg::from_index(self.index()))
    }

    /// The register file.
    #[inline]
    pub const fn class(self) -> Class {
        let is_float = if self.is_virtual() { self.0 % 2 == 1 } else { self.0 >= FIRST_FLOAT };
        if is_float { Class::Float } else { Class::Int }
    }
}

impl cranelift_entity::EntityRef for Reg {
    #[inline]
    fn new(index: usize) -> Reg {
        Reg::from_index(index)
    }

    #[inline]
    fn index(self) -> usize {
        Reg::index(self)
    }
}

impl From<isa::Reg> for Reg {
    #[inline]
    fn from(reg: isa::Reg) -> Reg {
        Reg::from_index(reg.index())
    }
}

/// The ABI name, or `v3` and `fv3` for virtual registers.
impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.virtual_number(), self.class()) {
            (Some(number), Class::Int) => write!(f, "v{number}"),
            (Some(number), Class::Float) => write!(f, "fv{number}"),
            (None, _) => write!(f, "{}", isa::Reg::from_index(self.index())),
        }
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A set of physical registers. Virtual registers are never members.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RegSet(pub(crate) u64);

impl RegSet {
    /// No register.
    pub const EMPTY: RegSet = RegSet(0);
    /// `zero`, `ra`, `sp`, `gp` and `tp`, which no pass may allocate.
    pub const RESERVED: RegSet = RegSet(isa::Reg::RESERVED | isa::Reg::RA.bit());
    /// `s0` to `s11` and `fs0` to `fs11`.
    pub const CALLEE_SAVED: RegSet = RegSet(isa::Reg::CALLEE_SAVED);
    /// What the ABI lets a call destroy, besides `ra`.
    pub const CALLER_SAVED: RegSet = RegSet(!(Self::RESERVED.0 | Self::CALLEE_SAVED.0));
    /// Every register but the reserved ones.
    pub const ALLOCATABLE: RegSet = RegSet(!Self::RESERVED.0);
    /// What passes hand out. They leave `t6`, so that finalize has a scratch register for free.
    pub const FOR_PASSES: RegSet = RegSet(Self::ALLOCATABLE.0 & !isa::Reg::T6.bit());

    /// The first `count` argument registers of a class.
    #[inline]
    pub const fn arguments(class: Class, count: u8) -> RegSet {
        RegSet(((1 << count) - 1) << Reg::argument(class, 0).0)
    }

    /// The members that are of this class.
    #[inline]
    pub const fn of_class(self, class: Class) -> RegSet {
        RegSet(self.0 & (0xffff_ffff << (FIRST_FLOAT * class as u32)))
    }

    /// Whether `reg` is a member.
    #[inline]
    pub const fn contains(self, reg: Reg) -> bool {
        !reg.is_virtual() && self.0 >> reg.0 & 1 == 1
    }

    /// Whether there is no member.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The number of members.
    #[inline]
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The member with the lowest number.
    #[inline]
    pub fn first(self) -> Option<Reg> {
        (!self.is_empty()).then(|| Reg(self.0.trailing_zeros()))
    }

    /// The member with the highest number.
    #[inline]
    pub fn last(self) -> Option<Reg> {
        self.0.checked_ilog2().map(Reg)
    }

    /// The members, lowest number first.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Reg> {
        isa::Reg::in_mask(self.0).map(Reg::from)
    }
}

impl From<Reg> for RegSet {
    #[inline]
    fn from(reg: Reg) -> RegSet {
        RegSet(1u64.unbounded_shl(reg.0))
    }
}

impl<T: Into<RegSet>> BitOr<T> for RegSet {
    type Output = RegSet;
    #[inline]
    fn bitor(self, other: T) -> RegSet {
        RegSet(self.0 | other.into().0)
    }
}

impl<T: Into<RegSet>> BitOrAssign<T> for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl BitAnd for RegSet {
    type Output = RegSet;
    #[inline]
    fn bitand(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }
}

impl<T: Into<RegSet>> Sub<T> for RegSet {
    type Output = RegSet;
    #[inline]
    fn sub(self, other: T) -> RegSet {
        RegSet(self.0 & !other.into().0)
    }
}

impl FromIterator<Reg> for RegSet {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> RegSet {
        regs.into_iter().fold(RegSet::EMPTY, |set, reg| set | reg)
    }
}

impl fmt::Debug for RegSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
