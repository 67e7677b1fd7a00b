//! Declarations, types and initialisers.

use super::Printer;
use crate::syntax::*;

const MAX_MEMBERS_ON_A_LINE: usize = 3;

fn defines_record(member: &Member) -> bool {
    matches!(member, Member::Fields(Specifiers { base: BaseType::Record(record), .. }, _) if record.members.is_some())
}

impl Printer {
    pub(super) fn function(&mut self, function: &Function) {
        self.specifiers(&function.specifiers);
        // GCC takes no attributes between a definition's declarator and its body.
        self.attributes(&function.declarator.attributes, " ", "");
        self.push(" ");
        self.derived(function.declarator.name.as_ref(), &function.declarator.derivations);
        for declaration in &function.old_style_declarations {
            self.push(" ");
            self.declaration(declaration);
        }
        self.push(" ");
        self.block(&function.body);
    }

    pub(super) fn declaration(&mut self, declaration: &Declaration) {
        self.declared(
            &declaration.specifiers,
            &declaration.declarators,
            |this, InitDeclarator { declarator, initializer }| {
                this.declarator(declarator);
                if let Some(initializer) = initializer {
                    this.push(" = ");
                    this.initializer(initializer);
                }
            },
        );
    }

    fn declared<T>(
        &mut self,
        specifiers: &Specifiers,
        declarators: &[T],
        print: impl FnMut(&mut Self, &T),
    ) {
        self.specifiers(specifiers);
        if !declarators.is_empty() {
            self.push(" ");
        }
        self.comma_separated(declarators, print);
        self.push(";");
    }

    pub(super) fn static_assert(&mut self, StaticAssert { condition, message }: &StaticAssert) {
        self.builtin(
            "_Static_assert",
            |this| this.constant(condition),
            |this| this.string(message),
        );
        self.push(";");
    }

    pub(super) fn type_name(&mut self, TypeName { specifiers, declarator }: &TypeName) {
        self.specifiers(specifiers);
        if declarator.name.is_some() || !declarator.derivations.is_empty() {
            self.push(" ");
        }
        self.declarator(declarator);
    }

    fn specifiers(&mut self, specifiers: &Specifiers) {
        self.push(match specifiers.storage {
            None => "",
            Some(Storage::Typedef) => "typedef ",
            Some(Storage::Extern) => "extern ",
            Some(Storage::Static) => "static ",
            Some(Storage::Auto) => "auto ",
            Some(Storage::Register) => "register ",
        });
        self.push(if specifiers.inline { "inline " } else { "" });
        self.attributes(&specifiers.attributes, "", " ");
        self.qualifiers(specifiers.qualifiers);
        self.base_type(&specifiers.base);
    }

    fn qualifiers(&mut self, qualifiers: Qualifiers) {
        self.push(if qualifiers.is_const { "const " } else { "" });
        self.push(if qualifiers.is_volatile { "volatile " } else { "" });
        // This spelling is also a keyword under -std=c89.
        self.push(if qualifiers.is_restrict { "__restrict " } else { "" });
    }

    fn attributes(&mut self, attributes: &[Attribute], before: &str, after: &str) {
        for attribute in attributes {
            self.push(before);
            match attribute {
                Attribute::NoInline => self.push("__attribute__((noinline))"),
                Attribute::Packed => self.push("__attribute__((packed))"),
                Attribute::Aligned(None) => self.push("__attribute__((aligned))"),
                Attribute::Aligned(Some(alignment)) => {
                    self.push("__attribute__((aligned(");
                    self.constant(alignment);
                    self.push(")))");
                }
                Attribute::AlignAs(operand) => self.keyword_with("_Alignas", operand),
            }
            self.push(after);
        }
    }

    fn base_type(&mut self, base: &BaseType) {
        let words = match base {
            BaseType::Void => "void",
            BaseType::Bool => "_Bool",
            BaseType::Char => "char",
            BaseType::SignedChar => "signed char",
            BaseType::UnsignedChar => "unsigned char",
            BaseType::Short => "short",
            BaseType::UnsignedShort => "unsigned short",
            BaseType::Int => "int",
            BaseType::UnsignedInt => "unsigned",
            BaseType::Long => "long",
            BaseType::UnsignedLong => "unsigned long",
            BaseType::LongLong => "long long",
            BaseType::UnsignedLongLong => "unsigned long long",
            BaseType::Float => "float",
            BaseType::Double => "double",
            BaseType::LongDouble => "long double",
            BaseType::VaList => "__builtin_va_list",
            BaseType::Typedef(name) => name,
            BaseType::Record(record) => return self.record(record),
            BaseType::Enum(enumeration) => return self.enumeration(enumeration),
            BaseType::TypeOf(operand) => return self.keyword_with("__typeof__", operand),
        };
        self.push(words);
    }

