//! Turning a chance or a map's weights into whole numbers that a draw can use.
//!
//! They are exact wherever their sum fits an Int. Past that each is rounded to a share of about
//! `2^62`, and what was possible stays possible.

use super::reader::number_at;
use super::{Fault, Heap, LayoutId, Layouts, Word};
use crate::number::{Number, int};

const ROUNDED_TOTAL: f64 = (1u64 << 62) as f64;

/// A Number that is not negative as a fraction, if one of 128 bits holds it.
fn wide_fraction(number: Number) -> Option<(u128, u128)> {
    match (number.as_fraction(), number.as_binary()) {
        (Some((top, bottom)), _) => Some((top as u128, bottom as u128)),
        (_, Some((mantissa, exponent @ 0..=70))) => Some(((mantissa as u128) << exponent, 1)),
        (_, Some((mantissa, exponent @ -126..0))) => Some((mantissa as u128, 1 << -exponent)),
        _ => None,
    }
}

/// The weights of yes and of no.
pub(super) fn chance_weights(chance: Number) -> Result<[Word; 2], Fault> {
    if chance.sign() < 0 || chance > Number::ONE {
        return Err(Fault::Argument("a chance must be from 0 to 1"));
    }
    let exact = wide_fraction(chance).filter(|&(_, total)| total <= Word::MAX as u128);
    let (yes, total) = exact.unwrap_or_else(|| {
        let (yes, total) =
            (((chance.to_f64() * ROUNDED_TOTAL) as u128).max(1), ROUNDED_TOTAL as u128);
        (yes >> yes.trailing_zeros(), total >> yes.trailing_zeros())
    });
    Ok([yes as Word, (total - yes) as Word])
}

impl Heap {
    pub(super) fn weights(&mut self, list: Word, item: LayoutId) -> Result<Word, Fault> {
        let width = self.layouts.width(item);
        self.charge(self.len(list).saturating_mul(20 * width))?;
        let mut whole = self.scratch.take_words();
        let weights = self.items(list, width).chunks_exact(width);
        let weights = weights
            .map(|words| if item == Layouts::INT { words[0].into() } else { number_at(words, 0) });
        if weights.clone().any(|weight| weight.sign() < 0) {
            return Err(Fault::Argument("a weight is negative"));
        }
        if weights.clone().all(|weight| weight.sign() == 0) {
            return Err(Fault::Argument("no weight is above 0, so there is nothing to draw"));
        }
        if exact_weights(weights.clone(), &mut whole).is_none() {
            rounded_weights(weights, &mut whole);
        }
        let list = self.list_of(Layouts::INT, &whole);
        self.scratch.words = whole;
        list
    }
}

fn exact_weights(
    weights: impl Iterator<Item = Number> + Clone,
    whole: &mut Vec<Word>,
) -> Option<()> {
    let (mut common_factor, mut common_bottom) = (0, 1u128);
    for weight in weights.clone() {
        let (top, bottom) = wide_fraction(weight)?;
        common_factor = int::gcd_u128(common_factor, top);
        if bottom > 1 {
            common_bottom =
                common_bottom.checked_mul(bottom / int::gcd_u128(common_bottom, bottom))?;
        }
    }
    let mut sum: Word = 0;
    for weight in weights {
        let (mut top, bottom) = wide_fraction(weight)?;
        if (common_factor, common_bottom) != (1, 1) {
            top = (top / common_factor).checked_mul(common_bottom / bottom)?;
        }
        let scaled = Word::try_from(top).ok()?;
        sum = sum.checked_add(scaled)?;
        whole.push(scaled);
    }
    Some(())
}

fn rounded_weights(weights: impl Iterator<Item = Number> + Clone, whole: &mut Vec<Word>) {
    let greatest = weights.clone().map(Number::to_f64).fold(0.0, f64::max);
    let sum: f64 = weights.clone().map(|weight| weight.to_f64() / greatest).sum();
    whole.clear();
    whole.extend(weights.map(|weight| {
        ((weight.to_f64() / greatest / sum * ROUNDED_TOTAL) as Word).max(weight.sign())
    }));
    let common = whole.iter().fold(0, |common, &weight| int::gcd_u64(common, weight as u64));
    whole.iter_mut().for_each(|weight| *weight /= common as Word);
}
