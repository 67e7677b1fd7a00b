//! Constant expressions (C11 6.6), evaluated on the typed tree.
//!
//! Like GCC and Clang, this folds more than C asks for, such as `&((T *)0)->m`, and lets signed
//! arithmetic wrap. Division by zero, a bad shift count and an out-of-range float are errors.

use std::cmp::Ordering;

use super::{Checker, Result, error};
use crate::typed::{
    BinaryOp, CompareOp, Expr, ExprKind, LogicalOp, Place, PlaceKind, Symbol, UnaryOp,
};
use crate::types::{IntType, Scalar};
use crate::{Loc, syntax};

/// The value of a constant expression.
#[derive(Clone, Copy)]
pub enum Constant {
    /// An integer, or a pointer made from one.
    Int(i128),
    Float(f64),
    /// So many bytes from a symbol, as a pointer or a 64-bit integer.
    Address(Symbol, i64),
}

/// Why an expression has no constant value.
pub enum Failure {
    NotConstant(Loc),
    Undefined(Loc, &'static str),
}

pub type Folded = std::result::Result<Constant, Failure>;

impl Constant {
    fn is_true(self) -> bool {
        match self {
            Self::Int(value) => value != 0,
            Self::Float(value) => value != 0.0,
            Self::Address(..) => true,
        }
    }

    fn moved(self, bytes: i128, loc: Loc) -> Folded {
        match self {
            Self::Int(value) => Ok(Self::Int(wrap(value.wrapping_add(bytes), IntType::ULong))),
            Self::Address(symbol, offset) => {
                Ok(Self::Address(symbol, offset.wrapping_add(bytes as i64)))
            }
            Self::Float(_) => Err(Failure::NotConstant(loc)),
        }
    }
}

/// `value` converted to an integer type.
pub fn wrap(value: i128, int: IntType) -> i128 {
    match int {
        IntType::Bool => (value != 0).into(),
        _ => keep_bits(value, int.width(), int.is_signed()),
    }
}

pub fn keep_bits(value: i128, width: u32, signed: bool) -> i128 {
    let unused = i128::BITS - width;
    if signed { value << unused >> unused } else { ((value as u128) << unused >> unused) as i128 }
}

impl<'a> Checker<'a> {
    pub(super) fn constant_integer(&mut self, expr: &'a syntax::Expr, what: &str) -> Result<i128> {
        let outer = std::mem::take(&mut self.context.static_initializer);
        let value = self.integer(expr, what)?;
        let folded = self.fold_integer(&value)?;
        self.context.static_initializer = outer;
        folded.map_or_else(|| error(expr.loc, format!("{what} must be a constant")), Ok)
    }

    /// The value of an integer constant expression; none for any other expression.
    pub(super) fn fold_integer(&self, expr: &Expr) -> Result<Option<i128>> {
        if self.types.int(expr.ty).is_none() {
            return Ok(None);
        }
        match self.fold(expr) {
            Ok(Constant::Int(value)) => Ok(Some(value)),
            Ok(_) | Err(Failure::NotConstant(_)) => Ok(None),
            Err(Failure::Undefined(loc, why)) => error(loc, why),
        }
    }

    pub(super) fn is_constant_number(&self, expr: &Expr) -> bool {
        matches!(self.fold(expr), Ok(Constant::Int(_) | Constant::Float(_)))
    }

