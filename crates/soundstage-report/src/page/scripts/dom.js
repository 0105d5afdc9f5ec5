// Makes elements. Every text reaches the page through here, as a text node or an attribute's value.

// Controls, and the characters that reorder or hide text. The joiners stay, since emoji and many scripts need them.
const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

function visible(text) {
  const spelt = (letter) => `‹U+${letter.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}›`;
  return String(text).replaceAll('\r\n', '\n').replace(UNSEEN, spelt);
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;

// The JSON in an element, if it is there. Its objects have no prototype, so `el` never takes one for attributes.
function readData(id) {
  const bare = (_, value) => (value && typeof value === 'object' && !Array.isArray(value) ? Object.setPrototypeOf(value, null) : value);
  return JSON.parse(document.getElementById(id)?.textContent ?? 'null', bare);
}

// el('a.button', {href}, 'text', [more]). Absent children and attributes are passed over, and a function is a listener.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(' ');
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (isPresent(value)) node.setAttribute(name, visible(value));
  }
  return fill(node, children);
}

// Replaces a node's children.
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (isPresent(child)) node.append(child instanceof Node ? child : visible(child));
  }
  return node;
}

// The policy forbids style attributes, but not this.
function styled(node, properties) {
  for (const [name, value] of Object.entries(properties)) node.style.setProperty(name, value);
  return node;
}

function table(label, heads, rows) {
  const head = el('tr', heads.map((text) => el('th', { scope: 'col' }, text)));
  return el('div.scroll', el('table', { 'aria-label': label }, el('thead', head), el('tbody', rows)));
}

function card(title, aside, ...children) {
  return el('section.card', { 'aria-label': title }, el('header', el('h2', title), aside), children);
}

// A disclosure whose content is made when it first opens.
function fold(summary, content, open = false) {
  const node = el('details', { open: open && '' }, el('summary', summary));
  const make = () => node.append(el('div.folded', content()));
  if (open) make();
  else node.addEventListener('toggle', make, { once: true });
  return node;
}

// Pairs of a term and its value, without those that have none.
function facts(pairs) {
  const known = pairs.filter(([, value]) => isPresent(value) && value !== '');
  return known.length > 0 && el('dl.facts', known.map(([term, value]) => [el('dt', term), el('dd', value)]));
}
