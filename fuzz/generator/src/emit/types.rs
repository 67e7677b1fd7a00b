//! Spells types and declarations.

use phasefuzz_front::Loc;
use phasefuzz_front::syntax::{self, Attribute, BaseType, Declaration, Declarator, Derivation};
use phasefuzz_front::syntax::{Expr, InitDeclarator, Item, Name, Parameters, Qualifiers};
use phasefuzz_front::syntax::{Specifiers, Storage, TypeName, TypeOrExpr};
use phasefuzz_front::types::{IntType, Scalar};

use super::Emitter;
use crate::Feature;
use crate::model::*;

/// The name of a record's member.
pub(super) fn field_name(index: usize) -> Name {
    Name::new_inline(&"abcdefghijklmnopqrstuvwxyz"[index..=index])
}

fn keyword_type(ty: IntType) -> BaseType {
    match ty {
        IntType::Bool => BaseType::Bool,
        IntType::Char => BaseType::Char,
        IntType::SChar => BaseType::SignedChar,
        IntType::UChar => BaseType::UnsignedChar,
        IntType::Short => BaseType::Short,
        IntType::UShort => BaseType::UnsignedShort,
        IntType::Int => BaseType::Int,
        IntType::UInt => BaseType::UnsignedInt,
        IntType::Long => BaseType::Long,
        IntType::ULong => BaseType::UnsignedLong,
        IntType::LongLong => BaseType::LongLong,
        IntType::ULongLong => BaseType::UnsignedLongLong,
    }
}

/// The short name of a type that has a long one.
fn alias(ty: IntType) -> Option<&'static str> {
    match ty {
        IntType::SChar => Some("i8"),
        IntType::UChar => Some("u8"),
        IntType::UShort => Some("u16"),
        IntType::UInt => Some("u32"),
        IntType::ULong => Some("u64"),
        _ => None,
    }
}

fn typedef(base: BaseType, name: impl Into<Name>) -> Declaration {
    let specifiers = Specifiers { storage: Some(Storage::Typedef), ..base.into() };
    Declaration::single(specifiers, Declarator::new(name, Vec::new()), None)
}

/// `typedef unsigned char u8;`
pub(super) fn alias_declaration(ty: IntType) -> Declaration {
    typedef(keyword_type(ty), alias(ty).expect("only types with an alias are noted"))
}

fn mention(record: &Record) -> syntax::Record {
    let tag = Some(record.name.clone());
    syntax::Record { kind: record.kind, tag, members: None, attributes: Vec::new(), pack: None }
}

