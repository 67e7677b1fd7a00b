//! The odds of everything, and how each program varies them.
//!
//! A program that leaves features out has more room for the rest, and meets combinations that an
//! even mix seldom does. So each draws its own subset of the features and its own weights.

use phasefuzz_front::typed::BinaryOp;
use phasefuzz_front::types::{IntType, Scalar};
use smallvec::SmallVec;

use crate::Feature::{self, *};
use crate::Features;
use crate::dice::Dice;

/// Choices, each with its usual weight and the features that it needs.
type Table<T> = &'static [(T, u32, &'static [Feature])];

/// The features that hide inputs, observe results and keep arithmetic defined are never left out.
const KEPT: &[Feature] = &[
    Comments,
    Preprocessor,
    Printf,
    Globals,
    Functions,
    Volatile,
    Long,
    Unsigned,
    Casts,
    Division,
    Bitwise,
    Hex,
    For,
    Break,
    Structs,
    Unions,
];

/// A form of statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StmtShape {
    Assign,
    Update,
    Observe,
    Declare,
    Call,
    If,
    Loop,
    ArrayLoop,
    PointerLoop,
    Switch,
    Jump,
    Skip,
    Copy,
    Rotate,
    Flag,
    Restore,
    Alias,
    Pun,
    Pressure,
    CopyStruct,
    Repoint,
    CopyBytes,
    Heap,
    List,
    Scan,
    Interleave,
    Diamond,
}

const STATEMENTS: Table<StmtShape> = &[
    (StmtShape::Assign, 24, &[]),
    (StmtShape::Update, 18, &[]),
    (StmtShape::Observe, 30, &[]),
    (StmtShape::Declare, 10, &[]),
    (StmtShape::Call, 14, &[Functions]),
    (StmtShape::If, 20, &[]),
    (StmtShape::Loop, 14, &[]),
    (StmtShape::ArrayLoop, 8, &[Arrays]),
    (StmtShape::PointerLoop, 3, &[Arrays, Pointers]),
    (StmtShape::Switch, 5, &[Switch]),
    (StmtShape::Jump, 8, &[]),
    (StmtShape::Skip, 2, &[Goto]),
    (StmtShape::Copy, 6, &[]),
    (StmtShape::Rotate, 3, &[]),
    (StmtShape::Flag, 3, &[]),
    (StmtShape::Restore, 3, &[]),
    (StmtShape::Alias, 5, &[Pointers]),
    (StmtShape::Pun, 4, &[Arrays, Pointers, Casts, Char, Unsigned]),
    (StmtShape::Pressure, 2, &[]),
    (StmtShape::CopyStruct, 4, &[StructValues]),
    (StmtShape::Repoint, 4, &[Pointers]),
    (StmtShape::CopyBytes, 3, &[Library, Pointers]),
    (StmtShape::Heap, 3, &[Heap]),
    (StmtShape::List, 1, &[Structs, Pointers, Arrays]),
    (StmtShape::Scan, 3, &[Strings]),
    (StmtShape::Interleave, 8, &[Functions, Globals]),
    (StmtShape::Diamond, 6, &[]),
];

/// A form of integer expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExprShape {
    Binary,
    Unary,
    Cast,
    Condition,
    Conditional,
    Select,
    Guarded,
    Identity,
    Constants,
    Echo,
    Bits,
    FromFloat,
    Call,
    Library,
    Builtin,
    Text,
    Comma,
    Let,
    Generic,
}

const EXPRESSIONS: Table<ExprShape> = &[
    (ExprShape::Binary, 90, &[]),
    (ExprShape::Unary, 8, &[]),
    (ExprShape::Cast, 24, &[Casts]),
    (ExprShape::Condition, 14, &[]),
    (ExprShape::Conditional, 5, &[Conditional]),
    (ExprShape::Select, 7, &[Conditional]),
    (ExprShape::Guarded, 3, &[Conditional]),
    (ExprShape::Identity, 4, &[]),
    (ExprShape::Constants, 12, &[]),
    (ExprShape::Echo, 14, &[]),
    (ExprShape::Bits, 8, &[Shifts, Bitwise]),
    (ExprShape::FromFloat, 14, &[Floats, Casts]),
    (ExprShape::Call, 8, &[Functions]),
    (ExprShape::Library, 2, &[Library]),
    (ExprShape::Builtin, 1, &[Gnu, Unsigned, Bitwise]),
    (ExprShape::Text, 1, &[Strings]),
    (ExprShape::Comma, 1, &[Comma]),
    (ExprShape::Let, 1, &[Gnu]),
    (ExprShape::Generic, 1, &[C11]),
];

