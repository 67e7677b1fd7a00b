//! Draws a chapter. Every choice is valid where it is made, so nothing is filtered afterwards.
//!
//! The builder knows no values. It answers for all that does not depend on them: that loops end,
//! that pointers are live, that variables are initialised, and that effects are sequenced.

mod body;
mod call;
mod condition;
mod data;
mod driver;
mod floating;
mod function;
mod idiom;
mod integer;
mod loops;
mod memory;
mod observe;
mod place;
mod scope;
mod stmt;
mod value;

use arbitrary::Unstructured;
use phasefuzz_front::syntax::Name;
use smol_str::format_smolstr;

use self::call::Callee;
pub(crate) use self::observe::first_checksum;
use self::scope::{Frame, Slot};
use self::value::Sequencing;
use crate::dice::Dice;
use crate::mix::Mix;
use crate::model::*;
use crate::{Feature, Features};

/// The counters behind the names that must differ between chapters.
#[derive(Default)]
pub(crate) struct Names {
    globals: u32,
    functions: u32,
    records: u32,
    labels: u32,
}

fn next_name(prefix: &str, counter: &mut u32) -> Name {
    *counter += 1;
    format_smolstr!("{prefix}{counter}")
}

/// Draws a chapter of about `lines` lines.
pub(crate) fn chapter(
    input: &mut Unstructured,
    allowed: Features,
    lines: usize,
    names: &mut Names,
) -> (Chapter, Exprs) {
    let mut dice = Dice::new(input);
    let mix = Mix::draw(&mut dice, allowed);
    let mut builder = Builder {
        dice,
        names,
        chapter: Chapter { features: mix.features, ..Chapter::default() },
        mix,
        exprs: Exprs::default(),
        lines: 0,
        scope: Vec::new(),
        frame: Frame::default(),
        sequencing: Sequencing::default(),
        inputs: Vec::new(),
        counts: Vec::new(),
        records: Vec::new(),
        callees: Vec::new(),
        float_bits: None,
    };
    builder.declare_data(lines as u32);
    builder.define_code(lines as u32);
    (builder.chapter, builder.exprs)
}

struct Builder<'a, 'data> {
    dice: Dice<'a, 'data>,
    mix: Mix,
    names: &'a mut Names,
    chapter: Chapter,
    exprs: Exprs,
    /// About how many lines the chapter has so far.
    lines: u32,
    /// The variables that statements may use, the oldest first.
    scope: Vec<Slot>,
    frame: Frame,
    sequencing: Sequencing,
    /// Volatile variables, from which the values that no optimiser can know derive.
    inputs: Vec<VarId>,
    /// Globals that are never written, with their small values: loop bounds that are not constants.
    counts: Vec<(VarId, u32)>,
    /// The records that any variable may have.
    records: Vec<RecordId>,
    callees: Vec<Callee>,
    /// The function that gives the bits of a `double`, once one is needed.
    float_bits: Option<FunctionId>,
}

impl Builder<'_, '_> {
    fn has(&self, feature: Feature) -> bool {
        self.mix.features.contains(feature)
    }

    fn has_all(&self, features: &[Feature]) -> bool {
        Features::of(features).is_subset(self.mix.features)
    }

    /// True `percent` times in a hundred if the chapter has `feature`, and otherwise never.
    fn sometimes(&mut self, feature: Feature, percent: u32) -> bool {
        self.dice.chance(percent) && self.has(feature)
    }

    fn type_of(&self, expr: ExprId) -> Type {
        self.exprs[expr].ty
    }

    fn new_label(&mut self) -> Label {
        self.names.labels += 1;
        Label(self.names.labels)
    }
}