    pub(super) fn fold(&self, expr: &Expr) -> Folded {
        let (loc, not_constant) = (expr.loc, Err(Failure::NotConstant(expr.loc)));
        let Some(scalar) = self.types.scalar(expr.ty) else { return not_constant };
        let truth = |holds: bool| Constant::Int(holds.into());
        let exact = match &expr.kind {
            ExprKind::Int(value) => Constant::Int((*value).into()),
            ExprKind::Float(value) => Constant::Float(*value),
            ExprKind::Function(function) => Constant::Address(Symbol::Function(*function), 0),
            ExprKind::AddressOf(place) | ExprKind::Decay(place) => self.fold_address(place)?,
            ExprKind::Load(place) if self.context.static_initializer => {
                self.fold_load(place, scalar)?
            }
            ExprKind::Convert { operand, .. } => self.fold(operand)?,
            ExprKind::Unary(op, operand) => match (op, self.fold(operand)?) {
                (UnaryOp::Not, value) => truth(!value.is_true()),
                (UnaryOp::Negate, Constant::Int(value)) => Constant::Int(-value),
                (UnaryOp::Negate, Constant::Float(value)) => Constant::Float(-value),
                (UnaryOp::Complement, Constant::Int(value)) => Constant::Int(!value),
                _ => return not_constant,
            },
            ExprKind::Binary(op, left, right) => {
                arithmetic(*op, self.fold(left)?, self.fold(right)?, scalar, loc)?
            }
            ExprKind::Compare(op, left, right) => {
                match compare(*op, self.fold(left)?, self.fold(right)?) {
                    Some(holds) => truth(holds),
                    None => return not_constant,
                }
            }
            ExprKind::Logical(op, left, right) => {
                let left = self.fold(left)?.is_true();
                truth(if left == (*op == LogicalOp::Or) {
                    left
                } else {
                    self.fold(right)?.is_true()
                })
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.fold(if self.fold(condition)?.is_true() { then } else { otherwise })?
            }
            ExprKind::PointerAdd { pointer, index, scale } => {
                self.fold_indexed(self.fold(pointer)?, index, *scale)?
            }
            ExprKind::PointerDiff { left, right, scale } => {
                match arithmetic(BinaryOp::Sub, self.fold(left)?, self.fold(right)?, scalar, loc)? {
                    Constant::Int(bytes) => {
                        Constant::Int(wrap(bytes, IntType::Long) / i128::from(*scale))
                    }
                    _ => return not_constant,
                }
            }
            _ => return not_constant,
        };
        convert(exact, scalar, loc)
    }

    pub(super) fn fold_address(&self, place: &Place) -> Folded {
        match &place.kind {
            PlaceKind::Global(global) => Ok(Constant::Address(Symbol::Global(*global), 0)),
            PlaceKind::Deref(pointer) => self.fold(pointer),
            PlaceKind::Field { base, offset, .. } => {
                self.fold_address(base)?.moved((*offset).into(), place.loc)
            }
            PlaceKind::Element { array, index } => self.fold_indexed(
                self.fold_address(array)?,
                index,
                self.types.size(place.ty) as i64,
            ),
            PlaceKind::Local(_) | PlaceKind::Temporary(..) => Err(Failure::NotConstant(place.loc)),
        }
    }

