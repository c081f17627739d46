//! Finds, in a list of numbers, a number that was probably read otherwise than it was meant.

use crate::data::refusal::quoted;
use crate::data::{Decimal, Refusal};
use crate::source::Help;

pub const DOUBT: &str = "ambiguous-number";

/// `items` is the text of the list. The message names no number, so that a file warns only once.
pub fn doubt(items: &str, are_whole: bool, decimal: Decimal) -> Option<Box<Refusal>> {
    let is_sign = |pair: &[u8]| matches!(pair, [b',' | b'.', _] | [b' ' | 0x80.., b'0']);
    if !items.as_bytes().windows(2).any(is_sign) {
        return None;
    }
    let warning = |message, help| Refusal::new(DOUBT, message).help(help);
    let words = || items.split_whitespace().map(|word| word.trim_matches(','));
    let with_commas = || words().filter(|word| word.contains(','));
    let has_several = words().nth(1).is_some();
    let commas_part_items = are_whole || decimal != Decimal::Comma;

    // `100,200` by itself is a list, but less likely so where something else parts items too.
    let is_habit = (has_several || decimal == Decimal::Point)
        && with_commas().all(|word| is_grouped(word, ','));
    let is_one_short_number = |word: &str| !has_several && word.len() < "100,200".len();
    let grouped = with_commas()
        .filter(|word| commas_part_items && is_grouped(word, ','))
        .find(|word| is_habit || word.contains(",0") || is_one_short_number(word));
    if let Some(word) = grouped.or_else(|| grouped_by_space(items)) {
        let help = format!(
            "if {} is one number, leave out its marks; if not, part its items with `, `",
            quoted(word)
        );
        return Some(warning("what looks like a thousands mark parts two items here", help.into()));
    }

    let expects_fractions = match decimal {
        Decimal::Comma => are_whole && has_several,
        Decimal::Unknown => !are_whole,
        Decimal::LikelyPoint => !are_whole && has_several,
        Decimal::Point => false,
    };
    if expects_fractions
        && !items.contains('.')
        && with_commas().all(|word| word.matches(',').count() == 1)
        && let Some(word) = with_commas().next()
    {
        let lead = format!("if {} is one number, ", quoted(word));
        let rest = "; if not, part its items with `, `";
        let help = match are_whole {
            true => format!("{lead}the list must hold a `Number`{rest}").into(),
            false => (Help::from(format!("{lead}write it with a point or pass ")))
                .flag("decimal", "comma")
                .then(rest)
                .otherwise(format!("{lead}write it with a point{rest}")),
        };
        return Some(warning("what looks like a decimal comma parts two items here", help));
    }

    let points_start_fractions = matches!(decimal, Decimal::LikelyPoint | Decimal::Unknown);
    let word = (are_whole && points_start_fractions)
        .then(|| words().flat_map(|word| word.split(',')).find(|item| is_grouped(item, '.')))??;
    let lead = format!("if {} is in the thousands, ", quoted(word));
    let help = Help::from(format!("{lead}pass "))
        .flag("decimal", "comma")
        .otherwise(lead + "leave its point out");
    Some(warning("what looks like a thousands mark starts a fraction here", help))
}

/// Like `12,345` or `1,000.5`, where `mark` is the comma.
fn is_grouped(word: &str, mark: char) -> bool {
    let whole = word.split_once('.').filter(|_| mark != '.').map_or(word, |(whole, _)| whole);
    whole.split_once(mark).is_some_and(|(first, rest)| {
        is_first_group(first) && rest.split(mark).all(|group| group.len() == 3 && is_digits(group))
    })
}

/// Like `1 000`: no other number is written with such a zero in front.
fn grouped_by_space(items: &str) -> Option<&str> {
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    items.match_indices([' ', '\u{a0}', '\u{202f}', '\u{2009}']).find_map(|(at, space)| {
        let after = Some(&items[at + space.len()..]).filter(|after| after.starts_with('0'))?;
        let start = items[..at].trim_end_matches(is_numeric).len();
        let digits = after.bytes().take_while(u8::is_ascii_digit).count();
        (digits == 3 && is_first_group(&items[start..at]))
            .then(|| &items[start..at + space.len() + digits])
    })
}

fn is_first_group(group: &str) -> bool {
    let digits = group.strip_prefix('-').unwrap_or(group);
    (1..=3).contains(&digits.len()) && is_digits(digits) && !digits.starts_with('0')
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
