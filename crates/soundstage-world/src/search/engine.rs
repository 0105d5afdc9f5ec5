//! Turns a query into a test of rows, and orders the rows that pass it.

use std::borrow::{Borrow, Cow};

use jiff::Timestamp;

use super::lag::FirstLate;
use super::query::{self, Expr, Syntax, Term};
use super::ranges;
use super::words::Phrase;
use crate::{
    AccountId, Actor, Direction, Error, FieldCode, FieldError, Need, Permission, RepoId, Result,
    World,
};

/// How many results of a search can be fetched. All are counted.
pub const SEARCH_LIMIT: usize = 1000;

const MAX_TEXT: usize = 256;

/// Qualifiers that say where to look.
const SCOPES: &[&str] = &["org", "owner", "repo", "user"];
/// Qualifiers whose value must be an account.
const PEOPLE: &[&str] = &["assignee", "author", "commenter", "committer", "involves", "mentions"];
/// Qualifiers that, repeated in the classic syntax, ask for any one of their values.
const ALTERNATIVES: &[&[&str]] =
    &[SCOPES, &["author"], &["involves"], &["language"], &["license"], &["extension"]];

/// What to look for.
#[derive(Debug, Clone, Copy, Default)]
pub struct Search<'a> {
    /// Text and qualifiers.
    pub query: &'a str,
    /// The query's dialect.
    pub syntax: Syntax,
    /// An order, such as `created`, that overrides the query's `sort:`. An unknown one means the best match.
    pub sort: Option<&'a str>,
    /// The direction of `sort`.
    pub direction: Direction,
}

/// Whether a row matches.
pub(crate) type Test<'a, T> = Box<dyn Fn(&T) -> bool + 'a>;

/// A qualifier's test; none if GitHub has no such qualifier, which makes it text.
pub(crate) type Qualifier<'a, T> = Result<Option<Test<'a, T>>>;

/// A place in an order: a value, then what breaks ties.
pub(crate) type Key = (i64, u64);

pub(crate) fn test<'a, T>(passes: impl Fn(&T) -> bool + 'a) -> Qualifier<'a, T> {
    Ok(Some(Box::new(passes)))
}

/// A kind of result.
pub(crate) trait Searchable: Sized + 'static {
    /// The values of `in:` that are searched when the query has none. A match in the first is the best.
    const PLACES: &'static [&'static str];

    /// The places that hold names, which also match by any part.
    const NAMES: &'static [&'static str] = &[];

    /// Whether `repo:`, `org:`, `archived:` and the like apply to it.
    const IN_REPOSITORY: bool = true;

    /// The repository that holds it, and the permission that shows it.
    fn home(&self, world: &World) -> Option<(RepoId, Permission)>;

    /// Its texts in one place.
    fn texts<'a>(&'a self, world: &'a World, place: &str) -> Vec<Cow<'a, str>>;

    /// Whether a bare word identifies it, as its number does an issue.
    fn is_called(&self, _world: &World, _word: &str) -> bool {
        false
    }

    /// When it was made, if that was under a search lag.
    fn made_late(&self, _first: &FirstLate) -> Option<Timestamp> {
        None
    }

    /// The test for one of its own qualifiers. Those about its repository are shared.
    fn qualifier<'a>(asked: Asked<'a>) -> Qualifier<'a, Self>;

    /// Its place in the order of this name, or else among equally good matches.
    fn key(&self, world: &World, sort: &str) -> Key;
}

/// One value of a qualifier, and who asks.
#[derive(Clone, Copy)]
pub(crate) struct Asked<'a> {
    pub(crate) world: &'a World,
    pub(crate) actor: &'a Actor,
    pub(crate) name: &'a str,
    pub(crate) value: &'a str,
}

impl<'a> Asked<'a> {
    /// Whether the value is this text, in any case.
    pub(crate) fn is(self, text: &str) -> bool {
        self.value.to_lowercase() == text.to_lowercase()
    }

    /// The account that the value names: a login, `@me` or `app/NAME`.
    pub(crate) fn account(self) -> Option<AccountId> {
        let account = match self.value.strip_prefix("app/") {
            _ if self.value == "@me" => return self.actor.account,
            Some(app) => self.world.account(&format!("{app}[bot]")),
            None => self.world.account(self.value.trim_start_matches('@')),
        };
        Some(account.ok()?.id)
    }

