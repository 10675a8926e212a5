//! Puts text into aligned columns, and wraps sets between their labels, or else between words.

use cobasket_common::printable;
use comfy_table::{
    CellAlignment, ColumnConstraint, ContentArrangement, Table, TableComponent, Width, presets,
};

use unicode_width::UnicodeWidthStr;

use crate::notation::in_braces;

/// A space at which a cell may wrap. No [`printable`] text holds it.
const BREAK: char = '\u{1f}';

const GAP: u16 = 2;

/// A word of up to this width is never cut, even if the table then passes its width.
const LONGEST_WORD: usize = 16;

/// A table for a person, before it is laid out.
#[derive(Clone)]
pub struct Preview {
    /// The heading of each column.
    pub header: Vec<String>,
    /// How many columns are text. The rest are numbers.
    pub texts: usize,
    /// The cells of each row.
    pub rows: Vec<Vec<String>>,
}

impl Preview {
    /// The table as text in aligned columns.
    pub fn text(self, width: Option<u16>) -> String {
        lay_out(self.header, self.texts, self.rows, width)
    }

    pub(super) fn remove_column(&mut self, heading: &str) {
        if let Some(place) = self.header.iter().rposition(|it| it == heading) {
            self.rows.iter_mut().chain([&mut self.header]).for_each(|row| _ = row.remove(place));
        }
    }

    /// The cells as plain text, for a page that does its own layout.
    pub fn cells(&self) -> Vec<Vec<String>> {
        let plain = |row: &Vec<String>| row.iter().map(|cell| cell.replace(BREAK, " ")).collect();
        self.rows.iter().map(plain).collect()
    }
}

/// Aligns rows under a header, if there are any. The first `texts` columns may wrap; the rest are
/// numbers.
pub fn lay_out<H: ToString>(
    header: impl IntoIterator<Item = H>,
    texts: usize,
    mut rows: Vec<Vec<String>>,
    width: Option<u16>,
) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut table = Table::new();
    let mut header: Vec<String> = header.into_iter().map(|name| name.to_string()).collect();
    let mut least_widths = vec![0; texts];
    if let Some(width) = width {
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
        least_widths = fit(&mut header, &mut rows, texts, width.into());
    }
    table.load_preset(presets::NOTHING).set_style(TableComponent::HeaderLines, '─');
    table.set_header(header).add_rows(rows);
    for (place, column) in table.column_iter_mut().enumerate() {
        let gap = if place > 0 { GAP } else { 0 };
        column.set_padding((gap, 0)).set_delimiter(BREAK);
        if let Some(&least) = least_widths.get(place) {
            column.set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(least + gap)));
        } else {
            column.set_constraint(ColumnConstraint::ContentWidth);
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt().replace(BREAK, " ") + "\n"
}

