//! Spells expressions and initialisers.

use phasefuzz_front::syntax::{self, Association, CharLiteral, Designator, Encoding, Expr};
use phasefuzz_front::syntax::{ExprKind, FloatLiteral, InitItem, Initializer, IntLength};
use phasefuzz_front::syntax::{IntLiteral, Name, Precision, TypeOrExpr};
use phasefuzz_front::typed::{BinaryOp, CompareOp, LogicalOp, UnaryOp};
use phasefuzz_front::types::IntType;
use phasefuzz_reference::Number;

use super::Emitter;
use super::types::field_name;
use crate::Feature;
use crate::model::*;

/// Constants from here up are easier to read in hexadecimal.
const HEX_FROM: u64 = 0x7f00;

fn arithmetic(op: BinaryOp) -> syntax::BinaryOp {
    match op {
        BinaryOp::Add => syntax::BinaryOp::Add,
        BinaryOp::Sub => syntax::BinaryOp::Sub,
        BinaryOp::Mul => syntax::BinaryOp::Mul,
        BinaryOp::Div => syntax::BinaryOp::Div,
        BinaryOp::Rem => syntax::BinaryOp::Rem,
        BinaryOp::And => syntax::BinaryOp::BitAnd,
        BinaryOp::Or => syntax::BinaryOp::BitOr,
        BinaryOp::Xor => syntax::BinaryOp::BitXor,
        BinaryOp::Shl => syntax::BinaryOp::Shl,
        BinaryOp::Shr => syntax::BinaryOp::Shr,
    }
}

/// The operator for `op`, with its operands exchanged if `mirrored`.
fn relation(op: CompareOp, mirrored: bool) -> syntax::BinaryOp {
    match (op, mirrored) {
        (CompareOp::Eq, _) => syntax::BinaryOp::Eq,
        (CompareOp::Ne, _) => syntax::BinaryOp::Ne,
        (CompareOp::Lt, false) | (CompareOp::Gt, true) => syntax::BinaryOp::Lt,
        (CompareOp::Le, false) | (CompareOp::Ge, true) => syntax::BinaryOp::Le,
        (CompareOp::Gt, false) | (CompareOp::Lt, true) => syntax::BinaryOp::Gt,
        (CompareOp::Ge, false) | (CompareOp::Le, true) => syntax::BinaryOp::Ge,
    }
}

/// The comparison of integers that holds when `op` does not.
fn inverse(op: CompareOp) -> CompareOp {
    match op {
        CompareOp::Eq => CompareOp::Ne,
        CompareOp::Ne => CompareOp::Eq,
        CompareOp::Lt => CompareOp::Ge,
        CompareOp::Le => CompareOp::Gt,
        CompareOp::Gt => CompareOp::Le,
        CompareOp::Ge => CompareOp::Lt,
    }
}

/// A function's name, and the header that declares it.
fn library_name(function: Library) -> (&'static str, Option<&'static str>) {
    match function {
        Library::Memcpy => ("memcpy", Some("string.h")),
        Library::Memmove => ("memmove", Some("string.h")),
        Library::Memset => ("memset", Some("string.h")),
        Library::Strlen => ("strlen", Some("string.h")),
        Library::Abs => ("abs", Some("stdlib.h")),
        Library::Labs => ("labs", Some("stdlib.h")),
        Library::Free => ("free", Some("stdlib.h")),
        Library::Fabs => ("fabs", Some("math.h")),
        Library::Fabsf => ("fabsf", Some("math.h")),
        Library::Sqrt => ("sqrt", Some("math.h")),
        Library::Sqrtf => ("sqrtf", Some("math.h")),
        Library::Expect => ("__builtin_expect", None),
        Library::Popcount => ("__builtin_popcount", None),
        Library::LeadingZeros => ("__builtin_clz", None),
        Library::SwapBytes => ("__builtin_bswap32", None),
    }
}

fn negative_if(is_negative: bool, magnitude: Expr) -> Expr {
    if is_negative { Expr::unary(syntax::UnaryOp::Neg, magnitude) } else { magnitude }
}

