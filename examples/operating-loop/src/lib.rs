//! A reference bot.
