//! Markdown as HTML and as plain text.

use std::sync::LazyLock;

use pulldown_cmark::{CowStr, Event, Options, Parser, Tag, TagEnd, TextMergeStream, html};
use regex::Regex;

use crate::{Actor, RepoId, World};

/// The tags that users may write. They keep no attribute; any other tag is shown as text.
const SAFE_TAGS: &[&str] = &[
    "b",
    "blockquote",
    "br",
    "code",
    "dd",
    "del",
    "details",
    "div",
    "dl",
    "dt",
    "em",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "i",
    "ins",
    "kbd",
    "li",
    "ol",
    "p",
    "pre",
    "s",
    "span",
    "strong",
    "sub",
    "summary",
    "sup",
    "table",
    "tbody",
    "td",
    "th",
    "thead",
    "tr",
    "ul",
];

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)<!--.*?(?:-->|\z)|<(/?)([A-Za-z][A-Za-z0-9]*)(?:[\s/][^<>]*)?>")
        .expect("the pattern is valid")
});

static LINKABLE: LazyLock<Regex> = LazyLock::new(|| {
    let url = r#"\bhttps?://[^\s<>"]*[^\s<>".,;:!?)']"#;
    let issue = r"(?:\b(?<owner>[A-Za-z0-9-]+)/(?<name>[A-Za-z0-9._-]+)|\B)#(?<number>[0-9]+)\b";
    Regex::new(&format!(r"{url}|{issue}|\B@(?<login>[A-Za-z0-9-]+)")).expect("the pattern is valid")
});

/// What a text is, which decides how much of GitHub's dialect applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prose {
    /// A file, such as a README.
    Document,
    /// Part of a conversation, perhaps in a repository: each line break counts, and mentions and issues are linked.
    Comment(Option<RepoId>),
}

impl World {
    /// Renders Markdown as HTML that is safe to show. Only issues that the actor can see become links.
    pub fn markdown_html(&self, actor: &Actor, markdown: &str, prose: Prose) -> String {
        let mut events = Vec::new();
        // How many links, images and code blocks are open. Nothing is linked inside them.
        let mut literal = 0_usize;
        for mut event in parse(markdown) {
            match &mut event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    literal += 1;
                    if !is_safe_url(dest_url) {
                        *dest_url = "".into();
                    }
                }
                Event::Start(Tag::CodeBlock(_)) => literal += 1,
                Event::End(TagEnd::Link | TagEnd::Image | TagEnd::CodeBlock) => literal -= 1,
                Event::SoftBreak if prose != Prose::Document => event = Event::HardBreak,
                Event::Text(text) if literal == 0 => {
                    self.autolink(actor, text, prose, &mut events);
                    continue;
                }
                Event::Html(raw) | Event::InlineHtml(raw) => *raw = sanitize(raw).into(),
                _ => {}
            }
            events.push(event);
        }
        let mut rendered = String::new();
        html::push_html(&mut rendered, events.into_iter());
        rendered.trim_end().into()
    }

    fn autolink(&self, actor: &Actor, text: &str, prose: Prose, events: &mut Vec<Event>) {
        let plain = |text: &str| Event::Text(text.to_owned().into());
        let mut done = 0;
        for found in LINKABLE.captures_iter(text) {
            let Some((whole, url)) = found.get(0).zip(self.link_target(actor, &found, prose))
            else {
                continue;
            };
            let link = Tag::Link {
                link_type: pulldown_cmark::LinkType::Autolink,
                dest_url: url.into(),
                title: "".into(),
                id: "".into(),
            };
            events.extend([
                plain(&text[done..whole.start()]),
                Event::Start(link),
                plain(whole.as_str()),
                Event::End(TagEnd::Link),
            ]);
            done = whole.end();
        }
        events.push(plain(&text[done..]));
    }

    fn link_target(&self, actor: &Actor, found: &regex::Captures, prose: Prose) -> Option<String> {
        let part = |name| found.name(name).map(|part| part.as_str());
        let path = match (prose, part("login"), part("number")) {
            (_, None, None) => return Some(found[0].into()),
            (Prose::Document, ..) => return None,
            (_, Some(login), _) => self.account(login).ok()?.login.clone(),
            (Prose::Comment(home), _, Some(number)) => {
                let repo = match part("owner").zip(part("name")) {
                    Some((owner, name)) => self.repo_id(owner, name).ok()?,
                    None => home?,
                };
                let issue = self.issue(actor, repo, number.parse().ok()?).ok()?;
                let section = if issue.pull.is_some() { "pull" } else { "issues" };
                format!("{}/{section}/{}", self.full_name(repo), issue.number)
            }
        };
        Some(format!("https://github.com/{path}"))
    }
}

