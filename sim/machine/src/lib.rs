//! The RV64 simulator of phasefuzz.
