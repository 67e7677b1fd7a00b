//! Expressions and their operators.

use super::*;

/// An expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// Its operator, or its only token.
    pub loc: Loc,
    /// What it is.
    pub kind: ExprKind,
}

/// The forms of expression.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// `x`; also an enumerator, `__func__`, or the name of a builtin that takes no type.
    Name(Name),
    /// `1u`
    Int(IntLiteral),
    /// `1.5f`
    Float(FloatLiteral),
    /// `'a'`
    Char(CharLiteral),
    /// `"text"`
    String(StringLiteral),
    /// `-a`, `*a`, `a++`
    Unary(UnaryOp, Box<Expr>),
    /// `a + b`, `a && b`, `a, b`
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `a = b`, or with an operator `a += b`
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    /// `a ? b : c`
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `(T)a`
    Cast(Box<TypeName>, Box<Expr>),
    /// `f(a, b)`
    Call(Box<Expr>, Vec<Expr>),
    /// `a[b]`
    Index(Box<Expr>, Box<Expr>),
    /// `a.m`
    Member(Box<Expr>, Name),
    /// `a->m`
    Arrow(Box<Expr>, Name),
    /// `sizeof a`, `sizeof(T)`
    SizeOf(TypeOrExpr),
    /// `_Alignof(T)`, `__alignof__(a)`
    AlignOf(TypeOrExpr),
    /// `(T){a, b}`
    CompoundLiteral(Box<TypeName>, Vec<InitItem>),
    /// `_Generic(a, T: b, default: c)`
    Generic(Box<Expr>, Vec<Association>),
    /// `({ ...; a; })`
    Statements(Vec<Stmt>),
    /// `__builtin_va_arg(a, T)`
    VaArg(Box<Expr>, Box<TypeName>),
    /// `__builtin_offsetof(T, m.n[1])`; the first designator is a field, and none is a range.
    OffsetOf(Box<TypeName>, Vec<Designator>),
    /// `__builtin_types_compatible_p(T, U)`
    TypesCompatible(Box<TypeName>, Box<TypeName>),
}

/// The operand of `sizeof`, `_Alignof`, `_Alignas` or `typeof`.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeOrExpr {
    /// A type in parentheses.
    Type(Box<TypeName>),
    /// An expression.
    Expr(Box<Expr>),
}

/// One arm of `_Generic`.
#[derive(Clone, Debug, PartialEq)]
pub struct Association {
    /// The type to match; none for `default`.
    pub ty: Option<TypeName>,
    /// The result.
    pub value: Expr,
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `+a`
    Plus,
    /// `-a`
    Neg,
    /// `~a`
    BitNot,
    /// `!a`
    Not,
    /// `*a`
    Deref,
    /// `&a`
    AddressOf,
    /// `++a`
    PreIncrement,
    /// `--a`
    PreDecrement,
    /// `a++`
    PostIncrement,
    /// `a--`
    PostDecrement,
}

impl UnaryOp {
    /// The operator as C spells it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Neg => "-",
            Self::BitNot => "~",
            Self::Not => "!",
            Self::Deref => "*",
            Self::AddressOf => "&",
            Self::PreIncrement | Self::PostIncrement => "++",
            Self::PreDecrement | Self::PostDecrement => "--",
        }
    }

    /// Whether it follows its operand.
    pub fn is_postfix(self) -> bool {
        matches!(self, Self::PostIncrement | Self::PostDecrement)
    }
}

/// How tightly an expression holds together, loosest first (C11 6.5).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    Comma,
    Assignment,
    Conditional,
    LogicalOr,
    LogicalAnd,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relational,
    Shift,
    Additive,
    Multiplicative,
    Cast,
    Unary,
    Postfix,
}

impl Precedence {
    /// The next level up from that of a binary operator.
    pub(crate) fn tighter(self) -> Precedence {
        use Precedence::*;
        match self {
            Comma => Assignment,
            Assignment => Conditional,
            Conditional => LogicalOr,
            LogicalOr => LogicalAnd,
            LogicalAnd => BitOr,
            BitOr => BitXor,
            BitXor => BitAnd,
            BitAnd => Equality,
            Equality => Relational,
            Relational => Shift,
            Shift => Additive,
            Additive => Multiplicative,
            Multiplicative => Cast,
            Cast => Unary,
            Unary | Postfix => Postfix,
        }
    }
}

