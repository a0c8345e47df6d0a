//! Finds calendar dates in text, in the spellings that Chinese and English pages use.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use souluo_model::Published;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let digit = "[0-9０-９]";
    let year = format!("(?:19|20|１９|２０){digit}{{2}}");
    let month = format!("(?i-u:(?:{})[a-z]{{0,6}})", MONTHS.join("|"));
    let ordinal = "(?:st|nd|rd|th)?";
    let spellings = [
        format!("({year}) ?[-/.年－／．] ?({digit}{{1,2}}) ?[-/.月－／．] ?({digit}{{1,2}})"),
        "([一二][〇○零ОO0一二三四五六七八九]{3})年([一二三四五六七八九十]{1,2})月([一二三四五六七八九十]{1,3})[日号]"
            .to_owned(),
        format!("({month})\\.? ([0-9]{{1,2}}){ordinal},? ({year})"),
        format!("([0-9]{{1,2}}){ordinal}[ -](?:of )?({month})[.,]?[ -]({year})"),
        format!("([0-9]{{1,2}})[/.-]([0-9]{{1,2}})[/.-]({year})"),
    ];
    Regex::new(&spellings.join("|")).expect("the date pattern is valid")
});

/// The dates in `text`, each with the bytes that spell it.
pub fn find(text: &str) -> impl Iterator<Item = (Published, Range<usize>)> {
    DATE.captures_iter(text).filter_map(|found| {
        let range = found.get_match().range();
        let inside_number = text[..range.start].ends_with(|before: char| before.is_ascii_digit());
        Some((read(&found).filter(|_| !inside_number)?, range))
    })
}

/// Reads a value that should be a date. `01/02/2024` is `None`: it could be either of two.
pub fn parse(text: &str) -> Option<Published> {
    let digits = text.trim().get(..8).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
    let compact = digits.filter(|digits| digits.starts_with("19") || digits.starts_with("20"));
    match compact {
        Some(digits) => date(number(&digits[..4])?, number(&digits[4..6])?, number(&digits[6..])?),
        None => find(text).next().map(|(date, _)| date),
    }
}

fn read(found: &Captures) -> Option<Published> {
    let first = (1..found.len()).find(|&group| found.get(group).is_some())?;
    let [a, b, c] = [0, 1, 2].map(|offset| &found[first + offset]);
    match first / 3 {
        0 | 1 => date(number(a)?, number(b)?, number(c)?),
        2 => date(number(c)?, month(a)?, number(b)?),
        3 => date(number(c)?, month(b)?, number(a)?),
        _ => match (number(a)?, number(b)?) {
            (day, month) if day > 12 || day == month => date(number(c)?, month, day),
            (month, day) if day > 12 => date(number(c)?, month, day),
            _ => None,
        },
    }
}

fn date(year: i16, month: i16, day: i16) -> Option<Published> {
    Published::new(year, month.try_into().ok()?, day.try_into().ok()?)
}

fn month(name: &str) -> Option<i16> {
    MONTHS.iter().position(|month| name[..3].eq_ignore_ascii_case(month)).map(|index| index as i16 + 1)
}

fn number(text: &str) -> Option<i16> {
    if let Some((tens, ones)) = text.split_once('十') {
        return Some(if tens.is_empty() { 10 } else { number(tens)? * 10 } + number(ones)?);
    }
    text.chars().try_fold(0, |value, digit| {
        let digit = match digit {
            '0'..='9' => digit as usize - '0' as usize,
            '０'..='９' => digit as usize - '０' as usize,
            '〇' | '○' | '零' | 'О' | 'O' => 0,
            _ => 1 + "一二三四五六七八九".chars().position(|numeral| numeral == digit)?,
        };
        Some(value * 10 + digit as i16)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_usual_spellings() {
        for spelling in [
            "发布时间：2024年3月15日",
            "2024-03-15T23:30:00-08:00",
            "2024/3/15",
            "２０２４．０３．１５",
            "二〇二四年三月十五日",
            "March 15th, 2024",
            "Fri, 15 Mar 2024 09:30:00 GMT",
            "15-Mar-2024",
            "15.03.2024",
            "3/15/2024",
            "20240315",
        ] {
            assert_eq!(parse(spelling), Published::new(2024, 3, 15), "{spelling}");
        }
    }

    #[test]
    fn refuses_what_is_unclear_or_no_date() {
        for spelling in ["01/02/2024", "2024-13-01", "6月1日", "12024-03-05", "2001-2019", "1709600000", ""] {
            assert_eq!(parse(spelling), None, "{spelling}");
        }
    }
}
