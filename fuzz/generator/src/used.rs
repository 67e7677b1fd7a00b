//! Finds the features that a program uses, so that a reducer can keep it within a dialect.

use std::collections::{HashMap, HashSet};

use phasefuzz_front::syntax::visit::{self, Visitor};
use phasefuzz_front::syntax::*;

use crate::{Feature, Features};

/// The most arguments that a call has without [`Feature::ManyArguments`].
pub(crate) const FEW_ARGUMENTS: usize = 6;

/// The features that the syntax of `unit` shows.
///
/// Types are not worked out, so an assignment or a call through a pointer adds nothing: the
/// declaration of a function pointer does, and so does passing or returning a struct. The format and
/// the declaration of `printf` belong to [`Feature::Printf`] alone.
pub fn features_used(unit: &Unit) -> Features {
    let mut survey = Survey::default();
    for item in &unit.items {
        match item {
            Item::Include(_) => survey.note(Feature::Preprocessor),
            Item::StaticAssert(_) => survey.note(Feature::C11),
            Item::Declaration(declaration) if declares_printf(declaration) => continue,
            Item::Declaration(declaration) => {
                survey.note_if(declares_object(declaration), Feature::Globals)
            }
            Item::Function(_) => {}
        }
        visit::item(&mut survey, item);
    }
    survey.note_if(survey.has_recursion(), Feature::Recursion);
    survey.used
}

fn declares_printf(declaration: &Declaration) -> bool {
    matches!(&declaration.declarators[..], [only] if only.declarator.name.as_deref() == Some("printf"))
}

fn declares_object(declaration: &Declaration) -> bool {
    declaration.specifiers.storage != Some(Storage::Typedef)
        && declaration.declarators.iter().any(|each| each.declarator.parameters().is_none())
}

fn is_record(specifiers: &Specifiers) -> bool {
    matches!(specifiers.base, BaseType::Record(_))
}

fn of_operator(op: BinaryOp) -> Option<Feature> {
    match op {
        BinaryOp::Div | BinaryOp::Rem => Some(Feature::Division),
        BinaryOp::Shl | BinaryOp::Shr => Some(Feature::Shifts),
        BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => Some(Feature::Bitwise),
        BinaryOp::LogicalAnd | BinaryOp::LogicalOr => Some(Feature::Logical),
        BinaryOp::Comma => Some(Feature::Comma),
        _ => None,
    }
}

fn of_callee(name: &str) -> Option<Feature> {
    match name {
        "printf" => Some(Feature::Printf),
        "malloc" | "calloc" | "realloc" | "free" => Some(Feature::Heap),
        "memcpy" | "memmove" | "memset" | "strlen" | "abs" | "labs" => Some(Feature::Library),
        "fabs" | "fabsf" | "sqrt" | "sqrtf" => Some(Feature::Library),
        _ if name.starts_with("__builtin_va_") => Some(Feature::Varargs),
        _ => name.starts_with("__builtin_").then_some(Feature::Gnu),
    }
}

fn of_base_type(base: &BaseType) -> &'static [Feature] {
    use Feature::*;
    match base {
        BaseType::Void | BaseType::Int | BaseType::Typedef(_) => &[],
        BaseType::Bool => &[Bool],
        BaseType::Char | BaseType::SignedChar => &[Char],
        BaseType::UnsignedChar => &[Char, Unsigned],
        BaseType::Short => &[Short],
        BaseType::UnsignedShort => &[Short, Unsigned],
        BaseType::UnsignedInt => &[Unsigned],
        BaseType::Long => &[Long],
        BaseType::UnsignedLong => &[Long, Unsigned],
        BaseType::LongLong => &[Long, C99],
        BaseType::UnsignedLongLong => &[Long, Unsigned, C99],
        BaseType::Float | BaseType::Double | BaseType::LongDouble => &[Floats],
        BaseType::VaList => &[Varargs],
        BaseType::Record(record) if record.kind == RecordKind::Union => &[Structs, Unions],
        BaseType::Record(_) => &[Structs],
        BaseType::Enum(_) => &[Enums],
        BaseType::TypeOf(_) => &[Gnu],
    }
}

