//! Serves the chat rooms: `chat-rooms FOLDER [ADDRESS]`.

use std::process::ExitCode;

use chat_rooms::DiskMemory;

fn main() -> ExitCode {
    chat_rooms::run(DiskMemory::open)
}
