//! The ratios of `--check` as a picture: a bar for each row, on a logarithmic scale.

use super::check::Verdict;
use super::format::number;
use anyhow::Result;
use plotters::prelude::*;
use std::path::Path;

const AHEAD: RGBColor = RGBColor(0x2b, 0x6c, 0xb0);
const BEHIND: RGBColor = RGBColor(0xdd, 0x6b, 0x20);
const FONT: (&str, u32) = ("sans-serif", 15);

pub fn draw(verdicts: &[Verdict], path: &Path) -> Result<()> {
    let label = |it: &Verdict| format!("{}, {}", it.name(), it.target.unit);
    let rows: Vec<_> = (verdicts.iter().rev())
        .filter_map(|verdict| Some((label(verdict), verdict.ratio()?)))
        .collect();
    let ratios = || rows.iter().map(|&(_, ratio)| ratio.log2());
    let doublings = ratios().fold(0.0, f64::min) - 0.5..ratios().fold(0.0, f64::max) + 1.0;

    let page = SVGBackend::new(path, (800, 70 + 22 * rows.len() as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = (ChartBuilder::on(&page).margin(10))
        .x_label_area_size(45)
        .y_label_area_size(260)
        .build_cartesian_2d(
            doublings,
            (0..rows.len().saturating_sub(1)).into_segmented(),
        )?;
    let name = |row: &SegmentValue<usize>| match row {
        SegmentValue::CenterOf(row) => rows[*row].0.clone(),
        _ => String::new(),
    };
    // Not `max_light_lines(0)`, with which plotters never returns from an integer axis.
    (chart.configure_mesh().disable_y_mesh())
        .light_line_style(TRANSPARENT)
        .label_style(FONT)
        .x_desc("The best peer's median over ours: above 1 we are ahead")
        .x_labels(8)
        .x_label_formatter(&|doublings| number(doublings.exp2()))
        .y_labels(rows.len())
        .y_label_formatter(&name)
        .draw()?;
    for (row, &(_, ratio)) in rows.iter().enumerate() {
        let corners = [
            (0.0, SegmentValue::Exact(row)),
            (ratio.log2(), SegmentValue::Exact(row + 1)),
        ];
        let mut bar = Rectangle::new(corners, if ratio < 1.0 { BEHIND } else { AHEAD }.filled());
        bar.set_margin(3, 3, 0, 0);
        let end = EmptyElement::at((ratio.log2().max(0.0), SegmentValue::CenterOf(row)));
        chart.draw_series([bar])?;
        chart.draw_series([end + Text::new(number(ratio), (5, -6), FONT)])?;
    }
    Ok(page.present()?)
}
