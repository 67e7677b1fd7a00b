//! Declarations: specifiers, declarators, records, enumerations and initialisers.

use super::*;

/// `static int x = 1, *p;`
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    /// What the declarators share.
    pub specifiers: Specifiers,
    /// What is declared; empty in `struct s { int m; };`.
    pub declarators: Vec<InitDeclarator>,
}

/// `x = 1`
#[derive(Clone, Debug, PartialEq)]
pub struct InitDeclarator {
    /// It always has a name.
    pub declarator: Declarator,
    /// What follows the `=`.
    pub initializer: Option<Initializer>,
}

/// The definition of a function.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// The storage class and the base of the result type.
    pub specifiers: Specifiers,
    /// It has a name, and its first derivation is [`Derivation::Function`].
    pub declarator: Declarator,
    /// The `int a;` of `f(a) int a; { ... }`.
    pub old_style_declarations: Vec<Declaration>,
    /// The statements between the braces.
    pub body: Vec<Stmt>,
}

/// `_Static_assert(condition, message);`
#[derive(Clone, Debug, PartialEq)]
pub struct StaticAssert {
    /// What must hold.
    pub condition: Expr,
    /// What to say if it does not.
    pub message: StringLiteral,
}

/// All that comes before the declarators, whatever order it was written in.
#[derive(Clone, Debug, PartialEq)]
pub struct Specifiers {
    /// The first token.
    pub loc: Loc,
    /// The storage class.
    pub storage: Option<Storage>,
    /// The qualifiers of the base type.
    pub qualifiers: Qualifiers,
    /// `inline`. `_Noreturn` is accepted and dropped.
    pub inline: bool,
    /// Attributes of each thing declared.
    pub attributes: Vec<Attribute>,
    /// The type that the declarators derive from.
    pub base: BaseType,
}

/// A storage class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// `typedef`
    Typedef,
    /// `extern`
    Extern,
    /// `static`
    Static,
    /// `auto`
    Auto,
    /// `register`
    Register,
}

/// A set of type qualifiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    /// `const`
    pub is_const: bool,
    /// `volatile`
    pub is_volatile: bool,
    /// `restrict`
    pub is_restrict: bool,
}

/// An attribute that means something. The parser drops harmless others and refuses the rest.
#[derive(Clone, Debug, PartialEq)]
pub enum Attribute {
    /// `__attribute__((noinline))`
    NoInline,
    /// `__attribute__((packed))`
    Packed,
    /// `__attribute__((aligned(8)))`; without a number, the largest useful alignment.
    Aligned(Option<Expr>),
    /// `_Alignas(8)`, `_Alignas(long)`; only among specifiers.
    AlignAs(TypeOrExpr),
}

/// The type that the specifiers name. Implicit `int` is [`BaseType::Int`].
#[derive(Clone, Debug, PartialEq)]
pub enum BaseType {
    /// `void`
    Void,
    /// `_Bool`
    Bool,
    /// `char`
    Char,
    /// `signed char`
    SignedChar,
    /// `unsigned char`
    UnsignedChar,
    /// `short`
    Short,
    /// `unsigned short`
    UnsignedShort,
    /// `int`
    Int,
    /// `unsigned`
    UnsignedInt,
    /// `long`
    Long,
    /// `unsigned long`
    UnsignedLong,
    /// `long long`
    LongLong,
    /// `unsigned long long`
    UnsignedLongLong,
    /// `float`
    Float,
    /// `double`
    Double,
    /// `long double`
    LongDouble,
    /// `__builtin_va_list`
    VaList,
    /// A name that `typedef` declared.
    Typedef(Name),
    /// `struct s`, `union { ... }`
    Record(Box<Record>),
    /// `enum e`, `enum { ... }`
    Enum(Box<Enum>),
    /// `typeof(a)`, `typeof(T)`
    TypeOf(TypeOrExpr),
}

/// Whether the members of a record follow or overlap each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// `struct`
    Struct,
    /// `union`
    Union,
}

/// The mention or the definition of a structure or union.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// `struct` or `union`.
    pub kind: RecordKind,
    /// The name after the keyword.
    pub tag: Option<Name>,
    /// What stands between the braces, if this is a definition.
    pub members: Option<Vec<Member>>,
    /// Attributes of the type: those after the keyword or the closing brace.
    pub attributes: Vec<Attribute>,
    /// The greatest alignment that `#pragma pack` allows the members of this definition.
    pub pack: Option<u8>,
}

/// One declaration in a record.
#[derive(Clone, Debug, PartialEq)]
pub enum Member {
    /// `int a, b : 3;`, or with no fields an anonymous structure or union.
    Fields(Specifiers, Vec<Field>),
    /// `_Static_assert(1, "");`
    StaticAssert(StaticAssert),
}

