//! The MCP tools. Their descriptions, and those of their fields, are written for a model.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rmcp::handler::server::wrapper::Parameters;
use rmcp::{Json, ServerHandler, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::document::Document;
use crate::memory::{Facts, Memory};
use crate::rooms::{Message, Room, Rooms};

type Answer<T> = Result<Json<T>, String>;

#[derive(Clone)]
pub(crate) struct Chat {
    rooms: Arc<Document<Rooms>>,
    memory: Arc<dyn Memory>,
}

#[derive(Deserialize, JsonSchema)]
struct InRoom {
    /// The room's name.
    room: String,
}

#[derive(Deserialize, JsonSchema)]
struct Joining {
    /// The room's name.
    room: String,
    /// The names of those who join.
    participants: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct ForParticipant {
    /// The participant's name, without `@`.
    participant: String,
}

#[derive(Deserialize, JsonSchema)]
struct NewFact {
    /// The room that it belongs to.
    room: String,
    /// A few words for what it is about.
    topic: String,
    /// The fact, with any name or code in it spelled exactly.
    fact: String,
}

#[derive(Serialize, JsonSchema)]
struct Roster {
    participants: BTreeSet<String>,
}

#[derive(Serialize, JsonSchema)]
struct Messages {
    messages: Vec<Message>,
}

#[derive(Serialize, JsonSchema)]
struct Recalled {
    facts: Facts,
}

impl Chat {
    pub(crate) fn open(folder: &Path, memory: impl Memory) -> Result<Self, String> {
        let rooms = Document::open(folder.join("rooms.json"))?;
        Ok(Self { rooms: Arc::new(rooms), memory: Arc::new(memory) })
    }
}

fn roster(room: &Room) -> Json<Roster> {
    Json(Roster { participants: room.participants.clone() })
}

#[tool_router]
impl Chat {
    /// Adds participants to a room, and creates the room if it is new.
    #[tool]
    fn join_room(&self, Parameters(joining): Parameters<Joining>) -> Answer<Roster> {
        self.rooms.change(|rooms| rooms.join(&joining.room, joining.participants).map(roster))
    }

    /// Lists the names of everybody in a room.
    #[tool(annotations(read_only_hint = true))]
    fn list_participants(&self, Parameters(InRoom { room }): Parameters<InRoom>) -> Answer<Roster> {
        self.rooms.read().get(&room).map(roster)
    }

    /// Sends a message to a room. This is the only way to be heard there.
    #[tool]
    fn send_message(&self, Parameters(message): Parameters<Message>) -> Answer<Message> {
        self.rooms.change(|rooms| rooms.post(message.clone())).map(|()| Json(message))
    }

    /// Reads a room's messages, oldest first.
    #[tool(annotations(read_only_hint = true))]
    fn read_messages(&self, Parameters(InRoom { room }): Parameters<InRoom>) -> Answer<Messages> {
        Ok(Json(Messages { messages: self.rooms.read().get(&room)?.messages.clone() }))
    }

    /// Finds the messages, in any room, that mention a participant who has not yet replied.
    #[tool(annotations(read_only_hint = true))]
    fn read_mentions(&self, Parameters(asked): Parameters<ForParticipant>) -> Json<Messages> {
        Json(Messages { messages: self.rooms.read().mentions(&asked.participant) })
    }

    /// Deletes all of a room's messages. Its memory stays.
    #[tool]
    fn clear_messages(&self, Parameters(InRoom { room }): Parameters<InRoom>) -> Answer<Messages> {
        self.rooms.change(|rooms| rooms.clear(&room))?;
        Ok(Json(Messages { messages: Vec::new() }))
    }

    /// Stores a fact in a room's long-term memory, which outlasts messages and conversations.
    #[tool]
    fn remember(&self, Parameters(new): Parameters<NewFact>) -> Answer<Recalled> {
        self.rooms.read().get(&new.room)?;
        self.memory.store(&new.room, &new.topic, &new.fact)?;
        Ok(Json(Recalled { facts: Facts::from([(new.topic, new.fact)]) }))
    }

    /// Gives all the facts in a room's long-term memory, by topic. They are for that room only.
    #[tool(annotations(read_only_hint = true))]
    fn recall(&self, Parameters(InRoom { room }): Parameters<InRoom>) -> Answer<Recalled> {
        self.rooms.read().get(&room)?;
        Ok(Json(Recalled { facts: self.memory.facts(&room) }))
    }
}

#[tool_handler(name = "chat-rooms")]
impl ServerHandler for Chat {}
