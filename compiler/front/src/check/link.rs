//! Linkage: which declarations name the same thing, within a file and across files.
//!
//! An *entity* is a function or an object with static storage, as one file knows it. It gets a
//! symbol of the program only when it is defined or used.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, format_smolstr};

use super::declarator::Declared;
use super::scope::{Binding, redeclared};
use super::{Checker, MAX_OBJECT_SIZE, Result, error};
use crate::Loc;
use crate::syntax::Storage;
use crate::typed::{Body, Data, Function, FunctionId, Global, GlobalId, Linkage, Program, Symbol};
use crate::types::{Qualified, Type, TypeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct EntityId(u32);
entity_impl!(EntityId);

pub struct Entity<'a> {
    name: &'a str,
    /// The composite of all its declarations.
    pub declared: Declared,
    /// None for a `static` in a block.
    linkage: Option<Linkage>,
    symbol: Option<Symbol>,
    loc: Loc,
    first_use: Option<Loc>,
    pub definition: Definition,
    pub noinline: bool,
    /// Every declaration at file scope says `inline` and not `extern` (C11 6.7.4).
    pub only_inline: bool,
}

pub enum Definition {
    None,
    Tentative(Loc),
    /// Its data has gone to the symbol.
    Object,
    Function {
        body: Body,
        ty: TypeId,
        loc: Loc,
    },
}

#[derive(Default)]
pub struct Entities<'a> {
    pub all: PrimaryMap<EntityId, Entity<'a>>,
    with_linkage: FxHashMap<&'a str, EntityId>,
}

impl<'a> Entities<'a> {
    pub fn loc_of(&self, name: &str) -> Option<Loc> {
        self.with_linkage.get(name).map(|&id| self.all[id].loc)
    }

    pub fn type_of(&self, name: &str) -> Option<TypeId> {
        self.with_linkage.get(name).map(|&id| self.all[id].declared.ty)
    }

    pub fn add(
        &mut self,
        name: &'a str,
        declared: Declared,
        linkage: Option<Linkage>,
        loc: Loc,
    ) -> EntityId {
        self.all.push(Entity {
            name,
            declared,
            linkage,
            symbol: None,
            loc,
            first_use: None,
            definition: Definition::None,
            noinline: false,
            only_inline: true,
        })
    }
}

/// The symbols of the whole program.
#[derive(Default)]
pub struct Linker<'a> {
    pub functions: PrimaryMap<FunctionId, Function>,
    pub globals: PrimaryMap<GlobalId, Global>,
    external: FxHashMap<&'a str, Symbol>,
    /// The symbols with internal linkage, whose names may clash.
    internal: Vec<(&'a str, Symbol)>,
    made_up_names: usize,
    static_size: u64,
}

impl Linker<'_> {
    /// A name that no C identifier and no other made-up name equals.
    pub fn make_up_name(&mut self, stem: &str) -> SmolStr {
        self.made_up_names += 1;
        format_smolstr!("{stem}.{}", self.made_up_names)
    }

    /// Counts an object against the limit, before memory is spent on its bytes.
    pub fn reserve(&mut self, size: u64, loc: Loc) -> Result<()> {
        self.static_size += size;
        if self.static_size > MAX_OBJECT_SIZE {
            return error(loc, "the objects with static storage exceed the limit of 1 GiB");
        }
        Ok(())
    }

    pub fn add_global(
        &mut self,
        name: SmolStr,
        ty: Qualified,
        align: u64,
        linkage: Linkage,
        loc: Loc,
    ) -> GlobalId {
        let Qualified { ty, qualifiers } = ty;
        self.globals.push(Global {
            name,
            ty,
            qualifiers,
            align,
            linkage,
            is_literal: false,
            data: None,
            loc,
        })
    }
}

