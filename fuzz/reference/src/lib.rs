//! The reference C interpreter of phasefuzz, which detects undefined behaviour.
