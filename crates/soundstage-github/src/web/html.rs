//! A plain HTML page. Its methods escape all that they are given, so users' text stays text.

use std::fmt::Write;

use crate::mime;

pub(super) struct Html(String);

impl Html {
    pub(super) fn new(title: &str) -> Html {
        let mut page =
            Html("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n".into());
        page.element("title", title).element("h1", title);
        page
    }

    pub(super) fn element(&mut self, tag: &'static str, text: &str) -> &mut Html {
        let _ = writeln!(self.0, "<{tag}>{}</{tag}>", escape(text));
        self
    }

    /// A list of texts, each with the URL that it leads to.
    pub(super) fn links(&mut self, links: impl IntoIterator<Item = (String, String)>) -> &mut Html {
        self.0.push_str("<ul>\n");
        for (text, url) in links {
            let _ = writeln!(self.0, "<li><a href=\"{}\">{}</a></li>", escape(&url), escape(&text));
        }
        self.0.push_str("</ul>\n");
        self
    }

    /// A file's text, with a link to its bytes.
    pub(super) fn file(&mut self, bytes: &[u8], raw_url: String) -> &mut Html {
        self.links([("Raw".to_owned(), raw_url)]);
        if mime::is_text(bytes) {
            self.element("pre", &String::from_utf8_lossy(bytes))
        } else {
            self.element("p", &format!("Binary file, {} bytes", bytes.len()))
        }
    }

    pub(super) fn finish(self) -> String {
        self.0 + "</html>\n"
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
