//! The parts of C that a program can do without, and the dialects that bundle them.
//!
//! What no feature covers is always there: `int` locals in `main`, `+`, `-`, `*`, comparisons,
//! `!`, assignment, `if`, `while` and `return`.

use std::fmt;

macro_rules! features {
    ($($variant:ident $name:literal $summary:literal needs [$($needed:ident),*];)*) => {
        /// A part of C that generated and reduced programs can be told to avoid.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Feature {
            $(#[doc = $summary] $variant,)*
        }

        impl Feature {
            /// Every feature; each comes after those that it needs.
            pub const ALL: &[Feature] = &[$(Feature::$variant),*];

            /// The name that `--without` takes.
            pub fn name(self) -> &'static str {
                match self {
                    $(Feature::$variant => $name,)*
                }
            }

            /// What the feature covers, in a few words.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Feature::$variant => $summary,)*
                }
            }

            fn needs(self) -> Features {
                match self {
                    $(Feature::$variant => Features::of(&[$(Feature::$needed),*]),)*
                }
            }
        }
    };
}

features! {
    Comments "comments" "the comment that gives the seed and options" needs [];
    Preprocessor "preprocessor" "`#include`; without it, library functions are declared in the program" needs [];
    Printf "printf" "`printf`; without it, the answer is the exit status" needs [];
    Globals "globals" "variables outside functions" needs [];
    Functions "functions" "functions other than `main`" needs [];
    Recursion "recursion" "functions that call themselves or each other" needs [Functions];
    ManyArguments "many-arguments" "more than six arguments" needs [Functions];
    Static "static" "`static` functions, globals and locals" needs [];
    Const "const" "`const`" needs [];
    Volatile "volatile" "`volatile`, which hides a program's inputs from the optimiser" needs [];
    Char "char" "`signed char`, `unsigned char` and character constants" needs [];
    Short "short" "`short`" needs [];
    Long "long" "`long` and `long long`" needs [];
    Unsigned "unsigned" "unsigned types" needs [];
    Bool "bool" "`_Bool`" needs [];
    Floats "floats" "`float` and `double`" needs [];
    Casts "casts" "casts" needs [];
    Division "division" "`/` and `%`" needs [];
    Bitwise "bitwise" "`&`, `|`, `^` and `~`" needs [];
    Shifts "shifts" "`<<` and `>>`" needs [];
    Logical "logical" "`&&` and `||`" needs [];
    Conditional "conditional" "`?:`" needs [];
    CompoundAssignment "compound-assignment" "`+=` and its kin" needs [];
    Increment "increment" "`++` and `--`" needs [];
    Comma "comma" "the comma operator" needs [];
    Sizeof "sizeof" "`sizeof`" needs [];
    Hex "hex" "hexadecimal constants" needs [];
    For "for" "`for`" needs [];
    DoWhile "do-while" "`do` loops" needs [];
    Break "break" "`break` and `continue`" needs [];
    Switch "switch" "`switch`" needs [Break];
    Goto "goto" "`goto` and labels" needs [];
    Arrays "arrays" "arrays and their initialisers" needs [];
    Pointers "pointers" "pointers and their arithmetic" needs [];
    Structs "structs" "structs and their initialisers" needs [];
    StructValues "struct-values" "structs assigned, passed and returned whole" needs [Structs];
    BitFields "bit-fields" "bit-fields" needs [Structs];
    Unions "unions" "unions" needs [Structs];
    Enums "enums" "enumerations" needs [];
    Typedefs "typedefs" "`typedef`" needs [];
    FunctionPointers "function-pointers" "calls through pointers" needs [Functions, Pointers];
    Varargs "varargs" "functions that use `<stdarg.h>`" needs [Functions, Preprocessor];
    Strings "strings" "string literals, other than the format of `printf`" needs [Char, Arrays];
    Library "library" "`memcpy`, `memset`, `strlen`, `abs`, `fabs`, `sqrt` and their kin" needs [Preprocessor];
    Heap "heap" "`malloc` and `free`" needs [Preprocessor, Pointers, Sizeof];
    C99 "c99" "declarations after statements and in `for`, designators, compound literals, `long long`" needs [];
    C11 "c11" "`_Generic`, `_Alignas` and `_Static_assert`" needs [C99];
    Gnu "gnu" "attributes, statement expressions, `__typeof__` and `__builtin_` functions" needs [C99];
}

/// A set of features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features(u64);

