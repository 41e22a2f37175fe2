//! Writing a record as SVG: a bar for each task, and three charts below, on one axis of time.
//!
//! The colours of the light theme are attributes, for viewers that know no CSS. A style sheet
//! replaces them in a dark one. The picture has its own background, so either is legible on any page.

use super::record::{Event, Record, Row, Sample, State, Time};
use std::collections::BTreeSet;
use svg::node::element::path::Data;
use svg::node::element::{Element, Group, Line, Path, Rectangle, Style, Text, Title};
use svg::{Document, Node};

const WIDTH: f64 = 860.0;
const MARGIN: f64 = 16.0;
/// The edges of the plots. The labels are to their left, and the names of limits to their right.
const LEFT: f64 = 140.0;
const RIGHT: f64 = WIDTH - 110.0;
const ROW: f64 = 18.0;
const CHART: f64 = 64.0;
/// A generous width for one character of the ordinary text.
const CHARACTER: f64 = 6.8;

/// A class, and its colour in the light theme and in the dark.
#[derive(Clone, Copy)]
struct Colour(&'static str, &'static str, &'static str);

const PAPER: Colour = Colour("paper", "#ffffff", "#0d1117");
const INK: Colour = Colour("ink", "#1f2328", "#e6edf3");
const FAINT: Colour = Colour("faint", "#6e7781", "#9ea7b3");
const GRID: Colour = Colour("grid", "#e1e5ea", "#2a3038");
const BLUE: Colour = Colour("blue", "#0969da", "#58a6ff");
const PALE: Colour = Colour("pale", "#b6d7fb", "#27496f");
const AMBER: Colour = Colour("amber", "#d9930d", "#d29922");
const PINK: Colour = Colour("pink", "#8f1d6b", "#ffb3e0");
const RED: Colour = Colour("red", "#cf222e", "#ff7b72");
const COLOURS: [Colour; 9] = [PAPER, INK, FAINT, GRID, BLUE, PALE, AMBER, PINK, RED];

/// Reads one number from a sample, if that has it.
type Reading = fn(&Sample) -> Option<usize>;

struct Chart {
    label: &'static str,
    /// Filled areas, from the back to the front.
    areas: &'static [(Reading, Colour)],
    limits: &'static [(Reading, &'static str)],
}

const CHARTS: [Chart; 3] = [
    Chart {
        label: "threads",
        areas: &[(|it| Some(it.threads), PALE), (|it| Some(it.busy), BLUE)],
        limits: &[(|it| it.sizes.core, "core"), (|it| it.sizes.max, "max")],
    },
    Chart {
        label: "queued tasks",
        areas: &[(|it| Some(it.queued), AMBER)],
        limits: &[(|it| it.sizes.capacity, "capacity")],
    },
    Chart {
        label: "refusals so far",
        areas: &[(|it| Some(it.refusals), RED)],
        limits: &[],
    },
];

pub(super) fn svg(record: &Record) -> String {
    let mut page = Page {
        record,
        nodes: Vec::new(),
        y: MARGIN,
    };
    page.heading();
    page.legend();
    page.rows();
    CHARTS.iter().for_each(|chart| page.chart(chart));
    page.axis();
    page.text(
        ((LEFT + RIGHT) / 2.0, page.y + 6.0),
        "middle",
        INK,
        &format!("time, in {}s", record.unit),
    );

    let height = page.y + 2.0 * MARGIN;
    let document = Document::new()
        .set("viewBox", (0, 0, WIDTH, height))
        .set("width", WIDTH)
        .set("height", height)
        .set("role", "img")
        .set("font-family", "Helvetica, Arial, sans-serif")
        .set("font-size", 12)
        .add(Title::new(printable(&record.title)))
        .add(Style::new(dark_theme()))
        .add(filled(rectangle((0.0, 0.0), WIDTH, height), PAPER));
    format!("{}\n", page.nodes.into_iter().fold(document, Document::add))
}

/// The picture so far, from the top down to `y`.
struct Page<'a> {
    record: &'a Record,
    nodes: Vec<Element>,
    y: f64,
}

