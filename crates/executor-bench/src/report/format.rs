//! How tables and numbers look.

use super::comparison::cost;
use comfy_table::{CellAlignment, Table, presets};

pub const ABSENT: &str = "-";

/// A Markdown table, so that results can be pasted into a page.
pub fn table(header: &[&str], numeric_columns: &[usize]) -> Table {
    let mut table = Table::new();
    table.load_style(presets::ASCII_MARKDOWN).set_header(header);
    for &index in numeric_columns {
        let column = table.column_mut(index).expect("the header has this column");
        column.set_cell_alignment(CellAlignment::Right);
    }
    table
}

/// About three significant digits: the noise is larger than the rest.
pub fn number(value: f64) -> String {
    let decimals = match value.abs() {
        ..10.0 => 2,
        ..100.0 => 1,
        _ => 0,
    };
    format!("{value:.decimals$}")
}

pub fn ratio(unit: &str, theirs: f64, ours: Option<f64>) -> String {
    match ours.map(|ours| cost(unit, theirs) / cost(unit, ours)) {
        // Ours is next to nothing, as a count of allocations can be.
        Some(1000.0..) => ">999".to_owned(),
        Some(ratio) if ratio.is_finite() => number(ratio),
        _ => ABSENT.to_owned(),
    }
}
