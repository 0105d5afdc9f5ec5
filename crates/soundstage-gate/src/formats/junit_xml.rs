//! The elements of a JUnit report, with no opinion of what they mean.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

/// A `testcase`, or a failure that stands in a suite outside any case.
#[derive(Debug, Default)]
pub(crate) struct Case {
    /// The names of the suites around it, the outermost first.
    pub(crate) suites: Vec<String>,
    pub(crate) classname: String,
    pub(crate) name: String,
    pub(crate) file: String,
    pub(crate) status: String,
    pub(crate) notes: Vec<Note>,
}

/// A child of a case, such as `failure`, `skipped` or `system-out`.
#[derive(Debug, Default)]
pub(crate) struct Note {
    pub(crate) tag: String,
    pub(crate) class: String,
    pub(crate) message: String,
    /// With that of its own children.
    pub(crate) text: String,
}

impl Case {
    pub(crate) fn tagged<'a>(&'a self, tags: &'a [&str]) -> impl Iterator<Item = &'a Note> {
        self.notes.iter().filter(|note| tags.contains(&note.tag.as_str()))
    }

    /// What the test printed.
    pub(crate) fn output(&self) -> String {
        let texts = self.tagged(&["system-out", "system-err"]).map(|note| note.text.as_str());
        texts.collect::<Vec<_>>().join("\n")
    }
}

/// The cases of a whole report, or what is wrong with it. Counts in headers are not to be trusted.
pub(crate) fn cases(xml: &str) -> Result<Vec<Case>, String> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut walk = Walk::default();
    loop {
        match reader.read_event().map_err(|error| format!("is not whole XML: {error}"))? {
            Event::Start(element) => walk.open(&element)?,
            Event::End(_) => walk.close(),
            Event::Text(text) => walk.say(&text),
            Event::CData(text) => walk.say(&text),
            Event::GeneralRef(name) => walk.say(&unescaped(&format!("&{};", &*name))),
            Event::Eof if !walk.open.is_empty() => return Err("is cut off".to_owned()),
            Event::Eof if !walk.began => return Err("is empty".to_owned()),
            Event::Eof => return Ok(walk.cases),
            _ => {}
        }
    }
}

enum Open {
    Suite { name: String, file: String },
    Case,
    Note,
    Other,
}

#[derive(Default)]
struct Walk {
    began: bool,
    open: Vec<Open>,
    in_note: bool,
    cases: Vec<Case>,
}

impl Walk {
    fn open(&mut self, element: &BytesStart<'_>) -> Result<(), String> {
        let tag = element.local_name().into_inner();
        if self.open.is_empty() && !matches!(tag, "testsuites" | "testsuite") {
            return Err(format!("is not JUnit: it starts with <{tag}>"));
        }
        self.began = true;
        let get = |key: &str| {
            let found = element.try_get_attribute(key).ok().flatten();
            found.map(|attribute| unescaped(&attribute.value)).unwrap_or_default()
        };
        let in_case = matches!(self.open.last(), Some(Open::Case));
        let opened = match tag {
            _ if self.in_note => Open::Other,
            "testsuite" => Open::Suite { name: get("name"), file: get("file") },
            "testcase" => {
                let mut case = self.new_case(get("file"));
                (case.classname, case.name) = (get("classname"), get("name"));
                case.status = get("status");
                self.cases.push(case);
                Open::Case
            }
            _ if in_case || matches!(tag, "failure" | "error") => {
                if !in_case {
                    self.cases.push(self.new_case(String::new()));
                }
                let (class, message) = (get("type"), get("message"));
                let note = Note { tag: tag.to_owned(), class, message, text: String::new() };
                if let Some(case) = self.cases.last_mut() {
                    case.notes.push(note);
                }
                self.in_note = true;
                Open::Note
            }
            _ => Open::Other,
        };
        self.open.push(opened);
        Ok(())
    }

    fn new_case(&self, file: String) -> Case {
        let mut case = Case { file, ..Case::default() };
        for open in &self.open {
            if let Open::Suite { name, file } = open {
                case.suites.push(name.clone());
                if case.file.is_empty() {
                    case.file.clone_from(file);
                }
            }
        }
        case
    }

    fn close(&mut self) {
        if matches!(self.open.pop(), Some(Open::Note)) {
            self.in_note = false;
        }
    }

    fn say(&mut self, text: &str) {
        if self.in_note
            && let Some(note) = self.cases.last_mut().and_then(|case| case.notes.last_mut())
        {
            note.text.push_str(text);
        }
    }
}

/// Runners write references that XML forbids, and those are no reason to refuse a report.
fn unescaped(text: &str) -> String {
    unescape(text).map_or_else(|_| text.to_owned(), Into::into)
}
