//! Walks over the syntax tree, written once for shared and for mutable references.

macro_rules! walks {
    ($($mutable:tt)?) => {
        use crate::Loc;
        use crate::syntax::*;

        /// What to do at each kind of node. A method's default goes on into the node's children,
        /// through the function of the same name in this module. Headers are not entered.
        pub trait Visitor: Sized {
            /// The place of any node, before its children.
            fn loc(&mut self, _: &$($mutable)? Loc) {}
            /// A function definition.
            fn function(&mut self, node: &$($mutable)? Function) { function(self, node) }
            /// A declaration, at any scope.
            fn declaration(&mut self, node: &$($mutable)? Declaration) { declaration(self, node) }
            /// The specifiers of a declaration, function, member, parameter or type name.
            fn specifiers(&mut self, node: &$($mutable)? Specifiers) { specifiers(self, node) }
            /// A declarator, with or without a name.
            fn declarator(&mut self, node: &$($mutable)? Declarator) { declarator(self, node) }
            /// A type name or a parameter.
            fn type_name(&mut self, node: &$($mutable)? TypeName) { type_name(self, node) }
            /// The items between the braces of an initialiser or compound literal.
            #[allow(clippy::ptr_arg, reason = "the visitor that edits needs the vector")]
            fn init_list(&mut self, node: &$($mutable)? Vec<InitItem>) { init_list(self, node) }
            /// A step into an aggregate.
            fn designator(&mut self, node: &$($mutable)? Designator) { designator(self, node) }
            /// The statements of a function, block or statement expression.
            #[allow(clippy::ptr_arg, reason = "the visitor that edits needs the vector")]
            fn block(&mut self, node: &$($mutable)? Vec<Stmt>) { block(self, node) }
            /// A statement.
            fn stmt(&mut self, node: &$($mutable)? Stmt) { stmt(self, node) }
            /// An expression.
            fn expr(&mut self, node: &$($mutable)? Expr) { expr(self, node) }
        }

        /// Visits every item.
        pub fn unit(v: &mut impl Visitor, node: &$($mutable)? Unit) {
            for each in &$($mutable)? node.items {
                item(v, each);
            }
        }

        /// Visits one item.
        pub fn item(v: &mut impl Visitor, node: &$($mutable)? Item) {
            match node {
                Item::Include(_) => {}
                Item::Declaration(declaration) => v.declaration(declaration),
                Item::Function(function) => v.function(function),
                Item::StaticAssert(assertion) => v.expr(&$($mutable)? assertion.condition),
            }
        }

        /// Visits the children of a function definition.
        pub fn function(v: &mut impl Visitor, node: &$($mutable)? Function) {
            let Function { specifiers, declarator, old_style_declarations, body } = node;
            v.specifiers(specifiers);
            v.declarator(declarator);
            for declaration in old_style_declarations {
                v.declaration(declaration);
            }
            v.block(body);
        }

        /// Visits the children of a declaration.
        pub fn declaration(v: &mut impl Visitor, node: &$($mutable)? Declaration) {
            v.specifiers(&$($mutable)? node.specifiers);
            for InitDeclarator { declarator, initializer: value } in &$($mutable)? node.declarators {
                v.declarator(declarator);
                if let Some(value) = value {
                    initializer(v, value);
                }
            }
        }

        /// Visits the children of specifiers, such as the members of a record that they define.
        pub fn specifiers(v: &mut impl Visitor, node: &$($mutable)? Specifiers) {
            v.loc(&$($mutable)? node.loc);
            attributes(v, &$($mutable)? node.attributes);
            match &$($mutable)? node.base {
                BaseType::Record(definition) => record(v, definition),
                BaseType::Enum(definition) => enumeration(v, definition),
                BaseType::TypeOf(operand) => type_or_expr(v, operand),
                _ => {}
            }
        }

        fn record(v: &mut impl Visitor, Record { members, attributes: list, .. }: &$($mutable)? Record) {
            attributes(v, list);
            let Some(members) = members else { return };
            for member in members {
                match member {
                    Member::Fields(specifiers, fields) => {
                        v.specifiers(specifiers);
                        for Field { declarator, width } in fields {
                            v.declarator(declarator);
                            optional_expr(v, width);
                        }
                    }
                    Member::StaticAssert(StaticAssert { condition, .. }) => v.expr(condition),
                }
            }
        }

        fn enumeration(v: &mut impl Visitor, Enum { enumerators, attributes: list, .. }: &$($mutable)? Enum) {
            attributes(v, list);
            let Some(enumerators) = enumerators else { return };
            for Enumerator { loc, value, .. } in enumerators {
                v.loc(loc);
                optional_expr(v, value);
            }
        }

        fn attributes(v: &mut impl Visitor, list: &$($mutable)? [Attribute]) {
            for attribute in list {
                match attribute {
                    Attribute::NoInline | Attribute::Packed => {}
                    Attribute::Aligned(alignment) => optional_expr(v, alignment),
                    Attribute::AlignAs(operand) => type_or_expr(v, operand),
                }
            }
        }

        /// Visits the children of a declarator.
        pub fn declarator(v: &mut impl Visitor, node: &$($mutable)? Declarator) {
            v.loc(&$($mutable)? node.loc);
            for derivation in &$($mutable)? node.derivations {
                match derivation {
                    Derivation::Pointer(_) | Derivation::Function(Parameters::Names(_)) => {}
                    Derivation::Array(length, _) => optional_expr(v, length),
                    Derivation::Function(Parameters::Prototype { list, .. }) => {
                        for parameter in list {
                            v.type_name(parameter);
                        }
                    }
                }
            }
            attributes(v, &$($mutable)? node.attributes);
        }

        /// Visits the children of a type name.
        pub fn type_name(v: &mut impl Visitor, node: &$($mutable)? TypeName) {
            v.specifiers(&$($mutable)? node.specifiers);
            v.declarator(&$($mutable)? node.declarator);
        }

        /// Visits the expression or the list that an initialiser is.
        pub fn initializer(v: &mut impl Visitor, node: &$($mutable)? Initializer) {
            match node {
                Initializer::Expr(value) => v.expr(value),
                Initializer::List(items) => v.init_list(items),
            }
        }

        /// Visits the designators and the value of each item.
        pub fn init_list(v: &mut impl Visitor, node: &$($mutable)? [InitItem]) {
            for InitItem { loc, designators, value } in node {
                v.loc(loc);
                for designator in designators {
                    v.designator(designator);
                }
                initializer(v, value);
            }
        }

        /// Visits the indices of a designator.
        pub fn designator(v: &mut impl Visitor, node: &$($mutable)? Designator) {
            match node {
                Designator::Field(_) => {}
                Designator::Index(index) => v.expr(index),
                Designator::Range(first, last) => {
                    v.expr(first);
                    v.expr(last);
                }
            }
        }

        /// Visits each statement.
        pub fn block(v: &mut impl Visitor, node: &$($mutable)? [Stmt]) {
            for stmt in node {
                v.stmt(stmt);
            }
        }

        /// Visits the children of a statement, in the order in which they are written.
        pub fn stmt(v: &mut impl Visitor, node: &$($mutable)? Stmt) {
            v.loc(&$($mutable)? node.loc);
            match &$($mutable)? node.kind {
                StmtKind::Empty | StmtKind::Goto(_) | StmtKind::Continue | StmtKind::Break => {}
                StmtKind::Expr(expr) => v.expr(expr),
                StmtKind::Declaration(declaration) => v.declaration(declaration),
                StmtKind::StaticAssert(assertion) => v.expr(&$($mutable)? assertion.condition),
                StmtKind::Block(body) => v.block(body),
                StmtKind::If(condition, then, otherwise) => {
                    v.expr(condition);
                    v.stmt(then);
                    if let Some(otherwise) = otherwise {
                        v.stmt(otherwise);
                    }
                }
                StmtKind::Switch(condition, body) | StmtKind::While(condition, body) => {
                    v.expr(condition);
                    v.stmt(body);
                }
                StmtKind::DoWhile(body, condition) => {
                    v.stmt(body);
                    v.expr(condition);
                }
                StmtKind::For(parts) => {
                    v.stmt(&$($mutable)? parts.init);
                    optional_expr(v, &$($mutable)? parts.condition);
                    optional_expr(v, &$($mutable)? parts.step);
                    v.stmt(&$($mutable)? parts.body);
                }
                StmtKind::Labeled(labels, body) => {
                    for Label { loc, kind } in labels {
                        v.loc(loc);
                        if let LabelKind::Case(value) = kind {
                            v.expr(value);
                        }
                    }
                    v.stmt(body);
                }
                StmtKind::Return(value) => optional_expr(v, value),
            }
        }

        /// Visits the children of an expression, in the order in which they are written.
        pub fn expr(v: &mut impl Visitor, node: &$($mutable)? Expr) {
            use ExprKind::*;
            v.loc(&$($mutable)? node.loc);
            match &$($mutable)? node.kind {
                Name(_) | Int(_) | Float(_) | Char(_) | String(_) => {}
                Unary(_, operand) | Member(operand, _) | Arrow(operand, _) => v.expr(operand),
                Binary(_, left, right) | Assign(_, left, right) | Index(left, right) => {
                    v.expr(left);
                    v.expr(right);
                }
                Conditional(condition, then, otherwise) => {
                    v.expr(condition);
                    v.expr(then);
                    v.expr(otherwise);
                }
                Cast(ty, operand) => {
                    v.type_name(ty);
                    v.expr(operand);
                }
                Call(callee, arguments) => {
                    v.expr(callee);
                    for argument in arguments {
                        v.expr(argument);
                    }
                }
                SizeOf(operand) | AlignOf(operand) => type_or_expr(v, operand),
                CompoundLiteral(ty, items) => {
                    v.type_name(ty);
                    v.init_list(items);
                }
                Generic(control, associations) => {
                    v.expr(control);
                    for Association { ty, value } in associations {
                        if let Some(ty) = ty {
                            v.type_name(ty);
                        }
                        v.expr(value);
                    }
                }
                Statements(body) => v.block(body),
                VaArg(list, ty) => {
                    v.expr(list);
                    v.type_name(ty);
                }
                OffsetOf(ty, path) => {
                    v.type_name(ty);
                    for designator in path {
                        v.designator(designator);
                    }
                }
                TypesCompatible(left, right) => {
                    v.type_name(left);
                    v.type_name(right);
                }
            }
        }

        fn optional_expr(v: &mut impl Visitor, node: &$($mutable)? Option<Expr>) {
            if let Some(expr) = node {
                v.expr(expr);
            }
        }

        fn type_or_expr(v: &mut impl Visitor, node: &$($mutable)? TypeOrExpr) {
            match node {
                TypeOrExpr::Type(ty) => v.type_name(ty),
                TypeOrExpr::Expr(expr) => v.expr(expr),
            }
        }
    };
}

/// Reading the tree.
pub mod visit {
    walks!();
}

/// Editing the tree in place.
pub mod visit_mut {
    walks!(mut);
}
