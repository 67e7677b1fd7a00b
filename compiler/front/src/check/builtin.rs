//! The `__builtin_` names.
//!
//! Those that C can express are written in C, in the bundled header [`crate::headers::BUILTINS`],
//! and `__builtin_memcpy` and its like are the library's functions. This file has the rest.

use super::call::wrong_count;
use super::expr::Operand;
use super::{Checker, Result, error, unsupported};
use crate::Loc;
use crate::syntax::{self, TypeName};
use crate::typed::{Callee, Expr, ExprKind};
use crate::types::{IntType, Scalar, TypeId};

impl<'a> Checker<'a> {
    /// A call of `__builtin_` followed by `name`.
    pub(super) fn builtin(
        &mut self,
        name: &str,
        args: &'a [syntax::Expr],
        loc: Loc,
    ) -> Result<Operand> {
        let float = |value, ty| Expr { kind: ExprKind::Float(value), ty, loc };
        let value = match name {
            "choose_expr" => {
                let [condition, then, otherwise] = exactly(args, loc)?;
                let holds = self
                    .constant_integer(condition, "the condition of `__builtin_choose_expr`")?
                    != 0;
                let (chosen, other) = if holds { (then, otherwise) } else { (otherwise, then) };
                self.unevaluated(|this| this.operand(other))?;
                return self.operand(chosen);
            }
            "constant_p" => {
                let [arg] = exactly(args, loc)?;
                let value = self.unevaluated(|this| this.value(arg))?;
                Expr::int(self.is_constant_number(&value).into(), loc)
            }
            "expect" => self.expect(exactly(args, loc)?, loc)?,
            "unreachable" => exactly(args, loc).map(|[]| Expr {
                kind: ExprKind::Unreachable,
                ty: TypeId::VOID,
                loc,
            })?,
            "inf" | "huge_val" => {
                exactly(args, loc).map(|[]| float(f64::INFINITY, TypeId::DOUBLE))?
            }
            "inff" | "huge_valf" => {
                exactly(args, loc).map(|[]| float(f64::INFINITY, TypeId::FLOAT))?
            }
            "nan" | "nanf" => match &exactly::<1>(args, loc)?[0].kind {
                syntax::ExprKind::String(payload) if payload.units.is_empty() => {
                    float(f64::NAN, if name == "nan" { TypeId::DOUBLE } else { TypeId::FLOAT })
                }
                _ => return unsupported(loc, "a NaN with a payload"),
            },
            "va_start" => self.va_start(exactly(args, loc)?, loc)?,
            "va_end" => self
                .va_list(&exactly::<1>(args, loc)?[0])
                .and_then(|list| self.value_of(list))?
                .discarded(loc),
            "va_copy" => {
                let [target, source] = exactly(args, loc)?;
                let (target, source) = (self.va_list(target)?, self.va_list(source)?);
                let source = self.value_of(source)?;
                self.assign(target, source, loc)?.discarded(loc)
            }
            "add_overflow" | "sub_overflow" | "mul_overflow" => {
                self.overflow(name, exactly(args, loc)?, loc)?
            }
            "alloca" => return unsupported(loc, "variable-length arrays (`alloca`)"),
            _ => {
                let args = self.values(args)?;
                self.call_builtin_function(name, args, loc)?
            }
        };
        Ok(Operand::Value(value))
    }

    /// Calls the header's `__name_float` if the last argument is a `float`, or else its `__name`,
    /// or else the library's `name`.
    fn call_builtin_function(&mut self, name: &str, args: Vec<Expr>, loc: Loc) -> Result<Expr> {
        let for_float =
            args.last().filter(|arg| arg.ty == TypeId::FLOAT).map(|_| format!("__{name}_float"));
        for candidate in for_float.into_iter().chain([format!("__{name}"), name.to_owned()]) {
            if let Some((function, ty)) = self.library_function(&candidate, loc)? {
                return self.finish_call(Callee::Direct(function), ty, args, loc);
            }
        }
        unsupported(loc, &format!("`__builtin_{name}`"))
    }