impl Page<'_> {
    fn heading(&mut self) {
        for line in textwrap::wrap(&self.record.title, 80) {
            self.text((MARGIN, self.y + 8.0), "start", INK, &line)
                .assign("style", "font-size: 16px; font-weight: bold");
            self.y += 22.0;
        }
        let width = ((WIDTH - 2.0 * MARGIN) / CHARACTER) as usize;
        for line in textwrap::wrap(&self.record.subtitle, width) {
            self.text((MARGIN, self.y + 8.0), "start", FAINT, &line);
            self.y += ROW;
        }
        self.y += ROW;
    }

    /// Explains the bars and marks that this picture has.
    fn legend(&mut self) {
        let rows = self.record.rows.iter();
        let states =
            BTreeSet::from_iter(rows.clone().flat_map(|row| &row.spans).map(|it| it.state));
        let events = BTreeSet::from_iter(rows.flat_map(|row| &row.events).map(|it| it.1));
        let mut x = MARGIN;
        for state in states {
            let at = self.legend_entry(&mut x, style_of(state).0);
            self.nodes.push(bar(state, at, 18.0));
        }
        let (left, middle) = self.legend_entry(&mut x, "idle thread");
        self.nodes
            .push(filled(rectangle((left, middle - 6.0), 18.0, 12.0), PALE));
        for event in events {
            let (left, middle) = self.legend_entry(&mut x, name_of(event));
            self.nodes.push(mark(event, (left + 11.0, middle)));
        }
        self.y += ROW;
    }

    /// Writes `name`, and returns where its symbol goes.
    fn legend_entry(&mut self, x: &mut f64, name: &str) -> (f64, f64) {
        let width = 40.0 + CHARACTER * name.len() as f64;
        if *x + width > WIDTH - MARGIN {
            (*x, self.y) = (MARGIN, self.y + ROW);
        }
        self.text((*x + 23.0, self.y), "start", INK, name);
        *x += width;
        (*x - width, self.y)
    }

    fn rows(&mut self) {
        self.grid(ROW * self.record.rows.len() as f64);
        for row in &self.record.rows {
            self.row(row, self.y + ROW / 2.0);
            self.y += ROW;
        }
        self.axis();
    }

    /// Each bar and mark has its figures as a tooltip.
    fn row(
        &mut self,
        Row {
            label,
            spans,
            events,
        }: &Row,
        middle: f64,
    ) {
        let unit = self.record.unit;
        self.text((LEFT - 10.0, middle), "end", INK, label);
        for span in spans {
            let (left, right) = (self.x(span.start), self.x(span.end));
            let mut bar = bar(span.state, (left, middle), (right - left).max(1.0));
            let (name, start, end) = (style_of(span.state).0, span.start, span.end);
            bar.append(Title::new(format!(
                "{label}: {name} from {unit} {start} to {end}"
            )));
            self.nodes.push(bar);
        }
        for &(time, event) in events {
            let mut mark = mark(event, (self.x(time), middle));
            mark.append(Title::new(format!(
                "{label}: {} at {unit} {time}",
                name_of(event)
            )));
            self.nodes.push(mark);
        }
    }

    fn chart(&mut self, chart: &Chart) {
        let samples = &self.record.samples;
        let highest = |read: Reading| samples.iter().filter_map(read).max();
        let peak = chart
            .areas
            .iter()
            .filter_map(|it| highest(it.0))
            .max()
            .unwrap_or(0);
        // A limit far above the data would flatten them, so it is only named.
        let is_near = |limit: &usize| *limit <= 8 * peak.max(2);
        let limits = chart.limits.iter().filter_map(|it| highest(it.0));
        let top = limits.filter(is_near).fold(peak.max(1), usize::max);
        self.y += ROW;
        self.grid(CHART);
        let base = self.y + CHART;
        let y = |value: usize| round(base - CHART * value.min(top) as f64 / top as f64);

        self.text((MARGIN, base - CHART / 2.0), "start", INK, chart.label);
        for value in (0..=top).step_by(round_step(top, 4)) {
            self.line((LEFT, y(value)), (RIGHT, y(value)), GRID);
            self.text((LEFT - 8.0, y(value)), "end", FAINT, &value.to_string());
        }
        let mut areas = Group::new().add(Title::new(format!("{}: at most {peak}", chart.label)));
        for &(read, colour) in chart.areas {
            let outline = self
                .steps(read, y)
                .line_to((RIGHT, base))
                .line_to((LEFT, base));
            areas.append(filled(Path::new().set("d", outline.close()), colour));
        }
        self.nodes.push(areas.into());
        self.line((LEFT, base), (RIGHT, base), FAINT);

        let mut lowest_free = base;
        for &(read, name) in chart.limits {
            let Some(last) = samples.last().and_then(read) else {
                continue;
            };
            if highest(read).is_some_and(|limit| limit <= top) {
                let line = Path::new().set("d", self.steps(read, y));
                self.nodes
                    .push(stroked(line.set("stroke-dasharray", "5 4"), INK));
            }
            let label = match last <= top {
                true => format!("{name} {last}"),
                false => format!("{name} ↑"),
            };
            let middle = y(last).min(lowest_free);
            self.text((RIGHT + 6.0, middle), "start", INK, &label);
            lowest_free = middle - 13.0;
        }
        self.y = base;
    }

    /// A line that keeps each value until the next time.
    fn steps(&self, read: Reading, y: impl Fn(usize) -> f64) -> Data {
        let heights = Vec::from_iter(
            self.record
                .samples
                .iter()
                .map(|it| y(read(it).unwrap_or(0))),
        );
        let mut line = Data::new().move_to((LEFT, heights[0]));
        for (time, pair) in (1..)
            .zip(heights.windows(2))
            .filter(|(_, it)| it[0] != it[1])
        {
            line = line
                .horizontal_line_to(self.x(time))
                .vertical_line_to(pair[1]);
        }
        line.horizontal_line_to(RIGHT)
    }

    fn grid(&mut self, height: f64) {
        for time in self.marked_times() {
            self.line(
                (self.x(time), self.y),
                (self.x(time), self.y + height),
                GRID,
            );
        }
    }

    fn axis(&mut self) {
        self.line((LEFT, self.y), (RIGHT, self.y), FAINT);
        for time in self.marked_times() {
            self.line((self.x(time), self.y), (self.x(time), self.y + 4.0), FAINT);
            self.text(
                (self.x(time), self.y + 13.0),
                "middle",
                FAINT,
                &time.to_string(),
            );
        }
        self.y += 24.0;
    }

    fn marked_times(&self) -> impl Iterator<Item = Time> + use<> {
        (0..=self.record.now()).step_by(round_step(self.record.samples.len(), 20))
    }

    fn x(&self, time: Time) -> f64 {
        round(LEFT + (RIGHT - LEFT) * f64::from(time) / f64::from(self.record.now()))
    }

    /// `middle` is halfway up the letters.
    fn text(
        &mut self,
        (x, middle): (f64, f64),
        anchor: &str,
        colour: Colour,
        text: &str,
    ) -> &mut Element {
        let text = Text::new(printable(text)).set("text-anchor", anchor);
        self.push(filled(
            text.set("x", round(x)).set("y", round(middle + 4.0)),
            colour,
        ))
    }

    fn line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), colour: Colour) {
        let line = Line::new().set("x1", x1).set("y1", y1);
        self.push(stroked(line.set("x2", x2).set("y2", y2), colour));
    }

    fn push(&mut self, node: Element) -> &mut Element {
        let index = self.nodes.len();
        self.nodes.push(node);
        &mut self.nodes[index]
    }
}