/// `b : 3`
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Only a bit-field may lack a name.
    pub declarator: Declarator,
    /// The width of a bit-field.
    pub width: Option<Expr>,
}

/// The mention or the definition of an enumeration.
#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    /// The name after the keyword.
    pub tag: Option<Name>,
    /// What stands between the braces, if this is a definition.
    pub enumerators: Option<Vec<Enumerator>>,
    /// Attributes of the type.
    pub attributes: Vec<Attribute>,
}

/// `RED = 1`
#[derive(Clone, Debug, PartialEq)]
pub struct Enumerator {
    /// The place of the name.
    pub loc: Loc,
    /// The constant that it declares.
    pub name: Name,
    /// What follows the `=`.
    pub value: Option<Expr>,
}

/// A name, and how its type derives from the base type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declarator {
    /// The place of the name, or where it would stand.
    pub loc: Loc,
    /// None in a type name, an unnamed parameter or an unnamed bit-field.
    pub name: Option<Name>,
    /// In the order that one reads them aloud: `*a[3]` is an array, of pointers.
    pub derivations: Vec<Derivation>,
    /// Attributes of this name alone.
    pub attributes: Vec<Attribute>,
}

/// One step from a type to another.
#[derive(Clone, Debug, PartialEq)]
pub enum Derivation {
    /// `* const`
    Pointer(Qualifiers),
    /// `[3]`. Only a parameter has qualifiers here; its `static` is dropped, and `[*]` is `[]`.
    Array(Option<Expr>, Qualifiers),
    /// `(int a)`
    Function(Parameters),
}

/// What stands between the parentheses of a function declarator.
#[derive(Clone, Debug, PartialEq)]
pub enum Parameters {
    /// `(int a, ...)`; `(void)` is an empty list.
    Prototype {
        /// The named parameters.
        list: Vec<TypeName>,
        /// Whether `...` follows.
        variadic: bool,
    },
    /// `()`, or the `(a, b)` of an old-style definition.
    Names(Vec<Name>),
}

/// Specifiers with one declarator: a type, or a parameter, which may have a name.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeName {
    /// The base type.
    pub specifiers: Specifiers,
    /// What derives from it.
    pub declarator: Declarator,
}

/// The first value of an object.
#[derive(Clone, Debug, PartialEq)]
pub enum Initializer {
    /// `1`
    Expr(Expr),
    /// `{1, .m = 2}`
    List(Vec<InitItem>),
}

/// `.m[1] = 2`
#[derive(Clone, Debug, PartialEq)]
pub struct InitItem {
    /// Its first token.
    pub loc: Loc,
    /// Which part it is for; empty for the next one.
    pub designators: Vec<Designator>,
    /// The value of that part.
    pub value: Initializer,
}

/// One step into an aggregate.
#[derive(Clone, Debug, PartialEq)]
pub enum Designator {
    /// `.m`
    Field(Name),
    /// `[1]`
    Index(Expr),
    /// `[1 ... 3]`
    Range(Expr, Expr),
}

impl From<BaseType> for Specifiers {
    fn from(base: BaseType) -> Specifiers {
        let qualifiers = Qualifiers::default();
        Specifiers {
            loc: Loc::NONE,
            storage: None,
            qualifiers,
            inline: false,
            attributes: Vec::new(),
            base,
        }
    }
}

impl From<BaseType> for TypeName {
    fn from(base: BaseType) -> TypeName {
        TypeName { specifiers: base.into(), declarator: Declarator::default() }
    }
}

impl From<Initializer> for InitItem {
    fn from(value: Initializer) -> InitItem {
        InitItem { loc: Loc::NONE, designators: Vec::new(), value }
    }
}

impl Declarator {
    /// `name` with its derivations.
    pub fn new(name: impl Into<Name>, derivations: Vec<Derivation>) -> Declarator {
        Declarator { name: Some(name.into()), derivations, ..Declarator::default() }
    }

    /// The parameters, if this declares a function.
    pub fn parameters(&self) -> Option<&Parameters> {
        match self.derivations.first()? {
            Derivation::Function(parameters) => Some(parameters),
            _ => None,
        }
    }
}

impl Declaration {
    /// The declaration of one name.
    pub fn single(
        specifiers: impl Into<Specifiers>,
        declarator: Declarator,
        initializer: Option<Initializer>,
    ) -> Declaration {
        Declaration {
            specifiers: specifiers.into(),
            declarators: vec![InitDeclarator { declarator, initializer }],
        }
    }
}
