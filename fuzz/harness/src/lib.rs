//! Sweeps over pass orders, blame and reduction for phasefuzz.
