//! Random structs and unions have GCC's layout, and random initialisers give them GCC's bytes.

use std::rc::Rc;

use anyhow::Result;

use super::{Dice, INTEGER_TYPES, assert_prints_as_with_gcc};

/// Bounds the size of a record that may stand in another.
const MAX_NESTED_SCALARS: usize = 12;

/// A type, as an initialiser sees it.
#[derive(Clone, Default)]
struct Shape {
    /// Each subobject with its designator; none for a scalar.
    parts: Vec<(String, Rc<Shape>)>,
    is_union: bool,
}

impl Shape {
    /// The parts that a list without designators initialises, from part number `first` on.
    fn in_order(&self, first: usize) -> impl Iterator<Item = &Shape> {
        let end = if self.is_union { 1 } else { self.parts.len() };
        self.parts[first.min(end)..end].iter().map(|(_, part)| &**part)
    }

    /// How many values fill it when all inner braces are left out.
    fn scalars(&self) -> usize {
        self.in_order(0).map(Shape::scalars).sum::<usize>().max(1)
    }
}

#[test]
fn random_records_and_initialisers() -> Result<()> {
    for mut dice in Dice::for_each_program() {
        let (mut types, mut body) = (String::new(), String::new());
        let mut nestable = Vec::new();
        for number in 0..60 {
            let name = format!("t{number}");
            let shape = record(&mut dice, &name, &nestable, &mut types);
            let initializer = braced(&mut dice, &shape);
            // GCC may leave the padding of a local as it was, so it shows only the static object.
            body += &format!(
                "{{ static {name} fixed = {initializer}; {name} local = {initializer};\n\
                 printf(\"{name} %d\\n\", (int)_Alignof({name})); dump(\"{name}\", &fixed, sizeof fixed);\n\
                 dump(\"local {name}\", &LOCAL, sizeof local); }}\n"
            );
            if shape.scalars() <= MAX_NESTED_SCALARS {
                nestable.push((name, Rc::new(shape)));
            }
        }
        let local = "#ifdef __phasefuzz__\n#define LOCAL local\n#else\n#define LOCAL fixed\n#endif";
        assert_prints_as_with_gcc(&format!("{local}\n{types}int main(void) {{\n{body}}}\n"))?;
    }
    Ok(())
}

/// Adds the typedef of a random record to `out`.
fn record(
    dice: &mut Dice,
    name: &str,
    nestable: &[(String, Rc<Shape>)],
    out: &mut String,
) -> Shape {
    let mut shape = Shape { parts: Vec::new(), is_union: dice.one_in(5) };
    let mut members = String::new();
    for number in 0..1 + dice.below(6) {
        let (int, width) = dice.pick(&INTEGER_TYPES);
        if dice.one_in(6) {
            members += &format!("{int} : {}; ", dice.below(width + 1) * dice.below(2));
        }
        let (declaration, part) = member(dice, &format!("m{number}"), nestable);
        members += &format!("{declaration}{}; ", attribute(dice, 12));
        shape.parts.push((format!(".m{number}"), part));
    }
    let keyword = if shape.is_union { "union" } else { "struct" };
    let definition = format!("typedef {keyword} {{ {members}}}{} {name};\n", attribute(dice, 6));
    if dice.one_in(5) {
        *out += &format!("#pragma pack({})\n{definition}#pragma pack()\n", 1 << dice.below(4));
    } else {
        *out += &definition;
    }
    shape
}

fn member(dice: &mut Dice, name: &str, nestable: &[(String, Rc<Shape>)]) -> (String, Rc<Shape>) {
    let (int, width) = dice.pick(&INTEGER_TYPES);
    let (ty, shape) = match dice.below(8) {
        0..3 => return (format!("{int} {name} : {}", 1 + dice.below(width)), Rc::default()),
        3 | 4 if !nestable.is_empty() => nestable[dice.below(nestable.len())].clone(),
        5 => (dice.pick(&["float", "double"]).to_owned(), Rc::default()),
        _ => (int.to_owned(), Rc::default()),
    };
    if !dice.one_in(3) {
        return (format!("{ty} {name}"), shape);
    }
    let len = 1 + dice.below(3);
    let parts = (0..len).map(|index| (format!("[{index}]"), shape.clone())).collect();
    (format!("{ty} {name}[{len}]"), Rc::new(Shape { parts, is_union: false }))
}

fn attribute(dice: &mut Dice, rarity: usize) -> String {
    match dice.below(rarity) {
        0 => " __attribute__((packed))".to_owned(),
        1 => format!(" __attribute__((aligned({})))", 1 << dice.below(6)),
        _ => String::new(),
    }
}

/// A list in braces: some parts in order, with or without their own braces, and then designators.
fn braced(dice: &mut Dice, shape: &Shape) -> String {
    if shape.parts.is_empty() {
        return scalar(dice);
    }
    let mut items = Vec::new();
    for part in shape.in_order(0).take(1 + dice.below(shape.parts.len())) {
        if dice.one_in(3) {
            items.extend((0..part.scalars()).map(|_| scalar(dice)));
        } else {
            items.push(braced(dice, part));
        }
    }
    for _ in 0..dice.below(3) {
        let (mut path, mut target, mut scalars_after) = (String::new(), shape, 0);
        while path.is_empty() || (!target.parts.is_empty() && dice.one_in(2)) {
            let index = dice.below(target.parts.len());
            scalars_after += target.in_order(index + 1).map(Shape::scalars).sum::<usize>();
            path += &target.parts[index].0;
            target = &target.parts[index].1;
        }
        items.push(format!("{path} = {}", braced(dice, target)));
        items.extend((0..dice.below(scalars_after.min(3) + 1)).map(|_| scalar(dice)));
    }
    format!("{{{}}}", items.join(", "))
}

fn scalar(dice: &mut Dice) -> String {
    format!("{}{}", dice.pick(&["", "-"]), 1 + dice.below(1000))
}