/// A state's name, colour and thickness. Waits are thin, so that no reader depends on the hue.
fn style_of(state: State) -> (&'static str, Colour, f64) {
    match state {
        State::NotSubmitted => ("waiting for the submitter", FAINT, 2.0),
        State::Queued => ("queued", AMBER, 6.0),
        State::Late => ("due, not started", RED, 4.0),
        State::Running => ("running on a worker", BLUE, 12.0),
        State::RunningOnCaller => ("running on the submitter", PINK, 12.0),
    }
}

fn name_of(event: Event) -> &'static str {
    match event {
        Event::Refused => "refused",
        Event::Discarded => "discarded",
        Event::Cancelled => "cancelled or taken out",
        Event::Ran => "ran within the step",
    }
}

fn bar(state: State, (left, middle): (f64, f64), width: f64) -> Element {
    let (_, colour, thickness) = style_of(state);
    filled(
        rectangle((left, middle - thickness / 2.0), width, thickness),
        colour,
    )
}

fn mark(event: Event, (x, y): (f64, f64)) -> Element {
    let (shape, colour) = match event {
        Event::Refused => ("m-4,-4 l8,8 m0,-8 l-8,8", RED),
        Event::Discarded => ("m-5,-4 h10 l-5,9 z", RED),
        Event::Cancelled => ("m-4,-4 h8 v8 h-8 z", INK),
        Event::Ran => ("m0,-5 l5,5 l-5,5 l-5,-5 z", BLUE),
    };
    let path = Path::new().set("d", format!("M{},{y} {shape}", round(x)));
    stroked(path.set("stroke-width", 2), colour)
}

fn rectangle((x, y): (f64, f64), width: f64, height: f64) -> Rectangle {
    let corner = Rectangle::new().set("x", round(x)).set("y", round(y));
    corner.set("width", round(width)).set("height", height)
}

fn filled(shape: impl Into<Element>, Colour(name, light, _): Colour) -> Element {
    let mut shape = shape.into();
    shape.assign("class", format!("fill-{name}"));
    shape.assign("fill", light);
    shape
}

fn stroked(shape: impl Into<Element>, Colour(name, light, _): Colour) -> Element {
    let mut shape = shape.into();
    shape.assign("class", format!("stroke-{name}"));
    shape.assign("stroke", light);
    shape.assign("fill", "none");
    shape
}

fn dark_theme() -> String {
    let rules = COLOURS.map(|Colour(name, _, dark)| {
        format!(".fill-{name} {{ fill: {dark} }} .stroke-{name} {{ stroke: {dark} }}\n")
    });
    format!(
        "@media (prefers-color-scheme: dark) {{\n{}}}",
        rules.concat()
    )
}

/// The smallest of 1, 2, 5, 10, 20 and so on that divides `length` into at most `parts`.
fn round_step(length: usize, parts: usize) -> usize {
    let mut steps = (0..).flat_map(|power| [1, 2, 5].map(|it| it * 10_usize.pow(power)));
    steps.find(|step| step * parts >= length).unwrap_or(length)
}

/// A tenth of a pixel is fine enough, and keeps the file short.
fn round(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

/// XML has no way to write most control characters, even escaped.
fn printable(text: &str) -> String {
    let is_forbidden = |it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}');
    text.replace(is_forbidden, "\u{fffd}")
}
