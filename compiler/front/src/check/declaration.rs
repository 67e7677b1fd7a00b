//! Declarations of objects, functions and typedefs, at any scope (C11 6.7 and 6.9.2).

use super::declarator::Declared;
use super::link::{Definition, EntityId};
use super::scope::{Binding, redeclared};
use super::{Checker, MAX_OBJECT_SIZE, Result, error};
use crate::syntax::{
    self, Attribute, BaseType, Declaration, Declarator, Name, Specifiers, StaticAssert, Storage,
};
use crate::typed::{Stmt, StmtKind};
use crate::types::{Type, TypeId};
use crate::{Loc, Std};

/// One name of a declaration, with its type worked out.
#[derive(Clone, Copy)]
struct Declaring<'a> {
    name: &'a Name,
    declared: Declared,
    storage: Option<Storage>,
    initializer: Option<&'a syntax::Initializer>,
    loc: Loc,
}

impl<'a> Checker<'a> {
    /// Declares each name, and adds to `out` the statements that initialise locals.
    pub(super) fn declaration(
        &mut self,
        declaration: &'a Declaration,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let Declaration { specifiers, declarators } = declaration;
        let storage = specifiers.storage;
        if declarators.is_empty() {
            return self.declaration_of_tag(specifiers);
        }
        if self.at_file_scope() && matches!(storage, Some(Storage::Auto | Storage::Register)) {
            return error(specifiers.loc, "`auto` and `register` cannot stand at file scope");
        }
        let base = self.base_type(specifiers)?;
        for syntax::InitDeclarator { declarator, initializer } in declarators {
            let (name, loc) = (name_of(declarator)?, declarator.loc);
            let declared = self.declared(base, specifiers, declarator)?;
            let this =
                Declaring { name, declared, storage, initializer: initializer.as_ref(), loc };
            let is_function = self.types.signature(declared.ty).is_some();
            match storage {
                _ if initializer.is_some()
                    && (is_function || storage == Some(Storage::Typedef)) =>
                {
                    return error(
                        loc,
                        format!("`{name}` is no object, so it takes no initialiser"),
                    );
                }
                Some(Storage::Typedef) => self.declare_typedef(this)?,
                _ if is_function => self.declare_function(this, specifiers, declarator)?,
                _ if specifiers.inline => return error(loc, "only a function can be `inline`"),
                _ if declared.ty == TypeId::VOID => {
                    return error(loc, "a variable cannot be `void`");
                }
                _ if self.at_file_scope() || storage == Some(Storage::Extern) => {
                    self.declare_linked_object(this)?
                }
                Some(Storage::Static) => self.declare_static_local(this)?,
                _ => out.push(self.declare_local(this)?),
            }
        }
        Ok(())
    }

    fn declaration_of_tag(&mut self, specifiers: &'a Specifiers) -> Result<()> {
        if !matches!(specifiers.base, BaseType::Record(_) | BaseType::Enum(_)) {
            return error(specifiers.loc, "this declaration declares nothing");
        }
        if !self.forward_declaration(specifiers)? {
            self.base_type(specifiers)?;
        }
        Ok(())
    }

    fn declared(
        &mut self,
        base: Declared,
        specifiers: &'a Specifiers,
        declarator: &'a Declarator,
    ) -> Result<Declared> {
        let mut declared = self.derive(base, &declarator.derivations, declarator.loc)?;
        let attributes = specifiers.attributes.iter().chain(&declarator.attributes);
        if let Some(mut align) = self.requested_align(attributes, declared.ty, declarator.loc)? {
            // Only a typedef can lower an alignment.
            if specifiers.storage != Some(Storage::Typedef) {
                align = align.max(declared.alignment(&self.types));
            }
            declared.align = Some(align as u32);
        }
        Ok(declared)
    }

    fn declare_typedef(
        &mut self,
        Declaring { name, declared, loc, .. }: Declaring<'a>,
    ) -> Result<()> {
        match self.lookup_here(name)? {
            None => self.bind(name, Binding::Typedef(declared)),
            Some(Binding::Typedef(known))
                if (known.ty, known.qualifiers) == (declared.ty, declared.qualifiers) => {}
            Some(_) => return redeclared(name, loc),
        }
        Ok(())
    }

    fn declare_function(
        &mut self,
        this: Declaring<'a>,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> Result<()> {
        if !self.at_file_scope() && !matches!(this.storage, None | Some(Storage::Extern)) {
            return error(
                this.loc,
                "a function declared in a block takes no storage class but `extern`",
            );
        }
        let (id, _) = self.bind_linked(Declaring { declared: this.declared.ty.into(), ..this })?;
        if self.at_file_scope() {
            self.note_function_specifiers(id, specifiers, declarator);
        }
        Ok(())
    }

    pub(super) fn note_function_specifiers(
        &mut self,
        id: EntityId,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) {
        let entity = &mut self.file.entities.all[id];
        let mut attributes = specifiers.attributes.iter().chain(&declarator.attributes);
        entity.noinline |= attributes.any(|attribute| *attribute == Attribute::NoInline);
        // Before C99, GCC gave `inline` and `extern inline` each other's meaning.
        let is_extern = specifiers.storage == Some(Storage::Extern);
        entity.only_inline &= specifiers.inline && is_extern == (self.std == Std::C89);
    }

