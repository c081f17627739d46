//! What a spreadsheet puts round a number: a currency, a percent sign, or an accountant's brackets.

/// Only these are taken off, so that a unit such as `k` or `DPS` is never dropped.
const CURRENCY_WORDS: [&str; 44] = [
    "AUD", "BRL", "CAD", "CHF", "CNY", "CZK", "DKK", "EUR", "GBP", "HKD", "HUF", "INR", "JPY",
    "KRW", "MXN", "NOK", "NZD", "PLN", "RUB", "SEK", "SGD", "TRY", "TWD", "UAH", "USD", "ZAR",
    "Fr.", "Ft", "Kč", "kr", "kr.", "lei", "Rp", "Rs", "Rs.", "TL", "zł", "грн", "грн.", "руб",
    "руб.", "円", "元", "원",
];

/// Where one of these comes before an amount, a comma marks thousands.
const POINT_CURRENCIES: [&str; 5] = ["$", "£", "¥", "₩", "₹"];

pub struct Amount<'a> {
    /// With their marks. Where nothing is taken off, the whole cell.
    pub digits: &'a str,
    pub is_negative: bool,
    pub is_percent: bool,
    pub currency: Option<&'a str>,
    /// Its currency is written only where the decimal mark is a point.
    pub suggests_point: bool,
}

impl<'a> Amount<'a> {
    #[inline]
    pub fn of(cell: &'a str) -> Self {
        let plain = Self {
            digits: cell,
            is_negative: false,
            is_percent: false,
            currency: None,
            suggests_point: false,
        };
        match cell.as_bytes() {
            [] | [b'0'..=b'9'] | [b'0'..=b'9', .., b'0'..=b'9'] => plain,
            _ => Self::adorned(cell).unwrap_or(plain),
        }
    }

    fn adorned(cell: &'a str) -> Option<Self> {
        let is_digit = |character: char| character.is_ascii_digit();
        let (before, digits, after) = match cell.find(is_digit).zip(cell.rfind(is_digit)) {
            Some((first, last)) => {
                let bare = cell[..first].strip_suffix(['.', ',']);
                let first =
                    bare.filter(|it| !it.ends_with(char::is_alphabetic)).map_or(first, str::len);
                (&cell[..first], &cell[first..=last], &cell[last + 1..])
            }
            // An accountant writes no money as `$ -`.
            None => {
                let (before, after) = cell.split_once('-')?;
                (before.trim(), "0", after.trim())
            }
        };
        let is_mark = |mark: char| mark.is_whitespace() || "()+-−\u{200e}\u{200f}".contains(mark);
        let (ahead, behind) = (before.trim_matches(is_mark), after.trim_matches(is_mark));
        let signs = |text: &str| text.matches(['(', ')', '+', '-', '−']).collect::<String>();
        let is_negative = match (&*signs(before), &*signs(after)) {
            ("" | "+", "") => false,
            ("-" | "−", "") | ("(", ")") => true,
            _ => return None,
        };
        let unit = match (ahead, behind) {
            (unit, "") | ("", unit) => unit,
            _ => return None,
        };
        let (is_percent, currency) = (matches!(unit, "%" | "％"), currency(unit));
        let is_known = match cell.contains(is_digit) {
            true => unit.is_empty() || is_percent || currency.is_some(),
            false => currency.is_some(),
        };
        let suggests_point =
            behind.is_empty() && currency.is_some_and(|it| POINT_CURRENCIES.contains(&it));
        is_known.then_some(Self { digits, is_negative, is_percent, currency, suggests_point })
    }
}

/// A sign, perhaps after its country's letters as in `R$`, or one of the known words.
fn currency(unit: &str) -> Option<&str> {
    let mut signs = unit.trim_start_matches(|letter: char| letter.is_ascii_uppercase()).chars();
    match (signs.next(), signs.next()) {
        _ if CURRENCY_WORDS.contains(&unit) => Some(unit),
        _ if unit == "￥" => Some("¥"),
        _ if unit == "￦" => Some("₩"),
        (Some('$' | '£' | '¥'), None) if unit.len() <= 4 && !unit.starts_with(['K', 'M']) => {
            Some(unit)
        }
        (Some(sign @ ('฿' | '\u{20a0}'..='\u{20c0}')), None) if unit.starts_with(sign) => {
            Some(unit)
        }
        _ => None,
    }
}
