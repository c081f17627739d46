//! Errors for names that mean nothing, with what was probably meant.

use crate::check::builtins::BUILTINS;
use crate::check::checker::{Checker, MAIN, listed};
use crate::check::index::Symbol;
use crate::check::tree::{VarId, VarKind};
use crate::source::{Diagnostic, Span, closest};
use crate::syntax::ast::Name;
use crate::types::{EnumId, Type};

/// A suggestion compares a name with all in scope, and nobody reads this many errors.
const MAX_SUGGESTIONS: usize = 50;

const EXPECTED: &str =
    "to aim for a mean, write `maximize expected VALUE`, with a space and on one line";

const BUILTIN_TYPES: [&str; 7] = ["Int", "Number", "Bool", "Text", "Date", "Set", "Map"];

/// Other languages' words that have one counterpart here.
fn counterpart(word: &str) -> Option<&'static str> {
    Some(match word {
        "True" | "TRUE" | "yes" => "true",
        "False" | "FALSE" | "no" => "false",
        "None" | "null" | "nil" | "NULL" | "undefined" => "none",
        _ => return None,
    })
}

fn type_counterpart(word: &str) -> Option<&'static str> {
    Some(match word.to_lowercase().as_str() {
        "string" | "str" | "char" => "Text",
        "float" | "double" | "real" | "decimal" | "num" | "f32" | "f64" => "Number",
        "integer" | "long" | "i32" | "i64" | "u32" | "u64" | "usize" => "Int",
        "boolean" => "Bool",
        "dict" | "dictionary" | "hashmap" => "Map",
        "hashset" => "Set",
        _ => return None,
    })
}

pub fn function_counterpart(word: &str) -> Option<&'static str> {
    Some(match word {
        "length" | "size" => "len",
        "sort" => "sorted",
        "reverse" => "reversed",
        "unique" | "uniq" | "dedup" => "distinct",
        "int" | "Int" | "trunc" => "floor",
        "ceiling" => "ceil",
        "log" => "ln",
        "rand" | "choice" => "random",
        "prev" => "previous",
        "index" | "indexOf" | "find" | "position" => "index_of",
        "strip" => "trim",
        "uppercase" | "toUpperCase" => "upper",
        "lowercase" | "toLowerCase" => "lower",
        "head" | "take" => "first",
        "prod" => "product",
        "Counter" | "tally" => "counts",
        "flat" | "concat" => "flatten",
        _ => return None,
    })
}

/// Where other languages keep the functions that are built in here.
pub fn is_foreign_module(word: &str) -> bool {
    matches!(
        &*word.to_lowercase(),
        "math"
            | "mathf"
            | "random"
            | "np"
            | "numpy"
            | "itertools"
            | "statistics"
            | "string"
            | "std"
    )
}

/// How to say here what another language says with this function or type.
pub fn idiom(word: &str) -> Option<&'static str> {
    Some(match word {
        "str" | "string" | "String" | "Text" | "text" | "to_string" | "format" => {
            "a hole makes a text of any value: `\"{x}\"`"
        }
        "float" | "Number" => "an Int widens to a Number by itself, and `text as Number` reads one",
        "parse" | "parseInt" => "write `text as Int`",
        "pow" | "power" => "write `a ^ b`",
        "mod" => "write `a % b`",
        "range" => "write `0..<n`, or `1..n` to include the end",
        "contains" | "includes" | "has" => "write `x in xs`",
        "append" | "push" | "add" | "insert" => "write `xs += [x]`",
        "pop" => "write `remove last(xs)`",
        "map" => "write `[f(x) for x in xs]`",
        "filter" => "write `[x for x in xs where ...]`",
        "enumerate" => "write `i, x in xs`",
        "zip" => "write `[(a: x, b: ys[i]) for i, x in xs]`",
        "items" | "entries" => "write `k, v in m`",
        "avg" | "mean" | "average" => "write `sum(xs) / len(xs)`",
        "is_empty" | "empty" => "write `len(xs) == 0`",
        "randint" | "roll" => "write `random(1..6)`",
        "some" | "Some" => "a value needs no wrapping to stand where it may be `none`",
        "print" | "println" => {
            "a script prints only its `result`; `houserules explain` shows every change"
        }
        "List" | "list" | "Vec" | "Array" | "array" => "a list's type is written `[Int]`",
        "Option" | "Optional" | "Maybe" => "a type that may be `none` is written `Int?`",
        "reject" => "write `reject \"why\"`, without brackets",
        "self" | "this" => "a field's default names earlier fields directly",
        _ => return None,
    })
}

