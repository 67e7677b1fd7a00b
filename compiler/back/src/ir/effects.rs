//! What a call can do to its caller's world. It is a fact about what a function means, so it stays
//! true whatever the passes do to the function's code.

use super::SymbolId;

/// More globals than this are taken to be all of them, which keeps the sets small.
const MAX_GLOBALS: usize = 24;

/// A part of memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Reach {
    /// Every object whose address has escaped.
    pub escaped: bool,
    /// Every global.
    pub all_globals: bool,
    /// These globals, in order.
    pub globals: Vec<SymbolId>,
}

impl Reach {
    /// No memory.
    pub const NOTHING: Reach = Reach { escaped: false, all_globals: false, globals: Vec::new() };
    /// What pointers lead to.
    pub const ESCAPED: Reach = Reach { escaped: true, all_globals: false, globals: Vec::new() };
    /// All but the caller's own locals that do not escape.
    pub const EVERYTHING: Reach = Reach { escaped: true, all_globals: true, globals: Vec::new() };

    pub(crate) fn add_global(&mut self, global: SymbolId) {
        if let (false, Err(position)) = (self.all_globals, self.globals.binary_search(&global)) {
            self.globals.insert(position, global);
            if self.globals.len() > MAX_GLOBALS {
                (self.all_globals, self.globals) = (true, Vec::new());
            }
        }
    }

    fn add(&mut self, other: &Reach) {
        self.escaped |= other.escaped;
        if other.all_globals {
            (self.all_globals, self.globals) = (true, Vec::new());
        }
        other.globals.iter().for_each(|&global| self.add_global(global));
    }
}

/// What a function does, with all that it calls, besides computing its results.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects {
    /// What it may load from, leaving out read-only data.
    pub reads: Reach,
    /// What it may store to.
    pub writes: Reach,
    /// Whether it may do input or output, allocate, exit, or touch something volatile.
    pub observable: bool,
}

impl Effects {
    pub(crate) fn add(&mut self, other: &Effects) {
        self.reads.add(&other.reads);
        self.writes.add(&other.writes);
        self.observable |= other.observable;
    }
}
