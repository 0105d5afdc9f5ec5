// A unified diff, file by file, with line numbers.

const OPEN_FILES = 10;

function diffView(diff) {
  const files = diff.replace(/\n$/, '').split(/\n(?=diff --git )/).map(parseFile);
  return files.map(({ name, rows }, index) => {
    const tally = (kind) => rows.filter((row) => row.kind === kind).length;
    const summary = [
      el('code', name),
      el('span', { 'data-tone': 'pass' }, `+${tally('ins')}`),
      el('span', { 'data-tone': 'fail' }, `−${tally('del')}`),
    ];
    const content = () => el('pre', rows.map(({ kind, before, after, text }) =>
      el(`${kind}.row`, el('span.number', before), el('span.number', after), el('span', text))));
    return el('div.diff', fold(summary, content, index < OPEN_FILES));
  });
}

function parseFile(text) {
  const lines = text.split(/\r?\n/);
  const rows = [];
  let [before, after, inHunk] = [0, 0, false];
  for (const text of lines) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) {
      [before, after, inHunk] = [Number(hunk[1]), Number(hunk[2]), true];
      rows.push({ kind: 'span.hunk', text });
    } else if (!inHunk) {
      if (!/^(diff --git|index|---|\+\+\+) /.test(text)) rows.push({ kind: 'span.hunk', text });
    } else if (text.startsWith('+')) rows.push({ kind: 'ins', after: after++, text });
    else if (text.startsWith('-')) rows.push({ kind: 'del', before: before++, text });
    else if (text.startsWith(' ')) rows.push({ kind: 'span', before: before++, after: after++, text });
    else rows.push({ kind: 'span.hunk', text });
  }
  return { name: /^diff --git .* "?b\/(.*?)"?$/.exec(lines[0])?.[1] ?? 'Changes', rows };
}
