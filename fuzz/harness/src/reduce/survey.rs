//! Ways to look over a syntax tree without writing a visitor.

use fixedbitset::FixedBitSet;
use phasefuzz_front::Loc;
use phasefuzz_front::syntax::visit::{self, Visitor};
use phasefuzz_front::syntax::*;

/// Part of a syntax tree that can be searched. Parents come before their children.
pub trait Tree {
    fn accept(&self, visitor: &mut impl Visitor);

    fn each_loc(&self, see: impl FnMut(Loc)) {
        struct Each<F>(F);
        impl<F: FnMut(Loc)> Visitor for Each<F> {
            fn loc(&mut self, loc: &Loc) {
                self.0(*loc);
            }
        }
        self.accept(&mut Each(see));
    }

    fn each_expr(&self, see: impl FnMut(&Expr)) {
        struct Each<F>(F);
        impl<F: FnMut(&Expr)> Visitor for Each<F> {
            fn expr(&mut self, node: &Expr) {
                self.0(node);
                visit::expr(self, node);
            }
        }
        self.accept(&mut Each(see));
    }

    fn each_stmt(&self, see: impl FnMut(&Stmt)) {
        struct Each<F>(F);
        impl<F: FnMut(&Stmt)> Visitor for Each<F> {
            fn stmt(&mut self, node: &Stmt) {
                self.0(node);
                visit::stmt(self, node);
            }
        }
        self.accept(&mut Each(see));
    }

    fn each_init_list(&self, see: impl FnMut(&[InitItem])) {
        struct Each<F>(F);
        impl<F: FnMut(&[InitItem])> Visitor for Each<F> {
            fn init_list(&mut self, node: &Vec<InitItem>) {
                self.0(node);
                visit::init_list(self, node);
            }
        }
        self.accept(&mut Each(see));
    }

    /// Each set of specifiers, with the declarators that share it.
    fn each_typed(&self, see: impl FnMut(&Specifiers, &[&Declarator])) {
        self.accept(&mut EachTyped(see));
    }
}

struct EachTyped<F>(F);

impl<F: FnMut(&Specifiers, &[&Declarator])> Visitor for EachTyped<F> {
    fn function(&mut self, node: &Function) {
        self.0(&node.specifiers, &[&node.declarator]);
        visit::function(self, node);
    }

    fn declaration(&mut self, node: &Declaration) {
        self.0(
            &node.specifiers,
            &node.declarators.iter().map(|each| &each.declarator).collect::<Vec<_>>(),
        );
        visit::declaration(self, node);
    }

    fn type_name(&mut self, node: &TypeName) {
        self.0(&node.specifiers, &[&node.declarator]);
        visit::type_name(self, node);
    }

    fn specifiers(&mut self, node: &Specifiers) {
        if let BaseType::Record(record) = &node.base {
            for member in record.members.iter().flatten() {
                if let Member::Fields(specifiers, fields) = member {
                    self.0(
                        specifiers,
                        &fields.iter().map(|field| &field.declarator).collect::<Vec<_>>(),
                    );
                }
            }
        }
        visit::specifiers(self, node);
    }
}

impl Tree for Unit {
    fn accept(&self, visitor: &mut impl Visitor) {
        visit::unit(visitor, self);
    }
}

impl Tree for Function {
    fn accept(&self, visitor: &mut impl Visitor) {
        visitor.function(self);
    }
}

impl Tree for Stmt {
    fn accept(&self, visitor: &mut impl Visitor) {
        visitor.stmt(self);
    }
}

impl Tree for Expr {
    fn accept(&self, visitor: &mut impl Visitor) {
        visitor.expr(self);
    }
}

/// The numbers of the nodes that `unit` still has.
pub fn places(unit: &Unit) -> FixedBitSet {
    let mut places = FixedBitSet::new();
    unit.each_loc(|loc| loc.number().into_iter().for_each(|place| places.grow_and_insert(place)));
    places
}

/// The definitions of functions.
pub fn functions(unit: &Unit) -> impl Iterator<Item = &Function> {
    unit.items
        .iter()
        .filter_map(|item| if let Item::Function(function) = item { Some(function) } else { None })
}

pub fn is_main(function: &Function) -> bool {
    function.declarator.name.as_deref() == Some("main")
}

pub fn returns_void(function: &Function) -> bool {
    function.specifiers.base == BaseType::Void && function.declarator.derivations.len() == 1
}

/// The parameters that a prototype declares.
pub fn parameters(declarator: &Declarator) -> &[TypeName] {
    match declarator.parameters() {
        Some(Parameters::Prototype { list, .. }) => list,
        _ => &[],
    }
}

/// The expressions that are direct operands of `expr`.
pub fn operands(expr: &Expr) -> Vec<&Expr> {
    use ExprKind::*;
    match &expr.kind {
        Unary(_, operand) | Cast(_, operand) | Member(operand, _) | Arrow(operand, _) => {
            vec![operand]
        }
        Binary(_, left, right) | Assign(_, left, right) | Index(left, right) => vec![left, right],
        Conditional(condition, then, otherwise) => vec![then, otherwise, condition],
        Call(_, arguments) => arguments.iter().collect(),
        Generic(_, associations) => {
            associations.iter().map(|association| &association.value).collect()
        }
        CompoundLiteral(_, items) => items.iter().filter_map(|item| scalar(&item.value)).collect(),
        Statements(body) => body.iter().filter_map(|stmt| evaluated(stmt)).collect(),
        _ => Vec::new(),
    }
}

/// The expression that a statement evaluates first, if it has one of its own.
pub fn evaluated(stmt: &Stmt) -> Option<&Expr> {
    use StmtKind::*;
    match &stmt.kind {
        Expr(expr)
        | Return(Some(expr))
        | If(expr, ..)
        | Switch(expr, _)
        | While(expr, _)
        | DoWhile(_, expr) => Some(expr),
        For(parts) => parts.condition.as_ref(),
        Declaration(declaration) => scalar(declaration.declarators.first()?.initializer.as_ref()?),
        _ => None,
    }
}

pub fn scalar(initializer: &Initializer) -> Option<&Expr> {
    if let Initializer::Expr(value) = initializer { Some(value) } else { None }
}

/// The fields of a record's definition, each with its specifiers.
pub fn fields(record: &Record) -> impl Iterator<Item = (&Specifiers, &Field)> {
    let groups = record.members.iter().flatten().filter_map(|member| match member {
        Member::Fields(specifiers, fields) => Some((specifiers, fields)),
        Member::StaticAssert(_) => None,
    });
    groups.flat_map(|(specifiers, fields)| fields.iter().map(move |field| (specifiers, field)))
}

/// Whether `expr` is a literal, or the negative of one.
pub fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary(UnaryOp::Neg, operand) => {
            matches!(operand.kind, ExprKind::Int(_) | ExprKind::Float(_))
        }
        kind => matches!(kind, ExprKind::Int(_) | ExprKind::Float(_)),
    }
}

/// Whether `expr` assigns or calls anywhere.
pub fn has_effects(expr: &Expr) -> bool {
    let mut found = false;
    expr.each_expr(|part| {
        found |= written_by(part).is_some() || matches!(part.kind, ExprKind::Call(..))
    });
    found
}

/// The target of an assignment, `++` or `--`.
pub fn written_by(expr: &Expr) -> Option<&Expr> {
    use UnaryOp::*;
    match &expr.kind {
        ExprKind::Assign(_, target, _)
        | ExprKind::Unary(PreIncrement | PreDecrement | PostIncrement | PostDecrement, target) => {
            Some(target)
        }
        _ => None,
    }
}
