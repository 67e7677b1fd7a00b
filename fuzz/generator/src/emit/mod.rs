//! Turns rehearsed chapters into one syntax tree.

mod expr;
mod stmt;
mod types;

use std::collections::BTreeSet;

use phasefuzz_front::syntax::{self, BaseType, Declaration, Declarator, Derivation, Expr, Item};
use phasefuzz_front::syntax::{Parameters, Qualifiers, Specifiers, StmtKind, Storage, TypeName};
use phasefuzz_front::types::IntType;
use phasefuzz_reference::Number;

use crate::model::*;
use crate::{Feature, Features};

/// An exit status is the checksum modulo this, which keeps clear of those of shells and signals.
const STATUS_MODULUS: i64 = 113;

/// The file so far.
#[derive(Default)]
pub(crate) struct Program {
    headers: BTreeSet<&'static str>,
    /// The integer types that were called by a short name.
    aliases: BTreeSet<IntType>,
    items: Vec<Item>,
    /// The part of `main` of each chapter.
    drivers: Vec<Vec<syntax::Stmt>>,
    checksum: Option<Declaration>,
}

/// Adds one chapter to a [`Program`].
struct Emitter<'a> {
    chapter: &'a Chapter,
    exprs: &'a Exprs,
    program: &'a mut Program,
}

impl Program {
    /// Appends a chapter.
    pub fn add(&mut self, chapter: &Chapter, exprs: &Exprs) {
        Emitter { chapter, exprs, program: self }.chapter();
    }

    /// Adds `main`, which reports the checksum. Returns the file with its output and exit status,
    /// given the value that the checksum ends with.
    pub fn finish(mut self, allowed: Features, checksum: Number) -> (syntax::Unit, Vec<u8>, u8) {
        let mut items = Vec::with_capacity(self.items.len() + 16);
        let mut body = Vec::new();
        let declaration = self.checksum.expect("a program has a chapter");
        let sum = Expr::name(declaration.declarators[0].declarator.name.clone().expect("named"));
        if allowed.contains(Feature::Printf) && allowed.contains(Feature::Preprocessor) {
            self.headers.insert("stdio.h");
        } else if allowed.contains(Feature::Printf) {
            items.push(Item::Declaration(printf_declaration(allowed)));
        }
        items.extend(self.headers.iter().map(|name| Item::include(name).expect("it is bundled")));
        items
            .extend(self.aliases.iter().map(|&ty| Item::Declaration(types::alias_declaration(ty))));
        if allowed.contains(Feature::Globals) {
            items.push(Item::Declaration(declaration));
        } else {
            body.push(declaration.into());
        }
        items.append(&mut self.items);
        match <[_; 1]>::try_from(self.drivers) {
            Ok([only]) => body.extend(only),
            Err(drivers) => {
                body.extend(
                    drivers.into_iter().map(|part| syntax::Stmt::from(StmtKind::Block(part))),
                );
            }
        }
        let (stdout, status) = report(&mut body, allowed, sum, checksum);
        let no_parameters = Parameters::Prototype { list: Vec::new(), variadic: false };
        items.push(Item::Function(syntax::Function {
            specifiers: BaseType::Int.into(),
            declarator: Declarator::new("main", vec![Derivation::Function(no_parameters)]),
            old_style_declarations: Vec::new(),
            body,
        }));
        (syntax::Unit { items }, stdout, status)
    }
}

/// Ends `main` by printing or returning `sum`, and says what that gives for `value`.
fn report(
    main: &mut Vec<syntax::Stmt>,
    allowed: Features,
    sum: Expr,
    value: Number,
) -> (Vec<u8>, u8) {
    let Number::Int(ty, bits) = value else { unreachable!("the checksum is an integer") };
    let exact = value.integer().unwrap_or_default();
    let (result, stdout, status) = if allowed.contains(Feature::Printf) {
        let (format, text) = match ty {
            IntType::ULong => ("%lx\n", format!("{bits:x}\n")),
            IntType::UInt => ("%x\n", format!("{bits:x}\n")),
            _ => ("%d\n", format!("{bits}\n")),
        };
        main.push(Expr::name("printf").call(vec![Expr::string(format), sum]).into());
        (Expr::int(0), text.into_bytes(), 0)
    } else if allowed.contains(Feature::Division) {
        let modulus = || Expr::int(STATUS_MODULUS);
        let reduced = |value| Expr::binary(syntax::BinaryOp::Rem, value, modulus());
        let mut result = reduced(sum);
        if ty.is_signed() {
            result = reduced(Expr::binary(syntax::BinaryOp::Add, result, modulus()));
        }
        (result, Vec::new(), exact.rem_euclid(STATUS_MODULUS.into()) as u8)
    } else {
        (sum, Vec::new(), bits as u8)
    };
    main.push(StmtKind::Return(Some(result)).into());
    (stdout, status)
}