impl<'a> Checker<'a> {
    /// Notes what could stand at `span`, if the editor's cursor is there.
    pub fn offer(&mut self, span: Span, candidates: impl FnOnce(&mut Self) -> Vec<Symbol>) {
        if span.file == MAIN && self.cursor.is_some_and(|at| (span.start..=span.end).contains(&at))
        {
            let candidates = candidates(self);
            self.index.candidates.extend(candidates);
        }
    }

    fn nearest(
        &mut self,
        written: &str,
        candidates: impl FnOnce(&mut Self) -> Vec<Symbol>,
    ) -> Option<String> {
        if self.diagnostics.len() > MAX_SUGGESTIONS {
            return None;
        }
        let candidates = candidates(self);
        closest(written, candidates.iter().map(|&symbol| self.name_of(symbol))).map(String::from)
    }

    fn globals_where(&self, keep: impl Fn(Symbol) -> bool) -> Vec<Symbol> {
        let visible = self.globals.values().filter(|global| self.sees(global.span));
        visible.filter_map(|global| global.symbol).filter(|&symbol| keep(symbol)).collect()
    }

    pub fn variants_of(&self, id: EnumId) -> Vec<Symbol> {
        (0..self.script.types[id].variants.len()).map(|at| Symbol::Variant(id, at)).collect()
    }

    fn visible_variants(&self) -> impl Iterator<Item = Symbol> {
        let all = self.variants.values().flatten();
        let visible = all.filter(|(id, _)| self.sees(self.script.types[*id].span));
        visible.map(|&(id, ordinal)| Symbol::Variant(id, ordinal))
    }

    fn values_in_scope(&self) -> Vec<Symbol> {
        let mut symbols: Vec<Symbol> =
            self.body.locals.iter().map(|local| Symbol::Var(local.var)).collect();
        if let Some((record, position)) = self.body.field {
            symbols.extend((0..position).map(|at| Symbol::Field(record, at)));
        }
        symbols.extend(
            self.globals_where(|symbol| matches!(symbol, Symbol::Var(_) | Symbol::Enum(_))),
        );
        symbols.extend(self.visible_variants());
        symbols.push(Symbol::Word("now"));
        symbols
    }

    fn callables(&self) -> Vec<Symbol> {
        let mut symbols = self.globals_where(|symbol| {
            matches!(symbol, Symbol::Function(_) | Symbol::Action(_) | Symbol::Record(_))
        });
        symbols.extend((0..BUILTINS.len()).map(Symbol::Builtin));
        symbols
    }

    fn types_in_scope(&self) -> Vec<Symbol> {
        let mut symbols = self.globals_where(|symbol| {
            matches!(symbol, Symbol::Record(_) | Symbol::Enum(_) | Symbol::Alias(_))
        });
        symbols.extend(BUILTIN_TYPES.map(Symbol::Word));
        symbols
    }

    pub fn pattern_names(&self, subject: &Type) -> Vec<Symbol> {
        let mut symbols = self.globals_where(
            |symbol| matches!(symbol, Symbol::Var(var) if self.script[var].kind == VarKind::Param),
        );
        if let Type::Enum(id) = subject.present() {
            symbols.extend(self.variants_of(*id));
        }
        symbols
    }