/// Lets the labels that are too wide for their share of a narrow table wrap between words, and
/// stacks the words of its numbers' headings. Returns the least width of each column of text.
fn fit(header: &mut [String], rows: &mut [Vec<String>], texts: usize, width: usize) -> Vec<u16> {
    let widths = |header: &[String], rows: &[Vec<String>]| -> Vec<usize> {
        let widest = |column: usize| {
            let cells = rows.iter().map(|row| &row[column]).chain([&header[column]]);
            cells.flat_map(|cell| cell.lines()).map(|line| line.replace(BREAK, " ").width()).max()
        };
        (0..header.len()).map(|column| widest(column).unwrap_or(0)).collect()
    };
    let room = width.saturating_sub(usize::from(GAP) * (header.len() - 1));
    if widths(header, rows).iter().sum::<usize>() <= room {
        return vec![0; texts];
    }
    for (column, name) in header.iter_mut().enumerate().skip(texts) {
        if rows.iter().all(|row| row[column].width() < name.width()) {
            *name = name.replacen(' ', "\n", 1);
        }
    }
    let widths = widths(header, rows);
    // A column that needs less than its share leaves the rest to the others.
    let (mut room, mut needs) =
        (room.saturating_sub(widths[texts..].iter().sum()), widths[..texts].to_vec());
    needs.sort_unstable_by(|a, b| b.cmp(a));
    while needs.len() > 1
        && let Some(need) = needs.last().filter(|&need| need * needs.len() <= room)
    {
        room -= need;
        needs.pop();
    }
    let share = room / needs.len().max(1);

    let fit_column = |column: usize| {
        let mut least = 0;
        for cell in rows.iter_mut().map(|row| &mut row[column]).chain([&mut header[column]]) {
            let is_range = |label: &str| as_range(label.trim_end_matches([',', '"'])).is_some();
            let wrapped = |label: &str| match label.width() > share && !is_range(label) {
                true => label.replace(' ', &BREAK.to_string()),
                false => label.to_owned(),
            };
            *cell = cell.split(BREAK).map(wrapped).collect::<Vec<_>>().join(&BREAK.to_string());
            // A range that is cut would mislead, so it stays whole at any length.
            let whole = |piece: &str| {
                if is_range(piece) {
                    piece.width()
                } else {
                    piece.width().min(share.max(LONGEST_WORD))
                }
            };
            least = cell.split(BREAK).map(whole).fold(least, usize::max);
        }
        least as u16
    };
    (0..texts).map(fit_column).collect()
}

/// A set as one cell for [`lay_out`]. The comma in a range's brackets needs no quotes.
pub fn listed<'l>(labels: impl Iterator<Item = &'l str>) -> String {
    let spell = |label| match as_range(label) {
        Some((column, _)) if in_braces(column) == column => printable(label),
        _ => printable(&in_braces(label)),
    };
    labels.map(spell).collect::<Vec<_>>().join(&format!(",{BREAK}"))
}

/// The column and the two ends of a label such as `age=[34,38]`.
pub fn as_range(label: &str) -> Option<(&str, [f64; 2])> {
    let (column, ends) = label.strip_suffix(']')?.rsplit_once("=[")?;
    let (least, most) = ends.split_once(',')?;
    let ends @ [least, most] = [least.parse().ok()?, most.parse().ok()?];
    (least < most).then_some((column, ends))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_comma_outside_a_range_needs_quotes() {
        let cell = listed(["age=[-1.5,38]", "a,b=[1,2]", "size=[S,M]"].into_iter());
        assert_eq!(cell.replace(BREAK, " "), r#"age=[-1.5,38], "a,b=[1,2]", "size=[S,M]""#);
    }

    #[test]
    fn labels_wrap_between_words() {
        let labels = ["FLUID MILK PRODUCTS", "BAKED BREAD/BUNS/ROLLS", "COLD CEREAL"];
        for width in 1..90 {
            let row = vec![
                listed(labels.into_iter()),
                listed(labels[..1].iter().copied()),
                "12 of 20".to_owned(),
            ];
            let table =
                lay_out(["Baskets with", "Also have", "How often"], 2, vec![row], Some(width));
            assert!(
                labels.join(" ").split(' ').all(|word| table.contains(word)),
                "at {width}:\n{table}"
            );
            assert!(
                width < 40 || table.lines().all(|line| line.width() <= width.into()),
                "{table}"
            );
        }
    }

    #[test]
    fn a_range_stays_whole_at_any_width() {
        let sides = [["age=[34,38]", "married=yes"], ["hours-per-week=[41,48]", "身長=[150,160]"]];
        for width in 1..90 {
            let mut row: Vec<_> = sides.iter().map(|side| listed(side.iter().copied())).collect();
            row.push("12 of 20".to_owned());
            let table = lay_out(["With", "Also", "How often"], 2, vec![row], Some(width));
            let mut ranges = sides.as_flattened().iter().filter(|label| label.ends_with(']'));
            assert!(ranges.all(|range| table.contains(range)), "at {width}:\n{table}");
        }
    }
}
