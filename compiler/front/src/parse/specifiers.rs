//! Declaration specifiers, with the records and enumerations that they define (C11 6.7.1 to 6.7.5).

use super::declarator::Naming;
use super::{Parser, Result};
use crate::lex::{Kind, Token};
use crate::syntax::*;
use crate::{Diagnostic, Std};

/// The type specifiers seen so far, which may come in any order.
#[derive(Default)]
struct TypeWords {
    /// `int`, `char`, a record, a typedef name and so on: at most one.
    base: Option<BaseType>,
    signed: usize,
    unsigned: usize,
    short: usize,
    long: usize,
}

impl TypeWords {
    fn is_empty(&self) -> bool {
        self.base.is_none() && self.signed + self.unsigned + self.short + self.long == 0
    }

    /// The type that the words name together (C11 6.7.2), if they name one.
    fn combine(self) -> Option<BaseType> {
        use BaseType::*;
        let by_sign = |signed, unsigned| if self.unsigned > 0 { unsigned } else { signed };
        Some(match (self.base.unwrap_or(Int), self.signed + self.unsigned, self.short, self.long) {
            (base, 0, 0, 0) => base,
            (Double, 0, 0, 1) => LongDouble,
            (Char, 1, 0, 0) => by_sign(SignedChar, UnsignedChar),
            (Int, 0 | 1, 1, 0) => by_sign(Short, UnsignedShort),
            (Int, 1, 0, 0) => by_sign(Int, UnsignedInt),
            (Int, 0 | 1, 0, 1) => by_sign(Long, UnsignedLong),
            (Int, 0 | 1, 0, 2) => by_sign(LongLong, UnsignedLongLong),
            _ => return None,
        })
    }
}

fn storage_class(kind: Kind) -> Option<Storage> {
    Some(match kind {
        Kind::Typedef => Storage::Typedef,
        Kind::Extern => Storage::Extern,
        Kind::Static => Storage::Static,
        Kind::Auto => Storage::Auto,
        Kind::Register => Storage::Register,
        _ => return None,
    })
}

fn keyword_type(kind: Kind) -> Option<BaseType> {
    Some(match kind {
        Kind::Void => BaseType::Void,
        Kind::Bool => BaseType::Bool,
        Kind::Char => BaseType::Char,
        Kind::Int => BaseType::Int,
        Kind::Float => BaseType::Float,
        Kind::Double => BaseType::Double,
        Kind::VaList => BaseType::VaList,
        _ => return None,
    })
}

impl Parser {
    pub(super) fn starts_specifiers(&self, token: Token) -> bool {
        use Kind::*;
        match token.kind {
            Name => self.is_typedef[token.symbol],
            Signed | Unsigned | Short | Long | Struct | Union | Enum | Typeof | Int128
            | Complex => true,
            Const | Volatile | Restrict | Atomic | Inline | Noreturn | ThreadLocal | Alignas
            | Attribute => true,
            kind => storage_class(kind).is_some() || keyword_type(kind).is_some(),
        }
    }

    /// specifier-qualifier-list: the specifiers of a member or a type name.
    pub(super) fn type_specifiers(&mut self) -> Result<Specifiers> {
        if !self.starts_specifiers(self.peek()) {
            return Err(self.unknown_type());
        }
        let specifiers = self.declaration_specifiers()?;
        if specifiers.storage.is_some() || specifiers.inline {
            return Err(Diagnostic::new(
                specifiers.loc,
                "a storage class or `inline` cannot stand here",
            ));
        }
        Ok(specifiers)
    }

    /// declaration-specifiers: (storage-class | type-specifier | qualifier | `inline` | alignment)+
    pub(super) fn declaration_specifiers(&mut self) -> Result<Specifiers> {
        let mut specifiers = Specifiers { loc: self.peek().loc, ..BaseType::Int.into() };
        let mut words = TypeWords::default();
        while self.eat_type_word(&mut words)?
            || self.eat_qualifier(&mut specifiers.qualifiers)?
            || self.eat_other_specifier(&mut specifiers)?
        {}
        if words.is_empty() {
            let is_misspelt_type =
                self.at(Kind::Name) && matches!(self.peek_second().kind, Kind::Name | Kind::Star);
            if is_misspelt_type
                || !matches!(self.peek().kind, Kind::Name | Kind::Star | Kind::OpenParen)
            {
                return Err(self.unknown_type());
            }
            if self.std != Std::C89 {
                return Err(
                    self.error("this declaration has no type; implicit `int` needs -std=c89")
                );
            }
        }
        specifiers.base = words.combine().ok_or_else(|| {
            Diagnostic::new(specifiers.loc, "these type specifiers do not go together")
        })?;
        Ok(specifiers)
    }

    /// The error for a next token that should have been a type.
    pub(super) fn unknown_type(&self) -> Diagnostic {
        match self.spelling_as_name(self.peek()) {
            Some(name) => self.error(format!("unknown type `{name}`")),
            None => self.expected("a type"),
        }
    }

    fn eat_type_word(&mut self, words: &mut TypeWords) -> Result<bool> {
        let token = self.peek();
        let count = match token.kind {
            Kind::Signed => &mut words.signed,
            Kind::Unsigned => &mut words.unsigned,
            Kind::Short => &mut words.short,
            Kind::Long => &mut words.long,
            // After another type specifier, a typedef name is the name being declared.
            Kind::Name if !words.is_empty() => return Ok(false),
            _ => {
                let Some(base) = self.base_type()? else { return Ok(false) };
                return match words.base.replace(base) {
                    None => Ok(true),
                    Some(_) => Err(Diagnostic::new(
                        token.loc,
                        "the declaration already has a type; is a `;` missing?",
                    )),
                };
            }
        };
        *count += 1;
        self.advance();
        Ok(true)
    }

