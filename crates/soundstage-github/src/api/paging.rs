//! Pages of lists, and the `Link` header that joins them.

use super::{Answer, Call, Reply};
use crate::json::Json;

const DEFAULT_PER_PAGE: u64 = 30;
const MAX_PER_PAGE: u64 = 100;

/// The part of a list that a call asked for.
pub(crate) struct Page<T> {
    pub(crate) items: Vec<T>,
    links: Vec<String>,
}

impl<T> Page<T> {
    /// Answers with `body`, which holds the page's items.
    pub(crate) fn reply(&self, body: Json) -> Reply {
        let reply = Reply::ok(body);
        if self.links.is_empty() {
            reply
        } else {
            reply.with_header("link", &self.links.join(", "))
        }
    }

    /// Like [`Page::list`], where rendering an item can fail.
    pub(crate) fn try_list(
        mut self,
        render: impl FnMut(T) -> soundstage_world::Result<Json>,
    ) -> Answer {
        let items: Result<Vec<_>, _> =
            std::mem::take(&mut self.items).into_iter().map(render).collect();
        Ok(self.reply(Json::array(items?)))
    }

    /// Answers with an array of the page's items.
    pub(crate) fn list(mut self, render: impl FnMut(T) -> Json) -> Reply {
        let items = std::mem::take(&mut self.items);
        self.reply(Json::array(items.into_iter().map(render)))
    }
}

impl Call<'_> {
    /// The page that `page` and `per_page` name.
    pub(crate) fn page<T>(&self, items: impl IntoIterator<Item = T>) -> Page<T> {
        self.page_of(items, self.per_page())
    }

    /// Like [`Call::page`], for a list that holds `default` items a page unless the call says otherwise.
    pub(crate) fn long_page<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        default: usize,
    ) -> Page<T> {
        self.page_of(
            items,
            if self.query.get("per_page").is_some() { self.per_page() } else { default },
        )
    }

    /// Like [`Call::long_page`], for a list whose pages hold no more than `most` items.
    pub(crate) fn short_page<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        default: usize,
        most: usize,
    ) -> Page<T> {
        self.page_of(
            items,
            self.query.get("per_page").map_or(default, |_| self.per_page().min(most)),
        )
    }

    /// The first items whose `id` is above `since`, for the lists that GitHub pages that way.
    pub(crate) fn page_since<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        id: impl Fn(&T) -> u64,
    ) -> Page<T> {
        let since = self.query.number("since").unwrap_or(0);
        let mut rest = items.into_iter().filter(|item| id(item) > since);
        let items: Vec<T> = rest.by_ref().take(self.per_page()).collect();
        let next = items
            .last()
            .filter(|_| rest.next().is_some())
            .map(|last| self.link("since", id(last), "next"));
        Page { links: next.into_iter().collect(), items }
    }

    fn page_of<T>(&self, items: impl IntoIterator<Item = T>, size: usize) -> Page<T> {
        let number = self.query.number("page").unwrap_or(1).max(1);
        let start = usize::try_from(number - 1).unwrap_or(usize::MAX).saturating_mul(size);
        let mut rest = items.into_iter().fuse();
        let before = rest.by_ref().take(start).count();
        let items: Vec<T> = rest.by_ref().take(size).collect();
        let after = match rest.size_hint() {
            (least, Some(most)) if least == most => most,
            _ => rest.count(),
        };
        let last = (before + items.len() + after).div_ceil(size).max(1) as u64;
        let neighbours = [
            (number > 1, number - 1, "prev"),
            (number < last, number.saturating_add(1), "next"),
            (number != last, last, "last"),
            (number > 1, 1, "first"),
        ];
        let links = neighbours
            .iter()
            .filter(|(exists, ..)| *exists)
            .map(|(_, page, rel)| self.link("page", *page, rel));
        Page { items, links: links.collect() }
    }

    pub(crate) fn per_page(&self) -> usize {
        self.query
            .number("per_page")
            .filter(|size| *size > 0)
            .unwrap_or(DEFAULT_PER_PAGE)
            .min(MAX_PER_PAGE) as usize
    }

    fn link(&self, name: &str, value: u64, rel: &str) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query
            .extend_pairs(self.query.0.iter().filter(|(key, _)| key != name))
            .append_pair(name, &value.to_string());
        format!("<{}{}?{}>; rel=\"{rel}\"", self.base, self.path, query.finish())
    }
}
