//! The type checker: from the syntax trees of a program's files to one [`typed::Program`].
//!
//! It walks each file once, building typed nodes as it goes, and stops at the first error. A
//! violated constraint is an error even where GCC only warns, unless the code is common and means
//! the same to every compiler. One [`Checker`] holds the state; each module adds the methods for one
//! part of the language.

mod builtin;
mod call;
mod constant;
mod convert;
mod data;
mod declaration;
mod declarator;
mod expr;
mod function;
mod import;
mod initializer;
mod link;
mod operator;
mod overriding;
mod place;
mod scope;
mod stmt;
mod tag;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use crate::syntax::{self, Item, Name};
use crate::types::{Qualified, TypeId, Types};
use crate::{Diagnostic, Loc, Std, typed};

type Result<T> = std::result::Result<T, Diagnostic>;

/// How many pointers, arrays, functions and records may stand inside one another in a type.
const MAX_TYPE_DEPTH: u32 = 256;
/// The greatest size of a type, which keeps the number of any of its bits within a `u64`.
const MAX_TYPE_SIZE: u64 = (1 << 61) - (1 << 32);
/// The greatest size of an object, and of all those with static storage together.
const MAX_OBJECT_SIZE: u64 = 1 << 30;
/// The greatest alignment that a program may ask for.
const MAX_ALIGN: u64 = 1 << 16;

/// Checks the files of one program and links them.
///
/// A function or object with external linkage need not be defined: the library, or whatever the
/// program is linked with later, may supply it.
pub fn check(units: &[syntax::Unit], std: Std) -> Result<typed::Program> {
    let mut checker = Checker { std, ..Checker::default() };
    for (index, unit) in units.iter().enumerate() {
        checker.file = File { index, ..File::default() };
        unit.items.iter().try_for_each(|item| checker.item(item))?;
        checker.finish_file()?;
    }
    if let Some(library) = checker.library.take() {
        checker.file = *library;
        checker.finish_file()?;
    }
    Ok(checker.into_program())
}

#[derive(Default)]
struct Checker<'a> {
    std: Std,
    types: Types,
    /// For each record and member name, the field that is or holds that member.
    members: FxHashMap<(TypeId, Name), u32>,
    linker: link::Linker<'a>,
    file: File<'a>,
    /// A file of the checker's own, which declares the library and defines builtins.
    library: Option<Box<File<'a>>>,
    context: Context<'a>,
    /// How many stores the program's range designators have made.
    repeated_stores: u64,
}

/// What one file has declared so far.
#[derive(Default)]
struct File<'a> {
    index: usize,
    scope: scope::FileScope<'a>,
    entities: link::Entities<'a>,
    imports: import::Imports,
}

/// Where in a file the checker stands. The default is file scope.
#[derive(Default)]
struct Context<'a> {
    scopes: scope::BlockScopes<'a>,
    body: function::BodyBuilder<'a>,
    /// Within the operand of `sizeof` or the like, where naming something is no use of it.
    unevaluated: bool,
    /// Within the initialiser of an object with static storage.
    static_initializer: bool,
}

impl<'a> Checker<'a> {
    fn item(&mut self, item: &'a Item) -> Result<()> {
        match item {
            Item::Include(header) => self.include(header),
            Item::Declaration(declaration) => self.declaration(declaration, &mut Vec::new()),
            Item::Function(function) => self.function(function),
            Item::StaticAssert(assertion) => self.static_assert(assertion),
        }
    }

    fn unevaluated<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.context.unevaluated, true);
        let result = check(self);
        self.context.unevaluated = outer;
        result
    }

    /// The error `what`, followed by the type at fault.
    #[cold]
    fn type_error<T>(&self, loc: Loc, what: &str, ty: impl Into<Qualified>) -> Result<T> {
        error(loc, format!("{what} `{}`", self.types.describe(ty)))
    }
}

#[cold]
fn error<T>(loc: Loc, message: impl Into<Box<str>>) -> Result<T> {
    Err(Diagnostic::new(loc, message))
}

#[cold]
fn unsupported<T>(loc: Loc, feature: &str) -> Result<T> {
    Err(Diagnostic::unsupported(loc, feature))
}