fn floating(value: f64, precision: Precision) -> Expr {
    let literal = |value| Expr::from(ExprKind::Float(FloatLiteral { value, precision }));
    if value.is_finite() {
        return negative_if(value.is_sign_negative(), literal(value.abs()));
    }
    let dividend = if value.is_nan() { literal(0.0) } else { floating(value.signum(), precision) };
    Expr::binary(syntax::BinaryOp::Div, dividend, literal(0.0))
}

impl Emitter<'_> {
    pub(super) fn expr(&mut self, id: ExprId) -> Expr {
        let Node { ty, kind } = self.exprs[id];
        match kind {
            Kind::Constant(value) => self.constant(value),
            Kind::Named(value, spelling) => self.named_constant(value, spelling),
            Kind::Null => Expr::int(0),
            Kind::Function(function) => Expr::name(self.chapter.functions[function].name.clone()),
            Kind::Var(variable) => match &self.chapter.variables[variable] {
                Variable { style: Style::Literal, name, .. } => Expr::string(name.as_bytes()),
                variable => Expr::name(variable.name.clone()),
            },
            Kind::Field(base, index) => match self.exprs[base].kind {
                Kind::Deref(pointer) => self.expr(pointer).arrow(field_name(index.into())),
                _ => self.expr(base).member(field_name(index.into())),
            },
            Kind::Element(base, index) => self.expr(base).index(self.expr(index)),
            Kind::Deref(pointer) => self.unary(syntax::UnaryOp::Deref, pointer),
            Kind::AddressOf(place) => match self.exprs[place].kind {
                Kind::Deref(pointer) => self.expr(pointer),
                _ => self.unary(syntax::UnaryOp::AddressOf, place),
            },
            Kind::Decay(array) => self.expr(array),
            Kind::Unary(UnaryOp::Negate, operand) => self.unary(syntax::UnaryOp::Neg, operand),
            Kind::Unary(UnaryOp::Complement, operand) => {
                self.unary(syntax::UnaryOp::BitNot, operand)
            }
            Kind::Unary(UnaryOp::Not, operand) => self.unary(syntax::UnaryOp::Not, operand),
            Kind::Binary(operation) => self.operation(&operation),
            Kind::Compare(comparison) => self.comparison(&comparison),
            Kind::Logical(LogicalOp::And, a, b) => self.binary(syntax::BinaryOp::LogicalAnd, a, b),
            Kind::Logical(LogicalOp::Or, a, b) => self.binary(syntax::BinaryOp::LogicalOr, a, b),
            Kind::Comma(first, second) => self.binary(syntax::BinaryOp::Comma, first, second),
            Kind::Conditional(condition, then, otherwise) => {
                Expr::conditional(self.expr(condition), self.expr(then), self.expr(otherwise))
            }
            Kind::Steered { condition, negated: true, .. } => self.negated(condition),
            Kind::Steered { condition, .. } => self.expr(condition),
            Kind::Cast { operand, spelled: true } => {
                Expr::cast(self.type_name(ty), self.expr(operand))
            }
            Kind::Cast { operand, .. } => self.expr(operand),
            Kind::Assign(target, value) => Expr::assign(None, self.expr(target), self.expr(value)),
            Kind::Update(operation, form) => self.update(&operation, form),
            Kind::Call(callee, args) => self.expr(callee).call(self.arguments(args)),
            Kind::Library(function, args) => {
                let (name, header) = library_name(function);
                self.program.headers.extend(header);
                Expr::name(Name::new_static(name)).call(self.arguments(args))
            }
            Kind::Aggregate { items, designated } => {
                let items = self.initializer_list(ty, items, designated);
                ExprKind::CompoundLiteral(self.type_name(ty).into(), items).into()
            }
            Kind::Let(variable, result) => {
                let statements =
                    vec![self.declaration(&[variable]).into(), self.expr(result).into()];
                ExprKind::Statements(statements).into()
            }
            Kind::Generic { control, chosen, other } => {
                let ty = Some(self.type_name(self.exprs[control].ty));
                let chosen = Association { ty, value: self.expr(chosen) };
                let other = Association { ty: None, value: self.expr(other) };
                ExprKind::Generic(self.expr(control).into(), vec![chosen, other]).into()
            }
            Kind::Allocate { storage, zeroed } => self.allocation(storage, zeroed),
        }
    }

    /// A condition that holds when `condition` does not.
    pub(super) fn negated(&mut self, condition: ExprId) -> Expr {
        let is_floating = |id: ExprId| self.exprs[id].ty.is_floating();
        match self.exprs[condition].kind {
            Kind::Unary(UnaryOp::Not, operand) => self.expr(operand),
            Kind::Compare(comparison)
                if !is_floating(comparison.subject) && !is_floating(comparison.bound) =>
            {
                self.comparison(&Comparison { op: inverse(comparison.op), ..comparison })
            }
            _ => self.unary(syntax::UnaryOp::Not, condition),
        }
    }

    fn unary(&mut self, op: syntax::UnaryOp, operand: ExprId) -> Expr {
        Expr::unary(op, self.expr(operand))
    }

    fn binary(&mut self, op: syntax::BinaryOp, left: ExprId, right: ExprId) -> Expr {
        Expr::binary(op, self.expr(left), self.expr(right))
    }

    fn arguments(&mut self, args: ExprList) -> Vec<Expr> {
        self.exprs.list(args).iter().map(|&arg| self.expr(arg)).collect()
    }

    fn comparison(&mut self, comparison: &Comparison) -> Expr {
        let &Comparison { op, subject, bound, mirrored, .. } = comparison;
        let (left, right) = if mirrored { (bound, subject) } else { (subject, bound) };
        self.binary(relation(op, mirrored), left, right)
    }

    /// `operand` in the unsigned type in which a wrapping `operation` is done.
    fn unsigned(&mut self, operation: &Operation, operand: ExprId) -> Expr {
        let signed = self.exprs.computation_type(operation).integer().expect("only integers wrap");
        match self.exprs[operand].kind {
            Kind::Constant(Number::Int(_, bits)) if bits >= 0 => {
                self.constant(Number::Int(signed.to_unsigned(), bits))
            }
            Kind::Binary(inner) if inner.wraps && self.exprs[operand].ty == signed.into() => {
                self.wrapping(&inner)
            }
            _ => Expr::cast(self.type_name(signed.to_unsigned().into()), self.expr(operand)),
        }
    }

    /// An operation done in its unsigned type.
    fn wrapping(&mut self, operation: &Operation) -> Expr {
        let &Operation { op, left, right, .. } = operation;
        if op != BinaryOp::Shl && self.exprs.is_constant(right) {
            return Expr::binary(arithmetic(op), self.expr(left), self.unsigned(operation, right));
        }
        Expr::binary(arithmetic(op), self.unsigned(operation, left), self.expr(right))
    }

    fn operation(&mut self, operation: &Operation) -> Expr {
        let &Operation { op, left, right, wraps, .. } = operation;
        if wraps {
            let ty = self.type_name(self.exprs.computation_type(operation));
            return Expr::cast(ty, self.wrapping(operation));
        }
        // `a + 5` reads better than `a - -5`.
        if let (BinaryOp::Sub, Kind::Constant(value @ Number::Int(ty, ..0))) =
            (op, self.exprs[right].kind)
            && let (true, Ok(negated)) = (ty.is_signed(), value.unary(UnaryOp::Negate))
        {
            return Expr::binary(syntax::BinaryOp::Add, self.expr(left), self.constant(negated));
        }
        self.binary(arithmetic(op), left, right)
    }

    fn update(&mut self, operation: &Operation, form: UpdateForm) -> Expr {
        use syntax::UnaryOp::{PostDecrement, PostIncrement, PreDecrement, PreIncrement};
        let target = self.expr(operation.left);
        let op = Some(arithmetic(operation.op));
        match (form, operation.op) {
            (UpdateForm::Expanded, _) => Expr::assign(None, target, self.operation(operation)),
            (UpdateForm::Compound, _) if operation.wraps => {
                Expr::assign(op, target, self.unsigned(operation, operation.right))
            }
            (UpdateForm::Compound, _) => Expr::assign(op, target, self.expr(operation.right)),
            (UpdateForm::Prefix, BinaryOp::Add) => Expr::unary(PreIncrement, target),
            (UpdateForm::Prefix, _) => Expr::unary(PreDecrement, target),
            (UpdateForm::Postfix, BinaryOp::Add) => Expr::unary(PostIncrement, target),
            (UpdateForm::Postfix, _) => Expr::unary(PostDecrement, target),
        }
    }

    fn size_of(&mut self, ty: Type) -> Expr {
        ExprKind::SizeOf(TypeOrExpr::Type(self.type_name(ty).into())).into()
    }

    fn allocation(&mut self, storage: VarId, zeroed: bool) -> Expr {
        self.program.headers.insert("stdlib.h");
        let array = self.chapter.variables[storage].ty;
        let (element, length) = self.chapter.types.elements(array).expect("storage is an array");
        let (count, size) = (Expr::int(length.into()), self.size_of(element));
        match (zeroed, length) {
            (true, _) => Expr::name("calloc").call(vec![count, size]),
            (false, 1) => Expr::name("malloc").call(vec![size]),
            _ => Expr::name("malloc").call(vec![Expr::binary(syntax::BinaryOp::Mul, count, size)]),
        }
    }

    fn named_constant(&mut self, value: Number, spelling: Spelling) -> Expr {
        match spelling {
            Spelling::Character => {
                let value = value.integer().unwrap_or_default() as u32;
                ExprKind::Char(CharLiteral { value, encoding: Encoding::Narrow }).into()
            }
            Spelling::Enumerator(index) => {
                Expr::name(self.chapter.enumerators[usize::from(index)].0.clone())
            }
            Spelling::SizeOf(ty) => self.size_of(self.chapter.types.get(ty)),
        }
    }

    fn constant(&self, value: Number) -> Expr {
        let (ty, bits) = match value {
            Number::Int(ty, bits) => (ty, bits),
            Number::Float(value) => return floating(value.into(), Precision::Float),
            Number::Double(value) => return floating(value, Precision::Double),
        };
        let is_negative = ty.is_signed() && bits < 0;
        if is_negative && i128::from(bits) == ty.min_value() {
            // Its magnitude does not fit its type.
            let next = self.constant(Number::Int(ty, bits + 1));
            return Expr::binary(syntax::BinaryOp::Sub, next, Expr::int(1));
        }
        let value = if is_negative { bits.unsigned_abs() } else { bits as u64 };
        let length = match ty {
            IntType::Long | IntType::ULong => IntLength::Long,
            IntType::LongLong | IntType::ULongLong => IntLength::LongLong,
            _ => IntLength::Int,
        };
        let decimal = value < HEX_FROM || !self.has(Feature::Hex);
        let literal = IntLiteral { value, decimal, unsigned: !ty.is_signed(), length };
        negative_if(is_negative, ExprKind::Int(literal).into())
    }

    pub(super) fn initializer(&mut self, id: ExprId) -> Initializer {
        match self.exprs[id] {
            Node { ty, kind: Kind::Aggregate { items, designated } } => {
                Initializer::List(self.initializer_list(ty, items, designated))
            }
            _ => Initializer::Expr(self.expr(id)),
        }
    }

    /// A designated list is written backwards, or the designators would decide nothing.
    fn initializer_list(&mut self, ty: Type, items: ExprList, designated: bool) -> Vec<InitItem> {
        let items = self.exprs.list(items).iter();
        if !designated {
            return items.map(|&item| self.initializer(item).into()).collect();
        }
        let item = |(index, &item): (usize, &ExprId)| {
            let designator = match ty {
                Type::Record(_) => Designator::Field(field_name(index)),
                _ => Designator::Index(Expr::int(index as i64)),
            };
            InitItem { designators: vec![designator], ..self.initializer(item).into() }
        };
        items.enumerate().rev().map(item).collect()
    }
}
