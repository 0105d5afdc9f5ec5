//! Issues named in text: cross-references, and the keywords that close them.

use pulldown_cmark::{Event, Parser, Tag};

use crate::{
    Actor, Closer, Issue, IssueEvent, IssueId, Need, Permission, Pull, RepoId, Result, Role, Sha,
    World,
};

const KEYWORDS: [&str; 9] =
    ["close", "closes", "closed", "fix", "fixes", "fixed", "resolve", "resolves", "resolved"];

const SITE: &str = "https://github.com/";

/// What comes before the number of an issue in the same repository.
const PREFIXES: [&str; 3] = ["#", "GH-", "gh-"];

/// `#1`, `GH-1`, `OWNER/NAME#1` or an issue's URL.
#[derive(Debug, PartialEq, Eq)]
struct Reference<'a> {
    repo: Option<(&'a str, &'a str)>,
    number: u64,
    closes: bool,
}

fn references(text: &str) -> Vec<Reference<'_>> {
    let mut found = Vec::new();
    for line in text.lines() {
        let mut closes = false;
        for word in line
            .split([' ', '\t', ',', ';', '(', ')', '[', ']', '<', '>'])
            .filter(|word| !word.is_empty())
        {
            let word = word.trim_matches(['*', '_', '"', '\'', '.', '!', '?', ':']);
            found.extend(parse_reference(word).map(|(repo, number)| Reference {
                repo,
                number,
                closes,
            }));
            closes = KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word));
        }
    }
    found
}

/// Most texts name no issue, and this tells so far sooner than reading their Markdown.
fn may_hold_references(text: &str) -> bool {
    PREFIXES.iter().chain([&SITE]).any(|sign| text.contains(sign))
}

fn parse_reference(word: &str) -> Option<(Option<(&str, &str)>, u64)> {
    let (repo, digits) = if let Some(path) = word.strip_prefix(SITE) {
        match path.split(['/', '#', '?']).collect::<Vec<_>>()[..] {
            [owner, name, "issues" | "pull", digits, ..] => (Some((owner, name)), digits),
            _ => return None,
        }
    } else if let Some(digits) = PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix)) {
        (None, digits)
    } else {
        let (repo, digits) = word.split_once('#')?;
        (Some(repo.split_once('/')?), digits)
    };
    Some((repo, digits.parse().ok().filter(|_| !digits.starts_with('+'))?))
}

/// Markdown without its code and HTML comments, in which GitHub links nothing.
fn prose(markdown: &str) -> String {
    // The mark keeps a keyword before the code apart from a reference after it.
    const MARK: &str = " ` ";
    let (mut prose, mut done) = (String::new(), 0);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        if matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) {
            prose.extend([&markdown[done..range.start], MARK]);
            done = range.end;
        }
    }
    prose += &markdown[done..];
    let (mut shown, mut rest) = (String::new(), prose.as_str());
    while let Some((before, comment)) = rest.split_once("<!--")
        && let Some((_, after)) = comment.split_once("-->")
    {
        shown.extend([before, MARK]);
        rest = after;
    }
    shown + rest
}

/// Whether Markdown holds `@login`.
pub(crate) fn mentions(markdown: &str, login: &str) -> bool {
    let prose = prose(markdown);
    let mut words = prose
        .split(|character: char| !character.is_alphanumeric() && !matches!(character, '@' | '-'));
    words.any(|word| word.strip_prefix('@').is_some_and(|word| word.eq_ignore_ascii_case(login)))
}

impl World {
    /// The pull requests that the actor can see and that close an issue when merged, oldest first.
    pub fn closing_pulls(&self, actor: &Actor, issue: &Issue) -> Vec<&Pull> {
        let visible = self
            .db
            .pulls
            .iter()
            .filter(|pull| self.probe(|| self.pull_by_id(actor, pull.id).is_ok()));
        visible
            .filter(|pull| self.closing_issues(actor, pull).iter().any(|it| it.id == issue.id))
            .collect()
    }

    /// Whether Markdown holds a team's `@org/slug`.
    pub(crate) fn mentions_team(&self, markdown: &str, team: crate::TeamId) -> bool {
        let name = format!("@{}/{}", self[self[team].org].login, self[team].slug);
        let apart = |character: char| !character.is_alphanumeric() && !"@-_/".contains(character);
        prose(markdown).split(apart).any(|word| word.eq_ignore_ascii_case(&name))
    }

