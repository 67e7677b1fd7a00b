//! The RV64 back end of phasefuzz: IR, baseline, passes and finalize.
