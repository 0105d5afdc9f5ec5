//! The times that a `schedule` names, in UTC.

use jiff::Timestamp;
use jiff::tz::Offset;

const MONTHS: &str = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC";
const WEEKDAYS: &str = "SUN MON TUE WED THU FRI SAT";

/// A bit for each value of each field.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cron {
    minutes: u64,
    hours: u64,
    days: u64,
    months: u64,
    weekdays: u64,
    /// When both kinds of day are narrowed, either will do.
    either_day: bool,
}

impl Cron {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let [minutes, hours, days, months, weekdays] = Vec::from_iter(text.split_whitespace())[..]
        else {
            return None;
        };
        Some(Self {
            minutes: field(minutes, 0, 59, "")?,
            hours: field(hours, 0, 23, "")?,
            days: field(days, 1, 31, "")?,
            months: field(months, 1, 12, MONTHS)?,
            weekdays: field(weekdays, 0, 6, WEEKDAYS)?,
            either_day: !days.starts_with('*') && !weekdays.starts_with('*'),
        })
    }

    /// Whether it names a time after `from`, up to and including `to`.
    pub(super) fn falls_in(&self, from: Timestamp, to: Timestamp) -> bool {
        let has = |bits: u64, value: i8| bits >> value & 1 == 1;
        let mut minute = from.as_second() / 60 + 1;
        while let Some(at) = Timestamp::from_second(minute * 60).ok().filter(|at| *at <= to) {
            let time = Offset::UTC.to_datetime(at);
            let day = has(self.days, time.day());
            let weekday = has(self.weekdays, time.weekday().to_sunday_zero_offset());
            let is_day = if self.either_day { day || weekday } else { day && weekday };
            if !(is_day && has(self.months, time.month()) && has(self.hours, time.hour())) {
                minute += 60 - i64::from(time.minute());
            } else if has(self.minutes, time.minute()) {
                return true;
            } else {
                minute += 1;
            }
        }
        false
    }
}

fn field(text: &str, least: usize, most: usize, names: &str) -> Option<u64> {
    let value = |text: &str| {
        let named = names.split_whitespace().position(|name| name.eq_ignore_ascii_case(text));
        let value = named.map(|place| place + least).or_else(|| text.parse().ok());
        value.filter(|value| (least..=most).contains(value))
    };
    text.split(',').try_fold(0, |bits, item| {
        let (range, step) = item.split_once('/').map_or((item, None), |(it, by)| (it, Some(by)));
        let (first, last) = match range.split_once('-') {
            Some((first, last)) => (value(first)?, value(last)?),
            None if range == "*" => (least, most),
            None => (value(range)?, if step.is_some() { most } else { value(range)? }),
        };
        let step = step.map_or(Some(1), |step| step.parse().ok()).filter(|step| *step > 0)?;
        (first <= last).then(|| (first..=last).step_by(step).fold(bits, |bits, it| bits | 1 << it))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_times_of_posix_cron() {
        // A Friday.
        let from: Timestamp = "2027-01-01T10:00:00Z".parse().unwrap();
        for (text, first) in [
            ("0 * * * *", "2027-01-01T11:00:00Z"),
            ("20/15 9-17 * * *", "2027-01-01T10:20:00Z"),
            ("30 5 * * mon,WED", "2027-01-04T05:30:00Z"),
            ("0 0 15 * SAT", "2027-01-02T00:00:00Z"),
            ("0 0 */10 FEB *", "2027-02-01T00:00:00Z"),
        ] {
            let (cron, first) = (Cron::parse(text).unwrap(), first.parse::<Timestamp>().unwrap());
            let before = Timestamp::from_second(first.as_second() - 1).unwrap();
            assert!(cron.falls_in(from, first) && !cron.falls_in(from, before), "{text}");
        }
        for bad in ["@daily", "* * * *", "60 * * * *", "*/0 * * * *", "5-1 * * * *", "* * * * 7"] {
            assert!(Cron::parse(bad).is_none(), "{bad}");
        }
    }
}
