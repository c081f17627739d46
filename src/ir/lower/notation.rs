//! Compiled notations: a routine that reads an input of digits, one-letter spellings and literals.
//!
//! It takes only the plainest way of writing a value, and gives up on anything else, right or wrong.
//! The data reader then reads the text itself, and it alone words the errors.

use super::Lowerer;
use super::call::ALWAYS_INLINE;
use super::value::Val;
use crate::ir::builder::Label;
use crate::ir::{Moves, NotationReader, Op, Reg, Relation, Service, Words};
use crate::runtime::{Cell, Layouts, Operation};
use crate::source::Span;
use crate::types::{Bounds, Enum, Piece, Shape, Type, Value};

/// What a symbol table holds for a byte that only the data reader can judge.
const DOUBTFUL: i64 = -1;

/// So many digits always fit an Int.
const MAX_DIGITS: u32 = 18;

/// The room that a list of no declared length starts with.
const FIRST_ROOM: i64 = 16;

/// One step of reading a value. `field` says where it goes; a lone enum has none.
enum Token {
    Byte(u8),
    Digits {
        field: usize,
        most: u32,
        takes_all: bool,
        ends: (i64, i64),
    },
    /// `table` gives each byte's ordinal plus 1, or 0.
    Symbol {
        field: Option<usize>,
        table: Vec<i64>,
        is_optional: bool,
    },
}

impl Token {
    fn is_optional(&self) -> bool {
        matches!(self, Token::Symbol { is_optional: true, .. })
    }

