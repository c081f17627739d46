//! Numbers against worked values, and against arbitrary-precision fractions.

use super::{Generator, Number, NumberFault, Rounding, int};

fn number(text: &str) -> Number {
    Number::parse(text).unwrap()
}

fn double(value: f64) -> Number {
    Number::from_f64(value).unwrap()
}

#[test]
fn decimals_are_exact_where_they_fit() {
    assert_eq!(number("0.1").plus(number("0.2")), Ok(number("0.3")));
    assert_eq!(number("1_000.50e-2").as_fraction(), Some((2001, 200)));
    assert_eq!(number("2.5e30").as_fraction(), None);
    assert_eq!(number("0e99999999999999999999").as_fraction(), Some((0, 1)));
    for bad in ["", "-", "1.", ".5", "1e", "inf", "NaN", "1e999", "0x1", "1 "] {
        assert_eq!(Number::parse(bad), None, "{bad}");
    }
    for bottom in [1 << 62, 5i128.pow(27), 40] {
        let fraction = Number::ratio(i64::MAX.into(), bottom).unwrap();
        assert_eq!(number(&fraction.to_string()).to_words(), fraction.to_words());
    }
}

#[test]
fn numbers_are_written_as_results() {
    assert_eq!(Number::ratio(1, 3).unwrap().to_string(), "0.3333333333333333");
    assert_eq!(Number::ratio(-1, 8).unwrap().to_string(), "-0.125");
    assert_eq!(number("2.5e30").to_string(), "2.5e30");
    assert_eq!(double(-0.0).to_string(), "0");
    assert_eq!(number("2.675").to_fixed(2), "2.68");
    assert_eq!(double(2.675).to_fixed(2), "2.67");
    assert_eq!(number("-0.001").to_fixed(2), "0.00");
    assert_eq!(number("-2.5").to_fixed(0), "-3");
    assert_eq!(Number::ratio(2, 3).unwrap().to_fixed(40), format!("0.{}7", "6".repeat(39)));
}

#[test]
fn rounds_to_places_on_either_side_of_the_point() {
    assert_eq!(number("1250").round_to(-2, Rounding::Nearest), Ok(number("1300")));
    assert_eq!(number("-1").round_to(-3, Rounding::Floor), Ok(number("-1000")));
    assert_eq!(number("7").round_to(i64::MIN, Rounding::Nearest), Ok(Number::ZERO));
    assert_eq!(number("7").round_to(i64::MAX, Rounding::Ceil), Ok(number("7")));
    assert_eq!(double(1e-300).round_to(2, Rounding::Ceil).unwrap().as_fraction(), Some((1, 100)));
    assert_eq!(
        number("2").sqrt().unwrap().round_to(2, Rounding::Floor).unwrap().as_fraction(),
        Some((141, 100))
    );
}

#[test]
fn ints_at_their_edges() {
    assert_eq!(int::floor_divide(-7, 2), Ok(-4));
    assert_eq!(int::floor_divide(i64::MIN, -1), Err(NumberFault::Overflow));
    assert_eq!(int::remainder(i64::MIN, -1), Ok(0));
    assert_eq!(int::remainder(7, -2), Ok(-1));
    assert_eq!(int::power(-1, i64::MAX), Ok(-1));
    assert_eq!(int::power(-2, 63), Ok(i64::MIN));
    assert_eq!(int::gcd(i64::MIN, 0), Err(NumberFault::Overflow));
    assert_eq!(
        ["1e12", "2.0", "2.5", "1e19"].map(int::parse),
        [Some(1_000_000_000_000), Some(2), None, None]
    );
    assert_eq!(double(2f64.powi(63)).floor(), Err(NumberFault::Overflow));
    assert!(Number::from(i64::MAX) < double(2f64.powi(63)));
}

#[cfg(feature = "internals")]
#[test]
fn agrees_with_big_fractions() {
    use num_rational::BigRational;
    use num_traits::ToPrimitive;

    let big = |number: Number| match number.as_fraction() {
        Some((top, bottom)) => BigRational::new(top.into(), bottom.into()),
        None => BigRational::from_float(number.to_f64()).unwrap(),
    };
    let mut generator = Generator::new(7);
    let mut draw = || {
        let [top, bottom] = [(); 2].map(|()| generator.next_u64() as i64 >> generator.up_to(62));
        Number::ratio((top | 1).into(), (bottom | 1).into()).unwrap()
    };
    for _ in 0..1500 {
        let (a, b) = (draw(), draw());
        let (x, y) = (big(a), big(b));
        let rest = &x - (&x / &y).floor() * &y;
        let outcomes = [a.plus(b), a.minus(b), a.times(b), a.divide(b), a.remainder(b)];
        for (got, exact) in outcomes.into_iter().zip([&x + &y, &x - &y, &x * &y, &x / &y, rest]) {
            let got = got.unwrap();
            assert_eq!(got.as_fraction(), exact.numer().to_i64().zip(exact.denom().to_i64()));
            assert_eq!(Some(got.to_f64()), exact.to_f64());
        }
        let near = double(a.to_f64());
        assert_eq!((a.cmp(&b), a.cmp(&near)), (x.cmp(&y), x.cmp(&big(near))));
        assert_eq!(a.round().ok(), x.round().to_integer().to_i64());
        assert_eq!(a.floor_divide(b).ok(), (&x / &y).floor().to_integer().to_i64());
    }
}