impl<'a> Checker<'a> {
    /// Declares a name that has linkage (C11 6.2.2), and returns what to bind it to. `visible` is
    /// what the name meant until now.
    pub(super) fn declare_linked(
        &mut self,
        name: &'a str,
        declared: Declared,
        storage: Option<Storage>,
        visible: Option<Binding>,
        loc: Loc,
    ) -> Result<(EntityId, Declared)> {
        let earlier = match visible {
            Some(Binding::Entity(id, seen)) => self.file.entities.all[id].linkage.zip(Some(seen)),
            _ => None,
        };
        let linkage = match storage {
            Some(Storage::Static) => Linkage::Internal,
            None if self.types.signature(declared.ty).is_none() => Linkage::External,
            _ => earlier.map_or(Linkage::External, |(linkage, _)| linkage),
        };
        let Some(&id) = self.file.entities.with_linkage.get(name) else {
            let id = self.file.entities.add(name, declared, Some(linkage), loc);
            self.file.entities.with_linkage.insert(name, id);
            return Ok((id, declared));
        };
        let Entity { declared: known, linkage: known_linkage, .. } = self.file.entities.all[id];
        if known_linkage != Some(linkage) {
            return error(loc, format!("`{name}` is declared both with and without `static`"));
        }
        if known.qualifiers != declared.qualifiers || !self.types.compatible(known.ty, declared.ty)
        {
            let (now, before) = (self.types.describe(declared), self.types.describe(known));
            return error(
                loc,
                format!("conflicting types for `{name}`: `{now}`, earlier `{before}`"),
            );
        }
        self.file.entities.all[id].declared = self.merge(known, declared);
        Ok((id, earlier.map_or(declared, |(_, seen)| self.merge(seen, declared))))
    }

    fn merge(&mut self, a: Declared, b: Declared) -> Declared {
        Declared { ty: self.types.composite(a.ty, b.ty), align: a.align.max(b.align), ..a }
    }

    /// Fails unless `here`, what the scope binds `name` to, may be declared again with linkage.
    pub(super) fn require_linked(&self, name: &str, here: Option<Binding>, loc: Loc) -> Result<()> {
        match here {
            Some(Binding::Entity(id, _)) if self.file.entities.all[id].linkage.is_some() => Ok(()),
            Some(_) => redeclared(name, loc),
            None => Ok(()),
        }
    }

    pub(super) fn use_entity(&mut self, id: EntityId, loc: Loc) -> Result<Symbol> {
        if !self.context.unevaluated {
            self.file.entities.all[id].first_use.get_or_insert(loc);
        }
        self.symbol(id, loc)
    }

    pub(super) fn symbol(&mut self, id: EntityId, loc: Loc) -> Result<Symbol> {
        let Entity { name, declared, linkage, symbol, .. } = self.file.entities.all[id];
        if let Some(symbol) = symbol {
            return Ok(symbol);
        }
        let is_function = self.types.signature(declared.ty).is_some();
        let symbol = match (linkage, self.linker.external.get(name)) {
            (Some(Linkage::External), Some(&symbol)) => symbol,
            _ => self.new_symbol(name, declared, linkage, loc),
        };
        if matches!(symbol, Symbol::Function(_)) != is_function {
            return error(
                loc,
                format!("`{name}` is a function in one file and an object in another"),
            );
        }
        self.file.entities.all[id].symbol = Some(symbol);
        Ok(symbol)
    }

    fn new_symbol(
        &mut self,
        source_name: &'a str,
        declared: Declared,
        source_linkage: Option<Linkage>,
        loc: Loc,
    ) -> Symbol {
        let name = match source_linkage {
            Some(_) => source_name.into(),
            None => self.linker.make_up_name(source_name),
        };
        let (ty, linkage) = (declared.ty, source_linkage.unwrap_or(Linkage::Internal));
        let symbol = if self.types.signature(ty).is_some() {
            let function = Function { name, ty, linkage, noinline: false, body: None, loc };
            Symbol::Function(self.linker.functions.push(function))
        } else {
            let align = declared.alignment(&self.types);
            Symbol::Global(self.linker.add_global(name, declared.into(), align, linkage, loc))
        };
        match source_linkage {
            Some(Linkage::External) => drop(self.linker.external.insert(source_name, symbol)),
            Some(Linkage::Internal) => self.linker.internal.push((source_name, symbol)),
            None => {}
        }
        symbol
    }