/// `int printf(const char *, ...);`
fn printf_declaration(allowed: Features) -> Declaration {
    let mut format = TypeName::from(BaseType::Char);
    format.specifiers.qualifiers.is_const = allowed.contains(Feature::Const);
    format.declarator = Declarator::new("format", vec![Derivation::Pointer(Qualifiers::default())]);
    let parameters = Parameters::Prototype { list: vec![format], variadic: true };
    let declarator = Declarator::new("printf", vec![Derivation::Function(parameters)]);
    Declaration::single(BaseType::Int, declarator, None)
}

impl Emitter<'_> {
    fn has(&self, feature: Feature) -> bool {
        self.chapter.features.contains(feature)
    }

    fn chapter(&mut self) {
        let chapter = self.chapter;
        if self.program.checksum.is_none() {
            self.program.checksum = Some(self.declaration(&[CHECKSUM]));
        }
        self.define_types();
        for function in chapter.functions.values().filter(|function| function.needs_prototype) {
            let (specifiers, declarator) = self.function_header(function);
            let prototype = Declaration::single(specifiers, declarator, None);
            self.program.items.push(Item::Declaration(prototype));
        }
        for &global in &chapter.globals {
            let declaration = self.declaration(&[global]);
            self.program.items.push(Item::Declaration(declaration));
        }
        for &function in &chapter.definitions {
            let definition = self.function(&chapter.functions[function]);
            self.program.items.push(Item::Function(definition));
        }
        let driver = self.statements(Vec::new(), &[&chapter.driver.statements]);
        self.program.drivers.push(driver);
    }

    fn function_header(&mut self, function: &Function) -> (Specifiers, Declarator) {
        let parameters = self.parameters(function, true);
        let mut declarator = Declarator::new(function.name.clone(), vec![parameters]);
        let mut specifiers = Specifiers::from(self.derive(function.result, &mut declarator));
        specifiers.storage = function.is_static.then_some(Storage::Static);
        if function.is_noinline {
            specifiers.attributes.push(syntax::Attribute::NoInline);
        }
        (specifiers, declarator)
    }

    fn function(&mut self, function: &Function) -> syntax::Function {
        let (specifiers, declarator) = self.function_header(function);
        let start = self.variable_arguments(function);
        let body = self.statements(start, &[&function.body.statements]);
        syntax::Function { specifiers, declarator, old_style_declarations: Vec::new(), body }
    }

    /// The statements that fetch the parameters that have no names.
    fn variable_arguments(&mut self, function: &Function) -> Vec<syntax::Stmt> {
        let (named, unnamed) = function.parameters.split_at(function.named);
        let (Some(&last_named), [_, ..]) = (named.last(), unnamed) else { return Vec::new() };
        self.program.headers.insert("stdarg.h");
        let list = || Expr::name("rest");
        let name = |variable: VarId| Expr::name(self.chapter.variables[variable].name.clone());
        let va_list = BaseType::Typedef("va_list".into());
        let mut start =
            vec![Declaration::single(va_list, Declarator::new("rest", vec![]), None).into()];
        let mut fetches =
            vec![Expr::name("__builtin_va_start").call(vec![list(), name(last_named)]).into()];
        for &parameter in unnamed {
            start.push(self.declaration(&[parameter]).into());
            let variable = &self.chapter.variables[parameter];
            let fetched =
                syntax::ExprKind::VaArg(list().into(), self.type_name(variable.ty).into());
            fetches
                .push(Expr::assign(None, Expr::name(variable.name.clone()), fetched.into()).into());
        }
        start.append(&mut fetches);
        start.push(Expr::name("__builtin_va_end").call(vec![list()]).into());
        start
    }
}
