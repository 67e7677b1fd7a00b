//! Function definitions, with or without a prototype (C11 6.9.1).

use std::mem;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::declaration::name_of;
use super::declarator::Declared;
use super::link::{Definition, redefined};
use super::scope::Binding;
use super::stmt::Jumps;
use super::{Checker, Result, error, unsupported};
use crate::syntax::{self, Name, Parameters, Storage, TypeName};
use crate::typed::{Block, Body, Expr, GlobalId, Initializer, Local, LocalId, Stmt, StmtKind};
use crate::types::{Type, TypeId};
use crate::{Loc, Std};

/// The function being checked. At file scope it takes the temporaries of unevaluated operands.
#[derive(Default)]
pub struct BodyBuilder<'a> {
    pub function: Option<Heading<'a>>,
    pub locals: PrimaryMap<LocalId, Local>,
    /// The locals of the innermost block.
    pub block_locals: Vec<LocalId>,
    pub jumps: Jumps<'a>,
    /// `__func__`, once it is used.
    pub name_string: Option<GlobalId>,
}

/// What the statements of a function need to know of it.
#[derive(Clone, Copy)]
pub struct Heading<'a> {
    pub name: &'a str,
    pub result: TypeId,
    /// The parameter before `...`, if the function has that.
    pub before_ellipsis: Option<&'a str>,
    /// Whether this is `main`, whose exit status is zero unless it returns another.
    pub is_main: bool,
}

struct Parameter<'a> {
    name: &'a Name,
    declared: Declared,
    register: bool,
    loc: Loc,
}

impl<'a> Checker<'a> {
    pub(super) fn function(&mut self, function: &'a syntax::Function) -> Result<()> {
        let syntax::Function { specifiers, declarator, .. } = function;
        if !matches!(specifiers.storage, None | Some(Storage::Static | Storage::Extern)) {
            return error(
                specifiers.loc,
                "a function takes no storage class but `static` or `extern`",
            );
        }
        let Some(parameters) = declarator.parameters() else {
            return error(declarator.loc, "only a function can have a body");
        };
        let base = self.base_type(specifiers)?;
        let result = self.derive(base, &declarator.derivations[1..], declarator.loc)?.ty;
        let outer = mem::take(&mut self.context.body);
        self.scoped(|this| this.define_function(function, parameters, result))?;
        self.context.body = outer;
        Ok(())
    }

    fn define_function(
        &mut self,
        function: &'a syntax::Function,
        parameters: &'a Parameters,
        result: TypeId,
    ) -> Result<()> {
        let syntax::Function { specifiers, declarator, .. } = function;
        let (name, loc) = (name_of(declarator)?, declarator.loc);
        let earlier = self.lookup_in_file(name)?;
        self.require_linked(name, earlier, loc)?;

        let mut stmts = Vec::new();
        let (params, variadic) = match parameters {
            Parameters::Prototype { list, variadic } => (self.prototype_params(list)?, *variadic),
            Parameters::Names(names) => {
                (self.old_style_params(function, names, earlier, &mut stmts)?, false)
            }
        };
        self.context.body.block_locals.retain(|local| params.binary_search(local).is_err());
        let param_types: Vec<_> =
            params.iter().map(|&id| self.context.body.locals[id].ty).collect();
        let before_ellipsis = match parameters {
            Parameters::Prototype { list, variadic: true } => {
                list.last().and_then(|last| last.declarator.name.as_deref())
            }
            _ => None,
        };
        let mut ty = self.function_returning(result, Some(param_types.clone()), variadic, loc)?;
        if result != TypeId::VOID {
            self.require_passable(result, loc)?;
        }

        // An old-style definition must agree with an earlier prototype, but gives none to later
        // calls. Outside C89, `f() {}` does: a call with arguments would be undefined.
        let is_prototype = matches!(parameters, Parameters::Prototype { .. });
        let announced = match earlier {
            Some(Binding::Entity(_, seen)) if self.is_prototype(seen.ty) => ty,
            _ if is_prototype || (params.is_empty() && self.std != Std::C89) => ty,
            _ => self.function_returning(result, None, false, loc)?,
        };
        let (id, visible) =
            self.declare_linked(name, announced.into(), specifiers.storage, earlier, loc)?;
        self.file.scope.names.insert(name, Binding::Entity(id, visible));
        self.note_function_specifiers(id, specifiers, declarator);
        if !matches!(self.file.entities.all[id].definition, Definition::None) {
            return redefined(name, loc);
        }
        self.symbol(id, loc)?;

        let is_main = name == "main" && matches!(result, TypeId::INT | TypeId::VOID);
        self.context.body.function = Some(Heading { name, result, before_ellipsis, is_main });
        self.stmts(&function.body, &mut stmts)?;
        if is_main {
            // A `void main` would leave its status to whatever the passes leave in a register.
            ty = self.function_returning(TypeId::INT, Some(param_types), variadic, loc)?;
            stmts.push(Stmt { kind: StmtKind::Return(Some(Expr::int(0, loc))), loc });
        }
        let BodyBuilder { locals, block_locals, jumps, .. } = mem::take(&mut self.context.body);
        let block = Block { locals: block_locals, stmts };
        let body = Body { params, locals, label_count: jumps.finish()?, block };
        self.file.entities.all[id].definition = Definition::Function { body, ty, loc };
        Ok(())
    }

