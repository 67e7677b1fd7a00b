//! Edits to a syntax tree, each addressed to the place of a node.
//!
//! An edit is a function of the node as it is when the edit is applied, so a proposal stays good
//! while others are accepted around it and inside it.

use std::mem;

use phasefuzz_front::Loc;
use phasefuzz_front::syntax::visit_mut::{self, Visitor};
use phasefuzz_front::syntax::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

type Change<T> = Box<dyn Fn(&mut T) + Sync>;

enum Action {
    Remove,
    Expr(Change<Expr>),
    Stmt(Box<dyn Fn(Stmt) -> Vec<Stmt> + Sync>),
    Block(Change<Vec<Stmt>>),
    Specifiers(Change<Specifiers>),
    Declarator(Change<Declarator>),
    Initializer(Change<Option<Initializer>>),
    Item(Change<InitItem>),
    Unit(Change<Unit>),
}

/// Edits that make sense only together.
#[derive(Default)]
pub struct Proposal {
    edits: Vec<(Loc, Action)>,
}

impl Proposal {
    pub fn new() -> Proposal {
        Proposal::default()
    }

    /// The node of the first edit. Once that is gone, the proposal is void.
    pub fn subject(&self) -> Loc {
        self.edits.first().map_or(Loc::NONE, |&(loc, _)| loc)
    }

    fn with(&mut self, loc: Loc, action: Action) -> &mut Proposal {
        self.edits.push((loc, action));
        self
    }

    /// The finished proposal, at the end of a chain of calls.
    pub fn done(&mut self) -> Proposal {
        mem::take(self)
    }

    /// Takes out a statement, label, argument, initialiser item or enumerator; the variable,
    /// function, parameter or field of a declarator; or the whole declaration of some specifiers.
    pub fn remove(&mut self, loc: Loc) -> &mut Proposal {
        self.with(loc, Action::Remove)
    }

    pub fn replace(&mut self, loc: Loc, replacement: Expr) -> &mut Proposal {
        self.expr(loc, move |expr| *expr = replacement.clone())
    }

    /// Replaces an expression by the one at `part` within it.
    pub fn hoist(&mut self, loc: Loc, part: Loc) -> &mut Proposal {
        self.expr(loc, move |expr| {
            let mut finder = Extractor { wanted: part, found: None };
            visit_mut::expr(&mut finder, expr);
            if let Some(found) = finder.found {
                *expr = found;
            }
        })
    }

    pub fn expr(&mut self, loc: Loc, change: impl Fn(&mut Expr) + Sync + 'static) -> &mut Proposal {
        self.with(loc, Action::Expr(Box::new(change)))
    }

    /// Replaces a statement by any number of them.
    pub fn stmt(
        &mut self,
        loc: Loc,
        change: impl Fn(Stmt) -> Vec<Stmt> + Sync + 'static,
    ) -> &mut Proposal {
        self.with(loc, Action::Stmt(Box::new(change)))
    }

    /// Changes the list of statements in which the one at `loc` stands.
    pub fn block(
        &mut self,
        loc: Loc,
        change: impl Fn(&mut Vec<Stmt>) + Sync + 'static,
    ) -> &mut Proposal {
        self.with(loc, Action::Block(Box::new(change)))
    }

    pub fn specifiers(
        &mut self,
        loc: Loc,
        change: impl Fn(&mut Specifiers) + Sync + 'static,
    ) -> &mut Proposal {
        self.with(loc, Action::Specifiers(Box::new(change)))
    }

    pub fn declarator(
        &mut self,
        loc: Loc,
        change: impl Fn(&mut Declarator) + Sync + 'static,
    ) -> &mut Proposal {
        self.with(loc, Action::Declarator(Box::new(change)))
    }

    /// Changes the initialiser of the declarator at `loc`.
    pub fn initializer(
        &mut self,
        loc: Loc,
        change: impl Fn(&mut Option<Initializer>) + Sync + 'static,
    ) -> &mut Proposal {
        self.with(loc, Action::Initializer(Box::new(change)))
    }

    pub fn item(
        &mut self,
        loc: Loc,
        change: impl Fn(&mut InitItem) + Sync + 'static,
    ) -> &mut Proposal {
        self.with(loc, Action::Item(Box::new(change)))
    }