    /// The issues that merging a pull request closes: those after a keyword in its text and those linked to its head,
    /// if it aims at the default branch. Only those that the actor can see are listed.
    pub fn closing_issues(&self, actor: &Actor, pull: &Pull) -> Vec<&Issue> {
        if pull.base.branch != self[pull.base.repo].settings.default_branch {
            return Vec::new();
        }
        let text = prose(self[pull.issue].body.as_deref().unwrap_or_default());
        let named = self.named_issues(actor, pull.base.repo, &text).into_iter();
        let named =
            named.filter(|(id, closes)| *closes && self[*id].pull.is_none()).map(|(id, _)| id);
        let connected = self
            .connected(&self[pull.issue])
            .filter(|id| self.probe(|| self.issue_by_id(actor, *id).is_ok()));
        let ids: indexmap::IndexSet<_> = named.chain(connected).collect();
        ids.into_iter().map(|id| &self[id]).collect()
    }

    /// Closes an issue for a keyword that took effect in `repo`. In another repository the actor needs the right to.
    pub(crate) fn close_by_keyword(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        id: IssueId,
        closer: Closer,
    ) -> Result<()> {
        let issue = &self[id];
        let allowed = issue.repo == repo
            || self
                .authorize(actor, issue.repo, Need::write(Role::Triage, Permission::Issues))
                .is_ok();
        if allowed && issue.is_open() {
            self.close_issue(actor, id, None, Some(closer))
        } else {
            Ok(())
        }
    }

    /// Notes `source` on the timeline of each issue that its Markdown names.
    pub(crate) fn cross_reference(
        &mut self,
        actor: &Actor,
        source: IssueId,
        markdown: &str,
    ) -> Result<()> {
        if !may_hold_references(markdown) {
            return Ok(());
        }
        for (target, _) in self.named_issues(actor, self[source].repo, &prose(markdown)) {
            if target != source {
                self.emit_once(actor, target, IssueEvent::CrossReferenced(source))?;
            }
        }
        Ok(())
    }

    /// Acts on the issues that a new commit's message names. Keywords count only on the default branch.
    pub(crate) fn reference_commit(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        sha: Sha,
        on_default: bool,
    ) -> Result<()> {
        for (target, closes) in self.named_issues(actor, repo, &self[repo].git.commit(sha)?.message)
        {
            self.emit_once(actor, target, IssueEvent::Referenced(repo, sha))?;
            if closes && on_default {
                self.close_by_keyword(actor, repo, target, Closer::Commit(repo, sha))?;
            }
        }
        Ok(())
    }

    fn emit_once(&mut self, actor: &Actor, issue: IssueId, event: IssueEvent) -> Result<()> {
        if self.issue_events(&self[issue]).any(|(_, earlier)| *earlier == event) {
            return Ok(());
        }
        self.emit_on(actor, issue, event)
    }

    /// The issues that a text in `home` names, each once, and whether a keyword closes it.
    fn named_issues(&self, actor: &Actor, home: RepoId, text: &str) -> Vec<(IssueId, bool)> {
        let mut named = indexmap::IndexMap::new();
        for reference in references(text) {
            let repo = reference
                .repo
                .map_or(Ok(&self[home]), |(owner, name)| self.repo(actor, owner, name));
            if let Some(issue) = repo.ok().and_then(|repo| repo.issues.get(reference.number)) {
                *named.entry(issue).or_default() |= reference.closes;
            }
        }
        named.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn closed(markdown: &str) -> Vec<u64> {
        references(&prose(markdown)).iter().filter(|it| it.closes).map(|it| it.number).collect()
    }

    #[test]
    fn a_keyword_closes_only_the_reference_that_follows_it() {
        assert_eq!(closed("Fixes #1, #2 and (resolves: GH-3). **Closes** a/b#4."), [1, 3, 4]);
        assert_eq!(closed("CLOSED https://github.com/a/b/issues/5#issuecomment-1"), [5]);
        assert_eq!(
            closed("prefixes #1, fixes #2x, fixes\n#3, fixing #4, fixes #99999999999999999999"),
            [0; 0]
        );
    }

    #[test]
    fn no_form_of_reference_is_passed_over() {
        for text in ["#1", "GH-1", "gh-1", "a/b#1", "https://github.com/a/b/pull/1"] {
            assert_eq!((references(text).len(), may_hold_references(text)), (1, true), "{text}");
        }
        assert!(!may_hold_references("It crashes at 1"));
    }

    #[test]
    fn code_and_html_comments_close_nothing() {
        assert_eq!(
            closed(
                "`fixes #1` <!-- fixes #2 -->\n```\nfixes #3\n```\n~~~\nfixes #4\n~~~\n` é < fixes #5"
            ),
            [5]
        );
    }

    #[test]
    fn code_is_what_markdown_makes_it() {
        assert_eq!(closed("A log:\n\n    fixes #1\n\nA ` here.\n\nFixes #2\n\nAnd ` here."), [2]);
    }

    #[test]
    fn a_mention_is_a_whole_login() {
        assert!(mentions("cc @Mona, thanks", "mona"));
        assert!(!mentions("@mona-lisa a@mona `@mona`", "mona"));
    }
}
