//! Plain-text tables.

use console::{Alignment, measure_text_width, pad_str};

/// A line for each row, indented, with the cells of each column aligned.
pub(crate) fn aligned<Row: AsRef<[String]>>(rows: &[Row]) -> Vec<String> {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.as_ref().get(column));
        cells.map(|cell| measure_text_width(cell)).max().unwrap_or_default()
    };
    let line = |row: &Row| {
        let cells = row.as_ref().iter().enumerate();
        let padded = cells.map(|(column, text)| {
            format!("  {}", pad_str(text, width(column), Alignment::Left, None))
        });
        padded.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
