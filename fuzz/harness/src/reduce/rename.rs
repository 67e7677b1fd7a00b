//! Short names for everything that a program declares.

use phasefuzz_front::Loc;
use phasefuzz_front::syntax::visit_mut::{self, Visitor};
use phasefuzz_front::syntax::*;
use rustc_hash::FxHashMap;

use super::bindings::{BindingId, Bindings, Role};
use super::survey::{Tree, fields};

/// Hands out the letters of an alphabet, and then its first letter with a number.
struct Sequence {
    letters: &'static str,
    used: usize,
}

impl Sequence {
    fn new(letters: &'static str) -> Sequence {
        Sequence { letters, used: 0 }
    }

    fn next(&mut self) -> Name {
        self.used += 1;
        let letter = self.letters.get(self.used - 1..self.used);
        letter.map_or_else(|| format!("{}{}", &self.letters[..1], self.used).into(), Name::from)
    }
}

/// New names for a name space in which equal names can stay equal throughout the file.
struct Table {
    sequence: Sequence,
    names: FxHashMap<Name, Name>,
}

impl Table {
    fn new(letters: &'static str) -> Table {
        Table { sequence: Sequence::new(letters), names: FxHashMap::default() }
    }

    fn declare(&mut self, name: Option<&Name>) {
        if let Some(name) = name {
            self.names.entry(name.clone()).or_insert_with(|| self.sequence.next());
        }
    }

    fn rename(&self, name: &mut Name) {
        if let Some(new) = self.names.get(name) {
            name.clone_from(new);
        }
    }
}

struct Renamer {
    bindings: Bindings,
    ordinary: FxHashMap<BindingId, Name>,
    tags: Table,
    fields: Table,
    labels: Table,
}

/// `unit` with variables called `a`, `b`, `c`, functions `f`, `g`, `h`, and so on. What the library
/// defines keeps its name.
pub fn with_tidy_names(unit: &Unit) -> Unit {
    let mut unit = unit.clone();
    unit.renumber();
    let bindings = Bindings::of(&unit);
    let mut sequences = ["abcdeijkmnpqrstuvwxyz", "fgh", "TUV", "ABCDE"].map(Sequence::new);
    let ours = bindings.iter().filter(|(_, binding)| binding.is_defined && binding.name != "main");
    let ordinary = ours.map(|(id, binding)| {
        let [variables, functions, typedefs, enumerators] = &mut sequences;
        let sequence = match binding.role {
            Role::Variable | Role::Parameter => variables,
            Role::Function => functions,
            Role::Typedef => typedefs,
            Role::Enumerator => enumerators,
        };
        (id, sequence.next())
    });
    let ordinary = ordinary.collect();
    let mut renamer = Renamer {
        bindings,
        ordinary,
        tags: Table::new("SRQ"),
        fields: Table::new("xyzw"),
        labels: Table::new("LMN"),
    };
    unit.each_typed(|specifiers, _| match &specifiers.base {
        BaseType::Record(record) if record.members.is_some() => {
            renamer.tags.declare(record.tag.as_ref());
            fields(record)
                .for_each(|(_, field)| renamer.fields.declare(field.declarator.name.as_ref()));
        }
        BaseType::Enum(enumeration) => renamer.tags.declare(enumeration.tag.as_ref()),
        _ => {}
    });
    visit_mut::unit(&mut renamer, &mut unit);
    unit
}

impl Renamer {
    fn rename(&self, loc: Loc, name: &mut Name) {
        if let Some(new) = self.bindings.at(loc).and_then(|id| self.ordinary.get(&id)) {
            name.clone_from(new);
        }
    }

    fn rename_label(&mut self, name: &mut Name) {
        self.labels.declare(Some(name));
        self.labels.rename(name);
    }

    fn rename_record(&self, record: &mut Record) {
        record.tag.iter_mut().for_each(|tag| self.tags.rename(tag));
        for member in record.members.iter_mut().flatten() {
            if let Member::Fields(_, fields) = member {
                fields
                    .iter_mut()
                    .flat_map(|field| &mut field.declarator.name)
                    .for_each(|name| self.fields.rename(name));
            }
        }
    }
}

impl Visitor for Renamer {
    fn function(&mut self, node: &mut Function) {
        if let Some(Derivation::Function(Parameters::Names(names))) =
            node.declarator.derivations.first_mut()
        {
            let declared =
                node.old_style_declarations.iter().flat_map(|declaration| &declaration.declarators);
            let places: FxHashMap<_, _> = declared
                .filter_map(|each| Some((each.declarator.name.clone()?, each.declarator.loc)))
                .collect();
            for name in names {
                self.rename(places.get(name).copied().unwrap_or(Loc::NONE), name);
            }
        }
        visit_mut::function(self, node);
    }

    fn specifiers(&mut self, node: &mut Specifiers) {
        match &mut node.base {
            BaseType::Typedef(name) => self.rename(node.loc, name),
            BaseType::Record(record) => self.rename_record(record),
            BaseType::Enum(enumeration) => {
                enumeration.tag.iter_mut().for_each(|tag| self.tags.rename(tag));
                enumeration
                    .enumerators
                    .iter_mut()
                    .flatten()
                    .for_each(|each| self.rename(each.loc, &mut each.name));
            }
            _ => {}
        }
        visit_mut::specifiers(self, node);
    }

    fn declarator(&mut self, node: &mut Declarator) {
        node.name.iter_mut().for_each(|name| self.rename(node.loc, name));
        visit_mut::declarator(self, node);
    }

    fn type_name(&mut self, node: &mut TypeName) {
        // The parameters of a mere prototype need no names.
        node.declarator.name.take_if(|_| self.bindings.at(node.declarator.loc).is_none());
        visit_mut::type_name(self, node);
    }

    fn designator(&mut self, node: &mut Designator) {
        if let Designator::Field(name) = node {
            self.fields.rename(name);
        }
        visit_mut::designator(self, node);
    }

    fn stmt(&mut self, node: &mut Stmt) {
        match &mut node.kind {
            StmtKind::Goto(name) => self.rename_label(name),
            StmtKind::Labeled(labels, _) => {
                for label in labels {
                    if let LabelKind::Named(name) = &mut label.kind {
                        self.rename_label(name);
                    }
                }
            }
            _ => {}
        }
        visit_mut::stmt(self, node);
    }

    fn expr(&mut self, node: &mut Expr) {
        match &mut node.kind {
            ExprKind::Name(name) => self.rename(node.loc, name),
            ExprKind::Member(_, field) | ExprKind::Arrow(_, field) => self.fields.rename(field),
            _ => {}
        }
        visit_mut::expr(self, node);
    }
}
