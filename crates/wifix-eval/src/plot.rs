//! Charts as SVG documents. Names in them stay text, and values that are not finite are left out.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::format::shortened;

/// About a phone's width, so that text stays readable there.
const WIDTH: u32 = 400;
const TEXT_SIZE: u32 = 16;
const INK: RGBColor = RGBColor(0x1f, 0x29, 0x33);
const FAINT: RGBColor = RGBColor(0x5f, 0x6b, 0x7a);
const GRID: RGBColor = RGBColor(0xe6, 0xea, 0xef);
/// Told apart with any common colour blindness.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0x25, 0x63, 0xa8),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x33, 0x33, 0x33),
    RGBColor(0x99, 0x99, 0x99),
];
/// A line with more points than this is not dotted at each.
const MOST_MARKERS: usize = 24;
const LEGEND_COLUMNS: usize = 2;
const LEGEND_ROW_HEIGHT: usize = 18;
const BAR_HEIGHT: u32 = 28;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// A line for each named series of `(x, y)` points, with a legend if there are several.
pub fn lines(
    title: &str,
    x_label: &str,
    y_label: &str,
    series: &[(String, Vec<(f64, f64)>)],
) -> String {
    lines_over(title, x_label, y_label, &[], series)
}

/// As [`lines`], with a y axis that reaches `marks` too, so that small differences look small.
pub fn lines_over(
    title: &str,
    x_label: &str,
    y_label: &str,
    marks: &[f64],
    series: &[(String, Vec<(f64, f64)>)],
) -> String {
    let drawable = |&(x, y): &(f64, f64)| is_drawable(x) && is_drawable(y);
    let points = || series.iter().flat_map(|line| line.1.iter().copied()).filter(drawable);
    let legend_rows = if series.len() > 1 { series.len().div_ceil(LEGEND_COLUMNS) } else { 0 };
    let legend_height = (legend_rows * LEGEND_ROW_HEIGHT) as u32;
    svg(title, 250 + legend_height, |area| {
        let (legend, area) = area.split_vertically(legend_height);
        let marks = marks.iter().copied().filter(|&mark| is_drawable(mark));
        let xs = span(points().map(|point| point.0));
        let ys = span(points().map(|point| point.1).chain(marks));
        let headroom = 0.03 * (ys.end - ys.start);
        let mut chart = axes(&area, 56, xs, ys.start..ys.end + headroom, x_label, Some(y_label))?;
        for (index, ((name, line), colour)) in series.iter().zip(COLOURS.iter().cycle()).enumerate()
        {
            let line: Vec<_> = line.iter().copied().filter(drawable).collect();
            if line.is_empty() {
                continue;
            }
            if line.len() <= MOST_MARKERS {
                chart.draw_series(line.iter().map(|&at| Circle::new(at, 3, colour.filled())))?;
            }
            chart.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
            if legend_rows > 0 {
                let x = (8 + index % LEGEND_COLUMNS * 196) as i32;
                let y = (6 + index / LEGEND_COLUMNS * LEGEND_ROW_HEIGHT) as i32;
                legend.draw(&Rectangle::new([(x, y - 2), (x + 14, y + 2)], colour.filled()))?;
                legend.draw_text(&shortened(name, 23), &label(HPos::Left), (x + 20, y))?;
            }
        }
        Ok(())
    })
}

/// A bar for each named value. Bars lie on their side, so that long names stay readable.
pub fn bars(title: &str, y_label: &str, bars: &[(String, f64)]) -> String {
    let bars: Vec<_> = bars.iter().filter(|bar| is_drawable(bar.1)).collect();
    let names: Vec<_> = bars.iter().map(|bar| shortened(&bar.0, 24)).collect();
    let name_width = 16 + 7 * names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let rows = bars.len().max(1);
    svg(title, 54 + BAR_HEIGHT * rows as u32, |area| {
        let values = span(bars.iter().map(|bar| bar.1).chain([0.0]));
        let values = values.start..values.end + 0.3 * (values.end - values.start);
        let mut chart =
            axes(area, name_width as u32, values.clone(), 0.0..rows as f64, y_label, None)?;
        let (left, top) = area.get_base_pixel();
        for (index, (name, &&(_, value))) in names.iter().zip(&bars).enumerate() {
            let middle = (rows - index) as f64 - 0.5;
            let corners = [(value.min(0.0), middle + 0.32), (value.max(0.0), middle - 0.32)];
            chart.draw_series([Rectangle::new(corners, COLOURS[0].filled())])?;
            let beside = |value: f64, gap: i32| {
                let (x, y) = chart.backend_coord(&(value, middle));
                (x - left + gap, y - top)
            };
            area.draw_text(name, &label(HPos::Right), beside(values.start, -8))?;
            area.draw_text(&rounded(value, 3), &label(HPos::Left), beside(value.max(0.0), 6))?;
        }
        Ok(())
    })
}

