//! Evaluates the few library functions and builtins that programs call.

use phasefuzz_front::typed::{CompareOp, UnaryOp};
use phasefuzz_front::types::{IntType, Scalar};
use phasefuzz_reference::Number;
use smallvec::SmallVec;

use super::expr::{converted, truth};
use super::memory::bits;
use super::{Run, VOID};
use crate::model::*;

impl Run<'_> {
    pub(super) fn call_library(&mut self, id: ExprId, function: Library, list: ExprList) -> Number {
        let args: SmallVec<[Number; 3]> = (0..list.length as usize)
            .map(|index| self.value(self.exprs.list(list)[index]))
            .collect();
        let word = |index: usize| bits(args[index]) as u32;
        let ty = self.exprs[id].ty;
        let result = match function {
            Library::Memcpy | Library::Memmove => {
                self.memory.copy(word(0), word(1), word(2));
                VOID
            }
            Library::Memset => {
                self.memory.fill(word(0), word(1) as u8, word(2));
                VOID
            }
            Library::Free => VOID,
            Library::Strlen => {
                Number::Int(IntType::ULong, self.memory.string_length(word(0)) as i64)
            }
            Library::Abs | Library::Labs => match converted(args[0], ty) {
                value if value.compare(CompareOp::Ge, truth(false)) => value,
                value => value.unary(UnaryOp::Negate).unwrap_or_else(|_| self.repair_abs(list)),
            },
            Library::Fabs | Library::Fabsf => Number::Double(double(args[0]).abs()),
            // Rounding a `double` root to `float` gives the correctly rounded `float` root.
            Library::Sqrt | Library::Sqrtf => Number::Double(double(args[0]).sqrt()),
            Library::Expect => args[0],
            Library::Popcount => Number::Int(IntType::Int, word(0).count_ones().into()),
            Library::LeadingZeros => Number::Int(IntType::Int, word(0).leading_zeros().into()),
            Library::SwapBytes => Number::Int(IntType::UInt, word(0).swap_bytes().into()),
        };
        converted(result, ty)
    }
}

/// `value` as a `double`.
pub(super) fn double(value: Number) -> f64 {
    match value.convert(Scalar::Double) {
        Ok(Number::Double(value)) => value,
        _ => unreachable!("every number converts to a double"),
    }
}
