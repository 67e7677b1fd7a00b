//! What each name and tag means at the point being checked.
//!
//! All block scopes share one table and a log of what each binding hid, so a look-up costs the same
//! at any depth, and a block that declares nothing costs nothing.

use rustc_hash::FxHashMap;

use super::declarator::Declared;
use super::link::EntityId;
use super::{Checker, Result, error};
use crate::Loc;
use crate::typed::LocalId;
use crate::types::{RecordKind, TypeId};

/// The meaning of an ordinary identifier.
#[derive(Clone, Copy)]
pub enum Binding {
    Local {
        id: LocalId,
        declared: Declared,
        register: bool,
    },
    /// A function or an object with static storage, with the type that this scope sees.
    Entity(EntityId, Declared),
    Typedef(Declared),
    Enumerator(i64, TypeId),
}

/// The meaning of a name after `struct`, `union` or `enum`.
#[derive(Clone, Copy)]
pub struct Tag {
    /// None for an enumeration.
    pub kind: Option<RecordKind>,
    pub ty: TypeId,
    /// Whether its definition has begun.
    pub defined: bool,
}

#[derive(Default)]
pub struct FileScope<'a> {
    pub names: FxHashMap<&'a str, Binding>,
    pub tags: FxHashMap<&'a str, Tag>,
}

#[derive(Default)]
pub struct BlockScopes<'a> {
    depth: u32,
    names: Nested<'a, Binding>,
    tags: Nested<'a, Tag>,
}

#[derive(Clone, Copy)]
struct AtDepth<T> {
    depth: u32,
    value: T,
}

struct Nested<'a, T> {
    visible: FxHashMap<&'a str, AtDepth<T>>,
    /// Each name bound, and what it meant before.
    log: Vec<(AtDepth<&'a str>, Option<AtDepth<T>>)>,
}

impl<T> Default for Nested<'_, T> {
    fn default() -> Self {
        Self { visible: FxHashMap::default(), log: Vec::new() }
    }
}

impl<'a, T: Copy> Nested<'a, T> {
    fn bind(&mut self, depth: u32, name: &'a str, value: T) {
        let hidden = self.visible.insert(name, AtDepth { depth, value });
        self.log.push((AtDepth { depth, value: name }, hidden));
    }

    fn bound_at(&self, depth: u32, name: &str) -> Option<T> {
        self.visible.get(name).filter(|entry| entry.depth == depth).map(|entry| entry.value)
    }

    fn leave(&mut self, depth: u32) {
        while let Some((name, hidden)) = self.log.pop_if(|(name, _)| name.depth == depth) {
            match hidden {
                Some(hidden) => self.visible.insert(name.value, hidden),
                None => self.visible.remove(name.value),
            };
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn at_file_scope(&self) -> bool {
        self.context.scopes.depth == 0
    }

    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.context.scopes.depth += 1;
        let result = check(self);
        let scopes = &mut self.context.scopes;
        scopes.names.leave(scopes.depth);
        scopes.tags.leave(scopes.depth);
        scopes.depth -= 1;
        result
    }

    pub(super) fn lookup(&mut self, name: &str) -> Result<Option<Binding>> {
        match self.context.scopes.names.visible.get(name) {
            Some(entry) => Ok(Some(entry.value)),
            None => self.lookup_in_file(name),
        }
    }

    pub(super) fn lookup_in_file(&mut self, name: &str) -> Result<Option<Binding>> {
        if let Some(&binding) = self.file.scope.names.get(name) {
            return Ok(Some(binding));
        }
        let imported = self.import_name(name)?;
        Ok(if imported { self.file.scope.names.get(name).copied() } else { None })
    }

    /// What the innermost scope itself binds `name` to.
    pub(super) fn lookup_here(&mut self, name: &str) -> Result<Option<Binding>> {
        match self.context.scopes.depth {
            0 => self.lookup_in_file(name),
            depth => Ok(self.context.scopes.names.bound_at(depth, name)),
        }
    }

    pub(super) fn bind(&mut self, name: &'a str, binding: Binding) {
        match self.context.scopes.depth {
            0 => drop(self.file.scope.names.insert(name, binding)),
            depth => self.context.scopes.names.bind(depth, name, binding),
        }
    }

    /// Binds a name that may be declared only once in a scope.
    pub(super) fn bind_new(&mut self, name: &'a str, binding: Binding, loc: Loc) -> Result<()> {
        if self.lookup_here(name)?.is_some() {
            return redeclared(name, loc);
        }
        self.bind(name, binding);
        Ok(())
    }

    pub(super) fn lookup_tag(&mut self, name: &str) -> Result<Option<Tag>> {
        match self.context.scopes.tags.visible.get(name) {
            Some(entry) => Ok(Some(entry.value)),
            None => self.lookup_tag_in_file(name),
        }
    }

    pub(super) fn lookup_tag_here(&mut self, name: &str) -> Result<Option<Tag>> {
        match self.context.scopes.depth {
            0 => self.lookup_tag_in_file(name),
            depth => Ok(self.context.scopes.tags.bound_at(depth, name)),
        }
    }

    pub(super) fn bind_tag(&mut self, name: &'a str, tag: Tag) {
        match self.context.scopes.depth {
            0 => drop(self.file.scope.tags.insert(name, tag)),
            depth => self.context.scopes.tags.bind(depth, name, tag),
        }
    }

    fn lookup_tag_in_file(&mut self, name: &str) -> Result<Option<Tag>> {
        if !self.file.scope.tags.contains_key(name) {
            self.import_tag(name)?;
        }
        Ok(self.file.scope.tags.get(name).copied())
    }
}

pub fn redeclared<T>(name: &str, loc: Loc) -> Result<T> {
    error(loc, format!("`{name}` is already declared in this scope"))
}
