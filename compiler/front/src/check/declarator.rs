//! The type that specifiers and a declarator spell.

use cranelift_entity::packed_option::ReservedValue;

use super::constant::is_pure;
use super::scope::Binding;
use super::{Checker, MAX_ALIGN, MAX_TYPE_DEPTH, MAX_TYPE_SIZE, Result, error, unsupported};
use crate::Loc;
use crate::syntax::{
    self, Attribute, BaseType, Derivation, Parameters, Specifiers, Storage, TypeName, TypeOrExpr,
};
use crate::typed::LocalId;
use crate::types::{IntType, Qualified, Qualifiers, Signature, Type, TypeId, Types};

/// What `aligned` without a number asks for.
const LARGEST_USEFUL_ALIGN: u64 = 16;

/// A type with all that a declaration adds to it.
#[derive(Clone, Copy)]
pub struct Declared {
    pub ty: TypeId,
    pub qualifiers: Qualifiers,
    /// Replaces the type's own alignment.
    pub align: Option<u32>,
}

impl Declared {
    pub fn alignment(self, types: &Types) -> u64 {
        self.align.map_or_else(|| types.align(self.ty), u64::from)
    }
}

impl From<TypeId> for Declared {
    fn from(ty: TypeId) -> Self {
        Self { ty, qualifiers: Qualifiers::default(), align: None }
    }
}

