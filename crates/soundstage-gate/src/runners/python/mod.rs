//! pytest and unittest. Both report through a probe that Python loads as it starts.

mod command;
mod probe;
mod pytest;
mod unittest;

pub(super) use self::pytest::Pytest;
pub(super) use self::unittest::Unittest;
