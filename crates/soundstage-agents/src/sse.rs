//! Reads server-sent events from bytes that arrive in pieces of any size.

use std::mem;
use std::time::Duration;

const BYTE_ORDER_MARK: char = '\u{FEFF}';

/// One event.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Event {
    /// Its `event` field, or `message`.
    pub name: String,
    /// Its `data` fields, joined by newlines.
    pub data: String,
}

/// An event that the stream's end cuts short is never given, as the standard says.
#[derive(Debug, Default)]
pub(crate) struct Parser {
    line: Vec<u8>,
    /// The last byte was a carriage return, so a line feed now ends no further line.
    after_return: bool,
    past_first_line: bool,
    name: String,
    /// Each `data` field so far, with a newline after it.
    data: String,
    id: Option<String>,
    last_id: Option<String>,
    retry: Option<Duration>,
}

impl Parser {
    /// Takes the next piece, and gives the events that it completes.
    pub(crate) fn feed(&mut self, bytes: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        for &byte in bytes {
            let after_return = mem::replace(&mut self.after_return, byte == b'\r');
            match byte {
                b'\n' if after_return => {}
                b'\n' | b'\r' => events.extend(self.end_line()),
                _ => self.line.push(byte),
            }
        }
        events
    }

    /// The bytes held for an unfinished event, for a caller that limits an event's size.
    pub(crate) fn held(&self) -> usize {
        self.line.len() + self.name.len() + self.data.len()
    }

    /// The `id` of the last whole event that had one, from which a stream can be resumed.
    pub(crate) fn last_id(&self) -> Option<&str> {
        self.last_id.as_deref().filter(|id| !id.is_empty())
    }

    /// How long the server has asked a client to wait before it resumes.
    pub(crate) fn retry(&self) -> Option<Duration> {
        self.retry
    }

    fn end_line(&mut self) -> Option<Event> {
        let bytes = mem::take(&mut self.line);
        let text = String::from_utf8_lossy(&bytes);
        let first = !mem::replace(&mut self.past_first_line, true);
        let line = text.strip_prefix(BYTE_ORDER_MARK).filter(|_| first).unwrap_or(&text);
        if line.is_empty() {
            self.last_id = self.id.take().or(self.last_id.take());
            let (name, mut data) = (mem::take(&mut self.name), mem::take(&mut self.data));
            data.pop()?;
            return Some(Event {
                name: if name.is_empty() { "message".into() } else { name },
                data,
            });
        }
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field {
            "event" => value.clone_into(&mut self.name),
            "data" => self.data.extend([value, "\n"]),
            "id" => self.id = Some(value.to_owned()),
            "retry" => self.retry = value.parse().ok().map(Duration::from_millis).or(self.retry),
            _ => {}
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const PIECES: &[&[u8]] = &[
        b"data:",
        b"data",
        b"event:",
        b"id:",
        b"retry:",
        b"7",
        b" ",
        b":",
        b"\n",
        b"\n\n",
        b"\r",
        b"\r\n",
        b"\xC3",
        b"\xA9",
        b"\xEF\xBB\xBF",
    ];

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn events_come_back_as_they_were_sent(
            sent in vec(("[a-z:][a-z :]{0,4}", "[a :é\n\u{FEFF}]{0,8}"), 0..5),
            end in select(&["\n", "\r", "\r\n"][..]),
        ) {
            let sent: Vec<_> = sent.into_iter().map(|(name, data)| Event { name, data }).collect();
            let write = |it: &Event| format!(":ping\nevent: {}\ndata: {}\n\n", it.name, it.data.replace('\n', "\ndata: "));
            let stream = sent.iter().map(write).collect::<String>().replace('\n', end);
            let mut parser = Parser::default();
            prop_assert_eq!(parser.feed(stream.as_bytes()), sent);
            prop_assert_eq!(parser.held(), 0);
        }

        #[test]
        fn where_any_stream_is_split_makes_no_difference(pieces in vec(select(PIECES), 0..30), size in 1..8_usize) {
            let (stream, mut whole, mut split) = (pieces.concat(), Parser::default(), Parser::default());
            let events: Vec<_> = stream.chunks(size).flat_map(|piece| split.feed(piece)).collect();
            prop_assert_eq!(events, whole.feed(&stream));
            prop_assert_eq!(
                (split.held(), split.last_id(), split.retry()),
                (whole.held(), whole.last_id(), whole.retry())
            );
        }
    }

    #[test]
    fn pieces_of_every_size_give_the_same_events() {
        let stream = "\u{FEFF}data: é\r\ndata:  two\r\n\r\n: comment\n\nevent: lost\n\n\
                      event:endpoint\rid: 7\rdata\r\rdata: a:b\nretry: 5\n\nid: 8\ndata: cut short\n";
        for size in 1..=stream.len() {
            let mut parser = Parser::default();
            let events: Vec<Event> =
                stream.as_bytes().chunks(size).flat_map(|piece| parser.feed(piece)).collect();
            let seen: Vec<_> = events.iter().map(|event| (&*event.name, &*event.data)).collect();
            assert_eq!(seen, [("message", "é\n two"), ("endpoint", ""), ("message", "a:b")]);
            assert_eq!(parser.held(), "cut short\n".len());
            assert_eq!(parser.last_id(), Some("7"));
            assert_eq!(parser.retry(), Some(Duration::from_millis(5)));
        }
    }
}
