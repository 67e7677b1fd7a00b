//! Random expressions have GCC's type and value, both as constants and at run time.

use anyhow::Result;

use super::{Dice, INTEGER_TYPES, assert_prints_as_with_gcc};

const MAGNITUDES: [u64; 12] = [
    0,
    1,
    2,
    7,
    127,
    255,
    65535,
    (1 << 31) - 1,
    1 << 31,
    (1 << 32) - 1,
    (1 << 53) + 1,
    (1 << 63) - 1,
];

#[test]
fn random_expressions() -> Result<()> {
    for mut dice in Dice::for_each_program() {
        let mut source = String::from("int main(void) {\n");
        for _ in 0..200 {
            let expr = if dice.one_in(4) { floating(&mut dice, 3) } else { integer(&mut dice, 3) };
            source += &format!(
                "{{ static typeof({expr}) x = {expr}; dump(\"constant\", &x, sizeof x); SHOW({expr}); }}\n"
            );
        }
        assert_prints_as_with_gcc(&(source + "}\n"))?;
    }
    Ok(())
}

/// An integer expression. Signed overflow may occur: both compilers wrap it in a constant, and our
/// baseline wraps it at run time.
fn integer(dice: &mut Dice, depth: u32) -> String {
    if depth == 0 {
        let (magnitude, suffix) =
            (dice.pick(&MAGNITUDES), dice.pick(&["", "", "u", "l", "ul", "ll", "ull"]));
        return if dice.one_in(2) {
            format!("{magnitude}{suffix}")
        } else {
            format!("{magnitude:#x}{suffix}")
        };
    }
    let left = integer(dice, depth - 1);
    let right_depth = dice.below(depth as usize) as u32;
    let right = integer(dice, right_depth);
    match dice.below(9) {
        0 => format!("({}{left})", dice.pick(&["+", "-", "~", "!"])),
        1 | 2 => format!("(({}){left})", dice.pick(&INTEGER_TYPES).0),
        3 => format!("({left} {} {})", dice.pick(&["<<", ">>"]), dice.below(32)),
        4 => format!("({left} {} ({right} | 1))", dice.pick(&["/", "%"])),
        5 => format!("({} ? {left} : {right})", integer(dice, 0)),
        6 => format!(
            "({} {} {right})",
            floating(dice, depth - 1),
            dice.pick(&["<", ">=", "==", "!="])
        ),
        _ => {
            let op = dice.pick(&["+", "-", "*", "&", "|", "^", "<", "<=", ">", "==", "&&", "||"]);
            format!("({left} {op} {right})")
        }
    }
}

/// A floating expression that is never a NaN.
fn floating(dice: &mut Dice, depth: u32) -> String {
    let literal =
        format!("{}{}", dice.pick(&["0.1", "3.0", "1e-7", "16777217.0"]), dice.pick(&["", "f"]));
    if depth == 0 {
        return literal;
    }
    let left = if dice.one_in(2) { integer(dice, depth - 1) } else { floating(dice, depth - 1) };
    match dice.below(4) {
        0 => format!("(-({}){left})", dice.pick(&["float", "double"])),
        _ => format!("({left} {} {literal})", dice.pick(&["+", "-", "*", "/"])),
    }
}