/// The words of Markdown, without its markup. Each block ends a line.
pub fn markdown_text(markdown: &str) -> String {
    let mut text = String::new();
    for event in parse(markdown) {
        match event {
            Event::Text(words) | Event::Code(words) => text.push_str(&words),
            Event::Html(raw) | Event::InlineHtml(raw) => text.push_str(&TAG.replace_all(&raw, "")),
            Event::SoftBreak | Event::HardBreak => text.push('\n'),
            Event::End(
                TagEnd::Emphasis
                | TagEnd::Strong
                | TagEnd::Strikethrough
                | TagEnd::Link
                | TagEnd::Image,
            ) => {}
            Event::End(_) | Event::Start(Tag::List(_)) if !text.ends_with('\n') => text.push('\n'),
            _ => {}
        }
    }
    text.trim().into()
}

/// The events of a text, with each run of text and each block of HTML in one piece.
fn parse(markdown: &str) -> Vec<Event<'_>> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_GFM;
    let (mut events, mut block) = (Vec::new(), String::new());
    for event in TextMergeStream::new(Parser::new_ext(markdown, options)) {
        match event {
            Event::Html(line) => block.push_str(&line),
            Event::End(TagEnd::HtmlBlock) => {
                events.extend([Event::Html(CowStr::from(std::mem::take(&mut block))), event]);
            }
            _ => events.push(event),
        }
    }
    events
}

fn sanitize(raw: &str) -> String {
    let escape = |text: &str| text.replace('<', "&lt;").replace('>', "&gt;");
    let (mut safe, mut done) = (String::new(), 0);
    for found in TAG.captures_iter(raw) {
        let Some(whole) = found.get(0) else { continue };
        safe += &escape(&raw[done..whole.start()]);
        match found.get(2).map(|name| name.as_str().to_ascii_lowercase()) {
            Some(name) if SAFE_TAGS.contains(&name.as_str()) => {
                safe += &format!("<{}{name}>", &found[1])
            }
            Some(_) => safe += &escape(whole.as_str()),
            None => {}
        }
        done = whole.end();
    }
    safe + &escape(&raw[done..])
}

fn is_safe_url(url: &str) -> bool {
    let scheme =
        url.split_once(':').map(|(scheme, _)| scheme).filter(|it| !it.contains(['/', '?', '#']));
    scheme.is_none_or(|scheme| {
        ["http", "https", "mailto"].iter().any(|safe| safe.eq_ignore_ascii_case(scheme))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn html(markdown: &str) -> String {
        World::default().markdown_html(&Actor::ANONYMOUS, markdown, Prose::Document)
    }

    #[test]
    fn users_html_runs_nothing() {
        assert_eq!(html("<script>\nx()\n</script>"), "&lt;script&gt;\nx()\n&lt;/script&gt;");
        assert_eq!(
            html("<details onclick=\"x()\">\n<!-- a\nb --></details>"),
            "<details>\n</details>"
        );
        assert_eq!(
            html("[a](JavaScript:x) <img src=x>"),
            "<p><a href=\"\">a</a> &lt;img src=x&gt;</p>"
        );
    }

    #[test]
    fn text_has_no_markup() {
        assert_eq!(
            markdown_text("# A\n\n**b** `c` [d](e)<!-- f -->\n\n- g\n  - h"),
            "A\nb c d\ng\nh"
        );
    }
}
