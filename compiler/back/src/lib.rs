//! The RV64 back end of phasefuzz.

pub mod ir;
