//! Server-sent events. The first byte is the size of the pieces.

#![no_main]

#[path = "../../crates/soundstage-agents/src/sse.rs"]
mod sse;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((size, stream)) = bytes.split_first() else { return };
    let (mut whole, mut split) = (sse::Parser::default(), sse::Parser::default());
    let events = whole.feed(stream);
    let pieces = stream.chunks(usize::from(size % 16) + 1);
    assert_eq!(pieces.flat_map(|piece| split.feed(piece)).collect::<Vec<_>>(), events);
    assert_eq!(
        (split.held(), split.last_id(), split.retry()),
        (whole.held(), whole.last_id(), whole.retry())
    );
    for event in events {
        let sent =
            format!("event: {}\ndata: {}\n\n", event.name, event.data.replace('\n', "\ndata: "));
        assert_eq!(sse::Parser::default().feed(sent.as_bytes()), [event]);
    }
});
