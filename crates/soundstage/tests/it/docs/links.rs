//! Follows a page's relative links, as GitHub would.

use std::path::PathBuf;

use super::page::Page;

pub(super) fn broken(page: &Page) -> Vec<String> {
    let relative = page.links.iter().filter(|link| !link.contains("://"));
    let broken = relative.filter(|link| !resolves(page, link));
    broken.map(|link| format!("{}: the link {link} leads nowhere", page.name)).collect()
}

/// The file or folder that a link names, if there is one.
pub(super) fn file(page: &Page, link: &str) -> Option<PathBuf> {
    match link.split('#').next()? {
        "" => Some(page.path()),
        path => page.path().parent()?.join(path).canonicalize().ok(),
    }
}

fn resolves(page: &Page, link: &str) -> bool {
    file(page, link).is_some_and(|path| match link.split_once('#') {
        Some((_, anchor)) => path.is_file() && anchors(&Page::read(&path)).contains(&anchor.into()),
        None => true,
    })
}

fn anchors(page: &Page) -> Vec<String> {
    let mut anchors: Vec<String> = Vec::new();
    for heading in &page.headings {
        let mut plain = heading.to_lowercase().replace(' ', "-");
        plain.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
        let numbered = (1..=page.headings.len()).map(|number| format!("{plain}-{number}"));
        let free = [plain.clone()].into_iter().chain(numbered).find(|one| !anchors.contains(one));
        anchors.extend(free);
    }
    anchors
}
