//! The world's refusals, as GraphQL words them.

use soundstage_world::{Error as Refusal, FieldCode, FieldError};

use super::{Error, ErrorKind};

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let status = refusal.status();
        let (kind, message) = match (&refusal, status) {
            (Refusal::Denied(role), _) => (
                ErrorKind::Denied,
                format!(
                    "Must have {} access to the repository.",
                    format!("{role:?}").to_lowercase()
                ),
            ),
            (Refusal::Validation(faults), _) => (
                ErrorKind::Unprocessable,
                faults.iter().map(sentence).collect::<Vec<_>>().join(", "),
            ),
            (Refusal::Rejected(reason), _) => (ErrorKind::Unprocessable, reason.clone()),
            (Refusal::Unimplemented(part), _) => return Self::unimplemented(part.clone()),
            (_, 404) => (ErrorKind::NotFound, refusal.to_string()),
            (_, 401 | 403 | 410) => (ErrorKind::Forbidden, refusal.to_string()),
            (_, 500) => (ErrorKind::Internal, refusal.to_string()),
            _ => (ErrorKind::Unprocessable, refusal.to_string()),
        };
        Self { kind, message, status }
    }
}

fn sentence(fault: &FieldError) -> String {
    let subject = fault.field.unwrap_or(fault.resource).replace('_', " ");
    let mut sentence = fault.message.clone().unwrap_or_else(|| match fault.code {
        FieldCode::MissingField => format!("{subject} can't be blank"),
        FieldCode::AlreadyExists => format!("{subject} has already been taken"),
        FieldCode::Missing => format!("{subject} does not exist"),
        _ => format!("{subject} is invalid"),
    });
    if let Some(initial) = sentence.get_mut(..1).filter(|_| fault.field.is_some()) {
        initial.make_ascii_uppercase();
    }
    sentence
}