    /// The repository that the value names, if the actor sees it.
    fn repo(self) -> Option<RepoId> {
        let (owner, name) = self.value.split_once('/')?;
        Some(self.world.repo(self.actor, owner, name).ok()?.id)
    }

    /// Tests a row against the account that the value names. An unknown one matches nothing.
    pub(crate) fn person<T>(self, has: impl Fn(&T, AccountId) -> bool + 'a) -> Qualifier<'a, T> {
        let account = self.account();
        test(move |row| account.is_some_and(|account| has(row, account)))
    }

    /// Tests whether a row's text holds the value's words.
    pub(crate) fn words<T>(self, text: impl Fn(&T) -> Option<&str> + 'a) -> Qualifier<'a, T> {
        let phrase = Phrase::new(self.value).ok_or_else(|| self.invalid())?;
        test(move |row| text(row).is_some_and(|text| phrase.is_in(text)))
    }

    /// Tests a row against `true` or `false`.
    pub(crate) fn flag<T>(self, holds: impl Fn(&T) -> bool + 'a) -> Qualifier<'a, T> {
        let wanted: bool = self.value.to_lowercase().parse().map_err(|_| self.invalid())?;
        test(move |row| holds(row) == wanted)
    }

    /// Tests a row against a range of numbers.
    pub(crate) fn count<T>(self, count: impl Fn(&T) -> usize + 'a) -> Qualifier<'a, T> {
        let range = ranges::numbers(self.value).ok_or_else(|| {
            refusal(format!(
                "\"{}\" is not a numeric value. Please provide an integer.",
                self.value
            ))
        })?;
        test(move |row| range.contains(&(count(row) as i64)))
    }

    /// Tests a row against a range of dates.
    pub(crate) fn date<T>(self, time: impl Fn(&T) -> Option<Timestamp> + 'a) -> Qualifier<'a, T> {
        let range = ranges::dates(self.value, self.world.now()).ok_or_else(|| {
            refusal(format!(
                "\"{}\" is not a recognized date/time format. Please provide an ISO 8601 date/time value, such as YYYY-MM-DD.",
                self.value
            ))
        })?;
        test(move |row| time(row).is_some_and(|time| range.contains(&time.as_second())))
    }

    /// The refusal of a value that the qualifier does not take.
    pub(crate) fn invalid(self) -> Error {
        refusal(format!("\"{}\" is not a recognized value for {}.", self.value, self.name))
    }

    /// The refusal of a qualifier that GitHub has and the world cannot answer.
    pub(crate) fn lacking(self) -> Error {
        Error::Unimplemented(format!("the qualifier `{}:{}`", self.name, self.value))
    }
}

pub(super) fn refusal(message: impl Into<String>) -> Error {
    let (field, message) = (Some("q"), Some(message.into()));
    Error::Validation(vec![FieldError {
        resource: "Search",
        field,
        code: FieldCode::Invalid,
        message,
    }])
}

/// A query that was read, and who asks it.
pub(crate) struct Searcher<'a> {
    world: &'a World,
    actor: &'a Actor,
    search: Search<'a>,
    expr: Expr,
}

impl<'a> Searcher<'a> {
    pub(crate) fn new(world: &'a World, actor: &'a Actor, search: Search<'a>) -> Result<Self> {
        if search.query.trim().is_empty() {
            return Err(Error::field("Search", "q", FieldCode::Missing));
        }
        let expr = query::parse(search.query, search.syntax);
        let expr = expr.map_err(|fault| refusal(fault.to_string()))?;
        let searcher = Self { world, actor, search, expr };
        searcher.check()?;
        world.search_lag.iter().for_each(super::SearchLag::start_search);
        Ok(searcher)
    }

    fn check(&self) -> Result<()> {
        if self.words().map(|term| term.text().chars().count()).sum::<usize>() > MAX_TEXT {
            return Err(refusal("The search is longer than 256 characters."));
        }
        let all_unknown = |terms: Vec<&Term>, names: &[&str]| {
            let named = terms.into_iter().filter(|term| names.iter().any(|name| term.is(name)));
            let mut asked = named.flat_map(|term| self.asked(term)).peekable();
            asked.peek().is_some()
                && asked.all(|it| it.value != "*" && it.account().is_none() && it.repo().is_none())
        };
        if all_unknown(self.expr.wanted(), SCOPES) {
            return Err(refusal(
                "The listed users and repositories cannot be searched either because the resources do not exist or you do not have permission to view them.",
            ));
        }
        if all_unknown(self.expr.required(), PEOPLE) {
            return Err(refusal(
                "The listed users cannot be searched either because the users do not exist or you do not have permission to view the users.",
            ));
        }
        Ok(())
    }

    /// The values that the query gives a qualifier, outside negations.
    pub(super) fn values(&self, name: &str) -> Vec<&str> {
        let terms = self.expr.wanted().into_iter().filter(|term| term.is(name));
        terms.flat_map(|term| &term.values).map(String::as_str).collect()
    }

    /// The words and phrases that the query asks for.
    pub(super) fn words(&self) -> impl Iterator<Item = &Term> {
        self.expr.wanted().into_iter().filter(|term| term.name.is_none())
    }

    /// Whether a repository can hold a result, so that git need not be read in the others.
    pub(super) fn reaches(&self, repo: RepoId) -> bool {
        let terms = self.expr.required().into_iter();
        let scopes = terms.filter(|term| SCOPES.iter().any(|name| term.is(name)));
        let mut asked = scopes.flat_map(|term| self.asked(term)).peekable();
        asked.peek().is_none()
            || asked
                .any(|it| it.repo() == Some(repo) || it.account() == Some(self.world[repo].owner))
    }

    /// Whether a repository is no fork, or the query asks for forks.
    pub(super) fn admits(&self, repo: &crate::Repo) -> bool {
        repo.parent.is_none() || self.values("fork").iter().any(|it| matches!(*it, "true" | "only"))
    }

    /// The rows that match, in order.
    pub(crate) fn run<T: Searchable, B: Borrow<T>>(
        &self,
        rows: impl IntoIterator<Item = B>,
    ) -> Result<Vec<B>> {
        let test = self
            .compile::<T>(&self.expr)?
            .ok_or_else(|| refusal("None of the search qualifiers apply to this search type."))?;
        let rows = rows.into_iter().filter(|row| self.is_visible::<T>(row.borrow()));
        let mut found: Vec<B> = rows.filter(|row| test(row.borrow())).collect();

        let (sort, direction) = self.order();
        let words = self.words().filter(|_| sort.is_empty());
        let best: Vec<_> = words.filter_map(|it| self.text::<T>(it, vec![T::PLACES[0]])).collect();
        found.sort_by_cached_key(|row| {
            let row: &T = row.borrow();
            (best.iter().filter(|test| test(row)).count(), row.key(self.world, sort))
        });
        if direction == Direction::Desc {
            found.reverse();
        }
        Ok(found)
    }

    /// Whether the actor can find a row at all. Every result of every kind passes through here.
    fn is_visible<T: Searchable>(&self, row: &T) -> bool {
        let may_read = |(repo, area)| self.world.can(self.actor, repo, Need::read(area));
        let lags = |lag: &super::SearchLag| {
            row.made_late(&lag.first).is_some_and(|made| lag.hides(made, self.world.now()))
        };
        row.home(self.world).is_none_or(may_read)
            && !self.world.search_lag.as_ref().is_some_and(lags)
    }

    fn order(&self) -> (&str, Direction) {
        if let Some(sort) = self.search.sort {
            return (sort, self.search.direction);
        }
        let sort = self.values("sort").pop().unwrap_or_default();
        match sort.strip_suffix("-asc") {
            Some(sort) => (sort, Direction::Asc),
            None => (sort.trim_end_matches("-desc"), Direction::Desc),
        }
    }

    fn asked<'s>(&'s self, term: &'s Term) -> impl Iterator<Item = Asked<'s>> {
        let name = term.name.as_deref().unwrap_or_default();
        let values = term.values.iter().filter(|value| !value.is_empty());
        values.map(move |value| Asked { world: self.world, actor: self.actor, name, value })
    }

    /// None for a part that tests nothing, such as `in:title`.
    fn compile<'s, T: Searchable>(&'s self, expr: &'s Expr) -> Qualifier<'s, T> {
        match expr {
            Expr::Term(term) => self.term(term),
            Expr::Not(inner) => {
                self.compile(inner)?.map_or(Ok(None), |it| test(move |row| !it(row)))
            }
            Expr::Any(parts) => {
                let tests: Result<Vec<_>> = parts.iter().map(|part| self.compile(part)).collect();
                Ok(any(tests?.into_iter().flatten().collect()))
            }
            Expr::All(parts) => {
                let mut groups: Vec<Vec<Test<T>>> = ALTERNATIVES.iter().map(|_| vec![]).collect();
                for part in parts {
                    let compiled = self.compile(part)?;
                    match self.alternative(part) {
                        Some(group) => groups[group].extend(compiled),
                        None => groups.push(compiled.into_iter().collect()),
                    }
                }
                let tests: Vec<_> = groups.into_iter().filter_map(any).collect();
                if tests.is_empty() {
                    return Ok(None);
                }
                test(move |row| tests.iter().all(|test| test(row)))
            }
        }
    }

    fn alternative(&self, expr: &Expr) -> Option<usize> {
        let (Expr::Term(term), Syntax::Classic) = (expr, self.search.syntax) else { return None };
        ALTERNATIVES.iter().position(|names| names.iter().any(|name| term.is(name)))
    }

    fn term<'s, T: Searchable>(&'s self, term: &'s Term) -> Qualifier<'s, T> {
        if term.is("in") {
            return Ok(None);
        }
        if term.is("sort") {
            return test(|_| true);
        }
        let mut tests = Vec::new();
        for asked in self.asked(term).filter(|_| term.name.is_some()) {
            tests.extend(match about_repository(asked)? {
                None => T::qualifier(asked)?,
                shared => shared,
            });
        }
        Ok(any(tests).or_else(|| {
            let places = self.values("in");
            self.text(term, if places.is_empty() { T::PLACES.to_vec() } else { places })
        }))
    }

    fn text<'s, T: Searchable>(&'s self, term: &Term, places: Vec<&'s str>) -> Option<Test<'s, T>> {
        let word = term.text();
        let phrase = Phrase::new(&word)?;
        Some(Box::new(move |row| {
            let has = |place: &&str| {
                let finds =
                    if T::NAMES.contains(place) { Phrase::is_part_of } else { Phrase::is_in };
                row.texts(self.world, place).iter().any(|text| finds(&phrase, text))
            };
            places.iter().any(has) || row.is_called(self.world, &word)
        }))
    }
}

fn any<'a, T: 'a>(tests: Vec<Test<'a, T>>) -> Option<Test<'a, T>> {
    (!tests.is_empty()).then(|| Box::new(move |row: &T| tests.iter().any(|test| test(row))) as _)
}

/// The qualifiers about the repository that holds a row.
fn about_repository<T: Searchable>(asked: Asked<'_>) -> Qualifier<'_, T> {
    let world = asked.world;
    let repo = move |row: &T| row.home(world).map(|(repo, _)| &world[repo]);
    match (asked.name, asked.value.to_lowercase().as_str()) {
        _ if !T::IN_REPOSITORY => Ok(None),
        ("repo", _) => {
            let wanted = asked.repo();
            test(move |row| repo(row).is_some_and(|repo| Some(repo.id) == wanted))
        }
        ("org" | "owner" | "user", _) => {
            asked.person(move |row, owner| repo(row).is_some_and(|repo| repo.owner == owner))
        }
        ("archived", _) => asked.flag(move |row| repo(row).is_some_and(|it| it.settings.archived)),
        ("is", visibility @ ("public" | "private")) => {
            let private = visibility == "private";
            test(move |row| repo(row).is_some_and(|repo| repo.settings.private == private))
        }
        // Only an enterprise has internal repositories.
        ("is", "internal") => test(|_| false),
        _ => Ok(None),
    }
}
