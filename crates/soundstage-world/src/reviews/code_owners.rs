//! The CODEOWNERS file.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::{Actor, Error, Pull, RepoId, Result, Reviewer, Role, Sha, World};

/// Where GitHub looks, in order.
const PATHS: [&str; 3] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

/// GitHub does not load a larger file.
const MAX_BYTES: usize = 3 * 1024 * 1024;

/// A changed file that has code owners.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OwnedFile {
    /// Its path.
    pub path: String,
    /// Its owners, who can all push. The approval of any one will do.
    pub owners: Vec<Reviewer>,
}

/// A fault in a CODEOWNERS file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CodeOwnersError {
    /// The file.
    pub path: &'static str,
    /// The line, from 1.
    pub line: usize,
    /// The column, from 1.
    pub column: usize,
    /// The line's text.
    pub source: String,
    /// `Invalid pattern`, `Invalid owner` or `Unknown owner`.
    pub kind: &'static str,
}

#[derive(Default)]
struct CodeOwners {
    rules: Vec<(GlobSet, Vec<Reviewer>)>,
    errors: Vec<CodeOwnersError>,
}

impl World {
    /// The files of a pull request that have owners, by the CODEOWNERS of its base branch.
    pub fn code_owners(&self, pull: &Pull) -> Result<Vec<OwnedFile>> {
        let tip = self[pull.base.repo].git.branch(&pull.base.branch).unwrap_or(pull.base.sha);
        let Some(file) = self.read_code_owners(pull.base.repo, tip)? else { return Ok(Vec::new()) };
        let changes = self.pull_files(pull)?.into_iter();
        let paths = changes.flat_map(|file| file.previous_path.into_iter().chain([file.path]));
        let owned = paths.filter_map(|path| {
            let (_, owners) = file.rules.iter().rfind(|(pattern, _)| pattern.is_match(&path))?;
            (!owners.is_empty()).then(|| OwnedFile { path, owners: owners.clone() })
        });
        Ok(owned.collect())
    }

    /// The faults in the CODEOWNERS of a revision, by default the default branch. Not found if it has none.
    pub fn code_owners_errors(
        &self,
        actor: &Actor,
        repo: RepoId,
        revision: Option<&str>,
    ) -> Result<Vec<CodeOwnersError>> {
        let commit =
            self.git(actor, repo)?.resolve(revision.unwrap_or("HEAD")).ok_or(Error::NotFound)?;
        Ok(self.read_code_owners(repo, commit)?.ok_or(Error::NotFound)?.errors)
    }

    fn read_code_owners(&self, repo: RepoId, commit: Sha) -> Result<Option<CodeOwners>> {
        let git = &self[repo].git;
        for path in PATHS {
            let Some(entry) = git.entry(commit, path)?.filter(|entry| entry.kind.is_blob()) else {
                continue;
            };
            let bytes = if entry.size > MAX_BYTES { Vec::new() } else { git.blob(entry.sha)? };
            return Ok(Some(self.parse_code_owners(repo, path, &String::from_utf8_lossy(&bytes))));
        }
        Ok(None)
    }

    fn parse_code_owners(&self, repo: RepoId, path: &'static str, text: &str) -> CodeOwners {
        let mut file = CodeOwners::default();
        'lines: for (line, source) in (1..).zip(text.lines()) {
            let mut fault = |column, kind| {
                file.errors.push(CodeOwnersError {
                    path,
                    line,
                    column,
                    source: source.into(),
                    kind,
                });
            };
            let mut words = words(source).into_iter();
            let Some((column, pattern)) = words.next() else { continue };
            let Some(pattern) = compile(&pattern) else {
                fault(column, "Invalid pattern");
                continue;
            };
            let mut owners = Vec::new();
            for (column, name) in words {
                if !name.contains('@') {
                    fault(column, "Invalid owner");
                    continue 'lines;
                }
                match self.code_owner(repo, &name) {
                    Some(owner) => owners.push(owner),
                    None => fault(column, "Unknown owner"),
                }
            }
            file.rules.push((pattern, owners));
        }
        file
    }

    /// Whom `@USER`, `@ORG/TEAM` or an address names, if they can push.
    fn code_owner(&self, repo: RepoId, name: &str) -> Option<Reviewer> {
        let owner = match name.strip_prefix('@').map(|name| (name, name.split_once('/'))) {
            Some((_, Some((org, slug)))) => self.team_reviewer(org, slug)?,
            Some((login, None)) => Reviewer::User(self.account(login).ok()?.id),
            None => Reviewer::User(self.account_by_email(name)?.id),
        };
        (self.reviewer_role(repo, owner) >= Some(Role::Write)).then_some(owner)
    }
}

/// A line's words with their columns, up to a comment. A backslash keeps a space inside a word.
fn words(line: &str) -> Vec<(usize, String)> {
    let mut words: Vec<(usize, String)> = Vec::new();
    let mut in_word = false;
    for (column, character) in (1..).zip(line.chars()) {
        match words.last_mut().filter(|_| in_word) {
            Some((_, word)) if word.ends_with('\\') || !character.is_whitespace() => {
                word.push(character)
            }
            _ if character == '#' => break,
            _ if character.is_whitespace() => in_word = false,
            _ => {
                words.push((column, character.into()));
                in_word = true;
            }
        }
    }
    words
}

/// Reads a pattern as gitignore does, less negation and ranges, and with `folder/*` not reaching deeper.
fn compile(pattern: &str) -> Option<GlobSet> {
    if pattern.starts_with('!') || pattern.contains(['[', ']']) || pattern.contains("***") {
        return None;
    }
    let is_rooted = pattern.trim_end_matches('/').contains('/');
    let stem = pattern.trim_matches('/').replace('{', "\\{").replace('}', "\\}");
    if stem.is_empty() {
        return None;
    }
    let stem = if is_rooted { stem } else { format!("**/{stem}") };
    let below = (!pattern.ends_with("/*")).then(|| format!("{stem}/**"));
    let itself = (!pattern.ends_with('/')).then_some(stem);
    let mut set = GlobSetBuilder::new();
    for glob in itself.into_iter().chain(below) {
        set.add(
            GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build().ok()?,
        );
    }
    set.build().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_on_github() {
        for (pattern, matched, missed) in [
            ("*.js", "src/a.js", "src/a.json"),
            ("docs/*", "docs/a.md", "docs/deep/a.md"),
            ("apps/", "src/apps/deep/a", "src/apps"),
            ("/docs/", "docs/deep/a", "src/docs/a"),
            ("**/logs", "a/b/logs/c", "a/blogs/c"),
            ("src/lib", "src/lib/a", "a/src/lib/a"),
            ("my\\ file", "my file", "my"),
            ("{a,b}", "{a,b}", "a"),
        ] {
            let set = compile(pattern).unwrap();
            assert!(set.is_match(matched) && !set.is_match(missed), "{pattern}");
        }
        assert!(compile("*").unwrap().is_match("a/b/c"));
        assert!(["!a", "[ab]", "***/a", "/"].into_iter().all(|pattern| compile(pattern).is_none()));
    }

    #[test]
    fn words_end_at_a_comment() {
        assert_eq!(words(" a\\ b#c  @d # e"), [(2, "a\\ b#c".into()), (10, "@d".into())]);
    }
}
