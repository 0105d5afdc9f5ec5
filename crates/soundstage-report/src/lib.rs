//! The scorecard and its renderings.
