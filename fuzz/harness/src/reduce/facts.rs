//! What the reference saw at each node of a renumbered program.

use phasefuzz_front::Loc;
use phasefuzz_front::syntax::*;
use phasefuzz_front::types::IntType;
use phasefuzz_reference::{Number, Observer};

/// The values that an expression took.
#[derive(Clone, Copy)]
pub struct Values {
    pub first: Number,
    pub last: Number,
    pub varied: bool,
}

pub struct Facts {
    reached: Vec<bool>,
    values: Vec<Option<Values>>,
}

impl Facts {
    pub fn new(places: usize) -> Facts {
        Facts { reached: vec![false; places], values: vec![None; places] }
    }

    /// Whether the reference reported anything at this very node.
    pub fn is_reached(&self, loc: Loc) -> bool {
        loc.number().is_some_and(|place| self.reached[place])
    }

    /// None if the expression never ran, or gives no number.
    pub fn values(&self, loc: Loc) -> Option<Values> {
        self.values[loc.number()?]
    }
}

impl Observer for Facts {
    fn statement(&mut self, loc: Loc) {
        if let Some(place) = loc.number() {
            self.reached[place] = true;
        }
    }

    fn value(&mut self, loc: Loc, value: Number) {
        let Some(place) = loc.number() else { return };
        self.reached[place] = true;
        let values =
            self.values[place].get_or_insert(Values { first: value, last: value, varied: false });
        values.varied |= value != values.last;
        values.last = value;
    }
}

/// A constant with the value of `number`, and its type after promotion. None for a NaN or infinity.
pub fn constant(number: Number) -> Option<Expr> {
    let float = |value: f64, precision| {
        let literal = ExprKind::Float(FloatLiteral { value: value.abs(), precision });
        value.is_finite().then_some((value.is_sign_negative(), literal))
    };
    let (negative, magnitude) = match number {
        Number::Float(value) => float(value.into(), Precision::Float)?,
        Number::Double(value) => float(value, Precision::Double)?,
        Number::Int(ty, value) => {
            let length = match ty {
                IntType::Long | IntType::ULong => IntLength::Long,
                IntType::LongLong | IntType::ULongLong => IntLength::LongLong,
                _ => IntLength::Int,
            };
            let unsigned = matches!(ty, IntType::UInt | IntType::ULong | IntType::ULongLong);
            if !unsigned && (length == IntLength::Int || value == i64::MIN) {
                return Some(Expr::int(value));
            }
            let magnitude = if unsigned { value as u64 } else { value.unsigned_abs() };
            (
                value < 0 && !unsigned,
                ExprKind::Int(IntLiteral { value: magnitude, decimal: true, unsigned, length }),
            )
        }
    };
    Some(if negative { Expr::unary(UnaryOp::Neg, magnitude.into()) } else { magnitude.into() })
}
