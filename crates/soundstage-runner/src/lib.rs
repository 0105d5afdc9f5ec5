//! Sets a stage, performs steps, checks expectations and tears down.