#[derive(Default)]
struct Survey {
    used: Features,
    /// The function being visited.
    caller: Name,
    callees: HashMap<Name, HashSet<Name>>,
}

impl Survey {
    fn note(&mut self, feature: Feature) {
        self.used.insert(feature);
    }

    fn note_if(&mut self, is_used: bool, feature: Feature) {
        self.note_all(is_used.then_some(feature));
    }

    fn note_all(&mut self, features: impl IntoIterator<Item = Feature>) {
        features.into_iter().for_each(|feature| self.note(feature));
    }

    fn note_attributes(&mut self, attributes: &[Attribute]) {
        for attribute in attributes {
            let is_standard = matches!(attribute, Attribute::AlignAs(_));
            self.note(if is_standard { Feature::C11 } else { Feature::Gnu });
        }
    }

    /// Whether some function is left after all that reach no cycle are taken away.
    fn has_recursion(&self) -> bool {
        let mut left: HashSet<&Name> = self.callees.keys().collect();
        loop {
            let calls_one_left =
                |caller: &&Name| self.callees[*caller].iter().any(|f| left.contains(f));
            let kept: HashSet<&Name> = left.iter().copied().filter(calls_one_left).collect();
            if kept.len() == left.len() {
                return !left.is_empty();
            }
            left = kept;
        }
    }

    fn call(&mut self, callee: &Expr, args: &[Expr]) {
        self.note_if(args.len() > FEW_ARGUMENTS, Feature::ManyArguments);
        let mut args = args;
        if let ExprKind::Name(name) = &callee.kind {
            self.note_all(of_callee(name));
            self.callees.entry(self.caller.clone()).or_default().insert(name.clone());
            if let ("printf", [Expr { kind: ExprKind::String(_), .. }, rest @ ..]) = (&**name, args)
            {
                args = rest;
            }
        }
        self.expr(callee);
        args.iter().for_each(|arg| self.expr(arg));
    }

    fn int_literal(&mut self, literal: &IntLiteral) {
        let needs_long =
            literal.value > if literal.unsigned { u32::MAX } else { i32::MAX as u32 }.into();
        self.note_if(!literal.decimal && literal.value != 0, Feature::Hex);
        self.note_if(literal.unsigned, Feature::Unsigned);
        self.note_if(needs_long || literal.length != IntLength::Int, Feature::Long);
        self.note_if(literal.length == IntLength::LongLong, Feature::C99);
    }
}

impl Visitor for Survey {
    fn function(&mut self, node: &Function) {
        self.caller = node.declarator.name.clone().unwrap_or_default();
        self.note_if(self.caller != "main", Feature::Functions);
        let returns_record = is_record(&node.specifiers) && node.declarator.derivations.len() == 1;
        self.note_if(returns_record, Feature::StructValues);
        visit::function(self, node);
    }

    fn specifiers(&mut self, node: &Specifiers) {
        self.note_all(of_base_type(&node.base).iter().copied());
        self.note_if(node.storage == Some(Storage::Static), Feature::Static);
        self.note_if(node.storage == Some(Storage::Typedef), Feature::Typedefs);
        self.note_if(node.qualifiers.is_const, Feature::Const);
        self.note_if(node.qualifiers.is_volatile, Feature::Volatile);
        self.note_if(node.inline, Feature::C99);
        self.note_attributes(&node.attributes);
        if let BaseType::Record(record) = &node.base {
            self.note_attributes(&record.attributes);
            self.note_if(record.pack.is_some(), Feature::Preprocessor);
            for member in record.members.iter().flatten() {
                let has_width = |fields: &[Field]| fields.iter().any(|field| field.width.is_some());
                self.note_if(
                    matches!(member, Member::Fields(_, f) if has_width(f)),
                    Feature::BitFields,
                );
            }
        }
        visit::specifiers(self, node);
    }

