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
    let can_print = view
        .bindings
        .foreign
        .iter()
        .chain(view.bindings.iter().map(|(_, binding)| &binding.name))
        .any(|name| name == "printf");
    let mut proposals = Vec::new();
    for function in functions(view.unit) {
        function.each_stmt(|stmt| {
            let Some(expr) = evaluated(stmt) else { return };
            let is_effect = matches!(stmt.kind, StmtKind::Expr(_));
            let mut reported = if is_effect { operands(expr) } else { Vec::new() };
            reported.push(expr);
            for value in reported.into_iter().filter(|value| !is_literal(value)) {
                let Some(seen) = view.facts.values(value.loc) else { continue };
                if !returns_void(function) {
                    proposals.push(return_instead(function, stmt, value.clone()));
                }
                // An exit status keeps only eight bits, and a comparison sees them all.
                if let Some(expected) = constant(seen.first).filter(|_| is_main(function)) {
                    proposals.push(return_instead(
                        function,
                        stmt,
                        Expr::binary(BinaryOp::Eq, value.clone(), expected),
                    ));
                }
                if can_print {
                    let print = Stmt::from(
                        Expr::name("printf")
                            .call(vec![Expr::string(conversion(seen.first)), value.clone()]),
                    );
                    proposals
                        .push(Proposal::new().stmt(stmt.loc, move |_| vec![print.clone()]).done());
                }
            }
        });
    }
    proposals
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
