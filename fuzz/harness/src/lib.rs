//! Sweeps over pass orders, blame and reduction for phasefuzz.
//!
//! A [`sweep`] puts each [`program`] to a [`subject`], such as the [`builtin`] compiler. To
//! [`examine`] one is to start an [`experiment`], whose [`judge`] holds every variant to the
//! baseline, and to [`walk`] the [`graph`] of its variants as the [`plan`] asks. A wrong edge gets
//! its [`blame`] and becomes a [`suspect`]; [`triage`] makes findings of those, each with a
//! [`case`] to [`replay`].

pub mod blame;
pub mod builtin;
pub mod case;
pub mod choice;
pub mod command_mix;
pub mod effects;
mod evidence;
pub mod examine;
pub mod experiment;
pub mod failure;
pub mod file_kind;
pub mod files;
pub mod flow;
pub mod fuzzing;
pub mod golden;
pub mod graph;
pub mod groups;
pub mod judge;
pub mod load;
pub mod measure;
mod mismatch;
pub mod outside;
pub mod panics;
pub mod plan;
pub mod program;
pub mod reduce;
pub mod reduce_file;
pub mod replay;
pub mod report;
pub mod results;
mod root;
pub mod round_trip;
pub mod run;
pub mod runnable;
pub mod saved;
pub mod scorecard;
pub mod shard;
pub mod spelling;
mod stall;
pub mod stepwise;
pub mod subject;
pub mod summary;
pub mod suspect;
pub mod sweep;
pub mod threads;
pub mod toolchain;
pub mod triage;
pub mod tune;
pub mod user;
pub mod walk;

pub use {
    phasefuzz_asm as asm, phasefuzz_back as back, phasefuzz_front as front,
    phasefuzz_generator as generator, phasefuzz_isa as isa, phasefuzz_machine as machine,
    phasefuzz_reference as reference,
};
