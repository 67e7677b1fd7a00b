//! Types as C spells them, for messages.

use super::{Qualified, Qualifiers, RecordKind, Signature, Type, Types};

/// Parameter lists nested deeper than this are left out: typedefs can make them exponentially long.
const SHOWN_PARAMETER_LISTS: u32 = 2;

impl Types {
    /// `ty` as it would stand in a cast.
    pub fn describe(&self, ty: impl Into<Qualified>) -> String {
        self.spell(ty.into(), String::new(), SHOWN_PARAMETER_LISTS)
    }

    fn spell(&self, Qualified { ty, qualifiers }: Qualified, inner: String, lists: u32) -> String {
        let base = match &self[ty] {
            Type::Void => "void".to_owned(),
            Type::Int(int) => int.name().to_owned(),
            Type::Float => "float".to_owned(),
            Type::Double => "double".to_owned(),
            Type::LongDouble => "long double".to_owned(),
            Type::Record(id) => {
                let record = &self[*id];
                let keyword = if record.kind == RecordKind::Struct { "struct" } else { "union" };
                format!("{keyword} {}", record.tag.as_deref().unwrap_or("(unnamed)"))
            }
            Type::Pointer(pointee) => {
                let star = format!("*{}{inner}", keywords(qualifiers));
                let inner = match self[pointee.ty] {
                    Type::Array { .. } | Type::Function(_) => format!("({})", star.trim_end()),
                    _ => star,
                };
                return self.spell(*pointee, inner, lists);
            }
            Type::Array { element, len } => {
                let len = len.map_or(String::new(), |len| len.to_string());
                let element = Qualified { ty: *element, qualifiers };
                return self.spell(element, format!("{inner}[{len}]"), lists);
            }
            Type::Function(signature) => {
                let inner = format!("{inner}({})", self.spell_params(signature, lists));
                return self.spell(signature.result.into(), inner, lists);
            }
        };
        format!("{}{base} {inner}", keywords(qualifiers)).trim_end().to_owned()
    }

    fn spell_params(&self, signature: &Signature, lists: u32) -> String {
        if lists == 0 {
            return "...".to_owned();
        }
        if signature.prototyped && signature.params.is_empty() {
            return "void".to_owned();
        }
        let named =
            signature.params.iter().map(|&ty| self.spell(ty.into(), String::new(), lists - 1));
        named.chain(signature.variadic.then(|| "...".to_owned())).collect::<Vec<_>>().join(", ")
    }
}

fn keywords(Qualifiers { is_const, is_volatile, is_restrict }: Qualifiers) -> String {
    let all = [(is_const, "const "), (is_volatile, "volatile "), (is_restrict, "restrict ")];
    all.into_iter().filter_map(|(present, keyword)| present.then_some(keyword)).collect()
}
