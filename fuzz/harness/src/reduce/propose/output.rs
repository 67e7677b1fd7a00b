//! Showing a wrong value where it arises, so that all that carried it to the output can go.

use phasefuzz_front::syntax::*;
use phasefuzz_front::types::IntType;
use phasefuzz_reference::Number;

use super::View;
use crate::reduce::edit::Proposal;
use crate::reduce::facts::constant;
use crate::reduce::survey::{
    Tree, evaluated, functions, is_literal, is_main, operands, returns_void,
};

/// A statement becomes one that returns or prints a value that it worked with.
pub fn report_directly(view: &View) -> Vec<Proposal> {
    let declared = view.bindings.iter().map(|(_, binding)| &binding.name);
    let can_print = view.bindings.foreign.iter().chain(declared).any(|name| name == "printf");
    let mut proposals = Vec::new();
    for function in functions(view.unit) {
        each_reportable(view, function, |stmt, value, seen| {
            if !returns_void(function) {
                proposals.push(return_instead(function, stmt, value.clone()));
            }
            if can_print {
                let print = Stmt::from(
                    Expr::name("printf").call(vec![Expr::string(conversion(seen)), value.clone()]),
                );
                proposals.push(Proposal::new().stmt(stmt.loc, move |_| vec![print.clone()]).done());
            }
        });
    }
    proposals
}

/// A statement of `main` becomes `return value == 123`, which shows a difference in any bit, where
/// an exit status keeps only eight.
pub fn compare_with_expected(view: &View) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    for main in functions(view.unit).filter(|function| is_main(function)) {
        each_reportable(view, main, |stmt, value, seen| {
            let comparison =
                constant(seen).map(|expected| Expr::binary(BinaryOp::Eq, value.clone(), expected));
            proposals.extend(comparison.map(|comparison| return_instead(main, stmt, comparison)));
        });
    }
    proposals
}

/// Each statement, with each number that it computes at or near its top, and the first value of that.
fn each_reportable(view: &View, function: &Function, mut see: impl FnMut(&Stmt, &Expr, Number)) {
    function.each_stmt(|stmt| {
        let Some(expr) = evaluated(stmt) else { return };
        let parts = if let StmtKind::Expr(_) = stmt.kind { operands(expr) } else { Vec::new() };
        for value in parts.into_iter().chain([expr]).filter(|value| !is_literal(value)) {
            if let Some(seen) = view.facts.values(value.loc) {
                see(stmt, value, seen.first);
            }
        }
    });
}

/// Replaces `stmt` by a `return`, and drops what then cannot be reached.
fn return_instead(function: &Function, stmt: &Stmt, value: Expr) -> Proposal {
    let mut proposal = Proposal::new();
    proposal.stmt(stmt.loc, move |_| vec![StmtKind::Return(Some(value.clone())).into()]);
    for later in function.body.iter().skip_while(|each| each.loc != stmt.loc).skip(1) {
        proposal.remove(later.loc);
    }
    proposal
}

fn conversion(number: Number) -> &'static str {
    match number {
        Number::Float(_) | Number::Double(_) => "%a",
        Number::Int(IntType::UInt, _) => "%u",
        Number::Int(IntType::Long, _) => "%ld",
        Number::Int(IntType::ULong, _) => "%lu",
        Number::Int(IntType::LongLong, _) => "%lld",
        Number::Int(IntType::ULongLong, _) => "%llu",
        Number::Int(..) => "%d",
    }
}