impl Emitter<'_> {
    /// Adds to `declarator` the steps from `ty` to its base type, and returns that.
    pub(super) fn derive(&mut self, ty: Type, declarator: &mut Declarator) -> BaseType {
        let chapter = self.chapter;
        let pointer = Derivation::Pointer(Qualifiers::default());
        let inner = match ty {
            Type::Void => return BaseType::Void,
            Type::Number(Scalar::Int(ty)) => return self.integer_type(ty),
            Type::Number(Scalar::Float) => return BaseType::Float,
            Type::Number(_) => return BaseType::Double,
            Type::Record(id) => {
                return BaseType::Record(mention(&chapter.types.records[id]).into());
            }
            Type::Array(element, length) => {
                let length = Some(Expr::int(length.into()));
                declarator.derivations.push(Derivation::Array(length, Qualifiers::default()));
                chapter.types.get(element)
            }
            Type::Pointer(to, _) => {
                declarator.derivations.push(pointer);
                chapter.types.get(to)
            }
            Type::Routine(function) => {
                let function = &chapter.functions[function];
                declarator.derivations.extend([pointer, self.parameters(function, false)]);
                function.result
            }
        };
        self.derive(inner, declarator)
    }

    fn integer_type(&mut self, ty: IntType) -> BaseType {
        match alias(ty) {
            Some(name) if self.has(Feature::Typedefs) => {
                self.program.aliases.insert(ty);
                BaseType::Typedef(Name::new_static(name))
            }
            _ => keyword_type(ty),
        }
    }

    pub(super) fn type_name(&mut self, ty: Type) -> TypeName {
        let mut declarator = Declarator::default();
        TypeName { specifiers: self.derive(ty, &mut declarator).into(), declarator }
    }

    pub(super) fn parameters(&mut self, function: &Function, with_names: bool) -> Derivation {
        let parameter = |&id: &VarId| {
            let variable = &self.chapter.variables[id];
            let mut parameter = self.type_name(variable.ty);
            parameter.declarator.name = with_names.then(|| variable.name.clone());
            parameter
        };
        let list = function.parameters[..function.named].iter().map(parameter).collect();
        let variadic = function.named < function.parameters.len();
        Derivation::Function(Parameters::Prototype { list, variadic })
    }

    /// Declares variables that have the same base type and style.
    pub(super) fn declaration(&mut self, variables: &[VarId]) -> Declaration {
        let mut specifiers = Specifiers::from(BaseType::Int);
        let mut declarators = Vec::with_capacity(variables.len());
        for &id in variables {
            let variable = &self.chapter.variables[id];
            let mut declarator = Declarator::new(variable.name.clone(), Vec::new());
            specifiers.base = self.derive(variable.ty, &mut declarator);
            let initializer = variable.initializer.map(|value| self.initializer(value));
            declarators.push(InitDeclarator { declarator, initializer });
        }
        let first = &self.chapter.variables[variables[0]];
        match (first.style, first.initializer) {
            (Style::Static, _) => specifiers.storage = Some(Storage::Static),
            (Style::Const, _) => {
                let mut derivations = declarators[0].declarator.derivations.iter_mut();
                match derivations.find(|step| !matches!(step, Derivation::Array(..))) {
                    Some(Derivation::Pointer(qualifiers)) => qualifiers.is_const = true,
                    _ => specifiers.qualifiers.is_const = true,
                }
            }
            (Style::Volatile, _) => specifiers.qualifiers.is_volatile = true,
            (Style::Aligned, _) => {
                specifiers
                    .attributes
                    .push(Attribute::AlignAs(TypeOrExpr::Expr(Expr::int(16).into())));
            }
            (Style::Inferred, Some(value)) => {
                specifiers.base = BaseType::TypeOf(TypeOrExpr::Expr(self.expr(value).into()));
            }
            _ => {}
        }
        Declaration { specifiers, declarators }
    }

    /// Defines the chapter's enumeration and records.
    pub(super) fn define_types(&mut self) {
        let chapter = self.chapter;
        let enumerator = |(name, value): &(Name, i32)| syntax::Enumerator {
            loc: Loc::NONE,
            name: name.clone(),
            value: Some(Expr::int((*value).into())),
        };
        if !chapter.enumerators.is_empty() {
            let enumerators = Some(chapter.enumerators.iter().map(enumerator).collect());
            let definition = syntax::Enum { tag: None, enumerators, attributes: Vec::new() };
            self.define(BaseType::Enum(definition.into()));
        }
        for record in chapter.types.records.values() {
            let members =
                record.fields.iter().enumerate().map(|(index, field)| self.member(index, field));
            let mut definition =
                syntax::Record { members: Some(members.collect()), ..mention(record) };
            if record.is_packed {
                definition.attributes.push(Attribute::Packed);
            }
            self.define(BaseType::Record(definition.into()));
        }
    }

    fn define(&mut self, base: BaseType) {
        let declaration = Declaration { specifiers: base.into(), declarators: Vec::new() };
        self.program.items.push(Item::Declaration(declaration));
    }

    fn member(&mut self, index: usize, field: &Field) -> syntax::Member {
        let mut declarator = Declarator::new(field_name(index), Vec::new());
        let base = self.derive(field.ty, &mut declarator);
        let width = field.width.map(|width| Expr::int(width.into()));
        syntax::Member::Fields(base.into(), vec![syntax::Field { declarator, width }])
    }
}
