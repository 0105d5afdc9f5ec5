mod calls;
mod clock;
mod control;
mod git;
mod lags;
mod stage;