    fn tag(&mut self, keyword: &str, attributes: &[Attribute], tag: Option<&Name>) {
        self.push(keyword);
        self.attributes(attributes, " ", "");
        if let Some(tag) = tag {
            self.text.extend([" ", tag]);
        }
    }

    fn record(&mut self, record: &Record) {
        let keyword = if record.kind == RecordKind::Struct { "struct" } else { "union" };
        self.tag(keyword, &record.attributes, record.tag.as_ref());
        let Some(members) = &record.members else { return };
        if record.pack != self.pack {
            (self.pack, self.wanted_pack) = (record.pack, Some(record.pack));
        }
        self.push(" ");
        if members.len() > MAX_MEMBERS_ON_A_LINE || members.iter().any(defines_record) {
            return self.braced_lines(members, Self::member);
        }
        self.push("{ ");
        for member in members {
            self.member(member);
            self.push(" ");
        }
        self.push("}");
    }

    fn member(&mut self, member: &Member) {
        match member {
            Member::Fields(specifiers, fields) => self.declared(specifiers, fields, Self::field),
            Member::StaticAssert(assertion) => self.static_assert(assertion),
        }
    }

    fn field(&mut self, Field { declarator, width }: &Field) {
        self.derived(declarator.name.as_ref(), &declarator.derivations);
        if let Some(width) = width {
            self.push(if declarator.name.is_some() { " : " } else { ": " });
            self.constant(width);
        }
        self.attributes(&declarator.attributes, " ", "");
    }

    fn enumeration(&mut self, enumeration: &Enum) {
        self.tag("enum", &enumeration.attributes, enumeration.tag.as_ref());
        let Some(enumerators) = &enumeration.enumerators else { return };
        self.push(" { ");
        self.comma_separated(enumerators, |this, Enumerator { name, value, .. }| {
            this.push(name);
            if let Some(value) = value {
                this.push(" = ");
                this.constant(value);
            }
        });
        self.push(" }");
    }

    fn declarator(&mut self, declarator: &Declarator) {
        self.derived(declarator.name.as_ref(), &declarator.derivations);
        self.attributes(&declarator.attributes, " ", "");
    }

    /// The last derivation is the outermost in the text.
    fn derived(&mut self, name: Option<&Name>, derivations: &[Derivation]) {
        let Some((last, inner)) = derivations.split_last() else {
            return self.push(name.map_or("", |name| name));
        };
        match last {
            Derivation::Pointer(qualifiers) => {
                self.push("*");
                self.qualifiers(*qualifiers);
                self.derived(name, inner);
            }
            Derivation::Array(length, qualifiers) => {
                self.before_suffix(name, inner);
                self.push("[");
                self.qualifiers(*qualifiers);
                length.iter().for_each(|length| self.argument(length));
                self.push("]");
            }
            Derivation::Function(parameters) => {
                self.before_suffix(name, inner);
                self.parenthesized(|this| this.parameters(parameters));
            }
        }
    }

    fn before_suffix(&mut self, name: Option<&Name>, inner: &[Derivation]) {
        if let Some(Derivation::Pointer(_)) = inner.last() {
            self.parenthesized(|this| this.derived(name, inner));
        } else {
            self.derived(name, inner);
        }
    }

    fn parameters(&mut self, parameters: &Parameters) {
        match parameters {
            Parameters::Prototype { list, .. } if list.is_empty() => self.push("void"),
            Parameters::Prototype { list, variadic } => {
                self.comma_separated(list, Self::type_name);
                self.push(if *variadic { ", ..." } else { "" });
            }
            Parameters::Names(names) => self.comma_separated(names, |this, name| this.push(name)),
        }
    }

    fn initializer(&mut self, initializer: &Initializer) {
        match initializer {
            Initializer::Expr(value) => self.argument(value),
            Initializer::List(items) => self.init_list(items),
        }
    }

    pub(super) fn init_list(&mut self, items: &[InitItem]) {
        self.push("{");
        self.comma_separated(items, |this, InitItem { designators, value, .. }| {
            designators.iter().for_each(|designator| this.designator(designator));
            this.push(if designators.is_empty() { "" } else { " = " });
            this.initializer(value);
        });
        self.push("}");
    }

    pub(super) fn designator(&mut self, designator: &Designator) {
        let (first, last) = match designator {
            Designator::Field(name) => return self.text.extend([".", name]),
            Designator::Index(index) => (index, None),
            Designator::Range(first, last) => (first, Some(last)),
        };
        self.push("[");
        self.constant(first);
        if let Some(last) = last {
            self.push(" ... ");
            self.constant(last);
        }
        self.push("]");
    }
}