/// A titled document, with `height` left below the title for `draw`.
fn svg(title: &str, height: u32, draw: impl FnOnce(&Area<'_>) -> Drawn) -> String {
    const TITLE_HEIGHT: u32 = 34;
    let mut document = String::new();
    let drawn = {
        let size = (WIDTH, TITLE_HEIGHT + height);
        let root = SVGBackend::with_string(&mut document, size).into_drawing_area();
        let style = ("sans-serif", 17, FontStyle::Bold).into_font().color(&INK);
        root.fill(&WHITE)
            .and_then(|()| root.draw_text(&shortened(title, 46), &style, (8, 6)))
            .and_then(|()| draw(&root.margin(TITLE_HEIGHT, 0, 0, 0)))
            .and_then(|()| root.present())
    };
    // Writing to a string does not fail. If plotters ever says so, show that in the plot's place.
    drawn.map_or_else(|error| maud::html! { "Cannot plot: " (error) }.into_string(), |()| document)
}

/// A grid with labelled axes. Without `y_label` that axis is left bare.
fn axes<'a, 'b>(
    area: &'a Area<'b>,
    left: u32,
    xs: Range<f64>,
    ys: Range<f64>,
    x_label: &str,
    y_label: Option<&str>,
) -> Drawn<Chart<'a, 'b>> {
    let mut chart = ChartBuilder::on(area)
        .margin_top(6)
        .margin_right(18)
        .x_label_area_size(44)
        .y_label_area_size(left)
        .build_cartesian_2d(xs, ys)?;
    let tick = |value: &f64| rounded(*value, 6);
    let font = || ("sans-serif", TEXT_SIZE).into_font().color(&FAINT);
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).bold_line_style(GRID).axis_style(GRID);
    mesh.label_style(font()).axis_desc_style(font());
    mesh.x_labels(if y_label.is_some() { 7 } else { 4 })
        .x_label_formatter(&tick)
        .x_desc(shortened(x_label, 46));
    match y_label {
        Some(name) => mesh.y_labels(8).y_label_formatter(&tick).y_desc(shortened(name, 30)),
        None => mesh.disable_y_mesh().disable_y_axis(),
    };
    mesh.draw()?;
    Ok(chart)
}

fn label(side: HPos) -> TextStyle<'static> {
    ("sans-serif", TEXT_SIZE).into_font().color(&INK).pos(Pos::new(side, VPos::Center))
}

/// Past this size, the width of an axis could overflow.
fn is_drawable(value: f64) -> bool {
    value.abs() < 1e100
}

/// An axis that holds the values. It is never so narrow that ticks cannot be placed on it.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let ends = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = ends.unwrap_or((0.0, 1.0));
    // An axis that starts near zero is easier to read from zero.
    let low = if low > 0.0 && low < 0.2 * high { 0.0 } else { low };
    let size = low.abs().max(high.abs());
    if high - low > 1e-5 * size + 1e-12 { low..high } else { low..low + (0.1 * size).max(1.0) }
}

/// The value to this many significant digits, with no trailing zeros.
fn rounded(value: f64, digits: usize) -> String {
    let nearest: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    match nearest.abs() {
        size if size < 1e-13 => "0".into(),
        size if (1e-4..1e9).contains(&size) => nearest.to_string(),
        _ => format!("{nearest:e}"),
    }
}
