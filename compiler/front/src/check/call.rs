//! Function calls (C11 6.5.2.2).

use super::expr::{Operand, undeclared};
use super::{Checker, Result, error};
use crate::syntax::{self, Name};
use crate::typed::{Call, Callee, Expr, ExprKind, Linkage};
use crate::types::TypeId;
use crate::{Loc, Std, headers};

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a syntax::Expr,
        args: &'a [syntax::Expr],
        loc: Loc,
    ) -> Result<Operand> {
        if let syntax::ExprKind::Name(name) = &callee.kind {
            if let Some(builtin) = name.strip_prefix("__builtin_") {
                return self.builtin(builtin, args, loc);
            } else if self.lookup(name)?.is_none() {
                self.call_of_undeclared(name, callee.loc)?;
            }
        }
        let address = self.value(callee)?;
        let ty = match self.types.pointee(address.ty) {
            Some(pointee) if self.types.signature(pointee.ty).is_some() => pointee.ty,
            _ => return self.type_error(loc, "only a function can be called, not", address.ty),
        };
        let callee = match address.kind {
            ExprKind::Function(function) => Callee::Direct(function),
            _ => Callee::Indirect(address),
        };
        let args = self.values(args)?;
        let ty = self.variadic_library_type(&callee, ty, &args)?.unwrap_or(ty);
        self.finish_call(callee, ty, args, loc).map(Operand::Value)
    }

    fn call_of_undeclared(&mut self, name: &'a Name, loc: Loc) -> Result<()> {
        if headers::missing_feature(name).is_some() {
            undeclared(name, loc)
        } else if self.std == Std::C89 {
            self.declare_implicitly(name, loc)
        } else {
            error(loc, format!("the function `{name}` is not declared; -std=c89 allows that"))
        }
    }

    /// The real type of a function such as `printf`, for a call after `int printf();`. Old code
    /// relies on such calls, and they work as long as only integers and pointers are passed.
    fn variadic_library_type(
        &mut self,
        callee: &Callee,
        ty: TypeId,
        args: &[Expr],
    ) -> Result<Option<TypeId>> {
        let (&Callee::Direct(id), Some(declared)) = (callee, self.types.signature(ty)) else {
            return Ok(None);
        };
        let (function, result) = (&self.linker.functions[id], declared.result);
        let travels_alike =
            |arg: &Expr| self.types.scalar(arg.ty).is_some_and(|scalar| !scalar.is_floating());
        if declared.prototyped
            || function.linkage == Linkage::Internal
            || args.is_empty()
            || !args.iter().all(travels_alike)
        {
            return Ok(None);
        }
        let known = self.library_type(&function.name.clone())?;
        Ok(known.filter(|&ty| {
            self.types.signature(ty).is_some_and(|known| known.variadic && known.result == result)
        }))
    }

    pub(super) fn values(&mut self, args: &'a [syntax::Expr]) -> Result<Vec<Expr>> {
        let mut values = Vec::with_capacity(args.len());
        for arg in args {
            values.push(self.value(arg)?);
        }
        Ok(values)
    }

    pub(super) fn finish_call(
        &self,
        callee: Callee,
        ty: TypeId,
        args: Vec<Expr>,
        loc: Loc,
    ) -> Result<Expr> {
        let signature = self.types.signature(ty).expect("the callee is a function");
        let named = if signature.prototyped { signature.params.len() } else { args.len() };
        if args.len() < named || (args.len() > named && !signature.variadic) {
            return wrong_count(named, args.len(), loc);
        }
        if signature.result != TypeId::VOID {
            self.require_passable(signature.result, loc)?;
        }
        let pass = |(index, arg): (usize, Expr)| match signature.params.get(index) {
            Some(&param) => self.assignable(arg, param),
            None if arg.ty == TypeId::VOID => error(arg.loc, "an argument cannot be `void`"),
            None => {
                let ty = self.types.default_promotion(self.promoted_type(&arg));
                Ok(arg.converted(ty))
            }
        };
        let args = args.into_iter().enumerate().map(pass).collect::<Result<_>>()?;
        Ok(Expr {
            kind: ExprKind::Call(Box::new(Call { callee, ty, args, named })),
            ty: signature.result,
            loc,
        })
    }
}

pub fn wrong_count<T>(wanted: usize, given: usize, loc: Loc) -> Result<T> {
    let amount = if given < wanted { "few" } else { "many" };
    error(loc, format!("too {amount} arguments: expected {wanted}, found {given}"))
}
