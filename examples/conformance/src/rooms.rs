//! Rooms, who is in them, and what was said.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Rooms(BTreeMap<String, Room>);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Room {
    pub participants: BTreeSet<String>,
    pub messages: Vec<Message>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Message {
    /// The room in which it was sent.
    pub room: String,
    /// The participant who sent it.
    pub sender: String,
    /// What it says.
    pub text: String,
}

impl Rooms {
    /// Makes the room if it is new.
    pub(crate) fn join(&mut self, room: &str, names: Vec<String>) -> Result<&Room, String> {
        if room.is_empty() || names.iter().any(String::is_empty) {
            return Err("a name cannot be empty".to_owned());
        }
        let room = self.0.entry(room.to_owned()).or_default();
        room.participants.extend(names);
        Ok(room)
    }

    pub(crate) fn get(&self, room: &str) -> Result<&Room, String> {
        self.0.get(room).ok_or_else(|| missing(room))
    }

    pub(crate) fn post(&mut self, message: Message) -> Result<(), String> {
        let room = self.0.get_mut(&message.room).ok_or_else(|| missing(&message.room))?;
        if !room.participants.contains(&message.sender) {
            return Err(format!("`{}` is not in the room `{}`", message.sender, message.room));
        }
        room.messages.push(message);
        Ok(())
    }

    pub(crate) fn clear(&mut self, room: &str) -> Result<(), String> {
        self.0.get_mut(room).ok_or_else(|| missing(room))?.messages.clear();
        Ok(())
    }

    /// The messages that say `@name`, in each of its rooms since it last spoke there.
    pub(crate) fn mentions(&self, name: &str) -> Vec<Message> {
        let in_name = |c: char| c.is_alphanumeric() || matches!(c, '@' | '-' | '_');
        let names_it = |message: &&Message| {
            message.text.split(|c| !in_name(c)).any(|word| word.strip_prefix('@') == Some(name))
        };
        let rooms = self.0.values().filter(|room| room.participants.contains(name));
        let unanswered =
            rooms.filter_map(|room| room.messages.rsplit(|it| it.sender == name).next());
        unanswered.flatten().filter(names_it).cloned().collect()
    }
}

fn missing(room: &str) -> String {
    format!("there is no room `{room}`")
}