    fn fold_indexed(&self, base: Constant, index: &Expr, scale: i64) -> Folded {
        match self.fold(index)? {
            Constant::Int(count) => base.moved(count.wrapping_mul(scale.into()), index.loc),
            _ => Err(Failure::NotConstant(index.loc)),
        }
    }
}

fn convert(value: Constant, to: Scalar, loc: Loc) -> Folded {
    Ok(match (value, to) {
        (_, Scalar::Int(IntType::Bool)) => Constant::Int(value.is_true().into()),
        (Constant::Int(value), Scalar::Int(int)) => Constant::Int(wrap(value, int)),
        (Constant::Int(value), Scalar::Pointer) => Constant::Int(wrap(value, IntType::ULong)),
        (Constant::Int(value), Scalar::Float) => Constant::Float((value as f32).into()),
        (Constant::Int(value), Scalar::Double) => Constant::Float(value as f64),
        (Constant::Float(value), Scalar::Float) => Constant::Float((value as f32).into()),
        (Constant::Float(_), Scalar::Double) => value,
        (Constant::Float(value), Scalar::Int(int))
            if !value.is_nan() && int.holds(value as i128) =>
        {
            Constant::Int(value as i128)
        }
        (Constant::Float(_), _) => {
            return Err(Failure::Undefined(
                loc,
                "this constant is out of range for its integer type",
            ));
        }
        (Constant::Address(..), _) if to.size() == 8 && !to.is_floating() => value,
        (Constant::Address(..), _) => return Err(Failure::NotConstant(loc)),
    })
}

/// The exact result, which the caller wraps or rounds. Rounding a `double` result to `float` gives
/// what `float` arithmetic would, since `double` has more than twice the precision.
fn arithmetic(op: BinaryOp, left: Constant, right: Constant, ty: Scalar, loc: Loc) -> Folded {
    use Constant::{Address, Float, Int};
    // The sign of a new NaN is the host's choice; RISC-V's is positive.
    let float = |value: f64| Float(if value.is_nan() { f64::NAN } else { value });
    Ok(match (op, left, right) {
        (BinaryOp::Div | BinaryOp::Rem, _, Int(0)) => {
            return Err(Failure::Undefined(loc, "this constant divides by zero"));
        }
        (BinaryOp::Shl | BinaryOp::Shr, _, Int(count))
            if !(0..i128::from(ty.size() * 8)).contains(&count) =>
        {
            return Err(Failure::Undefined(
                loc,
                "the count of this constant shift is out of range",
            ));
        }
        (_, Int(a), Int(b)) => Int(match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a.wrapping_mul(b),
            BinaryOp::Div => a / b,
            BinaryOp::Rem => a % b,
            BinaryOp::And => a & b,
            BinaryOp::Or => a | b,
            BinaryOp::Xor => a ^ b,
            BinaryOp::Shl => a << b,
            BinaryOp::Shr => a >> b,
        }),
        (BinaryOp::Add, Float(a), Float(b)) => float(a + b),
        (BinaryOp::Sub, Float(a), Float(b)) => float(a - b),
        (BinaryOp::Mul, Float(a), Float(b)) => float(a * b),
        (BinaryOp::Div, Float(a), Float(b)) => float(a / b),
        (BinaryOp::Add, address, Int(bytes)) | (BinaryOp::Add, Int(bytes), address) => {
            address.moved(bytes, loc)?
        }
        (BinaryOp::Sub, address, Int(bytes)) => address.moved(-bytes, loc)?,
        (BinaryOp::Sub, Address(a, from), Address(b, to)) if a == b => {
            Int(from.wrapping_sub(to).into())
        }
        _ => return Err(Failure::NotConstant(loc)),
    })
}

fn compare(op: CompareOp, left: Constant, right: Constant) -> Option<bool> {
    use Constant::{Address, Float, Int};
    let order = match (left, right) {
        (Int(a), Int(b)) => Some(a.cmp(&b)),
        (Float(a), Float(b)) => a.partial_cmp(&b),
        (Address(a, from), Address(b, to)) if a == b => Some(from.cmp(&to)),
        (Address(..), Int(0)) | (Int(0), Address(..)) | (Address(_, 0), Address(_, 0))
            if matches!(op, CompareOp::Eq | CompareOp::Ne) =>
        {
            None
        }
        _ => return None,
    };
    let test = match op {
        CompareOp::Ne => return Some(order != Some(Ordering::Equal)),
        CompareOp::Eq => Ordering::is_eq,
        CompareOp::Lt => Ordering::is_lt,
        CompareOp::Le => Ordering::is_le,
        CompareOp::Gt => Ordering::is_gt,
        CompareOp::Ge => Ordering::is_ge,
    };
    Some(order.is_some_and(test))
}

/// Whether evaluating `expr` any number of times is as good as evaluating it once.
pub fn is_pure(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Function(_) => true,
        ExprKind::Load(place) => !place.volatile && is_pure_place(place),
        ExprKind::AddressOf(place) | ExprKind::Decay(place) => is_pure_place(place),
        ExprKind::Convert { operand, .. } | ExprKind::Unary(_, operand) => is_pure(operand),
        ExprKind::Binary(_, left, right)
        | ExprKind::Compare(_, left, right)
        | ExprKind::Logical(_, left, right)
        | ExprKind::PointerAdd { pointer: left, index: right, .. }
        | ExprKind::PointerDiff { left, right, .. } => is_pure(left) && is_pure(right),
        ExprKind::Conditional { condition, then, otherwise } => {
            is_pure(condition) && is_pure(then) && is_pure(otherwise)
        }
        _ => false,
    }
}

fn is_pure_place(place: &Place) -> bool {
    match &place.kind {
        PlaceKind::Local(_) | PlaceKind::Global(_) => true,
        PlaceKind::Deref(pointer) => is_pure(pointer),
        PlaceKind::Field { base, .. } => is_pure_place(base),
        PlaceKind::Element { array, index } => is_pure_place(array) && is_pure(index),
        PlaceKind::Temporary(..) => false,
    }
}
