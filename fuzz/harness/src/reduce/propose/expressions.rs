//! Replacing an expression by a value or by one of its parts.

use phasefuzz_front::syntax::*;
use rustc_hash::FxHashSet;

use super::View;
use crate::reduce::edit::Proposal;
use crate::reduce::facts::constant;
use crate::reduce::survey::{Tree, is_literal, operands, written_by};

/// Calls `propose` with each expression whose value is used, and which is not a literal already.
fn each_operand(view: &View, mut propose: impl FnMut(&Expr)) {
    let mut excluded = FxHashSet::default();
    view.unit.each_stmt(|stmt| {
        if let StmtKind::Expr(expr) = &stmt.kind {
            excluded.insert(expr.loc);
        }
    });
    view.unit.each_expr(|expr| {
        let designated = match &expr.kind {
            ExprKind::Unary(UnaryOp::AddressOf | UnaryOp::Deref, part)
            | ExprKind::Call(part, _) => Some(&**part),
            ExprKind::Index(part, _) | ExprKind::Member(part, _) | ExprKind::Arrow(part, _) => {
                Some(&**part)
            }
            _ => written_by(expr),
        };
        excluded.extend(designated.map(|part| part.loc));
        if !is_literal(expr) && !excluded.contains(&expr.loc) {
            propose(expr);
        }
    });
}

/// An expression that always had one value becomes that value, and one that never ran becomes zero.
pub fn constant_values(view: &View) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    each_operand(view, |expr| {
        let steady = view.facts.values(expr.loc).filter(|values| !values.varied);
        proposals.extend(
            steady
                .and_then(|values| constant(values.first))
                .map(|value| Proposal::new().replace(expr.loc, value).done()),
        );
    });
    proposals
}

/// Any expression becomes zero, one, or the first or last of its values.
pub fn any_values(view: &View) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    each_operand(view, |expr| {
        let values = view.facts.values(expr.loc);
        let seen = values
            .filter(|values| values.varied)
            .into_iter()
            .flat_map(|values| [values.last, values.first]);
        let guesses = std::iter::once(Expr::int(0)).chain(values.map(|_| Expr::int(1)));
        proposals.extend(
            guesses
                .chain(seen.filter_map(constant))
                .map(|value| Proposal::new().replace(expr.loc, value).done()),
        );
    });
    proposals
}

/// An expression becomes an operand of itself, or of one of its operands; or `a += b` becomes `a = b`.
pub fn hoist(view: &View) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    view.unit.each_expr(|expr| {
        let parts = operands(expr);
        let deeper = parts.iter().flat_map(|part| operands(part)).filter(|part| !is_literal(part));
        proposals.extend(
            deeper
                .chain(parts.iter().copied())
                .map(|part| Proposal::new().hoist(expr.loc, part.loc).done()),
        );
        if let ExprKind::Assign(Some(_), ..) = expr.kind {
            proposals.push(Proposal::new().expr(expr.loc, plain_assignment).done());
        }
    });
    proposals
}

fn plain_assignment(expr: &mut Expr) {
    if let ExprKind::Assign(op, ..) = &mut expr.kind {
        *op = None;
    }
}

/// A literal becomes a plainer one.
pub fn simplify_literals(view: &View) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    view.unit.each_expr(|expr| {
        let plainer = match &expr.kind {
            ExprKind::Int(literal) => plainer_integers(*literal),
            ExprKind::Float(literal) => {
                let like = |value| ExprKind::Float(FloatLiteral { value, ..*literal }).into();
                vec![
                    Expr::int(0),
                    Expr::int(1),
                    Expr::int(literal.value as i64),
                    like(0.0),
                    like(1.0),
                    like(0.5),
                ]
            }
            ExprKind::Char(literal) => {
                vec![Expr::int(0), Expr::int(1), Expr::int(literal.value.into())]
            }
            ExprKind::String(literal) => {
                let part = |units: &[u32]| {
                    ExprKind::String(StringLiteral { units: units.into(), ..*literal }).into()
                };
                let (front, back) = literal.units.split_at(literal.units.len() / 2);
                vec![part(&[]), part(front), part(back)]
            }
            _ => Vec::new(),
        };
        proposals.extend(
            plainer.into_iter().map(|value| Proposal::new().replace(expr.loc, value).done()),
        );
    });
    proposals
}

fn plainer_integers(literal: IntLiteral) -> Vec<Expr> {
    let plain = IntLiteral {
        decimal: true,
        unsigned: literal.value > i64::MAX as u64,
        length: IntLength::Int,
        ..literal
    };
    // The edges of the narrow types are where a constant most often matters.
    let smaller = [0, 1, 2, 3, 8, 32, 128, 256, 32768, 65536, 1 << 31, 1 << 32]
        .into_iter()
        .filter(|&value| value < literal.value);
    let bare =
        smaller.clone().map(|value| IntLiteral { value, unsigned: false, ..plain }).chain([plain]);
    let has_suffix = literal.unsigned || literal.length > IntLength::Int;
    let suffixed =
        smaller.filter(|_| has_suffix).map(|value| IntLiteral { value, decimal: true, ..literal });
    bare.chain(suffixed).map(|literal| ExprKind::Int(literal).into()).collect()
}