    fn declarator(&mut self, node: &Declarator) {
        self.note_attributes(&node.attributes);
        for (index, derivation) in node.derivations.iter().enumerate() {
            match derivation {
                Derivation::Pointer(_) => self.note(Feature::Pointers),
                Derivation::Array(..) => self.note(Feature::Arrays),
                Derivation::Function(parameters) => {
                    self.note_if(index > 0, Feature::FunctionPointers);
                    let Parameters::Prototype { list, variadic } = parameters else { continue };
                    let is_whole = |each: &TypeName| each.declarator.derivations.is_empty();
                    let takes_record =
                        list.iter().any(|each| is_record(&each.specifiers) && is_whole(each));
                    self.note_if(takes_record, Feature::StructValues);
                    self.note_if(*variadic, Feature::Varargs);
                    self.note_if(list.len() > FEW_ARGUMENTS, Feature::ManyArguments);
                }
            }
        }
        visit::declarator(self, node);
    }

    fn designator(&mut self, node: &Designator) {
        self.note(Feature::C99);
        visit::designator(self, node);
    }

    fn block(&mut self, node: &Vec<Stmt>) {
        let is_declaration = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Declaration(_));
        self.note_if(
            node.iter().skip_while(|stmt| is_declaration(stmt)).any(is_declaration),
            Feature::C99,
        );
        visit::block(self, node);
    }

    fn stmt(&mut self, node: &Stmt) {
        match &node.kind {
            StmtKind::StaticAssert(_) => self.note(Feature::C11),
            StmtKind::Switch(..) => self.note(Feature::Switch),
            StmtKind::DoWhile(..) => self.note(Feature::DoWhile),
            StmtKind::For(parts) => {
                self.note(Feature::For);
                self.note_if(matches!(parts.init.kind, StmtKind::Declaration(_)), Feature::C99);
            }
            StmtKind::Goto(_) => self.note(Feature::Goto),
            StmtKind::Labeled(labels, _) => {
                let is_named = |label: &Label| matches!(label.kind, LabelKind::Named(_));
                self.note_if(labels.iter().any(is_named), Feature::Goto);
            }
            StmtKind::Continue | StmtKind::Break => self.note(Feature::Break),
            _ => {}
        }
        visit::stmt(self, node);
    }

    fn expr(&mut self, node: &Expr) {
        match &node.kind {
            ExprKind::Name(_) | ExprKind::Index(..) | ExprKind::Member(..) => {}
            ExprKind::Int(literal) => self.int_literal(literal),
            ExprKind::Float(_) => self.note(Feature::Floats),
            ExprKind::Char(_) => self.note(Feature::Char),
            ExprKind::String(_) => self.note(Feature::Strings),
            ExprKind::Unary(UnaryOp::Plus | UnaryOp::Neg | UnaryOp::Not, _) => {}
            ExprKind::Unary(UnaryOp::BitNot, _) => self.note(Feature::Bitwise),
            ExprKind::Unary(UnaryOp::Deref | UnaryOp::AddressOf, _) | ExprKind::Arrow(..) => {
                self.note(Feature::Pointers);
            }
            ExprKind::Unary(..) => self.note(Feature::Increment),
            ExprKind::Binary(op, ..) => self.note_all(of_operator(*op)),
            ExprKind::Assign(op, ..) => {
                self.note_if(op.is_some(), Feature::CompoundAssignment);
                self.note_all(op.and_then(of_operator));
            }
            ExprKind::Conditional(..) => self.note(Feature::Conditional),
            ExprKind::Cast(..) => self.note(Feature::Casts),
            ExprKind::Call(callee, args) => return self.call(callee, args),
            ExprKind::SizeOf(_) => self.note(Feature::Sizeof),
            ExprKind::CompoundLiteral(..) => self.note(Feature::C99),
            ExprKind::AlignOf(_) | ExprKind::Generic(..) => self.note(Feature::C11),
            ExprKind::Statements(_) | ExprKind::TypesCompatible(..) => self.note(Feature::Gnu),
            ExprKind::VaArg(..) => self.note(Feature::Varargs),
            ExprKind::OffsetOf(..) => self.note(Feature::Preprocessor),
        }
        visit::expr(self, node);
    }
}
