//! Random C types, weighted towards the borders between LP64D's ways of passing a value.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::select;

/// The types that survive the default argument promotions.
const PROMOTED: &[&str] = &["int", "unsigned", "long", "unsigned long", "double", "void *"];
const NARROW: &[&str] = &["_Bool", "char", "signed char", "short", "unsigned short", "float"];
const FLOATING: &[&str] = &["float", "double"];
/// With their widths.
const BIT_FIELDS: &[(&str, u32)] =
    &[("unsigned char", 8), ("short", 16), ("int", 32), ("unsigned", 32), ("long", 64)];

#[derive(Clone, Debug)]
pub enum Type {
    Scalar(&'static str),
    Record { keyword: &'static str, attribute: &'static str, members: Vec<Member> },
}

#[derive(Clone, Debug)]
pub enum Member {
    Plain(Type),
    Array(Type, usize),
    Bits(&'static str, u32),
}

pub fn any_type() -> impl Strategy<Value = Type> {
    prop_oneof![scalar(), record()]
}

/// A type that `va_arg` can take.
pub fn promoted_type() -> impl Strategy<Value = Type> {
    prop_oneof![select(PROMOTED).prop_map(Type::Scalar), record()]
}

fn scalar() -> impl Strategy<Value = Type> {
    prop_oneof![select(PROMOTED), select(NARROW), select(FLOATING)].prop_map(Type::Scalar)
}

fn record() -> impl Strategy<Value = Type> {
    record_of(prop_oneof![4 => scalar(), 1 => record_of(scalar().boxed())].boxed())
}

fn record_of(inner: BoxedStrategy<Type>) -> impl Strategy<Value = Type> {
    let bits = select(BIT_FIELDS).prop_flat_map(|(name, width)| (Just(name), 1..=width));
    let member = prop_oneof![
        7 => inner.clone().prop_map(Member::Plain),
        1 => (inner, 1..4usize).prop_map(|(ty, len)| if ty.is_empty() { Member::Plain(ty) } else { Member::Array(ty, len) }),
        1 => bits.prop_map(|(name, width)| Member::Bits(name, width)),
    ];
    let members = select(&[0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 4, 6usize][..])
        .prop_flat_map(move |count| prop::collection::vec(member.clone(), count));
    let keyword = prop_oneof![7 => Just("struct"), 1 => Just("union")];
    let attribute = prop_oneof![
        8 => Just(""),
        1 => Just("__attribute__((packed))"),
        1 => Just("__attribute__((aligned(16)))"),
    ];
    (keyword, attribute, members).prop_map(|(keyword, attribute, members)| {
        let record = Type::Record { keyword, attribute, members };
        if record.is_empty() { Type::EMPTY } else { record }
    })
}

/// A number inside a value: how C names it, and the constant that it is given.
pub struct Leaf {
    pub path: String,
    pub constant: String,
}

impl Type {
    /// The psABI and Clang ignore every empty type. GCC 12 ignores a plain empty struct, but not an
    /// aligned one, a union or an array of them, so those are not generated.
    const EMPTY: Type = Type::Record { keyword: "struct", attribute: "", members: Vec::new() };

    fn is_empty(&self) -> bool {
        let is_empty = |member: &Member| matches!(member, Member::Plain(ty) if ty.is_empty());
        matches!(self, Type::Record { members, .. } if members.iter().all(is_empty))
    }

    /// The type as it stands before a declarator.
    pub fn specifier(&self) -> String {
        let (keyword, attribute, members) = match self {
            Type::Scalar(name) => return (*name).to_owned(),
            Type::Record { keyword, attribute, members } => (keyword, attribute, members),
        };
        let mut text = format!("{keyword} {attribute} {{ ");
        for (n, member) in members.iter().enumerate() {
            match member {
                Member::Plain(ty) => write!(text, "{} m{n}; ", ty.specifier()),
                Member::Array(ty, len) => write!(text, "{} m{n}[{len}]; ", ty.specifier()),
                Member::Bits(name, width) => write!(text, "{name} m{n} : {width}; "),
            }
            .unwrap();
        }
        text + "}"
    }

    /// Gives each number in the object `path` a constant. A union holds its last member.
    pub fn leaves(&self, path: &str, rng: &mut impl Rng) -> Vec<Leaf> {
        let (keyword, members) = match self {
            Type::Scalar(name) => return vec![leaf(path, name, 64, rng)],
            Type::Record { keyword, members, .. } => (*keyword, members),
        };
        let skipped = if keyword == "union" { members.len().saturating_sub(1) } else { 0 };
        let of_member = |(n, member): (usize, &Member)| match member {
            Member::Plain(ty) => ty.leaves(&format!("{path}.m{n}"), rng),
            Member::Array(ty, len) => {
                (0..*len).flat_map(|at| ty.leaves(&format!("{path}.m{n}[{at}]"), rng)).collect()
            }
            Member::Bits(name, width) => vec![leaf(&format!("{path}.m{n}"), name, *width, rng)],
        };
        members.iter().enumerate().skip(skipped).flat_map(of_member).collect()
    }
}

fn leaf(path: &str, ty: &str, width: u32, rng: &mut impl Rng) -> Leaf {
    let bits = rng.next_u64();
    let constant = if FLOATING.contains(&ty) {
        format!("({ty}){:?}", bits as i64 as f64 / 1e9)
    } else if ty.starts_with("unsigned") {
        format!("({ty}){:#x}", bits >> (64 - width))
    } else {
        format!("({ty}){:#x}ul", bits as i64 >> (64 - width))
    };
    Leaf { path: path.to_owned(), constant }
}