    /// Changes the whole file, before any other edit, for the sake of the node at `loc`.
    pub fn unit(&mut self, loc: Loc, change: impl Fn(&mut Unit) + Sync + 'static) -> &mut Proposal {
        self.with(loc, Action::Unit(Box::new(change)))
    }
}

/// `unit` after `proposals`. Of two proposals that edit the same node, the later is left out.
pub fn apply(unit: &Unit, proposals: &[Proposal]) -> Unit {
    let mut unit = unit.clone();
    let mut editor = Editor { pending: FxHashMap::default() };
    for Proposal { edits } in proposals {
        if edits.iter().any(|(loc, _)| editor.pending.contains_key(loc)) {
            continue;
        }
        for (loc, action) in edits {
            match action {
                Action::Unit(change) => change(&mut unit),
                _ => editor.pending.entry(*loc).or_default().push(action),
            }
        }
    }
    unit.items.retain_mut(|item| editor.keep_item(item));
    unit
}

/// The statements of a block, or a statement by itself.
pub fn unbraced(stmt: Stmt) -> Vec<Stmt> {
    match stmt.kind {
        StmtKind::Block(body) => body,
        _ => vec![stmt],
    }
}

/// Takes an expression out of a tree.
pub fn take(expr: &mut Expr) -> Expr {
    mem::replace(expr, Expr::int(0))
}

struct Extractor {
    wanted: Loc,
    found: Option<Expr>,
}

impl Visitor for Extractor {
    fn expr(&mut self, node: &mut Expr) {
        match self.found {
            Some(_) => {}
            None if node.loc == self.wanted => self.found = Some(take(node)),
            None => visit_mut::expr(self, node),
        }
    }
}

/// Applies each action once, to a node before its children.
struct Editor<'a> {
    pending: FxHashMap<Loc, SmallVec<[&'a Action; 1]>>,
}

/// Takes the next action for a node that matches a pattern, and gives what the pattern binds.
macro_rules! next_action {
    ($editor:expr, $loc:expr, $variant:ident) => {
        match $editor.take($loc, |action| matches!(action, Action::$variant(_))) {
            Some(Action::$variant(change)) => Some(change),
            _ => None,
        }
    };
}

impl<'a> Editor<'a> {
    fn take(&mut self, loc: Loc, is_wanted: fn(&Action) -> bool) -> Option<&'a Action> {
        let actions = self.pending.get_mut(&loc)?;
        Some(actions.remove(actions.iter().position(|action| is_wanted(action))?))
    }

    fn keeps(&mut self, loc: Loc) -> bool {
        self.take(loc, |action| matches!(action, Action::Remove)).is_none()
    }

    fn keep_item(&mut self, item: &mut Item) -> bool {
        match item {
            Item::Declaration(declaration) => return self.keep_declaration(declaration),
            Item::Function(function) if !self.keeps(function.declarator.loc) => return false,
            Item::StaticAssert(assertion) if !self.keeps(assertion.condition.loc) => return false,
            _ => visit_mut::item(self, item),
        }
        true
    }

    /// Edits a declaration, and says whether it still declares anything.
    fn keep_declaration(&mut self, node: &mut Declaration) -> bool {
        if !self.keeps(node.specifiers.loc) {
            return false;
        }
        node.declarators.retain(|each| self.keeps(each.declarator.loc));
        for InitDeclarator { declarator, initializer } in &mut node.declarators {
            while let Some(change) = next_action!(self, declarator.loc, Initializer) {
                change(initializer);
            }
        }
        visit_mut::declaration(self, node);
        if !node.declarators.is_empty() {
            return true;
        }
        (node.specifiers.storage, node.specifiers.qualifiers) = Default::default();
        match &node.specifiers.base {
            BaseType::Record(record) => record.tag.is_some() && record.members.is_some(),
            BaseType::Enum(enumeration) => enumeration.enumerators.is_some(),
            _ => false,
        }
    }

    /// Appends what `stmt` becomes.
    fn expand(&mut self, mut stmt: Stmt, result: &mut Vec<Stmt>) {
        if !self.keeps(stmt.loc) {
            return;
        }
        if let Some(change) = next_action!(self, stmt.loc, Stmt) {
            return change(stmt).into_iter().for_each(|part| self.expand(part, result));
        }
        match &mut stmt.kind {
            StmtKind::Empty => return,
            StmtKind::Declaration(declaration) => {
                if self.keep_declaration(declaration) {
                    result.push(stmt);
                }
                return;
            }
            StmtKind::Labeled(labels, _) => labels.retain(|label| self.keeps(label.loc)),
            _ => {}
        }
        visit_mut::stmt(self, &mut stmt);
        if let StmtKind::If(_, _, otherwise) = &mut stmt.kind {
            otherwise.take_if(|otherwise| otherwise.kind == StmtKind::Empty);
        }
        match stmt.kind {
            StmtKind::Labeled(labels, body) if labels.is_empty() => result.push(*body),
            _ => result.push(stmt),
        }
    }

    fn edit_members(&mut self, members: &mut Vec<Member>) {
        members.retain_mut(|member| match member {
            Member::Fields(_, fields) if fields.is_empty() => true,
            Member::Fields(_, fields) => {
                fields.retain(|field| self.keeps(field.declarator.loc));
                !fields.is_empty()
            }
            Member::StaticAssert(assertion) => self.keeps(assertion.condition.loc),
        });
    }
}

