//! The random C program generator of phasefuzz.