    /// Whether reading it gives up at a digit.
    fn refuses_digits(&self) -> bool {
        match self {
            Token::Byte(byte) => !byte.is_ascii_digit(),
            Token::Symbol { table, is_optional: false, .. } => {
                (b'0'..=b'9').all(|digit| table[usize::from(digit)] <= 0)
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy)]
struct Cursor {
    bytes: Reg,
    at: Reg,
    give_up: Label,
}

/// Only the data reader can tell such a comma from one between items.
fn may_start_with_comma(tokens: &[Token]) -> bool {
    matches!(tokens.iter().find(|token| !token.is_optional()), Some(Token::Byte(b',')))
}

fn table_of(entry: impl Fn(u8) -> i64) -> Vec<i64> {
    (0..=u8::MAX).map(entry).collect()
}

fn symbols(declared: &Enum) -> Option<Vec<i64>> {
    let mut words = Vec::new();
    for (variant, number) in declared.variants.iter().zip(1..) {
        for spelling in &variant.spellings {
            let [Piece::Literal(word)] = &spelling.pieces[..] else { return None };
            words.push((word.as_bytes(), number));
        }
        words.extend(variant.spellings.is_empty().then_some((variant.name.as_bytes(), number)));
    }
    let is_simple = |word: &[u8]| {
        !word.is_empty() && word.iter().all(|&byte| byte.is_ascii_graphic() && byte != b',')
    };
    (declared.is_plain() && words.iter().all(|(word, _)| is_simple(word))).then(|| {
        table_of(|byte| {
            let mut rivals = words.iter().filter(|(word, _)| word[0].eq_ignore_ascii_case(&byte));
            match rivals.clone().next() {
                None if byte.is_ascii() => 0,
                _ if rivals.clone().any(|(word, _)| word.len() > 1) => DOUBTFUL,
                _ => {
                    rivals.find(|(word, _)| word[0] == byte).map_or(DOUBTFUL, |(_, number)| *number)
                }
            }
        })
    })
}

fn digits(field: usize, bounds: &Bounds<i64>, width: Option<usize>) -> Option<Token> {
    let (low, high) = bounds.ends();
    let is_one_digit = bounds.literal && low >= 0 && high <= 9;
    let most = match width {
        Some(width) => {
            u32::try_from(width).ok().filter(|width| (1..=MAX_DIGITS).contains(width))?
        }
        None => (high.max(1).ilog10() + 1).min(MAX_DIGITS),
    };
    Some(Token::Digits {
        field,
        most,
        takes_all: width.is_none() && !is_one_digit,
        ends: (low.max(0), high),
    })
}

impl Lowerer<'_> {
    fn tokens(&self, shape: &Shape) -> Option<Vec<Token>> {
        let types = &self.script.types;
        let id = match *shape {
            Shape::Enum(id) => {
                return Some(vec![Token::Symbol {
                    field: None,
                    table: symbols(&types[id])?,
                    is_optional: false,
                }]);
            }
            Shape::Record(id) if self.facts.record(id).size <= ALWAYS_INLINE => id,
            _ => return None,
        };
        let (pieces, mut tokens) = (&types[id].notation.as_ref()?.pieces, Vec::new());
        for piece in pieces {
            match *piece {
                Piece::Literal(ref text)
                    if !text.contains(|letter: char| {
                        letter.is_whitespace() || matches!(letter, '\0' | '\u{feff}')
                    }) =>
                {
                    tokens.extend(text.bytes().map(Token::Byte));
                }
                Piece::Literal(_) => return None,
                Piece::Spaces(_) => tokens.push(Token::Byte(b' ')),
                Piece::Field { index, digits: width } => {
                    let (shape, is_optional) = match &types[id].fields[index].shape {
                        Shape::Optional(inner) => (&**inner, true),
                        shape => (shape, false),
                    };
                    let has_default =
                        self.script.field_values[id.0 as usize][index].value.is_some();
                    tokens.push(match shape {
                        _ if is_optional && has_default => return None,
                        Shape::Int(bounds) if !is_optional => digits(index, bounds, width)?,
                        Shape::Enum(id) => Token::Symbol {
                            field: Some(index),
                            table: symbols(&types[*id])?,
                            is_optional,
                        },
                        _ => return None,
                    });
                }
            }
        }
        // A space comes and goes with an optional field beside it, and is trimmed from either end.
        let is_space = |token: &Token| matches!(token, Token::Byte(b' '));
        let has_loose_space = tokens.iter().any(is_space)
            && (tokens.iter().any(Token::is_optional)
                || tokens.first().into_iter().chain(tokens.last()).any(is_space));
        (!has_loose_space && !tokens.iter().all(Token::is_optional)).then_some(tokens)
    }

    pub(super) fn notation_reader(&mut self, shape: &Shape, home: Val) -> Option<NotationReader> {
        let tokens = match shape {
            _ if self.flavour.plain || self.flavour.trace => return None,
            Shape::List(item, _) => self.tokens(item).filter(|it| !may_start_with_comma(it))?,
            Shape::Record(_) => self.tokens(shape)?,
            _ => return None,
        };
        let (entry, give_up, span) = (self.out.here(), self.out.label(), Span::default());
        let (bytes, len) =
            (self.out.register(Cell::List(Layouts::INT)), self.out.register(Cell::Int));
        let cursor = Cursor { bytes, at: self.out.variable_at(0), give_up };
        let value = self.speculate(give_up, |this| match shape {
            Shape::List(item, length) => this.read_list(&tokens, item, length.ends(), cursor, len),
            _ => {
                let value = this.read_item(&tokens, shape, cursor);
                this.out.jump_if(Relation::Unequal, cursor.at, len, give_up);
                value
            }
        });
        self.copy(home, value);
        let is_read = self.out.variable_at(1);
        self.serve(Service::End(vec![home.words(), Words::one(is_read)]), span);
        self.out.place_detour(give_up);
        self.out.set(is_read, 0);
        self.serve(Service::End(vec![Words::one(is_read)]), span);
        Some(NotationReader { entry, bytes, len, is_read })
    }

    fn read_list(
        &mut self,
        tokens: &[Token],
        item: &Shape,
        length: (i64, i64),
        cursor: Cursor,
        len: Reg,
    ) -> Val {
        let (span, room) = (Span::default(), self.int(length.1.clamp(1, FIRST_ROOM)));
        let new_list = Operation::NewList(self.layout(&item.ty()));
        let list = self.apply(new_list, &[room], &Type::list(item.ty()), span);
        let (to, again, done) = (self.out.here(), self.out.label(), self.out.label());
        let value = self.read_item(tokens, item, cursor);
        self.push(list.reg, &[value], span);
        self.out.jump_if(Relation::Equal, cursor.at, len, done);
        let separators = table_of(|byte| i64::from(matches!(byte, b' ' | b',')));
        let parted = self.read_symbol(separators, Moves::Never, cursor);
        self.out.jump_if_is(parted, 0, again);
        self.out.increment(cursor.at);
        self.read_symbol(table_of(|byte| i64::from(byte == b' ')), Moves::IfPositive, cursor);
        self.out.place(again);
        self.emit_metered(Op::Loop { to, cost: 0 }, span);
        self.out.place(done);
        let count = self.out.len(list.reg);
        self.out.jump_unless_within(count, length, cursor.give_up);
        list
    }

    fn read_symbol(
        &mut self,
        table: Vec<i64>,
        moves: Moves,
        Cursor { bytes, at, .. }: Cursor,
    ) -> Reg {
        let table = self
            .constant(
                &Value::List(table.into_iter().map(Value::Int).collect()),
                &Type::list(Type::Int),
            )
            .reg;
        self.out.compute(|dst| Op::ReadSymbol { moves, dst, bytes, at, table })
    }

    fn read_item(&mut self, tokens: &[Token], shape: &Shape, cursor: Cursor) -> Val {
        let (value, parts) = (self.new_value(&shape.ty()), self.fields(&shape.ty()));
        let (mut given, Cursor { bytes, at, give_up }) = (vec![0; parts.len()], cursor);
        self.clear(value);
        let mut home = |field: Option<usize>| {
            field.map_or(value.reg, |field| {
                given[field] = 1;
                value.reg + parts[field].0
            })
        };
        for (position, token) in tokens.iter().enumerate() {
            match *token {
                Token::Byte(wanted) => {
                    let found = self.read_symbol(table_of(i64::from), Moves::Always, cursor);
                    self.out.jump_unless_is(found, wanted.into(), give_up);
                }
                Token::Digits { field, most, takes_all, ends } => {
                    let dst = home(Some(field));
                    self.out.emit(Op::ReadDigits { dst, bytes, at, most });
                    self.out.jump_unless_within(dst, ends, give_up);
                    if takes_all && !tokens.get(position + 1).is_some_and(Token::refuses_digits) {
                        let digits = table_of(|byte| byte.is_ascii_digit().into());
                        let is_digit = self.read_symbol(digits, Moves::Never, cursor);
                        self.out.jump_unless_is(is_digit, 0, give_up);
                    }
                }
                Token::Symbol { field, ref table, is_optional } => {
                    let moves = if is_optional { Moves::IfPositive } else { Moves::Always };
                    let (dst, number) =
                        (home(field), self.read_symbol(table.clone(), moves, cursor));
                    self.out.jump_unless_within(
                        number,
                        (i64::from(!is_optional), i64::MAX),
                        give_up,
                    );
                    let (mut ordinal, one) = (dst, self.out.int(1));
                    if is_optional {
                        self.out.emit(Op::Min { dst, a: number, b: one });
                        self.out.emit(Op::Max { dst: number, a: number, b: one });
                        ordinal += 1;
                    }
                    self.out.emit(Op::Offset { dst: ordinal, src: number, by: -1 });
                }
            }
        }
        match *shape {
            Shape::Record(id) => {
                let given = self.out.constants(&vec![Cell::Int; given.len()], &given);
                self.complete(id, value, Val::borrowed(given))
            }
            _ => value,
        }
    }
}