    pub(super) fn define_object(&mut self, id: EntityId, data: Data, loc: Loc) -> Result<()> {
        let Symbol::Global(global) = self.symbol(id, loc)? else { unreachable!("it is an object") };
        let (entity, global) = (&mut self.file.entities.all[id], &mut self.linker.globals[global]);
        if global.data.is_some() {
            return redefined(entity.name, loc);
        }
        entity.definition = Definition::Object;
        (global.ty, global.qualifiers) = (entity.declared.ty, entity.declared.qualifiers);
        global.align = global.align.max(entity.declared.alignment(&self.types));
        (global.data, global.loc) = (Some(data), loc);
        Ok(())
    }

    /// Settles what only the end of a file can: tentative and inline definitions, and missing ones.
    pub(super) fn finish_file(&mut self) -> Result<()> {
        for id in self.file.entities.all.keys() {
            let entity = &mut self.file.entities.all[id];
            match std::mem::replace(&mut entity.definition, Definition::None) {
                Definition::Tentative(loc) => self.define_as_zero(id, loc)?,
                Definition::Function { body, ty, loc } => self.link_function(id, body, ty, loc)?,
                Definition::Object => {
                    if let Some(Symbol::Global(global)) = entity.symbol {
                        let align = &mut self.linker.globals[global].align;
                        *align = entity.declared.alignment(&self.types).max(*align);
                    }
                }
                Definition::None => {
                    if let (Some(Linkage::Internal), Some(loc)) = (entity.linkage, entity.first_use)
                    {
                        return error(
                            loc,
                            format!("`{}` is `static` and used, but never defined", entity.name),
                        );
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn define_as_zero(&mut self, id: EntityId, loc: Loc) -> Result<()> {
        let Entity { declared, linkage, .. } = &mut self.file.entities.all[id];
        if let (Type::Array { element, len: None }, Some(_)) = (&self.types[declared.ty], linkage) {
            declared.ty = self.types.intern(Type::Array { element: *element, len: Some(1) });
        }
        let ty = declared.ty;
        let size = self.object_size(ty, loc)?;
        self.linker.reserve(size, loc)?;
        self.define_object(id, Data { size, ..Data::default() }, loc)
    }

    /// An inline definition serves the whole program, unless a file has the external one.
    fn link_function(&mut self, id: EntityId, body: Body, ty: TypeId, loc: Loc) -> Result<()> {
        let Symbol::Function(function) = self.symbol(id, loc)? else {
            unreachable!("it has a body")
        };
        let (entity, function) =
            (&self.file.entities.all[id], &mut self.linker.functions[function]);
        let is_external = entity.linkage == Some(Linkage::External) && !entity.only_inline;
        if function.body.is_some() && !is_external {
            return Ok(());
        }
        if function.body.is_some() && function.linkage == Linkage::External {
            return redefined(entity.name, loc);
        }
        function.linkage = if is_external { Linkage::External } else { Linkage::Internal };
        (function.ty, function.noinline) = (ty, entity.noinline);
        (function.body, function.loc) = (Some(body), loc);
        Ok(())
    }

    pub(super) fn into_program(self) -> Program {
        let Checker { types, mut linker, .. } = self;
        let mut taken =
            FxHashSet::with_capacity_and_hasher(linker.internal.len(), Default::default());
        for (name, symbol) in std::mem::take(&mut linker.internal) {
            if linker.external.contains_key(name) || !taken.insert(name) {
                let name = linker.make_up_name(name);
                match symbol {
                    Symbol::Function(id) => linker.functions[id].name = name,
                    Symbol::Global(id) => linker.globals[id].name = name,
                }
            }
        }
        Program { types, functions: linker.functions, globals: linker.globals }
    }
}

pub fn redefined<T>(name: &str, loc: Loc) -> Result<T> {
    error(loc, format!("`{name}` is defined more than once"))
}
