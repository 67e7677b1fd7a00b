//! Which declaration each ordinary name refers to, in a renumbered syntax tree.

use std::ops::Index;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use phasefuzz_front::Loc;
use phasefuzz_front::syntax::visit::{self, Visitor};
use phasefuzz_front::syntax::*;
use rustc_hash::FxHashMap;

use super::survey::parameters;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BindingId(u32);
entity_impl!(BindingId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Variable,
    Parameter,
    Function,
    Typedef,
    Enumerator,
}

/// Something that the program declares.
pub struct Binding {
    pub name: Name,
    pub role: Role,
    /// The function that it is local to.
    pub owner: Option<BindingId>,
    /// Each of its declarations; there is at least one.
    pub sites: Vec<Site>,
    /// The expressions, or for a typedef the specifiers, that name it.
    pub uses: Vec<Loc>,
    /// Whether the program defines it, rather than the library.
    pub is_defined: bool,
    /// Whether anything but its own body uses it.
    pub is_needed: bool,
}

/// One declaration of a name.
pub struct Site {
    pub specifiers: Arc<Specifiers>,
    pub declarator: Declarator,
    pub initializer: Option<Initializer>,
}

#[derive(Default)]
pub struct Bindings {
    all: PrimaryMap<BindingId, Binding>,
    /// For each use and each declarator.
    by_place: FxHashMap<Loc, BindingId>,
    /// The names used that only a header can have declared.
    pub foreign: Vec<Name>,
}

impl Bindings {
    pub fn of(unit: &Unit) -> Bindings {
        let mut resolver = Resolver::default();
        visit::unit(&mut resolver, unit);
        resolver.bindings
    }

    /// In the order of their first declarations.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (BindingId, &Binding)> {
        self.all.iter()
    }

    /// What the name at `loc` declares or refers to.
    pub fn at(&self, loc: Loc) -> Option<BindingId> {
        self.by_place.get(&loc).copied()
    }
}

impl Index<BindingId> for Bindings {
    type Output = Binding;

    fn index(&self, id: BindingId) -> &Binding {
        &self.all[id]
    }
}

impl Binding {
    /// The declaration that has the initialiser, or else the last.
    pub fn site(&self) -> &Site {
        self.sites
            .iter()
            .max_by_key(|site| site.initializer.is_some())
            .expect("a binding is declared")
    }

    pub fn is_object(&self) -> bool {
        matches!(self.role, Role::Variable | Role::Parameter)
    }
}

#[derive(Default)]
struct Resolver {
    bindings: Bindings,
    visible: FxHashMap<Name, BindingId>,
    /// For each name declared in a scope that is still open, what it hides.
    hidden: Vec<(Name, Option<BindingId>)>,
    function: Option<BindingId>,
}

impl Resolver {
    fn in_scope(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.hidden.len();
        visit(self);
        for (name, hidden) in self.hidden.drain(outer..).rev() {
            match hidden {
                Some(id) => self.visible.insert(name, id),
                None => self.visible.remove(&name),
            };
        }
    }

    fn declare(&mut self, role: Role, site: Site, is_defined: bool) -> Option<BindingId> {
        let name = site.declarator.name.clone()?;
        let owner = self.function.filter(|_| is_defined);
        let earlier = self
            .visible
            .get(&name)
            .copied()
            .filter(|&id| owner.is_none() && self.bindings[id].owner.is_none());
        let id = earlier.unwrap_or_else(|| {
            let binding = Binding {
                name: name.clone(),
                role,
                owner,
                sites: Vec::new(),
                uses: Vec::new(),
                is_defined,
                is_needed: false,
            };
            let id = self.bindings.all.push(binding);
            self.hidden.push((name.clone(), self.visible.insert(name, id)));
            id
        });
        self.bindings.by_place.insert(site.declarator.loc, id);
        self.bindings.all[id].is_defined |= is_defined;
        self.bindings.all[id].sites.push(site);
        Some(id)
    }

    fn declare_alone(
        &mut self,
        role: Role,
        specifiers: Specifiers,
        declarator: Declarator,
    ) -> Option<BindingId> {
        self.declare(
            role,
            Site { specifiers: specifiers.into(), declarator, initializer: None },
            true,
        )
    }

    fn refer(&mut self, name: &Name, loc: Loc) {
        let Some(&id) = self.visible.get(name) else {
            return self.bindings.foreign.push(name.clone());
        };
        self.bindings.by_place.insert(loc, id);
        self.bindings.all[id].uses.push(loc);
        self.bindings.all[id].is_needed |= self.function != Some(id);
    }
}

impl Visitor for Resolver {
    fn function(&mut self, node: &Function) {
        self.specifiers(&node.specifiers);
        self.declarator(&node.declarator);
        self.function =
            self.declare_alone(Role::Function, node.specifiers.clone(), node.declarator.clone());
        self.in_scope(|this| {
            for TypeName { specifiers, declarator } in parameters(&node.declarator) {
                this.declare_alone(Role::Parameter, specifiers.clone(), declarator.clone());
            }
            node.old_style_declarations
                .iter()
                .for_each(|declaration| this.declaration(declaration));
            this.block(&node.body);
        });
        self.function = None;
    }

    fn declaration(&mut self, node: &Declaration) {
        self.specifiers(&node.specifiers);
        let specifiers = Arc::new(node.specifiers.clone());
        for InitDeclarator { declarator, initializer } in &node.declarators {
            self.declarator(declarator);
            let (role, is_defined) = match specifiers.storage {
                Some(Storage::Typedef) => (Role::Typedef, true),
                _ if declarator.parameters().is_some() => (Role::Function, false),
                storage => {
                    (Role::Variable, storage != Some(Storage::Extern) || initializer.is_some())
                }
            };
            let site = Site {
                specifiers: specifiers.clone(),
                declarator: declarator.clone(),
                initializer: initializer.clone(),
            };
            self.declare(role, site, is_defined);
            initializer.iter().for_each(|initializer| visit::initializer(self, initializer));
        }
    }

    fn specifiers(&mut self, node: &Specifiers) {
        match &node.base {
            BaseType::Typedef(name) => self.refer(name, node.loc),
            BaseType::Enum(enumeration) => {
                for Enumerator { loc, name, .. } in enumeration.enumerators.iter().flatten() {
                    let declarator =
                        Declarator { loc: *loc, ..Declarator::new(name.clone(), Vec::new()) };
                    self.declare_alone(Role::Enumerator, BaseType::Int.into(), declarator);
                }
            }
            _ => {}
        }
        visit::specifiers(self, node);
    }

    fn block(&mut self, node: &Vec<Stmt>) {
        self.in_scope(|this| visit::block(this, node));
    }

    fn stmt(&mut self, node: &Stmt) {
        match node.kind {
            StmtKind::For(_) => self.in_scope(|this| visit::stmt(this, node)),
            _ => visit::stmt(self, node),
        }
    }

    fn expr(&mut self, node: &Expr) {
        if let ExprKind::Name(name) = &node.kind {
            self.refer(name, node.loc);
        }
        visit::expr(self, node);
    }
}
