//! Tables and JSON for the results of phasefuzz.
