//! Expressions, with the parentheses that the grammar needs and those that `-Wparentheses` asks for.

use super::Printer;
use crate::syntax::*;

fn precedence(expr: &Expr) -> Precedence {
    match &expr.kind {
        ExprKind::Binary(op, ..) => op.precedence(),
        ExprKind::Assign(..) => Precedence::Assignment,
        ExprKind::Conditional(..) => Precedence::Conditional,
        ExprKind::Cast(..) => Precedence::Cast,
        ExprKind::Unary(op, _) if !op.is_postfix() => Precedence::Unary,
        ExprKind::SizeOf(_) | ExprKind::AlignOf(_) => Precedence::Unary,
        _ => Precedence::Postfix,
    }
}

/// Whether readers misjudge `operand` beside `op`, though it binds tightly enough.
fn is_misread(op: BinaryOp, operand: &Expr) -> bool {
    use Precedence::*;
    let inner = precedence(operand);
    match op.precedence() {
        LogicalOr => inner == LogicalAnd,
        outer @ (BitOr | BitXor | BitAnd) => inner != outer && inner <= Additive && inner != Shift,
        Equality | Relational => inner <= Relational,
        Shift => inner == Additive,
        _ => false,
    }
}

impl Printer {
    pub(super) fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Name(name) => self.name(name),
            ExprKind::Int(literal) => self.integer(*literal),
            ExprKind::Float(literal) => self.float(*literal),
            ExprKind::Char(literal) => self.character(*literal),
            ExprKind::String(literal) => self.string(literal),
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::Assign(op, target, value) => {
                self.operand(target, Precedence::Unary);
                self.text.extend([" ", op.map_or("", BinaryOp::symbol), "= "]);
                self.argument(value);
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.operand(condition, Precedence::LogicalOr);
                self.push(" ? ");
                self.operand(then, Precedence::LogicalOr);
                self.push(" : ");
                self.constant(otherwise);
            }
            ExprKind::Cast(ty, operand) => {
                self.parenthesized(|this| this.type_name(ty));
                self.operand(operand, Precedence::Cast);
            }
            ExprKind::Call(callee, arguments) => {
                self.postfix_operand(callee);
                self.parenthesized(|this| this.comma_separated(arguments, Self::argument));
            }
            ExprKind::Index(array, index) => {
                self.postfix_operand(array);
                self.push("[");
                self.argument(index);
                self.push("]");
            }
            ExprKind::Member(record, field) => {
                self.postfix_operand(record);
                self.text.extend([".", field]);
            }
            ExprKind::Arrow(pointer, field) => {
                self.postfix_operand(pointer);
                self.text.extend(["->", field]);
            }
            ExprKind::SizeOf(operand) => self.keyword_with("sizeof", operand),
            ExprKind::AlignOf(operand @ TypeOrExpr::Type(_)) => {
                self.keyword_with("_Alignof", operand)
            }
            ExprKind::AlignOf(operand) => self.keyword_with("__alignof__", operand),
            ExprKind::CompoundLiteral(ty, items) => {
                self.parenthesized(|this| this.type_name(ty));
                self.init_list(items);
            }
            ExprKind::Generic(control, associations) => self.builtin(
                "_Generic",
                |this| this.argument(control),
                |this| this.comma_separated(associations, Self::association),
            ),
            ExprKind::Statements(body) => self.parenthesized(|this| this.block(body)),
            ExprKind::VaArg(list, ty) => self.builtin(
                "__builtin_va_arg",
                |this| this.argument(list),
                |this| this.type_name(ty),
            ),
            ExprKind::OffsetOf(ty, path) => self.builtin(
                "__builtin_offsetof",
                |this| this.type_name(ty),
                |this| this.member_path(path),
            ),
            ExprKind::TypesCompatible(left, right) => self.builtin(
                "__builtin_types_compatible_p",
                |this| this.type_name(left),
                |this| this.type_name(right),
            ),
        }
    }

    /// An expression where a comma would end it.
    pub(super) fn argument(&mut self, expr: &Expr) {
        self.operand(expr, Precedence::Assignment);
    }

    /// An expression where an assignment would need parentheses too.
    pub(super) fn constant(&mut self, expr: &Expr) {
        self.operand(expr, Precedence::Conditional);
    }

    fn operand(&mut self, expr: &Expr, lowest: Precedence) {
        self.parenthesized_if(precedence(expr) < lowest, expr);
    }

    pub(super) fn parenthesized_if(&mut self, needed: bool, expr: &Expr) {
        if needed { self.parenthesized(|this| this.expr(expr)) } else { self.expr(expr) }
    }

    pub(super) fn parenthesized(&mut self, inside: impl FnOnce(&mut Self)) {
        self.push("(");
        inside(self);
        self.push(")");
    }

    fn postfix_operand(&mut self, expr: &Expr) {
        // A number would take in the dot or the sign after it.
        let is_number = matches!(expr.kind, ExprKind::Int(_) | ExprKind::Float(_));
        self.parenthesized_if(is_number || precedence(expr) < Precedence::Postfix, expr);
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) {
        if op.is_postfix() {
            self.postfix_operand(operand);
            return self.push(op.symbol());
        }
        self.push(op.symbol());
        let would_merge = matches!(op, UnaryOp::Plus | UnaryOp::Neg | UnaryOp::AddressOf)
            && matches!(operand.kind, ExprKind::Unary(inner, _) if !inner.is_postfix() && inner.symbol().starts_with(op.symbol()));
        self.parenthesized_if(would_merge || precedence(operand) < Precedence::Cast, operand);
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) {
        let is_bare_negation = matches!(left.kind, ExprKind::Unary(UnaryOp::Not, _))
            && (Precedence::BitOr..=Precedence::Relational).contains(&op.precedence());
        self.parenthesized_if(
            precedence(left) < op.precedence() || is_misread(op, left) || is_bare_negation,
            left,
        );
        self.text.extend([if op == BinaryOp::Comma { "" } else { " " }, op.symbol(), " "]);
        self.parenthesized_if(precedence(right) <= op.precedence() || is_misread(op, right), right);
    }

    pub(super) fn keyword_with(&mut self, keyword: &str, operand: &TypeOrExpr) {
        self.push(keyword);
        self.parenthesized(|this| match operand {
            TypeOrExpr::Type(ty) => this.type_name(ty),
            TypeOrExpr::Expr(expr) => this.expr(expr),
        });
    }

    pub(super) fn builtin(
        &mut self,
        keyword: &str,
        first: impl FnOnce(&mut Self),
        second: impl FnOnce(&mut Self),
    ) {
        self.name(keyword);
        self.parenthesized(|this| {
            first(this);
            this.push(", ");
            second(this);
        });
    }

    fn association(&mut self, association: &Association) {
        match &association.ty {
            Some(ty) => self.type_name(ty),
            None => self.push("default"),
        }
        self.push(": ");
        self.argument(&association.value);
    }

    fn member_path(&mut self, path: &[Designator]) {
        for (index, step) in path.iter().enumerate() {
            match step {
                Designator::Field(name) if index == 0 => self.push(name),
                _ => self.designator(step),
            }
        }
    }
}
