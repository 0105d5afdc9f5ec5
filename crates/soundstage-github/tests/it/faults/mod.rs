mod calls;
mod clock;
mod git;
mod lags;
mod stage;