    fn is_prototype(&self, ty: TypeId) -> bool {
        self.types.signature(ty).is_some_and(|signature| signature.prototyped)
    }

    fn prototype_params(&mut self, list: &'a [TypeName]) -> Result<Vec<LocalId>> {
        let mut params = Vec::with_capacity(list.len());
        for TypeName { specifiers, declarator } in list {
            let base = self.base_type(specifiers)?;
            let declared = self.parameter_type(base, specifiers, declarator)?;
            if declared.ty == TypeId::VOID && declarator.name.is_none() && list.len() == 1 {
                break;
            }
            let register = specifiers.storage.is_some();
            let parameter =
                Parameter { name: name_of(declarator)?, declared, register, loc: declarator.loc };
            params.push(self.declare_parameter(&parameter)?);
        }
        Ok(params)
    }

    fn declare_parameter(
        &mut self,
        &Parameter { name, declared, register, loc }: &Parameter<'a>,
    ) -> Result<LocalId> {
        self.require_passable(declared.ty, loc)?;
        let id = self.new_local(Some(name), declared, loc);
        self.bind_new(name, Binding::Local { id, declared, register }, loc).map(|()| id)
    }

    /// The parameters of `f(a, b) char a; { ... }`. Arguments arrive promoted, or as an earlier
    /// prototype has them, and statements added to `out` convert them to the declared types.
    fn old_style_params(
        &mut self,
        function: &'a syntax::Function,
        names: &'a [Name],
        earlier: Option<Binding>,
        out: &mut Vec<Stmt>,
    ) -> Result<Vec<LocalId>> {
        let prototype = match earlier {
            Some(Binding::Entity(_, seen)) => {
                self.types.signature(seen.ty).map(|signature| signature.params.clone())
            }
            _ => None,
        };
        let mut params = Vec::new();
        for (index, parameter) in self.old_style_declarations(function, names)?.iter().enumerate() {
            let (ty, loc) = (parameter.declared.ty, parameter.loc);
            let as_declared =
                prototype.as_ref().is_some_and(|params| params.get(index) == Some(&ty));
            let arriving = if as_declared { ty } else { self.types.default_promotion(ty) };
            let variable = self.declare_parameter(parameter)?;
            if arriving == ty {
                params.push(variable);
                continue;
            }
            let param = self.new_local(None, arriving.into(), loc);
            let value = self.local_place(param, arriving.into(), loc).load().converted(ty);
            out.push(Stmt { kind: StmtKind::Declare(variable, Some(Initializer::of(value))), loc });
            params.push(param);
        }
        Ok(params)
    }

    fn old_style_declarations(
        &mut self,
        function: &'a syntax::Function,
        names: &'a [Name],
    ) -> Result<Vec<Parameter<'a>>> {
        let loc = function.declarator.loc;
        let mut declarations = FxHashMap::default();
        for syntax::Declaration { specifiers, declarators } in &function.old_style_declarations {
            let base = self.base_type(specifiers)?;
            for syntax::InitDeclarator { declarator, initializer } in declarators {
                let (name, loc) = (name_of(declarator)?, declarator.loc);
                let declared = self.parameter_type(base, specifiers, declarator)?;
                let parameter =
                    Parameter { name, declared, register: specifiers.storage.is_some(), loc };
                if initializer.is_some() {
                    return error(loc, "a parameter takes no initialiser");
                } else if declarations.insert(name, parameter).is_some() {
                    return error(loc, format!("the parameter `{name}` is declared twice"));
                }
            }
        }
        let implicit_int =
            |name| Parameter { name, declared: TypeId::INT.into(), register: false, loc };
        let parameters = names
            .iter()
            .map(|name| declarations.remove(name).unwrap_or_else(|| implicit_int(name)))
            .collect();
        match declarations.values().min_by_key(|stray| stray.loc) {
            Some(stray) => error(stray.loc, format!("`{}` is not a parameter", stray.name)),
            None => Ok(parameters),
        }
    }

    /// Fails unless a value of this type can be passed to a function or returned from one.
    pub(super) fn require_passable(&self, ty: TypeId, loc: Loc) -> Result<()> {
        match self.types[ty] {
            Type::LongDouble => unsupported(loc, "`long double` arithmetic"),
            _ if self.types.is_complete(ty) => self.object_size(ty, loc).map(drop),
            _ => self.type_error(loc, "a value cannot have the incomplete type", ty),
        }
    }

    /// Adds a local to the innermost block.
    pub(super) fn new_local(
        &mut self,
        name: Option<&Name>,
        declared: Declared,
        loc: Loc,
    ) -> LocalId {
        let Declared { ty, qualifiers, .. } = declared;
        let align = declared.alignment(&self.types).max(self.types.align(ty));
        let id = self.context.body.locals.push(Local {
            name: name.cloned(),
            ty,
            qualifiers,
            align,
            loc,
        });
        self.context.body.block_locals.push(id);
        id
    }
}