impl Visitor for Editor<'_> {
    fn specifiers(&mut self, node: &mut Specifiers) {
        while let Some(change) = next_action!(self, node.loc, Specifiers) {
            change(node);
        }
        match &mut node.base {
            BaseType::Record(record) => {
                record.members.iter_mut().for_each(|members| self.edit_members(members))
            }
            BaseType::Enum(enumeration) => {
                enumeration
                    .enumerators
                    .iter_mut()
                    .for_each(|list| list.retain(|each| self.keeps(each.loc)));
                if enumeration.enumerators.as_ref().is_some_and(Vec::is_empty) {
                    node.base = BaseType::Int;
                }
            }
            _ => {}
        }
        visit_mut::specifiers(self, node);
    }

    fn declarator(&mut self, node: &mut Declarator) {
        while let Some(change) = next_action!(self, node.loc, Declarator) {
            change(node);
        }
        for derivation in &mut node.derivations {
            if let Derivation::Function(Parameters::Prototype { list, variadic }) = derivation {
                list.retain(|parameter| self.keeps(parameter.declarator.loc));
                *variadic &= !list.is_empty();
            }
        }
        visit_mut::declarator(self, node);
    }

    fn init_list(&mut self, node: &mut Vec<InitItem>) {
        node.retain(|item| self.keeps(item.loc));
        if node.is_empty() {
            node.push(Initializer::Expr(Expr::int(0)).into());
        }
        for item in node.iter_mut() {
            while let Some(change) = next_action!(self, item.loc, Item) {
                change(item);
            }
        }
        visit_mut::init_list(self, node);
    }

    fn block(&mut self, node: &mut Vec<Stmt>) {
        let changes: Vec<_> =
            node.iter().filter_map(|stmt| next_action!(self, stmt.loc, Block)).collect();
        changes.into_iter().for_each(|change| change(node));
        for stmt in mem::take(node) {
            self.expand(stmt, node);
        }
    }

    /// A statement that stands alone, where several need braces.
    fn stmt(&mut self, node: &mut Stmt) {
        let mut parts = Vec::new();
        let was_declaration = matches!(node.kind, StmtKind::Declaration(_));
        self.expand(mem::replace(node, StmtKind::Empty.into()), &mut parts);
        *node = match &parts[..] {
            [] => return,
            [only] if was_declaration || !matches!(only.kind, StmtKind::Declaration(_)) => {
                parts.remove(0)
            }
            _ => StmtKind::Block(parts).into(),
        };
    }

    fn expr(&mut self, node: &mut Expr) {
        while let Some(change) = next_action!(self, node.loc, Expr) {
            change(node);
        }
        if let ExprKind::Call(_, arguments) = &mut node.kind {
            arguments.retain(|argument| self.keeps(argument.loc));
        }
        visit_mut::expr(self, node);
        cancel_address(node);
    }
}

/// `*&a` is `a`, and `(&a)->m` is `a.m`. These arise when a pointer is replaced by its value.
fn cancel_address(expr: &mut Expr) {
    let (ExprKind::Unary(UnaryOp::Deref, pointer) | ExprKind::Arrow(pointer, _)) = &mut expr.kind
    else {
        return;
    };
    let ExprKind::Unary(UnaryOp::AddressOf, target) = &mut pointer.kind else { return };
    let target = take(target);
    *expr = match &expr.kind {
        ExprKind::Arrow(_, field) => target.member(field.clone()),
        _ => target,
    };
}
