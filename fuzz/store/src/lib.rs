//! The recorded results of sweeps, in SQLite.
