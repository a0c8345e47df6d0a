//! OpenDocument texts, spreadsheets and presentations.

use souluo_model::{Converted, Format};

use super::xml::{Step, attribute, first_text, walk};
use super::{Archive, part};
use crate::MAX_TEXT_BYTES;

/// A spreadsheet writes like cells in a row once, with a count. Empty ones run on to the last possible column.
const MOST_REPEATED_CELLS: usize = 32;

pub fn read(archive: &mut Archive) -> Result<Converted, String> {
    let format = match part(archive, "mimetype")? {
        kind if kind.contains("spreadsheet") => Format::Ods,
        kind if kind.contains("presentation") => Format::Odp,
        _ => Format::Odt,
    };
    if part(archive, "META-INF/manifest.xml").is_ok_and(|manifest| manifest.contains("encryption-data")) {
        return Ok(Converted::without_text(format, "it is encrypted"));
    }
    let mut text = String::new();
    // Headers and footers are among the styles.
    for xml in [part(archive, "content.xml")?, part(archive, "styles.xml").unwrap_or_default()] {
        let (mut paragraphs, mut deletions) = (0u32, 0u32);
        // Where the open cell of a spreadsheet starts in `text`, and for how many columns it stands.
        let mut cell = None;
        walk(&xml, |step| match step {
            Step::Open("table-row", _) if format == Format::Ods => text.push('\n'),
            Step::Close("table-row") => text.truncate(text.trim_end_matches('\t').len()),
            Step::Open("table-cell" | "covered-table-cell", tag) if format == Format::Ods => {
                let columns = attribute(tag, "table:number-columns-repeated").and_then(|count| count.parse().ok());
                cell = Some((text.len(), columns.unwrap_or(1).clamp(1, MOST_REPEATED_CELLS)));
            }
            Step::Close("table-cell" | "covered-table-cell") => {
                if let Some((start, columns)) = cell.take().filter(|_| text.len() < MAX_TEXT_BYTES) {
                    let value = text.get(start..).unwrap_or_default().trim().to_owned() + "\t";
                    text.truncate(text.floor_char_boundary(start));
                    text += &value.repeat(columns);
                }
            }
            Step::Open("tracked-changes", _) => deletions += 1,
            Step::Close("tracked-changes") => deletions = deletions.saturating_sub(1),
            Step::Open("p" | "h", _) => {
                paragraphs += 1;
                text.push(if cell.is_some() { ' ' } else { '\n' });
            }
            Step::Close("p" | "h") => paragraphs = paragraphs.saturating_sub(1),
            Step::Open("s" | "tab", _) => text.push(' '),
            Step::Open("line-break", _) => text.push(if cell.is_some() { ' ' } else { '\n' }),
            Step::Text(more) if paragraphs > 0 && deletions == 0 => text.push_str(more),
            _ => {}
        });
    }
    Ok(Converted::new(format, first_text(&part(archive, "meta.xml").unwrap_or_default(), "title"), text))
}
