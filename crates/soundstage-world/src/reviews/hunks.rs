//! One file's patch, read line by line.

use super::{Line, Side};

/// The rows of a patch. A row's index is GitHub's `position`: the first hunk's header is 0.
pub(super) struct Hunks<'a>(Vec<Row<'a>>);

struct Row<'a> {
    text: &'a str,
    /// The index of its hunk's header.
    header: usize,
    /// Its number in the file before and after. A header has neither.
    old: Option<u32>,
    new: Option<u32>,
}

impl<'a> Hunks<'a> {
    pub(super) fn parse(patch: Option<&'a str>) -> Self {
        let (mut header, mut old, mut new) = (0, 0, 0);
        let take = |counter: &mut u32| Some(std::mem::replace(counter, counter.saturating_add(1)));
        let rows = patch.into_iter().flat_map(|patch| patch.split('\n')).enumerate();
        let rows = rows.map(|(index, text)| {
            let (old, new) = match text.bytes().next() {
                Some(b'@') => {
                    let mut starts = text.split(' ').skip(1).map(first_line);
                    (header, old, new) =
                        (index, starts.next().unwrap_or(0), starts.next().unwrap_or(0));
                    (None, None)
                }
                Some(b' ') => (take(&mut old), take(&mut new)),
                Some(b'-') => (take(&mut old), None),
                Some(b'+') => (None, take(&mut new)),
                _ => (None, None),
            };
            Row { text, header, old, new }
        });
        Self(rows.collect())
    }

    /// Where a line is, if the patch shows it.
    pub(super) fn position(&self, line: Line) -> Option<usize> {
        let number = |row: &Row<'_>| if line.side == Side::Left { row.old } else { row.new };
        self.0.iter().position(|row| number(row) == Some(line.number))
    }

    /// The line at a position. One that is on both sides counts as on the right.
    pub(super) fn line(&self, position: usize) -> Option<Line> {
        let row = self.0.get(position)?;
        let on = |side| move |number| Line { side, number };
        row.new.map(on(Side::Right)).or(row.old.map(on(Side::Left)))
    }

    /// The position of the header of the hunk that holds a position.
    pub(super) fn header(&self, position: usize) -> usize {
        self.0[position].header
    }

    /// GitHub's `diff_hunk`: the hunk from its header down to a position.
    pub(super) fn excerpt(&self, position: usize) -> String {
        let rows = &self.0[self.header(position)..=position];
        rows.iter().map(|row| row.text).collect::<Vec<_>>().join("\n")
    }

    /// The number that a line of the file has once the patch is applied; none if the patch changes it.
    pub(super) fn carry(&self, number: u32) -> Option<u32> {
        let mut shift = 0;
        for row in &self.0 {
            match (row.old, row.new) {
                (Some(old), new) if old == number => return new,
                (Some(old), _) if old > number => break,
                (Some(_), None) => shift -= 1,
                (None, Some(_)) => shift += 1,
                _ => {}
            }
        }
        number.checked_add_signed(shift)
    }
}

/// Reads `-12,3` or `+12`.
fn first_line(range: &str) -> u32 {
    let digits = range.trim_start_matches(['-', '+']).split(',').next();
    digits.and_then(|digits| digits.parse().ok()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATCH: &str = "@@ -2,3 +2,4 @@ fn a\n b\n-c\n+C\n+D\n d\n@@ -20,2 +21 @@\n t\n-u\n\\ No newline at end of file";

    #[test]
    fn positions_run_on_through_later_headers() {
        let hunks = Hunks::parse(Some(PATCH));
        let at = |side, number| hunks.position(Line { side, number });
        assert_eq!(
            [at(Side::Left, 3), at(Side::Right, 3), at(Side::Right, 21)],
            [2, 3, 7].map(Some)
        );
        assert_eq!([at(Side::Right, 1), at(Side::Right, 6), at(Side::Right, 22)], [None; 3]);
        assert_eq!(hunks.line(8), Some(Line { side: Side::Left, number: 21 }));
        assert_eq!([0, 6, 9, 10].map(|position| hunks.line(position)), [None; 4]);
        assert_eq!(hunks.excerpt(7), "@@ -20,2 +21 @@\n t");
    }

    #[test]
    fn a_line_is_carried_unless_it_changed() {
        let hunks = Hunks::parse(Some(PATCH));
        let carried = [1, 3, 4, 10, 21, 30].map(|number| hunks.carry(number));
        assert_eq!(carried, [Some(1), None, Some(5), Some(11), None, Some(30)]);
    }
}
