//! Paged lists. A cursor holds its item's sort key, so it stays right when the list changes between pages.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{Error, ErrorKind, Field, Output, Resolved};

const PAGE_LIMIT: i64 = 100;
const CURSOR_PREFIX: &str = "cursor:v2:";

/// An item's place in its list: a number, then a text, then an id to break ties.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(i64, String, u64);

impl Rank {
    pub(crate) fn id(id: u64) -> Self {
        Self(0, String::new(), id)
    }

    pub(crate) fn count(count: usize, id: u64) -> Self {
        Self(count.try_into().unwrap_or(i64::MAX), String::new(), id)
    }

    pub(crate) fn time(time: jiff::Timestamp, id: u64) -> Self {
        Self::id(id).after(time)
    }

    pub(crate) fn text(text: impl Into<String>, id: u64) -> Self {
        Self(0, text.into(), id)
    }

    /// Orders by `time` first, and keeps this rank's text and id for ties.
    pub(crate) fn after(self, time: jiff::Timestamp) -> Self {
        Self(time.as_microsecond(), self.1, self.2)
    }

    fn to_cursor(&self) -> String {
        BASE64_STANDARD.encode(format!("{CURSOR_PREFIX}{}:{}:{}", self.0, self.2, self.1))
    }

    fn from_cursor(cursor: &str) -> Option<Self> {
        let text = String::from_utf8(BASE64_STANDARD.decode(cursor).ok()?).ok()?;
        let (number, rest) = text.strip_prefix(CURSOR_PREFIX)?.split_once(':')?;
        let (id, text) = rest.split_once(':')?;
        Some(Self(number.parse().ok()?, text.to_owned(), id.parse().ok()?))
    }
}

/// An item of a connection.
pub(crate) struct Edge {
    rank: Rank,
    node: Output,
    extra: Vec<(&'static str, Output)>,
}

impl Edge {
    pub(crate) fn new(rank: Rank, node: impl Into<Output>) -> Self {
        Self { rank, node: node.into(), extra: Vec::new() }
    }

    /// Adds a field of the edge itself.
    pub(crate) fn with(mut self, name: &'static str, value: impl Into<Output>) -> Self {
        self.extra.push((name, value.into()));
        self
    }
}

impl From<Edge> for Output {
    fn from(Edge { rank, node, mut extra }: Edge) -> Self {
        extra.extend([("cursor", rank.to_cursor().into()), ("node", node)]);
        Self::Record(extra)
    }
}

impl Field<'_> {
    /// A connection over items that are in order and keep their places, such as a commit's parents.
    pub(crate) fn connection<T: Into<Output>>(
        &self,
        items: impl IntoIterator<Item = T>,
    ) -> Resolved {
        let edges = (1..).zip(items).map(|(place, item)| Edge::new(Rank::id(place), item));
        self.page(edges.collect(), false)
    }

    /// A connection sorted by rank, in the direction of the `orderBy` argument if there is one.
    pub(crate) fn ranked(&self, edges: impl IntoIterator<Item = Edge>) -> Resolved {
        let descending = self.arg("orderBy").get("direction").str() == Some("DESC");
        self.page(edges.into_iter().collect(), descending)
    }

    /// The `field` of the `orderBy` argument.
    pub(crate) fn order(&self) -> Option<&str> {
        self.arg("orderBy").get("field").str()
    }

    /// A connection with nothing in it, whatever its filters.
    pub(crate) fn empty_connection(&self) -> Resolved {
        self.ignore_arguments();
        self.page(Vec::new(), false)
    }

    /// The page of `edges` that `first`, `last`, `after` and `before` ask for.
    pub(crate) fn page(&self, mut edges: Vec<Edge>, descending: bool) -> Resolved {
        let (first, last) = self.bounds()?;
        let order = |a: &Rank, b: &Rank| if descending { b.cmp(a) } else { a.cmp(b) };
        edges.sort_by(|a, b| order(&a.rank, &b.rank));
        let total = edges.len();
        let mut start = self
            .cursor("after")?
            .map_or(0, |after| edges.partition_point(|edge| order(&edge.rank, &after).is_le()));
        let mut end = self.cursor("before")?.map_or(total, |before| {
            edges.partition_point(|edge| order(&edge.rank, &before).is_lt()).max(start)
        });
        end = first.map_or(end, |first| end.min(start + first));
        start = last.map_or(start, |last| start.max(end.saturating_sub(last)));

        let page: Vec<_> = edges.drain(start..end).collect();
        let cursor = |edge: Option<&Edge>| edge.map(|edge| edge.rank.to_cursor()).into();
        let page_info = Output::record([
            ("hasPreviousPage", (start > 0).into()),
            ("hasNextPage", (end < total).into()),
            ("startCursor", cursor(page.first())),
            ("endCursor", cursor(page.last())),
        ]);
        Ok(Output::record([
            ("totalCount", total.into()),
            ("pageInfo", page_info),
            ("nodes", Output::list(page.iter().map(|edge| edge.node.clone()))),
            ("edges", Output::list(page)),
        ]))
    }

    fn bounds(&self) -> Result<(Option<usize>, Option<usize>), Error> {
        let name = self.name();
        match (self.bound("first")?, self.bound("last")?) {
            (Some(_), Some(_)) => Err(Error::new(
                ErrorKind::InvalidPagination,
                format!(
                    "Passing both `first` and `last` to paginate the `{name}` connection is not supported."
                ),
            )),
            (None, None) if self.wants_items => Err(Error::new(
                ErrorKind::MissingPaginationBoundaries,
                format!(
                    "You must provide a `first` or `last` value to properly paginate the `{name}` connection."
                ),
            )),
            bounds => Ok(bounds),
        }
    }

    fn bound(&self, side: &str) -> Result<Option<usize>, Error> {
        let name = self.name();
        let Some(count) = self.arg(side).int() else { return Ok(None) };
        if count > PAGE_LIMIT {
            let message = format!(
                "Requesting {count} records on the `{name}` connection exceeds the `{side}` limit of {PAGE_LIMIT} records."
            );
            return Err(Error::new(ErrorKind::ExcessivePagination, message));
        }
        usize::try_from(count).map(Some).map_err(|_| {
            let message = format!("`{side}` on the `{name}` connection cannot be less than zero.");
            Error::new(ErrorKind::InvalidPagination, message)
        })
    }

    fn cursor(&self, side: &str) -> Result<Option<Rank>, Error> {
        let Some(cursor) = self.arg(side).str().filter(|cursor| !cursor.is_empty()) else {
            return Ok(None);
        };
        Rank::from_cursor(cursor).map(Some).ok_or_else(|| {
            let message = format!("`{cursor}` does not appear to be a valid cursor.");
            Error::new(ErrorKind::InvalidCursorArguments, message)
        })
    }
}
