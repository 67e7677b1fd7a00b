//! The RV64 instruction table of phasefuzz.