macro_rules! binary_operators {
    ($($name:ident $symbol:literal $precedence:ident,)*) => {
        /// An operator with two operands.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum BinaryOp {
            $(#[doc = concat!("`a ", $symbol, " b`")] $name,)*
        }

        impl BinaryOp {
            /// The operator as C spells it.
            pub fn symbol(self) -> &'static str {
                match self { $(Self::$name => $symbol,)* }
            }

            pub(crate) fn precedence(self) -> Precedence {
                match self { $(Self::$name => Precedence::$precedence,)* }
            }
        }
    };
}

binary_operators! {
    Mul "*" Multiplicative,
    Div "/" Multiplicative,
    Rem "%" Multiplicative,
    Add "+" Additive,
    Sub "-" Additive,
    Shl "<<" Shift,
    Shr ">>" Shift,
    Lt "<" Relational,
    Gt ">" Relational,
    Le "<=" Relational,
    Ge ">=" Relational,
    Eq "==" Equality,
    Ne "!=" Equality,
    BitAnd "&" BitAnd,
    BitXor "^" BitXor,
    BitOr "|" BitOr,
    LogicalAnd "&&" LogicalAnd,
    LogicalOr "||" LogicalOr,
    Comma "," Comma,
}

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Expr {
        Expr { loc: Loc::NONE, kind }
    }
}

impl Expr {
    /// `name`
    pub fn name(name: impl Into<Name>) -> Expr {
        ExprKind::Name(name.into()).into()
    }

    /// A decimal constant without a suffix, negated if need be: an `int` if it fits, else a `long`.
    pub fn int(value: i64) -> Expr {
        if value == i64::MIN || value == i64::from(i32::MIN) {
            // Its magnitude does not fit its type.
            return Expr::binary(BinaryOp::Sub, Expr::int(value + 1), Expr::int(1));
        }
        let literal = IntLiteral {
            value: value.unsigned_abs(),
            decimal: true,
            unsigned: false,
            length: IntLength::Int,
        };
        let magnitude = ExprKind::Int(literal).into();
        if value < 0 { Expr::unary(UnaryOp::Neg, magnitude) } else { magnitude }
    }

    /// `"text"`
    pub fn string(text: impl AsRef<[u8]>) -> Expr {
        let units = text.as_ref().iter().map(|&byte| byte.into()).collect();
        ExprKind::String(StringLiteral { units, encoding: Encoding::Narrow }).into()
    }

    /// `op operand`, or `operand op`
    pub fn unary(op: UnaryOp, operand: Expr) -> Expr {
        ExprKind::Unary(op, operand.into()).into()
    }

    /// `left op right`
    pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
        ExprKind::Binary(op, left.into(), right.into()).into()
    }

    /// `target = value`, or `target op= value`
    pub fn assign(op: Option<BinaryOp>, target: Expr, value: Expr) -> Expr {
        ExprKind::Assign(op, target.into(), value.into()).into()
    }

    /// `condition ? then : otherwise`
    pub fn conditional(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        ExprKind::Conditional(condition.into(), then.into(), otherwise.into()).into()
    }

    /// `(ty)operand`
    pub fn cast(ty: impl Into<TypeName>, operand: Expr) -> Expr {
        ExprKind::Cast(Box::new(ty.into()), operand.into()).into()
    }

    /// `self(arguments)`
    pub fn call(self, arguments: Vec<Expr>) -> Expr {
        ExprKind::Call(self.into(), arguments).into()
    }

    /// `self[index]`
    pub fn index(self, index: Expr) -> Expr {
        ExprKind::Index(self.into(), index.into()).into()
    }

    /// `self.field`
    pub fn member(self, field: impl Into<Name>) -> Expr {
        ExprKind::Member(self.into(), field.into()).into()
    }

    /// `self->field`
    pub fn arrow(self, field: impl Into<Name>) -> Expr {
        ExprKind::Arrow(self.into(), field.into()).into()
    }
}