impl From<Declared> for Qualified {
    fn from(Declared { ty, qualifiers, .. }: Declared) -> Self {
        Self { ty, qualifiers }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn base_type(&mut self, specifiers: &'a Specifiers) -> Result<Declared> {
        let int = |int| TypeId::int(int).into();
        let mut base: Declared = match &specifiers.base {
            BaseType::Void => TypeId::VOID.into(),
            BaseType::Bool => int(IntType::Bool),
            BaseType::Char => int(IntType::Char),
            BaseType::SignedChar => int(IntType::SChar),
            BaseType::UnsignedChar => int(IntType::UChar),
            BaseType::Short => int(IntType::Short),
            BaseType::UnsignedShort => int(IntType::UShort),
            BaseType::Int => int(IntType::Int),
            BaseType::UnsignedInt => int(IntType::UInt),
            BaseType::Long => int(IntType::Long),
            BaseType::UnsignedLong => int(IntType::ULong),
            BaseType::LongLong => int(IntType::LongLong),
            BaseType::UnsignedLongLong => int(IntType::ULongLong),
            BaseType::Float => TypeId::FLOAT.into(),
            BaseType::Double => TypeId::DOUBLE.into(),
            BaseType::LongDouble => TypeId::LONG_DOUBLE.into(),
            BaseType::VaList => TypeId::VOID_POINTER.into(),
            BaseType::Typedef(name) => match self.lookup(name)? {
                Some(Binding::Typedef(declared)) => declared,
                _ => return error(specifiers.loc, format!("`{name}` does not name a type")),
            },
            BaseType::Record(record) => self.record_type(record, specifiers.loc)?.into(),
            BaseType::Enum(enumeration) => self.enum_type(enumeration, specifiers.loc)?.into(),
            BaseType::TypeOf(operand) => self.type_of(operand)?,
        };
        base.qualifiers = base.qualifiers | specifiers.qualifiers;
        if base.qualifiers.is_restrict
            && self.types.scalar(base.ty).is_some()
            && self.types.pointee(base.ty).is_none()
        {
            return self.type_error(specifiers.loc, "`restrict` needs a pointer, not", base.ty);
        }
        Ok(base)
    }

    pub(super) fn type_of(&mut self, operand: &'a TypeOrExpr) -> Result<Declared> {
        match operand {
            TypeOrExpr::Type(name) => self.type_name(name),
            TypeOrExpr::Expr(expr) => {
                let operand = self.unevaluated(|this| this.operand(expr))?;
                self.declared_type(&operand)
            }
        }
    }

    pub(super) fn type_name(&mut self, name: &'a TypeName) -> Result<Declared> {
        let TypeName { specifiers, declarator } = name;
        if specifiers.storage.is_some() || specifiers.inline {
            return error(specifiers.loc, "a type name takes no storage class");
        }
        let base = self.base_type(specifiers)?;
        self.derive(base, &declarator.derivations, declarator.loc)
    }

    pub(super) fn derive(
        &mut self,
        base: Declared,
        derivations: &'a [Derivation],
        loc: Loc,
    ) -> Result<Declared> {
        derivations.iter().rev().try_fold(base, |inner, derivation| {
            let outer = match derivation {
                Derivation::Pointer(qualifiers) => {
                    Declared { qualifiers: *qualifiers, ..self.types.pointer_to(inner).into() }
                }
                Derivation::Array(_, qualifiers) if *qualifiers != Qualifiers::default() => {
                    return error(loc, "only a parameter's first `[]` may hold qualifiers");
                }
                Derivation::Array(len, _) => {
                    let len = len.as_ref().map(|len| self.array_len(len)).transpose()?;
                    Declared { ty: self.array_of(inner.ty, len, loc)?, ..inner }
                }
                Derivation::Function(parameters) => {
                    self.function_type(inner.ty, parameters, loc)?.into()
                }
            };
            self.require_shallow(outer.ty, loc).map(|()| outer)
        })
    }

    pub(super) fn require_shallow(&self, ty: TypeId, loc: Loc) -> Result<()> {
        if self.types.depth(ty) > MAX_TYPE_DEPTH {
            return error(loc, format!("this type is nested more than {MAX_TYPE_DEPTH} deep"));
        }
        Ok(())
    }

    fn array_len(&mut self, len: &'a syntax::Expr) -> Result<u64> {
        let value = self.integer(len, "the length of an array")?;
        match self.fold_integer(&value)? {
            Some(count) => {
                count.try_into().or_else(|_| error(len.loc, "the length of an array is negative"))
            }
            None => unsupported(len.loc, "variable-length arrays"),
        }
    }

    pub(super) fn array_of(
        &mut self,
        element: TypeId,
        len: Option<u64>,
        loc: Loc,
    ) -> Result<TypeId> {
        if !self.types.is_complete(element) {
            return self.type_error(loc, "an array cannot hold elements of type", element);
        }
        if self.types.size(element).max(1).saturating_mul(len.unwrap_or(0)) > MAX_TYPE_SIZE {
            return error(loc, "this array is too large");
        }
        Ok(self.types.intern(Type::Array { element, len }))
    }

    fn function_type(
        &mut self,
        result: TypeId,
        parameters: &'a Parameters,
        loc: Loc,
    ) -> Result<TypeId> {
        let (list, variadic) = match parameters {
            Parameters::Prototype { list, variadic } => (list, *variadic),
            Parameters::Names(names) if names.is_empty() => {
                return self.function_returning(result, None, false, loc);
            }
            Parameters::Names(_) => {
                return error(loc, "only a definition may list parameters without types");
            }
        };
        let params = self.scoped(|this| {
            let mut params = Vec::with_capacity(list.len());
            for TypeName { specifiers, declarator } in list {
                let base = this.base_type(specifiers)?;
                let declared = this.parameter_type(base, specifiers, declarator)?;
                if declared.ty == TypeId::VOID
                    && declarator.name.is_none()
                    && list.len() == 1
                    && !variadic
                {
                    break;
                }
                if declared.ty == TypeId::VOID {
                    return error(declarator.loc, "a parameter cannot be `void`");
                }
                if let Some(name) = &declarator.name {
                    // Later parameters may mention it, but nothing in a prototype is evaluated.
                    let binding =
                        Binding::Local { id: LocalId::reserved_value(), declared, register: false };
                    this.bind_new(name, binding, declarator.loc)?;
                }
                params.push(declared.ty);
            }
            Ok(params)
        })?;
        self.function_returning(result, Some(params), variadic, loc)
    }

    /// A function type; without `params`, one that has no prototype.
    pub(super) fn function_returning(
        &mut self,
        result: TypeId,
        params: Option<Vec<TypeId>>,
        variadic: bool,
        loc: Loc,
    ) -> Result<TypeId> {
        if matches!(self.types[result], Type::Array { .. } | Type::Function(_)) {
            return self.type_error(loc, "a function cannot return", result);
        }
        let prototyped = params.is_some();
        let params = params.unwrap_or_default().into();
        Ok(self.types.intern(Type::Function(Signature { result, params, variadic, prototyped })))
    }

    /// The type of a parameter, where arrays and functions become pointers (C11 6.7.6.3).
    pub(super) fn parameter_type(
        &mut self,
        base: Declared,
        specifiers: &Specifiers,
        declarator: &'a syntax::Declarator,
    ) -> Result<Declared> {
        let loc = declarator.loc;
        if !matches!(specifiers.storage, None | Some(Storage::Register)) || specifiers.inline {
            return error(specifiers.loc, "a parameter takes no storage class but `register`");
        }
        if let [Derivation::Array(len, qualifiers), inner @ ..] = &declarator.derivations[..] {
            let element = self.derive(base, inner, loc)?;
            self.array_of(element.ty, None, loc)?;
            if let Some(len) = len {
                // The length is dropped, so it may vary as long as it does nothing.
                let value = self.integer(len, "the length of an array")?;
                if self.fold_integer(&value)?.is_some_and(|count| count < 0) {
                    return error(len.loc, "the length of an array is negative");
                } else if !is_pure(&value) {
                    return unsupported(len.loc, "variable-length arrays");
                }
            }
            return Ok(Declared {
                qualifiers: *qualifiers,
                ..self.types.pointer_to(element).into()
            });
        }
        let declared = self.derive(base, &declarator.derivations, loc)?;
        Ok(match self.types[declared.ty] {
            Type::Array { element, .. } => {
                self.types.pointer_to(Declared { ty: element, ..declared }).into()
            }
            Type::Function(_) => self.types.pointer_to(declared.ty).into(),
            _ => declared,
        })
    }

    /// The greatest alignment that `attributes` ask for, for something of type `ty`.
    pub(super) fn requested_align(
        &mut self,
        attributes: impl IntoIterator<Item = &'a Attribute>,
        ty: TypeId,
        loc: Loc,
    ) -> Result<Option<u64>> {
        let mut greatest = None;
        let mut greatest_alignas = None;
        for attribute in attributes {
            let align = match attribute {
                Attribute::NoInline | Attribute::Packed => continue,
                Attribute::Aligned(None) => LARGEST_USEFUL_ALIGN.into(),
                Attribute::Aligned(Some(align)) => self.constant_integer(align, "an alignment")?,
                Attribute::AlignAs(TypeOrExpr::Expr(align)) => {
                    self.constant_integer(align, "an alignment")?
                }
                Attribute::AlignAs(operand) => self.align_of(operand, loc)?.into(),
            };
            let align = match u64::try_from(align) {
                Ok(0) => continue,
                Ok(align) if align.is_power_of_two() && align <= MAX_ALIGN => Some(align),
                _ => {
                    return error(
                        loc,
                        format!("an alignment must be a power of two up to {MAX_ALIGN}"),
                    );
                }
            };
            greatest = greatest.max(align);
            if matches!(attribute, Attribute::AlignAs(_)) {
                greatest_alignas = greatest_alignas.max(align);
            }
        }
        if greatest_alignas.is_some_and(|align| align < self.types.align(ty)) {
            return self.type_error(loc, "`_Alignas` cannot lower the alignment of", ty);
        }
        Ok(greatest)
    }
}