    fn expect(&mut self, [value, expected]: &'a [syntax::Expr; 2], loc: Loc) -> Result<Expr> {
        let (value, expected) = (self.value(value)?, self.value(expected)?);
        let (value, expected) =
            (self.assignable(value, TypeId::LONG)?, self.assignable(expected, TypeId::LONG)?);
        if self.is_constant_number(&expected) {
            return Ok(value);
        }
        Ok(Expr {
            kind: ExprKind::Comma(Box::new(expected), Box::new(value)),
            ty: TypeId::LONG,
            loc,
        })
    }

    /// Passes the header's function each operand's bits, and what it needs to know of their types.
    fn overflow(
        &mut self,
        name: &str,
        [left, right, result]: &'a [syntax::Expr; 3],
        loc: Loc,
    ) -> Result<Expr> {
        let is_signed = |int: IntType| Expr::int(int.is_signed().into(), Loc::NONE);
        let mut args = Vec::new();
        for operand in [left, right] {
            let value = self.integer(operand, "this operand")?;
            let int = self.types.int(value.ty).expect("it is an integer");
            args.extend([value, is_signed(int)]);
        }
        let result = self.value(result)?;
        let target = self.types.pointee(result.ty).filter(|pointee| !pointee.qualifiers.is_const);
        match target.and_then(|pointee| self.types.scalar(pointee.ty)) {
            Some(Scalar::Int(int)) if int != IntType::Bool => {
                args.extend([result, is_signed(int), Expr::int(int.size() as i32, Loc::NONE)]);
                self.call_builtin_function(name, args, loc)
            }
            _ => self.type_error(
                result.loc,
                "the result needs a pointer to an integer, not",
                result.ty,
            ),
        }
    }

    fn va_list(&mut self, list: &'a syntax::Expr) -> Result<Operand> {
        let operand = self.operand(list)?;
        match self.declared_type(&operand)?.ty {
            TypeId::VOID_POINTER => Ok(operand),
            other => self.type_error(list.loc, "expected a `va_list`, found", other),
        }
    }

    fn va_start(&mut self, [list, last]: &'a [syntax::Expr; 2], loc: Loc) -> Result<Expr> {
        let Some(expected) = self.context.body.function.and_then(|it| it.before_ellipsis) else {
            return error(loc, "`va_start` needs a function with `...`");
        };
        if !matches!(&last.kind, syntax::ExprKind::Name(name) if name == expected) {
            return error(last.loc, "`va_start` takes the parameter that comes before `...`");
        }
        let list = self.va_list(list)?;
        self.unevaluated(|this| this.operand(last))?;
        let start = Expr { kind: ExprKind::VaStart, ty: TypeId::VOID_POINTER, loc };
        Ok(self.assign(list, start, loc)?.discarded(loc))
    }

    pub(super) fn va_arg(
        &mut self,
        list: &'a syntax::Expr,
        ty: &'a TypeName,
        loc: Loc,
    ) -> Result<Expr> {
        let (list, ty) = (self.va_list(list)?, self.type_name(ty)?.ty);
        self.require_passable(ty, loc)?;
        let is_promoted = self.types[self.types.default_promotion(ty)] == self.types[ty];
        if !is_promoted || (self.types.scalar(ty).is_none() && self.types.record(ty).is_none()) {
            return self.type_error(loc, "no argument that matches `...` can have the type", ty);
        }
        Ok(Expr { kind: ExprKind::VaArg(Box::new(self.modifiable(list, loc)?)), ty, loc })
    }
}

fn exactly<const N: usize>(args: &[syntax::Expr], loc: Loc) -> Result<&[syntax::Expr; N]> {
    args.try_into().or_else(|_| wrong_count(N, args.len(), loc))
}
