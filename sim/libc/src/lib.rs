//! The C library that programs run against in phasefuzz.