const OPERATORS: Table<BinaryOp> = &[
    (BinaryOp::Add, 10, &[]),
    (BinaryOp::Sub, 9, &[]),
    (BinaryOp::Mul, 8, &[]),
    (BinaryOp::Div, 6, &[Division]),
    (BinaryOp::Rem, 5, &[Division]),
    (BinaryOp::And, 4, &[Bitwise]),
    (BinaryOp::Or, 4, &[Bitwise]),
    (BinaryOp::Xor, 5, &[Bitwise]),
    (BinaryOp::Shl, 6, &[Shifts]),
    (BinaryOp::Shr, 8, &[Shifts]),
];

const INTEGERS: Table<IntType> = &[
    (IntType::Int, 20, &[]),
    (IntType::UInt, 16, &[Unsigned]),
    (IntType::Long, 12, &[Long]),
    (IntType::ULong, 12, &[Long, Unsigned]),
    (IntType::LongLong, 1, &[Long, C99]),
    (IntType::ULongLong, 1, &[Long, Unsigned, C99]),
    (IntType::Short, 6, &[Short]),
    (IntType::UShort, 6, &[Short, Unsigned]),
    (IntType::SChar, 6, &[Char]),
    (IntType::UChar, 6, &[Char, Unsigned]),
    (IntType::Bool, 1, &[Bool]),
];

/// A weighted choice.
pub(crate) struct Odds<T>(SmallVec<[(T, u32); 24]>);

impl<T: Copy> Odds<T> {
    /// Scales each usable weight by a factor of its own. The first row needs no feature.
    fn draw(dice: &mut Dice, features: Features, table: Table<T>) -> Self {
        let mut total = 0;
        let usable = table.iter().filter(|(.., needs)| Features::of(needs).is_subset(features));
        let running_totals = usable.map(|&(choice, weight, _)| {
            total += weight * dice.pick(&[1, 2, 4, 4, 4, 4, 8, 12]);
            (choice, total)
        });
        Self(running_totals.collect())
    }

    /// One choice.
    pub fn roll(&self, dice: &mut Dice) -> T {
        let roll = dice.below(self.0[self.0.len() - 1].1);
        self.0[self.0.partition_point(|&(_, total)| total <= roll)].0
    }
}

/// The features and weights of one chapter.
pub(crate) struct Mix {
    pub features: Features,
    pub statements: Odds<StmtShape>,
    pub expressions: Odds<ExprShape>,
    pub operators: Odds<BinaryOp>,
    pub integers: Odds<IntType>,
    /// The share of numbers that are floating.
    pub floating_percent: u32,
    /// The share of scalar locals whose address may be taken.
    pub addressable_percent: u32,
    /// The most operators on a path through an expression.
    pub expression_depth: u32,
}

impl Mix {
    /// Draws a mix within `allowed`.
    pub fn draw(dice: &mut Dice, allowed: Features) -> Self {
        let kept = |feature| {
            let percent = match feature {
                Arrays | Pointers | Shifts | Char | Short | Conditional | C99 => 92,
                Floats => 65,
                Typedefs | Enums => 50,
                _ => 80,
            };
            dice.chance(percent) || KEPT.contains(&feature)
        };
        let features = allowed.filter(kept).usable();
        let floating_percent = dice.pick(&[10, 25, 45]);
        Self {
            features,
            statements: Odds::draw(dice, features, STATEMENTS),
            expressions: Odds::draw(dice, features, EXPRESSIONS),
            operators: Odds::draw(dice, features, OPERATORS),
            integers: Odds::draw(dice, features, INTEGERS),
            floating_percent: if features.contains(Floats) { floating_percent } else { 0 },
            addressable_percent: dice.pick(&[5, 15, 40]),
            expression_depth: dice.pick(&[2, 2, 3]),
        }
    }

    /// An arithmetic type.
    pub fn number_type(&self, dice: &mut Dice) -> Scalar {
        if dice.chance(self.floating_percent) {
            dice.pick(&[Scalar::Float, Scalar::Double])
        } else {
            Scalar::Int(self.integers.roll(dice))
        }
    }
}