    fn base_type(&mut self) -> Result<Option<BaseType>> {
        let token = self.peek();
        Ok(Some(match token.kind {
            Kind::Name if self.is_typedef[token.symbol] => BaseType::Typedef(self.name()?),
            Kind::Struct | Kind::Union => BaseType::Record(self.nested(Self::record)?),
            Kind::Enum => BaseType::Enum(self.nested(Self::enumeration)?),
            Kind::Typeof => {
                self.advance();
                BaseType::TypeOf(self.parenthesized_type_or_expr()?)
            }
            Kind::Complex => return Err(self.unsupported("complex numbers")),
            Kind::Int128 => return Err(self.unsupported("128-bit integers")),
            kind => return Ok(keyword_type(kind).inspect(|_| self.position += 1)),
        }))
    }

    pub(super) fn eat_qualifier(&mut self, qualifiers: &mut Qualifiers) -> Result<bool> {
        match self.peek().kind {
            Kind::Const => qualifiers.is_const = true,
            Kind::Volatile => qualifiers.is_volatile = true,
            Kind::Restrict => qualifiers.is_restrict = true,
            Kind::Atomic => return Err(self.unsupported("atomics")),
            _ => return Ok(false),
        }
        self.advance();
        Ok(true)
    }

    fn eat_other_specifier(&mut self, specifiers: &mut Specifiers) -> Result<bool> {
        match self.peek().kind {
            Kind::Inline => specifiers.inline = true,
            Kind::Noreturn | Kind::Extension => {}
            Kind::ThreadLocal => return Err(self.unsupported("threads")),
            Kind::Attribute => return self.attributes(&mut specifiers.attributes),
            Kind::Alignas => {
                self.advance();
                specifiers.attributes.push(Attribute::AlignAs(self.parenthesized_type_or_expr()?));
                return Ok(true);
            }
            kind => {
                let Some(storage) = storage_class(kind) else { return Ok(false) };
                if specifiers.storage.replace(storage).is_some() {
                    return Err(self.error("the declaration already has a storage class"));
                }
            }
        }
        self.advance();
        Ok(true)
    }

    /// keyword attributes (name | name? body attributes)
    fn tagged<T>(
        &mut self,
        body: fn(&mut Self) -> Result<T>,
    ) -> Result<(Option<Name>, Option<T>, Vec<Attribute>)> {
        self.advance();
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        let tag = if self.at(Kind::OpenBrace) { None } else { Some(self.name()?) };
        if !self.at(Kind::OpenBrace) {
            return Ok((tag, None, attributes));
        }
        let body = body(self)?;
        self.attributes(&mut attributes)?;
        Ok((tag, Some(body), attributes))
    }

    fn record(&mut self) -> Result<Box<Record>> {
        let kind = if self.at(Kind::Struct) { RecordKind::Struct } else { RecordKind::Union };
        let (tag, body, attributes) = self.tagged(Self::members)?;
        let (members, pack) = body.unzip();
        Ok(Box::new(Record { kind, tag, members, attributes, pack: pack.flatten() }))
    }

    /// `{` member* `}`, and the packing at the closing brace, which is where GCC looks.
    fn members(&mut self) -> Result<(Vec<Member>, Option<u8>)> {
        self.advance();
        let mut members = Vec::new();
        while !self.eat(Kind::CloseBrace) {
            if self.at(Kind::StaticAssert) {
                members.push(Member::StaticAssert(self.static_assert()?));
            } else if self.at(Kind::Semicolon) {
                return Err(self.error("stray `;` among the members"));
            } else if !self.eat(Kind::Extension) {
                let specifiers = self.type_specifiers()?;
                let fields = if self.at(Kind::Semicolon) {
                    Vec::new()
                } else {
                    self.comma_separated(Self::field)?
                };
                self.expect(Kind::Semicolon)?;
                members.push(Member::Fields(specifiers, fields));
            }
        }
        let pragmas = &self.input.packing;
        let earlier = &pragmas[..pragmas.partition_point(|&(at, _)| at < self.position)];
        Ok((members, earlier.last().and_then(|&(_, limit)| limit)))
    }

    /// declarator | declarator? `:` constant-expression
    fn field(&mut self) -> Result<Field> {
        let mut declarator = self.declarator(if self.at(Kind::Colon) {
            Naming::Optional
        } else {
            Naming::Required
        })?;
        let width = if self.eat(Kind::Colon) { Some(self.constant_expression()?) } else { None };
        self.attributes(&mut declarator.attributes)?;
        Ok(Field { declarator, width })
    }

    fn enumeration(&mut self) -> Result<Box<Enum>> {
        let (tag, enumerators, attributes) = self.tagged(|this| {
            if this.peek_second().kind == Kind::CloseBrace {
                return Err(this.error("an enumeration needs at least one constant"));
            }
            this.braced_list(Self::enumerator)
        })?;
        Ok(Box::new(Enum { tag, enumerators, attributes }))
    }

    /// name (`=` constant-expression)?
    fn enumerator(&mut self) -> Result<Enumerator> {
        let (loc, name) = (self.peek().loc, self.name()?);
        self.skip_attributes()?;
        let value = if self.eat(Kind::Assign) { Some(self.constant_expression()?) } else { None };
        self.declare(&name, false);
        Ok(Enumerator { loc, name, value })
    }
}
