//! Bundled headers, whose declarations are checked only when the program mentions them.
//!
//! A sweep checks many thousands of small programs, each of which includes hundreds of declarations
//! and uses one or two. So `#include` only notes the header, and a name that no scope binds is
//! looked up in an index that the whole process shares.

use std::mem;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::Binding;
use super::{Checker, File, Result, error};
use crate::headers::{BUILTINS, BUNDLED};
use crate::syntax::{BaseType, Header, Item};
use crate::typed::{FunctionId, Symbol};
use crate::types::TypeId;
use crate::{Diagnostic, Loc};

/// The headers that a file has included.
#[derive(Default)]
pub struct Imports {
    indexes: Vec<&'static HeaderIndex>,
    /// The items whose check has begun.
    checked: FxHashSet<*const Item>,
}

type ItemsByName = FxHashMap<&'static str, &'static Item>;

/// The item of one header that declares each name, or defines each tag.
#[derive(Default)]
struct HeaderIndex {
    names: ItemsByName,
    tags: ItemsByName,
    includes: Vec<&'static Header>,
}

impl HeaderIndex {
    fn of(header: &'static Header) -> &'static Self {
        static INDEXES: [OnceLock<HeaderIndex>; BUNDLED.len()] =
            [const { OnceLock::new() }; BUNDLED.len()];
        let position = BUNDLED.iter().position(|&(name, _)| name == header.name);
        INDEXES[position.expect("only bundled headers stay items")].get_or_init(|| {
            let mut index = Self::default();
            header.items.iter().for_each(|item| index.add(item));
            index
        })
    }

    fn add(&mut self, item: &'static Item) {
        match item {
            Item::Include(header) => self.includes.push(header),
            Item::Function(function) => {
                self.names.extend(function.declarator.name.as_deref().map(|name| (name, item)));
            }
            Item::Declaration(declaration) => {
                let declarators = declaration.declarators.iter();
                let names = declarators.filter_map(|init| init.declarator.name.as_deref());
                self.names.extend(names.map(|name| (name, item)));
                if let BaseType::Record(record) = &declaration.specifiers.base
                    && let (Some(tag), Some(_)) = (&record.tag, &record.members)
                {
                    self.tags.insert(tag, item);
                }
            }
            Item::StaticAssert(_) => {}
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn include(&mut self, header: &'static Header) -> Result<()> {
        let index = HeaderIndex::of(header);
        if self.file.imports.indexes.iter().any(|&known| std::ptr::eq(known, index)) {
            return Ok(());
        }
        index.includes.iter().try_for_each(|inner| self.include(inner))?;
        self.file.imports.indexes.push(index);

        // No look-up will miss a name that the file has declared already, so merge those now.
        let scope = &self.file.scope;
        if scope.names.is_empty() && scope.tags.is_empty() {
            return Ok(());
        }
        let names = index.names.iter().filter(|(name, _)| scope.names.contains_key(*name));
        let tags = index.tags.iter().filter(|(tag, _)| scope.tags.contains_key(*tag));
        let known: Vec<_> = names.chain(tags).collect();
        for (name, item) in known {
            if let Err(conflict) = self.import(item) {
                let message = format!("{} (in <{}>)", conflict.message, header.name);
                return error(self.file.entities.loc_of(name).unwrap_or(conflict.loc), message);
            }
        }
        Ok(())
    }

    /// Declares `name` at file scope if an included header does, and says whether one did.
    pub(super) fn import_name(&mut self, name: &str) -> Result<bool> {
        let item = self.file.imports.indexes.iter().find_map(|index| index.names.get(name));
        item.map_or(Ok(false), |item| self.import(item).map(|()| true))
    }

    pub(super) fn import_tag(&mut self, tag: &str) -> Result<()> {
        let item = self.file.imports.indexes.iter().find_map(|index| index.tags.get(tag));
        item.map_or(Ok(()), |item| self.import(item))
    }

    fn import(&mut self, item: &'static Item) -> Result<()> {
        if !self.file.imports.checked.insert(item) {
            return Ok(());
        }
        let context = mem::take(&mut self.context);
        let result = self.item(item);
        self.context = context;
        result
    }

    /// The type of a function of the library or of the builtins' header, whatever is included.
    pub(super) fn library_type(&mut self, name: &str) -> Result<Option<TypeId>> {
        self.in_library(|this| match this.lookup_in_file(name)? {
            Some(Binding::Entity(_, declared)) => {
                Ok(this.types.signature(declared.ty).map(|_| declared.ty))
            }
            _ => Ok(None),
        })
    }

    /// As [`Self::library_type`], for a use of the function.
    pub(super) fn library_function(
        &mut self,
        name: &str,
        loc: Loc,
    ) -> Result<Option<(FunctionId, TypeId)>> {
        self.in_library(|this| match this.lookup_in_file(name)? {
            Some(Binding::Entity(entity, declared)) => match this.use_entity(entity, loc)? {
                Symbol::Function(function) => Ok(Some((function, declared.ty))),
                Symbol::Global(_) => Ok(None),
            },
            _ => Ok(None),
        })
        .map_err(|inner| Diagnostic { loc, ..inner })
    }

    fn in_library<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.file.index == LIBRARY_FILE {
            return check(self);
        }
        let fresh = || Box::new(File { index: LIBRARY_FILE, ..File::default() });
        let mut other = self.library.take().unwrap_or_else(fresh);
        mem::swap(&mut self.file, &mut other);
        let Some(Item::Include(header)) = Item::include(BUILTINS) else {
            unreachable!("it is bundled")
        };
        let result = self.include(header).and_then(|()| check(self));
        mem::swap(&mut self.file, &mut other);
        self.library = Some(other);
        result
    }
}

const LIBRARY_FILE: usize = usize::MAX;