impl Features {
    /// The set of `features`.
    pub fn of(features: &[Feature]) -> Self {
        features.iter().copied().collect()
    }

    /// Whether `feature` is in the set.
    pub fn contains(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }

    /// Adds `feature`.
    pub fn insert(&mut self, feature: Feature) {
        self.0 |= 1 << feature as u32;
    }

    /// The features of this set that `other` lacks.
    pub fn minus(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether every feature of this set is in `other`.
    pub fn is_subset(self, other: Self) -> bool {
        self.minus(other).is_empty()
    }

    /// Whether the set has no feature.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The features, in the order of [`Feature::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.iter().copied().filter(move |&feature| self.contains(feature))
    }

    /// The features for which `keep` holds.
    pub(crate) fn filter(self, mut keep: impl FnMut(Feature) -> bool) -> Self {
        self.iter().filter(|&feature| keep(feature)).collect()
    }

    /// Whether a signed operation can be done in its unsigned type, where it wraps.
    pub(crate) fn can_wrap(self) -> bool {
        self.contains(Feature::Unsigned) && self.contains(Feature::Casts)
    }

    /// Drops each feature that needs one outside the set.
    pub(crate) fn usable(self) -> Self {
        let mut usable = Self::default();
        for feature in self.iter() {
            if feature.needs().is_subset(usable) {
                usable.insert(feature);
            }
        }
        usable
    }
}

impl FromIterator<Feature> for Features {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        Self(features.into_iter().fold(0, |bits, feature| bits | 1 << feature as u32))
    }
}

/// The names, joined by commas as `--without` takes them.
impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(Feature::name).collect::<Vec<_>>().join(","))
    }
}

/// A named set of features, from all that phasefuzz compiles down to a first week's compiler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// Every feature.
    #[default]
    Gnu11,
    /// Standard C11.
    C11,
    /// Standard C99.
    C99,
    /// Standard C89.
    C89,
    /// Integers, pointers, arrays and structs, with no preprocessor.
    Small,
    /// `int` alone, with every operator and statement, functions and globals.
    Int,
    /// `int`, `if` and `while` in `main`.
    Minimal,
}

impl Dialect {
    /// Every dialect, the largest first.
    pub const ALL: &[Dialect] =
        &[Self::Gnu11, Self::C11, Self::C99, Self::C89, Self::Small, Self::Int, Self::Minimal];

    /// The name that `--dialect` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gnu11 => "gnu11",
            Self::C11 => "c11",
            Self::C99 => "c99",
            Self::C89 => "c89",
            Self::Small => "small",
            Self::Int => "int",
            Self::Minimal => "minimal",
        }
    }

    /// What the dialect holds, in a few words.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Gnu11 => "every feature",
            Self::C11 => "standard C11",
            Self::C99 => "standard C99",
            Self::C89 => "standard C89",
            Self::Small => "integers, pointers, arrays, structs and `printf`; no preprocessor",
            Self::Int => "`int` alone, with functions, globals, and every operator and statement",
            Self::Minimal => "`int`, `if` and `while` in `main`; the answer is the exit status",
        }
    }

    /// The features of the dialect.
    pub fn features(self) -> Features {
        use Feature::*;
        let drop = |larger: Self, dropped| larger.features().minus(Features::of(dropped));
        match self {
            Self::Gnu11 => Features::of(Feature::ALL),
            Self::C11 => drop(Self::Gnu11, &[Gnu]),
            Self::C99 => drop(Self::C11, &[C11]),
            Self::C89 => drop(Self::C99, &[C99, Bool]),
            Self::Small => drop(
                Self::C89,
                &[Preprocessor, Const, Volatile, Floats, StructValues, BitFields, Unions],
            )
            .minus(Features::of(&[FunctionPointers, ManyArguments])),
            Self::Int => drop(
                Self::Small,
                &[Printf, Static, Char, Short, Long, Unsigned, Casts, Sizeof, Hex],
            )
            .minus(Features::of(&[Arrays, Pointers, Structs, Enums, Typedefs])),
            Self::Minimal => Features::of(&[Comments]),
        }
        .usable()
    }
}

impl Feature {
    /// The feature that has this name.
    pub fn named(name: &str) -> Option<Feature> {
        Self::ALL.iter().copied().find(|feature| feature.name() == name)
    }
}

impl Dialect {
    /// The dialect that has this name.
    pub fn named(name: &str) -> Option<Dialect> {
        Self::ALL.iter().copied().find(|dialect| dialect.name() == name)
    }
}
