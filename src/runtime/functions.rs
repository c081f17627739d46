//! The function that carries out each operation, specialised for its layout where that pays.

use super::call::Function;
use super::hashed::{glance, write_words};
use super::keys::{Key, OneText, sized, with_key};
use super::reader::number_at;
use super::table::{INT_SET, Probe, Schema};
use super::text::{character_at, order_texts, same_at_a_glance};
use super::weights::chance_weights;
use super::{Call, Fault, Heap, Layouts, Operation, Word, prices};
use crate::number::{Number, int, unreduced};
use crate::types::Date;
use crate::types::{Format, Type};

/// Defines a `Function` from a body that sees the first four words, and may fail.
macro_rules! define {
    ($name:ident [$($generics:tt)*] |$heap:ident, $call:pat_param, $words:pat_param| $body:expr) => {
        #[inline(never)]
        extern "C" fn $name<$($generics)*>(heap: &mut Heap, call: &Call, a: Word, b: Word, c: Word, d: Word) -> Word {
            let outcome = run(heap, call, [a, b, c, d], #[inline(always)] |$heap, $call, $words| $body);
            heap.answer(outcome)
        }
    };
}

/// The same as an expression, and it pays for being called.
macro_rules! function {
    (|$heap:ident, $call:pat_param, $words:pat_param| $body:expr) => {{
        define!(function [] |$heap, $call, $words| {
            $heap.charge(prices::CALL)?;
            $body
        });
        function
    }};
}

/// A function from one or two Numbers to a Number.
macro_rules! on_numbers {
    (|$a:ident, $b:pat_param| $body:expr) => {
        function!(|heap, _, words| {
            heap.charge(prices::NUMBER)?;
            let ($a, $b) = (number_at(&words, 0), number_at(&words, 2));
            let answer: Result<Number, _> = $body;
            Ok(heap.pair(answer?.to_words()))
        })
    };
}

/// A function of the double that is nearest to a Number, which need not be reduced for that.
macro_rules! on_double {
    (|$a:ident| $body:expr) => {
        function!(|heap, _, [top, bottom, ..]| {
            heap.charge(prices::NUMBER)?;
            let $a = Number::from_f64(unreduced::to_f64([top, bottom]))?;
            Ok(heap.pair($body?.to_words()))
        })
    };
}

#[inline(always)]
fn run(
    heap: &mut Heap,
    call: &Call,
    words: [Word; 4],
    body: impl FnOnce(&mut Heap, &Call, [Word; 4]) -> Result<Word, Fault>,
) -> Result<Word, Fault> {
    body(heap, call, words)
}

/// Lends out the key or item that follows the first argument: from the registers if it can.
#[inline(always)]
fn with_second<K: Key, T>(
    heap: &mut Heap,
    call: &Call,
    words: [Word; 4],
    work: impl FnOnce(&mut Heap, &[Word]) -> T,
) -> T {
    if K::WIDTH > 0 {
        return work(heap, &words[1..=K::WIDTH]);
    }
    heap.with_arguments(words, |heap, all| work(heap, &all[1..=call.schema.key_width]))
}

#[inline(always)]
fn seek<K: Key>(heap: &mut Heap, call: &Call, words: [Word; 4]) -> Result<Probe, Fault> {
    with_second::<K, _>(
        heap,
        call,
        words,
        #[inline(always)]
        |heap, key| heap.seek::<K>(words[0], &call.schema, key),
    )
}

/// Adds the entry that follows the first argument. It is kept out of the way of finding one.
#[inline(never)]
fn add<K: Key>(
    heap: &mut Heap,
    call: &Call,
    words: [Word; 4],
    hash: u32,
    slot: usize,
) -> Result<(Word, usize), Fault> {
    heap.with_arguments(words, |heap, all| {
        let (schema, probe) = (&call.schema, Probe { hash, slot, position: 0, passed: 0 });
        let key = sized::<K>(&all[1..], schema.key_width);
        heap.add_entry(all[0], schema, probe, key, &all[1 + key.len()..=schema.width])
    })
}

/// Defines a `Function` that makes its answer from a `glance`, or else leaves the call to another.
macro_rules! glancing {
    ($name:ident, $thorough:ident, |$heap:pat_param, $call:pat_param, $words:pat_param, $position:ident| $answer:expr) => {
        extern "C" fn $name<K: Key>(
            heap: &mut Heap,
            call: &Call,
            a: Word,
            b: Word,
            c: Word,
            d: Word,
        ) -> Word {
            if let Some(position) = glance::<K>(&heap.words, a, &[b, c, d][..K::WIDTH])
                && let ($heap, $call, $words, $position) =
                    (&mut *heap, call, [a, b, c, d], position as Word)
                && let Some(answer) = $answer
            {
                heap.fuel -= prices::LOOKUP as i64;
                return heap.answer(Ok(answer));
            }
            $thorough::<K>(heap, call, a, b, c, d)
        }
    };
}

glancing!(find, seek_position, |_, _, _, position| Some(position));
glancing!(has, seek_presence, |_, _, _, position| Some((position != 0).into()));
glancing!(entry, seek_entry, |heap, _, [map, ..], position| {
    (position != 0 && !heap.is_shared(map)).then(|| heap.pair([map, position]))
});
glancing!(put, seek_and_put, |heap, call, words, position| {
    (position != 0 && !heap.is_shared(words[0]))
        .then(|| replace_value(heap, call, words, words[0], position as usize))
});

/// Moves in the value that follows the key among the arguments, and gives the table.
#[inline(always)]
fn replace_value(
    heap: &mut Heap,
    call: &Call,
    words: [Word; 4],
    table: Word,
    position: usize,
) -> Word {
    let Schema { key_width, width, .. } = call.schema;
    heap.transfer[..4].copy_from_slice(&words);
    let value = &heap.transfer[1 + key_width..1 + width];
    write_words(&mut heap.words[table as usize + position + key_width..], value);
    table
}

define!(seek_position[K: Key] |heap, call, words| Ok(seek::<K>(heap, call, words)?.position as Word));

define!(seek_presence[K: Key] |heap, call, words| Ok((seek::<K>(heap, call, words)?.position != 0).into()));

define!(seek_entry[K: Key] |heap, call, words| {
    let (table, position) = match seek::<K>(heap, call, words)? {
        Probe { position: 0, hash, slot, .. } => add::<K>(heap, call, words, hash, slot)?,
        Probe { position, .. } => (heap.own_table(words[0], &call.schema)?, position),
    };
    Ok(heap.pair([table, position as Word]))
});

define!(seek_and_put[K: Key] |heap, call, words| {
    let (Probe { position, hash, slot, .. }, schema) = (seek::<K>(heap, call, words)?, &call.schema);
    if position == 0 {
        return Ok(add::<K>(heap, call, words, hash, slot)?.0);
    }
    let table = heap.own_table(words[0], schema)?;
    Ok(replace_value(heap, call, words, table, position))
});

define!(delete[K: Key] |heap, call, words| {
    with_second::<K, _>(heap, call, words, |heap, key| heap.remove_entry::<K>(words[0], &call.schema, key))
});

define!(change_all[K: Key, const INSERTS: bool] |heap, call, [table, list, ..]| {
    heap.charge(prices::CALL)?;
    heap.change_all::<K>(table, &call.schema, list, INSERTS)
});

define!(index_of[K: Key] |heap, call, words| {
    let found = with_second::<K, _>(heap, call, words, |heap, item| {
        heap.read_as::<K, _>(|reader| reader.index_of::<K>(words[0], call.schema.key, item))
    });
    Ok(found?.map_or(-1, |index| index as Word))
});

define!(count[K: Key] |heap, call, words| {
    with_second::<K, _>(heap, call, words, |heap, item| {
        heap.read_as::<K, _>(|reader| reader.count::<K>(words[0], call.schema.key, item) as Word)
    })
});

define!(counts[K: Key] |heap, call, [list, ..]| {
    heap.charge(prices::CALL)?;
    heap.counts::<K>(list, &call.schema)
});

define!(take_away[K: Key] |heap, call, [list, other, ..]| {
    heap.charge(prices::CALL)?;
    heap.take_away::<K>(list, other, &call.schema)
});

/// Pays for an answer that machine code may work out inline, where no limit can be met.
#[inline(always)]
fn at_once(heap: &mut Heap, answer: Word) -> Result<Word, Fault> {
    heap.fuel -= prices::CALL as i64;
    Ok(answer)
}

define!(text_len[] |heap, _, [text, ..]| at_once(heap, heap.code_points(text) as Word));

define!(equal_texts[] |heap, _, [a, b, ..]| {
    if let Some(is_same) = same_at_a_glance(&heap.words, a, b) {
        return at_once(heap, is_same.into());
    }
    heap.charge(prices::CALL)?;
    heap.read_as::<OneText, _>(|reader| OneText::same(reader, &[a], &[b], Layouts::TEXT).into())
});

define!(text_slice[] |heap, _, [text, first, last, _]| {
    if first == last && let Some(character) = character_at(&heap.words, text, first) {
        return at_once(heap, character);
    }
    heap.charge(prices::CALL)?;
    heap.text_slice(text, first, last)
});

define!(push_narrow[const WIDTH: usize] |heap, call, words| {
    let word = |at: usize| words.get(1 + at).copied().unwrap_or_else(|| heap.transfer[1 + at]);
    let item = std::array::from_fn(word);
    heap.push_narrow::<WIDTH>(words[0], call.schema.key, item)
});

define!(pop_narrow[const WIDTH: usize] |heap, call, [list, ..]| {
    heap.pop_narrow::<WIDTH>(list, call.schema.key)
});

const NARROW_QUEUES: [(Function, Function); super::queue::MAX_NARROW] = [
    (push_narrow::<1>, pop_narrow::<1>),
    (push_narrow::<2>, pop_narrow::<2>),
    (push_narrow::<3>, pop_narrow::<3>),
    (push_narrow::<4>, pop_narrow::<4>),
    (push_narrow::<5>, pop_narrow::<5>),
    (push_narrow::<6>, pop_narrow::<6>),
];

pub(super) fn choose(
    operation: &Operation,
    schema: &Schema,
    is_narrow: bool,
    layouts: &Layouts,
) -> Function {
    use Operation as Op;
    macro_rules! by_key {
        ($name:ident $(, $more:literal)?) => {
            with_key!(layouts, schema.key, K => $name::<K $(, $more)?> as Function)
        };
    }
    match *operation {
        Op::NumberFloorDivide => function!(|heap, _, [a, b, c, d]| {
            heap.charge(prices::NUMBER / 2)?;
            Ok(unreduced::floor_divide([a, b], [c, d])?)
        }),
        Op::NumberRemainder => on_numbers!(|a, b| a.remainder(b)),
        Op::NumberPower => on_numbers!(|a, b| a.power(b)),
        Op::NumberNegate => on_numbers!(|a, _| Ok::<_, Fault>(a.negate())),
        Op::NumberAbs => on_numbers!(|a, _| Ok::<_, Fault>(a.abs())),
        Op::Sqrt => on_double!(|a| match a.sign() {
            ..0 => return Err(Fault::Argument("a negative number has no square root")),
            _ => a.sqrt(),
        }),
        Op::Ln => on_double!(|a| match a.sign() {
            ..=0 => return Err(Fault::Argument("`ln` needs a number above 0")),
            _ => a.ln(),
        }),
        Op::Exp => on_double!(|a| a.exp()),
        Op::Round(_) => function!(|heap, call, words| {
            let Op::Round(rounding) = call.operation else { unreachable!() };
            Ok(number_at(&words, 0).to_whole(rounding)?)
        }),
        Op::RoundTo(_) => function!(|heap, call, [top, bottom, places, _]| {
            let Op::RoundTo(rounding) = call.operation else { unreachable!() };
            heap.charge(prices::NUMBER + prices::rounding([top, bottom], places))?;
            Ok(heap.pair(unreduced::round_to([top, bottom], places, rounding)?))
        }),
        Op::Gcd => function!(|heap, _, [a, b, ..]| {
            heap.charge(prices::NUMBER)?;
            Ok(int::gcd(a, b)?)
        }),
        Op::Date => function!(|heap, _, [year, month, day, ..]| {
            heap.charge(prices::NUMBER)?;
            Date::new(year, month, day).map(Date::word).ok_or(Fault::Argument(Date::NO_SUCH_DAY))
        }),
        Op::DatePart(_) => function!(|heap, call, [date, ..]| {
            let Op::DatePart(part) = call.operation else { unreachable!() };
            heap.charge(prices::NUMBER)?;
            Ok(Date::from_word(date).part(part))
        }),
        Op::FloorLog => function!(|heap, _, words| {
            let (number, base) = (number_at(&words, 0), number_at(&words, 2));
            let is_quick = base.as_int().is_some() && number.floor().is_ok_and(|whole| whole > 0);
            heap.charge(if is_quick { prices::NUMBER } else { prices::LONG_ARITHMETIC })?;
            number.floor_log(base).map_err(Fault::Argument)
        }),
        Op::FloorRoot => function!(|heap, _, words| {
            heap.charge(if words[2] == 2 { prices::NUMBER } else { prices::LONG_ARITHMETIC })?;
            number_at(&words, 0).floor_root(words[2]).map_err(Fault::Argument)
        }),
        Op::ChanceWeights => function!(|heap, _, words| {
            heap.charge(prices::NUMBER)?;
            Ok(heap.pair(chance_weights(number_at(&words, 0))?))
        }),
        Op::Weights(_) => function!(|heap, call, [list, ..]| heap.weights(list, call.schema.key)),

        Op::Compare(Layouts::TEXT) => function!(|heap, _, [a, b, ..]| {
            heap.read_as::<OneText, _>(|reader| order_texts(reader, a, b) as Word)
        }),
        Op::Compare(_) => function!(|heap, call, words| heap.with_arguments(words, |heap, all| {
            let ((a, b), layout) = (all.split_at(call.schema.width), call.schema.key);
            heap.order_value(a, layout)?;
            heap.order_value(b, layout)?;
            heap.read(|reader| reader.compare(a, b, layout) as Word)
        })),
        Op::Equal(Layouts::TEXT) => equal_texts,
        Op::Equal(_) => function!(|heap, call, words| heap.with_arguments(words, |heap, all| {
            heap.read(|reader| reader.equal(all, &all[call.schema.width..], call.schema.key).into())
        })),
        Op::Fits(..) => function!(|heap, call, words| heap.with_arguments(words, |heap, all| {
            let Op::Fits(shape, _) = &call.operation else { unreachable!() };
            heap.read(|reader| reader.fits(all, shape).into())
        })),

        Op::NewList(_) => function!(|heap, call, [room, ..]| {
            let room = usize::try_from(room.max(0)).unwrap_or(usize::MAX);
            Ok(heap.blank_list(0, room, call.schema.width)? as Word)
        }),
        Op::Append(_) => {
            function!(|heap, call, [list, other, ..]| heap.append(list, other, call.schema.key))
        }
        Op::TakeAway(_) => by_key!(take_away),
        Op::RemoveItems(_) => function!(|heap, call, [list, start, count, _]| {
            heap.remove_items(list, call.schema.key, start as usize, count as usize)
        }),
        Op::Slice(_) => function!(|heap, call, [list, first, last, _]| heap.slice(
            list,
            call.schema.key,
            first,
            last
        )),
        Op::RangeList => function!(|heap, _, [first, last, ..]| heap.range_list(first, last)),
        Op::IndexOf(_) => by_key!(index_of),
        Op::Count(_) => by_key!(count),
        Op::Counts(_) => by_key!(counts),
        Op::Sorted(Layouts::INT) => function!(|heap, _, [list, ..]| heap.sorted_ints(list)),
        Op::Sorted(_) => {
            function!(|heap, call, [list, ..]| heap.sorted(list, call.schema.key, &call.keys))
        }
        Op::Reversed(_) => function!(|heap, call, [list, ..]| heap.reversed(list, call.schema.key)),
        Op::Distinct(_) => function!(|heap, call, [list, ..]| heap.distinct(list, call.schema.key)),
        Op::SortBy(..) => {
            function!(|heap, call, [list, ..]| heap.put_in_order(list, call.schema.key, &call.keys))
        }
        Op::Flatten(_) => function!(|heap, call, [list, ..]| heap.flatten(list, call.schema.cell)),
        Op::Chunks(_) => {
            function!(|heap, call, [list, size, ..]| heap.chunks(list, call.schema.key, size))
        }
        Op::Windows(_) => {
            function!(|heap, call, [list, size, ..]| heap.windows(list, call.schema.key, size))
        }
        Op::Combinations(_) => {
            function!(|heap, call, [list, size, ..]| heap.combinations(list, call.schema.key, size))
        }
        Op::Runs(_) => function!(|heap, call, [list, ..]| heap.runs(list, call.schema.key)),
        Op::Subsets(_) => function!(|heap, call, [list, ..]| heap.subsets(list, call.schema.key)),
        Op::Permutations(_) => {
            function!(|heap, call, [list, ..]| heap.permutations(list, call.schema.key))
        }

        Op::QueuePush(..) if is_narrow => NARROW_QUEUES[schema.width - 1].0,
        Op::QueuePop(..) if is_narrow => NARROW_QUEUES[schema.width - 1].1,
        Op::QueuePush(..) => {
            function!(|heap, call, words| heap.with_arguments(words, |heap, all| {
                heap.queue_push(all[0], call.schema.key, &call.keys, &all[1..=call.schema.width])
            }))
        }
        Op::QueuePop(..) => {
            function!(|heap, call, [list, ..]| heap.queue_pop(list, call.schema.key, &call.keys))
        }

        Op::SetOf(_) => function!(|heap, call, [list, ..]| heap.set_of(list, call.schema.key)),
        Op::MapOf(_) => function!(|heap, call, [list, ..]| heap.hashed_from(list, &call.schema)),
        Op::Keys(_) => function!(|heap, call, [table, ..]| heap.column(table, &call.schema, false)),
        Op::Values(_) => function!(|heap, call, [map, ..]| heap.column(map, &call.schema, true)),
        Op::Has(INT_SET) => {
            function!(|heap, _, [set, member, ..]| Ok(heap.test_int(set, member).into()))
        }
        Op::Insert(INT_SET) => function!(|heap, _, [set, member, ..]| heap.insert_int(set, member)),
        Op::Delete(INT_SET) => function!(|heap, _, [set, member, ..]| heap.delete_int(set, member)),
        Op::Has(_) => by_key!(has),
        Op::Find(_) => by_key!(find),
        Op::Entry(_) => by_key!(entry),
        Op::Insert(_) | Op::Put(_) => by_key!(put),
        Op::Delete(_) => by_key!(delete),
        Op::InsertAll(_) => by_key!(change_all, true),
        Op::DeleteAll(_) => by_key!(change_all, false),
        Op::EntryAt(_) => function!(|heap, call, [table, rank, ..]| {
            Ok(heap.entry_at(table, &call.schema, rank as usize)? as Word)
        }),
        Op::IntAt => function!(|heap, _, [set, rank, ..]| heap.int_at(set, rank as usize)),
        Op::AllSmall(_) => function!(|heap, _, [table, ..]| Ok(heap.all_small(table).into())),

        Op::TextAppend => function!(|heap, _, [text, other, ..]| heap.text_append(text, other)),
        Op::TextShow(Type::Int, format) if format == Format::default() => {
            function!(|heap, _, [text, whole, ..]| heap.push_int(text, whole))
        }
        Op::TextShow(Type::Text, format) if format == Format::default() => {
            choose(&Op::TextAppend, schema, is_narrow, layouts)
        }
        Op::TextShow(..) => {
            function!(|heap, call, words| heap.with_arguments(words, |heap, all| {
                let Op::TextShow(ty, format) = &call.operation else { unreachable!() };
                heap.text_show(all[0], &all[1..], ty, *format)
            }))
        }
        Op::TextLen => text_len,
        Op::TextSlice => text_slice,
        Op::TextContains => {
            function!(|heap, _, [text, part, ..]| Ok(heap.text_contains(text, part)?.into()))
        }
        Op::StartsWith => {
            function!(|heap, _, [text, part, ..]| Ok(heap.text_has_end(text, part, true)?.into()))
        }
        Op::EndsWith => {
            function!(|heap, _, [text, part, ..]| Ok(heap.text_has_end(text, part, false)?.into()))
        }
        Op::Chars => function!(|heap, _, [text, ..]| heap.chars(text)),
        Op::Lines => function!(|heap, _, [text, ..]| heap.lines(text)),
        Op::Blocks => function!(|heap, _, [text, ..]| heap.blocks(text)),
        Op::Split => function!(|heap, _, [text, separator, ..]| heap.split(text, separator)),
        Op::Join(_) => function!(|heap, call, [list, separator, ..]| {
            let Op::Join(item) = &call.operation else { unreachable!() };
            heap.join(list, separator, item, call.schema.width)
        }),
        Op::Upper => function!(|heap, _, [text, ..]| heap.change_case(text, true)),
        Op::Lower => function!(|heap, _, [text, ..]| heap.change_case(text, false)),
        Op::Trim => function!(|heap, _, [text, ..]| heap.trim(text)),
        Op::Replace => function!(|heap, _, [text, from, to, _]| heap.replace(text, from, to)),
    }
}