    fn bind_linked(
        &mut self,
        Declaring { name, declared, storage, loc, .. }: Declaring<'a>,
    ) -> Result<(EntityId, Declared)> {
        let here = self.lookup_here(name)?;
        self.require_linked(name, here, loc)?;
        let visible = if self.at_file_scope() { here } else { self.lookup(name)? };
        let (id, declared) = self.declare_linked(name, declared, storage, visible, loc)?;
        self.bind(name, Binding::Entity(id, declared));
        Ok((id, declared))
    }

    /// Declares a function that C89 lets a call name without a declaration.
    pub(super) fn declare_implicitly(&mut self, name: &'a Name, loc: Loc) -> Result<()> {
        // Like GCC, prefer what is known of the function to C89's guess of `int name()`.
        let known = match self.file.entities.type_of(name) {
            Some(ty) if self.types.signature(ty).is_some() => Some(ty),
            _ => self.library_type(name)?,
        };
        let ty =
            known.map_or_else(|| self.function_returning(TypeId::INT, None, false, loc), Ok)?;
        self.bind_linked(Declaring {
            name,
            declared: ty.into(),
            storage: None,
            initializer: None,
            loc,
        })
        .map(drop)
    }

    fn declare_linked_object(&mut self, this: Declaring<'a>) -> Result<()> {
        let (id, _) = self.bind_linked(this)?;
        let definition = &mut self.file.entities.all[id].definition;
        match this.initializer {
            None if this.storage == Some(Storage::Extern) => {}
            None if matches!(definition, Definition::None) => {
                *definition = Definition::Tentative(this.loc)
            }
            None => {}
            Some(initializer) if self.at_file_scope() => {
                self.initialize_entity(id, this, initializer)?
            }
            Some(_) => return error(this.loc, "an `extern` in a block takes no initialiser"),
        }
        Ok(())
    }

    fn declare_static_local(&mut self, this: Declaring<'a>) -> Result<()> {
        let id = self.file.entities.add(this.name, this.declared, None, this.loc);
        self.bind_new(this.name, Binding::Entity(id, this.declared), this.loc)?;
        match this.initializer {
            Some(initializer) => self.initialize_entity(id, this, initializer),
            None => self.define_as_zero(id, this.loc),
        }
    }

    fn initialize_entity(
        &mut self,
        id: EntityId,
        this: Declaring<'a>,
        initializer: &'a syntax::Initializer,
    ) -> Result<()> {
        let declared = self.file.entities.all[id].declared;
        let (ty, data) = self.static_data(declared.ty, initializer.into(), this.loc)?;
        if ty != declared.ty {
            self.file.entities.all[id].declared.ty = ty;
            self.bind(this.name, Binding::Entity(id, Declared { ty, ..declared }));
        }
        self.define_object(id, data, this.loc)
    }

    fn declare_local(&mut self, this: Declaring<'a>) -> Result<Stmt> {
        let Declaring { name, declared, loc, .. } = this;
        let register = this.storage == Some(Storage::Register);
        let id = self.new_local(Some(name), declared, loc);
        self.bind_new(name, Binding::Local { id, declared, register }, loc)?;
        let Some(initializer) = this.initializer else {
            self.object_size(declared.ty, loc)?;
            return Ok(Stmt { kind: StmtKind::Declare(id, None), loc });
        };
        let (ty, initializer) = self.local_initializer(declared.ty, initializer.into(), loc)?;
        if ty != declared.ty {
            self.context.body.locals[id].ty = ty;
            self.bind(name, Binding::Local { id, declared: Declared { ty, ..declared }, register });
        }
        Ok(Stmt { kind: StmtKind::Declare(id, Some(initializer)), loc })
    }

    /// The size of an object that is being defined.
    pub(super) fn object_size(&self, ty: TypeId, loc: Loc) -> Result<u64> {
        match self.types.size(ty) {
            0 if matches!(self.types[ty], Type::Array { len: None, .. }) => {
                error(loc, "this array needs a length")
            }
            0 if !self.types.is_complete(ty) => {
                self.type_error(loc, "an object cannot have the incomplete type", ty)
            }
            size @ ..=MAX_OBJECT_SIZE => Ok(size),
            _ => error(loc, "this object exceeds the limit of 1 GiB"),
        }
    }

    pub(super) fn static_assert(&mut self, assertion: &'a StaticAssert) -> Result<()> {
        let StaticAssert { condition, message } = assertion;
        if self.constant_integer(condition, "the condition of `_Static_assert`")? != 0 {
            return Ok(());
        }
        let bytes: Vec<u8> = message.units.iter().map(|&unit| unit as u8).collect();
        error(
            condition.loc,
            format!("static assertion failed: {:?}", String::from_utf8_lossy(&bytes)),
        )
    }
}

pub fn name_of(declarator: &Declarator) -> Result<&Name> {
    declarator.name.as_ref().map_or_else(|| error(declarator.loc, "a name is missing here"), Ok)
}
