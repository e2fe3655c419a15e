//! Numbers as files spell them.

use crate::io::read::label::is_integer;

/// An `f64` tells apart all numbers of up to this many digits.
const EXACT_DIGITS: usize = 15;

/// A finite number. Adding 0 turns −0 into 0.
#[inline]
pub(in crate::io::read) fn parse_number(text: &str, decimal_comma: bool) -> Option<f64> {
    let number: f64 = match decimal_comma {
        true if text.contains('.') => return None,
        true => text.replacen(',', ".", 1).parse().ok()?,
        false => text.parse().ok()?,
    };
    number.is_finite().then_some(number + 0.0)
}

/// Whether a quantity is above zero. Only its sign matters, so `1,5` and `1.000` need no locale, and
/// a return may be `-2`, `2-` or `(2)`.
#[inline]
pub(in crate::io::read) fn is_positive(text: &str) -> Option<bool> {
    let negated = (text.strip_prefix(['-', '−']).or_else(|| text.strip_suffix('-')))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    let digits = negated.unwrap_or(text);
    if is_grouped_digits(digits) {
        return Some(negated.is_none() && digits.bytes().any(|byte| matches!(byte, b'1'..=b'9')));
    }
    parse_number(text, false).map(|number| number > 0.0)
}

/// A whole number, 0 or more. `1,000` and `1.000` could each be one or a thousand, so they are none.
pub(in crate::io::read) fn parse_whole(text: &str) -> Option<u64> {
    match text.split_once(['.', ',']) {
        Some((whole, zeros)) if zeros.bytes().all(|byte| byte == b'0') => {
            whole.parse().ok().filter(|_| zeros.len() != 3)
        }
        // R writes 100000 as `1e+05`.
        _ if text.contains(['e', 'E']) => parse_number(text, false)
            .filter(|number| *number >= 0.0 && number.fract() == 0.0)
            .map(|number| number as u64),
        _ => text.parse().ok(),
    }
}

/// Whether a text is spelled like a number, yet would not survive as one: `01234`, or a long serial.
#[inline(always)]
pub(super) fn is_code(text: &str) -> bool {
    text.starts_with('0') && text.len() > 1 && is_integer(text) || is_inexact(text)
}

/// Whether an `f64` may not tell this whole number from the next.
#[inline(always)]
pub(super) fn is_inexact(text: &str) -> bool {
    text.len() > EXACT_DIGITS && is_integer(text.trim_start_matches(['-', '+']).trim_end_matches(".0"))
}

/// Whether a text is a number as people write them: `1,5`, `1 234.50`, `$5`, `(12)`, `12 %`.
pub(super) fn resembles_number(text: &str) -> bool {
    let core = text.trim_matches(|letter: char| !letter.is_alphanumeric() && !"<>=".contains(letter));
    parse_number(text, false).is_some() || is_grouped_digits(core)
}

/// Digits, with marks for decimals or thousands. Dates and versions have dots in other places.
fn is_grouped_digits(text: &str) -> bool {
    let is_thousand = |group: &str| group.bytes().take_while(u8::is_ascii_digit).count() == 3;
    text.contains(|letter: char| letter.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_digit() || ",.' \u{a0}\u{202f}".contains(letter))
        && (text.find('.') == text.rfind('.') || text.split('.').skip(1).all(is_thousand))
}
