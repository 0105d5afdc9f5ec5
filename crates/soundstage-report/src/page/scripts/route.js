// The URL's fragment, which says what is on view. It is the only kind of address that the page links to.

function route() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

function address(parts) {
  const given = Object.entries(parts).filter(([, value]) => isPresent(value) && value !== '');
  return `#${new URLSearchParams(given)}`;
}

// Notes a change within a view, with no new entry in the history.
function amendRoute(parts) {
  try {
    history.replaceState(null, '', address({ ...route(), ...parts }));
  } catch {
    // Safari refuses changes that come as fast as a held key makes them.
  }
}

// How an address names one of a case's disturbed runs.
function sweepKey(index) {
  return `sweep-${index + 1}`;
}

function caseLink(item, ...children) {
  return el('a', { href: address({ case: item.id }) }, children);
}
