//! A declaration in a line or a few, for hovers and completions.

use houserules::editor::{
    BUILTINS, Checked, Field, FileId, Script, Symbol, Types, VarId, VarKind, Variant,
};
use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};

use super::positions;
use super::requests::Cursor;

/// A hover lists no more of a type's fields or variants, to stay on the screen.
const MAX_MEMBERS: usize = 16;

/// A param's value is shown if it is written in no more bytes than this.
const MAX_VALUE: usize = 80;

pub fn hover(cursor: Cursor<'_>, as_markdown: bool) -> Option<Hover> {
    let checked = cursor.document.checked(cursor.workspace);
    let (script, found) = (checked.tree()?, checked.index.at(FileId(0), cursor.offset)?);
    let (mut kind, mut value) = (MarkupKind::PlainText, in_full(checked, script, found.symbol));
    if as_markdown {
        (kind, value) = (MarkupKind::Markdown, format!("```rules\n{value}\n```"));
    }
    if let Some(doc) = checked.index.declaration(script, found.symbol).doc {
        value = format!("{value}\n\n{doc}");
    }
    let contents = HoverContents::Markup(MarkupContent { kind, value });
    Some(Hover { contents, range: Some(positions::range(&cursor.document.file, found.span)) })
}

fn in_full(checked: &Checked, script: &Script, symbol: Symbol) -> String {
    let types = &script.types;
    let members: Vec<String> = match symbol {
        Symbol::Builtin(at) => return BUILTINS[at].signatures.join("\n"),
        Symbol::Record(id) => {
            (0..types[id].fields.len()).map(|at| field(types, &types[id].fields, at)).collect()
        }
        Symbol::Enum(id) => {
            types[id].variants.iter().map(|member| variant(types, member)).collect()
        }
        _ => return in_a_line(checked, script, symbol),
    };
    let mut lines: String =
        members.iter().take(MAX_MEMBERS).map(|member| format!("  {member}\n")).collect();
    if members.len() > MAX_MEMBERS {
        lines += &format!("  # and {} more\n", members.len() - MAX_MEMBERS);
    }
    format!("{} {{\n{lines}}}", in_a_line(checked, script, symbol))
}

pub fn in_a_line(checked: &Checked, script: &Script, symbol: Symbol) -> String {
    let (types, name) = (&script.types, checked.index.declaration(script, symbol).name);
    let typed =
        |var: &VarId| format!("{}: {}", script[*var].name, types.shape_name(&script[*var].shape));
    let parameters = |vars: &[VarId]| vars.iter().map(typed).collect::<Vec<_>>().join(", ");
    match symbol {
        Symbol::Var(var) => match script[var].kind {
            VarKind::Param => {
                let param = script.params.iter().find(|param| param.var == var);
                let value = param.map(|param| checked.sources.text(param.value.span));
                let value =
                    value.filter(|value| value.len() <= MAX_VALUE && !value.contains(['\n', '\r']));
                let joint = if param.is_some_and(|it| it.file.is_some()) { "from" } else { "=" };
                format!("param {} {joint} {}", typed(&var), value.unwrap_or("..."))
            }
            VarKind::Input => format!("input {}", typed(&var)),
            VarKind::State | VarKind::OwnState => format!("state {}", typed(&var)),
            VarKind::Let => format!("let {}", typed(&var)),
            VarKind::Parameter { written: true } => {
                format!("{}  # written: it stands for its argument", typed(&var))
            }
            _ => typed(&var),
        },
        Symbol::Function(id) => {
            let (function, keyword) =
                (&script[id], if script[id].is_table { "table" } else { "fn" });
            format!(
                "{keyword} {name}({}) -> {}",
                parameters(&function.parameters),
                types.shape_name(&function.returns)
            )
        }
        Symbol::Action(id) => format!("action {name}({})", parameters(&script[id].parameters)),
        Symbol::Rule(_) | Symbol::Dropped(_) => format!("rule {name}"),
        Symbol::Record(id) => {
            let each =
                types[id].notations.iter().map(|it| format!(" {}", it.quoted(&types[id].fields)));
            format!("record {name}{}", each.collect::<Vec<_>>().join(" |"))
        }
        Symbol::Enum(_) => format!("enum {name}"),
        Symbol::Alias(at) => {
            format!("type {name} = {}", types.shape_name(&checked.index.aliases[at].shape))
        }
        Symbol::Field(id, at) => field(types, &types[id].fields, at),
        Symbol::Variant(id, at) => {
            format!("{}.{}", types[id].name, variant(types, &types[id].variants[at]))
        }
        Symbol::VariantField(id, ordinal, at) => {
            field(types, &types[id].variants[ordinal].fields, at)
        }
        Symbol::Member(at) => format!("{name}: {}", types.type_name(&checked.index.members[at].1)),
        Symbol::Builtin(at) => BUILTINS[at].signatures[0].into(),
        Symbol::Word("now") => "now: Int".into(),
        Symbol::Word(word) => word.into(),
    }
}

fn field(types: &Types, fields: &[Field], at: usize) -> String {
    let field = &fields[at];
    let keyword = if field.is_state { "state " } else { "" };
    format!("{keyword}{}: {}", field.name, types.field_type_name(field, fields))
}

fn variant(types: &Types, variant: &Variant) -> String {
    let mut text = variant.name.clone();
    if !variant.fields.is_empty() {
        let fields: Vec<String> =
            (0..variant.fields.len()).map(|at| field(types, &variant.fields, at)).collect();
        text += &format!("({})", fields.join(", "));
    }
    for (at, spelling) in variant.spellings.iter().enumerate() {
        text +=
            &format!(" {} {}", if at == 0 { '=' } else { '|' }, spelling.quoted(&variant.fields));
    }
    text
}
