//! The syntax tree: a C file after preprocessing, as plain owned values.
//!
//! The tree is made to be edited. It has no parentheses and no shared nodes, and any tree prints
//! (through `Display`) as C that parses back to the same meaning. Constructors leave places at
//! [`Loc::NONE`]; [`Unit::renumber`] then gives each node a place of its own, by which facts about
//! the typed tree find their way back.

mod declaration;
mod expr;
mod literal;
mod stmt;
mod walk;

pub use declaration::*;
pub use expr::*;
pub use literal::*;
pub use stmt::*;
pub use walk::{visit, visit_mut};

use crate::Loc;

/// An identifier.
pub type Name = smol_str::SmolStr;

/// One file of C, with all that it includes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit {
    /// What stands at file scope, in order.
    pub items: Vec<Item>,
}

/// One thing at file scope.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// `#include <stdio.h>`, for a bundled header. The same header may come more than once.
    Include(&'static Header),
    /// `int x = 1, f(void);`
    Declaration(Declaration),
    /// `int f(void) { ... }`
    Function(Function),
    /// `_Static_assert(1, "");`
    StaticAssert(StaticAssert),
}

/// A bundled header, parsed once for the whole process.
#[derive(Debug)]
pub struct Header {
    /// The name between the angle brackets.
    pub name: &'static str,
    /// Its declarations, and the headers that it includes in turn.
    pub items: Vec<Item>,
}

impl PartialEq for Header {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Unit {
    /// Gives every node outside the headers a distinct [`Loc::numbered`], counting from zero in
    /// the order of a visit, and returns how many there are.
    pub fn renumber(&mut self) -> usize {
        struct Numbering(usize);
        impl visit_mut::Visitor for Numbering {
            fn loc(&mut self, loc: &mut Loc) {
                *loc = Loc::numbered(self.0);
                self.0 += 1;
            }
        }
        let mut numbering = Numbering(0);
        visit_mut::unit(&mut numbering, self);
        numbering.0
    }
}
