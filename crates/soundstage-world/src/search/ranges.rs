//! Ranges of numbers and dates: `5`, `>5`, `<=5`, `1..5`, `5..*`.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;

const DAY: i64 = 86_400;

/// The least and greatest value that one bound stands for. A day stands for all its seconds.
type Span = (i64, i64);

pub(crate) fn numbers(text: &str) -> Option<RangeInclusive<i64>> {
    range(text, |bound| bound.parse().ok().map(|number| (number, number)))
}

/// A range of numbers that may have fractions, as [`scaled`] gives them.
pub(crate) fn decimals(text: &str) -> Option<RangeInclusive<i64>> {
    range(text, |bound| bound.parse().ok().map(|number| (scaled(number), scaled(number))))
}

/// A number in millionths.
pub(crate) fn scaled(number: f64) -> i64 {
    (number * 1e6).round() as i64
}

/// A range of Unix seconds.
pub(crate) fn dates(text: &str, now: Timestamp) -> Option<RangeInclusive<i64>> {
    range(text, |bound| date(bound, now))
}

fn range(text: &str, span: impl Fn(&str) -> Option<Span>) -> Option<RangeInclusive<i64>> {
    let open = |bound: &str| if bound == "*" { Some((i64::MIN, i64::MAX)) } else { span(bound) };
    Some(if let Some(bound) = text.strip_prefix(">=") {
        span(bound)?.0..=i64::MAX
    } else if let Some(bound) = text.strip_prefix("<=") {
        i64::MIN..=span(bound)?.1
    } else if let Some(bound) = text.strip_prefix('>') {
        span(bound)?.1.saturating_add(1)..=i64::MAX
    } else if let Some(bound) = text.strip_prefix('<') {
        i64::MIN..=span(bound)?.0.saturating_sub(1)
    } else {
        let (from, to) = text.split_once("..").unwrap_or((text, text));
        open(from)?.0..=open(to)?.1
    })
}

fn date(text: &str, now: Timestamp) -> Option<Span> {
    let second = |time: DateTime| Some(Offset::UTC.to_timestamp(time).ok()?.as_second());
    let days =
        |first: Date, last: Date| Some((second(first.into())?, second(last.into())? + DAY - 1));
    if let Some(shift) = text.strip_prefix("@today") {
        let shift = if shift.is_empty() { jiff::Span::new() } else { shift.parse().ok()? };
        let day = Offset::UTC.to_datetime(now).date().checked_add(shift).ok()?;
        return days(day, day);
    }
    match text.len() {
        4 => {
            let first = Date::new(text.parse().ok()?, 1, 1).ok()?;
            days(first, first.last_of_year())
        }
        7 => {
            let first: Date = format!("{text}-01").parse().ok()?;
            days(first, first.last_of_month())
        }
        10 => days(text.parse().ok()?, text.parse().ok()?),
        _ => {
            let exact = text.parse::<Timestamp>().ok().map(Timestamp::as_second);
            exact.or_else(|| second(text.parse().ok()?)).map(|second| (second, second))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_stands_for_its_whole_day() {
        let noon: Timestamp = "2024-02-29T12:00:00Z".parse().unwrap();
        let holds = |text| dates(text, noon).unwrap().contains(&noon.as_second());
        for text in ["2024", "2024-02", "<=2024-02-29", "2024-02-29..*", ">@today-1w", "@today"] {
            assert!(holds(text), "{text}");
        }
        for text in [">2024-02-29", "<2024-02-29", "*..2023", "<2024-02-29T13:00:00+02:00"] {
            assert!(!holds(text), "{text}");
        }
        assert_eq!(dates("2023-02-29", noon), None);
        assert_eq!(numbers("2..4"), Some(2..=4));
        assert_eq!(numbers(">many"), None);
    }
}
