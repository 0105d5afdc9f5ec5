//! A strict local GitHub.