    pub fn fields_of(&mut self, ty: &Type) -> Vec<Symbol> {
        match ty {
            Type::Record(id) => {
                (0..self.script.types[*id].fields.len()).map(|at| Symbol::Field(*id, at)).collect()
            }
            Type::Unnamed(fields) => {
                let start = self.index.members.len();
                self.index.members.extend(fields.iter().cloned());
                (start..self.index.members.len()).map(Symbol::Member).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether an unknown name is dealt with: explained by an earlier error, or kept back by a `use`.
    fn is_explained(&mut self, name: &Name) -> bool {
        self.unresolved += 1;
        let text = name.text.as_str();
        if self.unshared.contains(&(self.body.file, text)) {
            self.read_unshared(name.span, text);
            return true;
        }
        let owner =
            self.loaded.sources.files().find(|(file, _)| self.unshared.contains(&(*file, text)));
        if let Some((_, owner)) = owner {
            self.report(
                Diagnostic::error(
                    "not-shared",
                    format!("`{}` does not share `{text}`", owner.name),
                )
                .label(name.span, "")
                .help("`use` gives only types, params, tables and fns; declare it in this file"),
            );
            return true;
        }
        self.is_kept_by_callee(name) || self.incomplete || self.doubtful.contains(text)
    }

    /// Notes that this declaration needs an input, `let`, `state` or action of a used file.
    pub fn read_unshared(&mut self, span: Span, name: &str) {
        if self.body.is_optional {
            self.body.reads_unshared = true;
            return;
        }
        self.report(
            Diagnostic::error(
                "not-shared",
                format!("`{name}` needs a run of the file that declares it"),
            )
            .label(span, "that file is only used here, so its inputs, lets and states do not exist")
            .help("make what is needed a param, or pass it as an argument"),
        );
    }

    fn report_unknown(
        &mut self,
        error: Diagnostic,
        name: &Name,
        meant: Option<String>,
        help: Option<String>,
    ) {
        let error = error.label(name.span, "not declared");
        self.report(match (meant, help) {
            (Some(meant), _) => error.did_you_mean(name.span, &meant),
            (None, Some(help)) => error.help(help),
            (None, None) => error,
        });
    }

    pub fn unknown_value(&mut self, name: &'a Name) {
        self.offer(name.span, |this| [this.values_in_scope(), this.callables()].concat());
        if self.is_explained(name) {
            return;
        }
        let text = name.text.as_str();
        let is_own_field =
            self.body.field.is_some_and(|(record, _)| self.fields.contains_key(&(record, text)));
        let certain = match text {
            "_" => Some("`_` names nothing; give the value a name to read it".into()),
            "result" => Some("only an `ensure` or the goal can read `result`".into()),
            "expected" if self.body.sees_result => Some(EXPECTED.into()),
            _ if self.diagnostics.len() <= MAX_SUGGESTIONS && self.is_in_stage_of_base(name) => {
                Some(format!(
                    "a stage of the base has `{text}`; to stand in it, write `rule NAME after OTHER …` with a rule of that stage"
                ))
            }
            _ if is_own_field => {
                Some(format!("a field reads only the fields before it; move `{text}` up"))
            }
            _ => None,
        };
        let meant = match certain {
            Some(_) => None,
            None => counterpart(text)
                .map(String::from)
                .or_else(|| self.nearest(text, |this| this.values_in_scope())),
        };
        let help = certain.or_else(|| Some(self.where_else(name)));
        self.report_unknown(
            Diagnostic::error("unknown-name", format!("unknown name `{text}`")),
            name,
            meant,
            help,
        );
    }

    /// Where a name that is not in scope does exist, or else how to declare it.
    fn where_else(&self, name: &Name) -> String {
        let text = name.text.as_str();
        let before = self.loaded.sources.text(Span { start: 0, end: name.span.start, ..name.span });
        if before.trim_end_matches(' ').ends_with("//") {
            return "`//` divides; a comment starts with `#`".into();
        }
        let has_field = |var: VarId| match &self.script[var].ty {
            Type::Record(id) => self.fields.contains_key(&(*id, text)),
            _ => false,
        };
        if self.diagnostics.len() <= MAX_SUGGESTIONS {
            if let Some(local) = self.body.locals.iter().rev().find(|local| has_field(local.var)) {
                return format!("write `{}.{text}` for the field", local.name);
            }
            if let Some(info) = BUILTINS.iter().find(|info| info.name == text) {
                return format!("to call the function, write `{}`", info.signatures[0]);
            }
            let is_namesake = |var: &&crate::check::tree::Var| {
                var.name == text && var.kind != VarKind::Field && var.span.file == name.span.file
            };
            if let Some(var) = self.script.vars.iter().rfind(is_namesake) {
                let line =
                    self.loaded.sources.file(var.span.file).position(var.span.start as usize).line
                        + 1;
                return format!(
                    "the `{text}` of line {line} is not in scope here; declare it further out"
                );
            }
        }
        match text {
            "self" | "this" => idiom(text).unwrap_or_default().into(),
            "Math" | "math" => "there are no modules; declare a constant with `param`".into(),
            _ => format!(
                "declare it with `input`, `param`, `let` or `state`; a text is written \"{text}\""
            ),
        }
    }

    pub fn unknown_function(&mut self, name: &Name) {
        self.offer(name.span, |this| this.callables());
        if self.is_explained(name) {
            return;
        }
        let text = name.text.as_str();
        let all =
            |this: &mut Self| this.callables().into_iter().chain(this.visible_variants()).collect();
        let certain =
            idiom(text).or((text == "expected" && self.body.sees_result).then_some(EXPECTED));
        let meant = match certain {
            Some(_) => None,
            None => {
                function_counterpart(text).map(String::from).or_else(|| self.nearest(text, all))
            }
        };
        let help = certain
            .map_or_else(|| format!("declare it, as in `fn {text}(x: Int) = ...`"), String::from);
        let error = Diagnostic::error("unknown-function", format!("unknown function `{text}`"));
        self.report_unknown(error, name, meant, Some(help));
    }

    pub fn unknown_type(&mut self, name: &Name) {
        self.offer(name.span, |this| this.types_in_scope());
        if self.is_explained(name) {
            return;
        }
        let text = name.text.as_str();
        let meant = type_counterpart(text)
            .map(String::from)
            .or_else(|| self.nearest(text, |this| this.types_in_scope()));
        let help = idiom(text).unwrap_or("declare it with `record`, `enum` or `type`");
        let error = Diagnostic::error("unknown-type", format!("unknown type `{text}`"));
        self.report_unknown(error, name, meant, Some(help.into()));
    }

    /// Reports that `owner` has no such field, variant, parameter or input.
    pub fn unknown_part(
        &mut self,
        code: &'static str,
        owner: &str,
        noun: &str,
        name: &Name,
        parts: Vec<Symbol>,
    ) {
        self.unresolved += 1;
        self.offer(name.span, |_| parts.clone());
        let error = Diagnostic::error(code, format!("{owner} has no {noun} `{}`", name.text))
            .label(name.span, "");
        let error = match self.nearest(&name.text, |_| parts.clone()) {
            Some(meant) => error.did_you_mean(name.span, &meant),
            None if parts.is_empty() => error.help(format!("it has no {noun}s at all")),
            None => error
                .help(format!("it has {}", listed(parts.iter().map(|&part| self.name_of(part))))),
        };
        self.report(error);
    }

    pub fn report_unused(&mut self, var: VarId, subject: &Type) {
        let (name, span) = (self.script[var].name.clone(), self.script[var].span);
        let meant = counterpart(&name).map(String::from);
        let meant = meant.or_else(|| self.nearest(&name, |this| this.pattern_names(subject)));
        let error = Diagnostic::error(
            "unused-binding",
            format!("the pattern binds `{name}`, but nothing uses it"),
        )
        .label(span, "this is no variant or param, so it would fit any value");
        let hides_value =
            matches!(self.global(&name).and_then(|global| global.symbol), Some(Symbol::Var(_)));
        self.report(match (meant, subject.present()) {
            _ if hides_value => error.help(format!(
                "to compare with the `{name}` declared outside, write `x if x == {name}`"
            )),
            (Some(meant), _) => error.did_you_mean(span, &meant),
            (None, Type::Enum(id)) => {
                let variants = listed(
                    self.script.types[*id].variants.iter().map(|variant| variant.name.as_str()),
                );
                error.help(format!("write `_` to fit any value; the variants are {variants}"))
            }
            (None, _) => error.help("write `_` to fit any value").fix(span, "_"),
        });
    }
}
