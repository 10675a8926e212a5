//! Counts every rule in a grid of support by confidence.

use std::collections::BTreeMap;

use cobasket_common::Count;
use cobasket_patterns::{Answer, Figures, Measure, Row};
use serde::Serialize;

use super::top_rows::TopRows;

const COLUMNS: usize = 72;
const ROWS: usize = 24;

/// Logarithms are summed in fixed point at this scale, as a sum of floats depends on its order.
const PARTS: f64 = (1 << 24) as f64;

/// Support runs across on a logarithmic scale, and confidence runs up to 1.
#[derive(Clone, Copy, Serialize)]
pub struct Grid {
    columns: usize,
    rows: usize,
    least_support: f64,
    most_support: f64,
    least_confidence: f64,
}

impl Grid {
    /// A grid that has room for any rule of the answer, or `None` for other results.
    fn new(answer: &Answer) -> Option<Grid> {
        let least_confidence = answer
            .query
            .rules
            .filter(|_| !answer.query.is_test())?
            .min_confidence
            .rounded()
            .min(0.9);
        let support =
            |count, baskets: Count| answer.query.unit().in_baskets(count) / baskets.0 as f64;
        let least = answer.groups.iter().map(|group| support(group.min_count, group.baskets));
        let least_support = least.fold(0.9, f64::min);
        let most_support = match answer.vocabulary.counts().iter().max() {
            Some(&commonest) if !answer.is_grouped() => support(commonest, answer.baskets),
            _ => 1.0,
        };
        let most_support = most_support.max(least_support / 0.9);
        Some(Grid { columns: COLUMNS, rows: ROWS, least_support, most_support, least_confidence })
    }

    /// Cells are numbered up each column, from the left.
    pub fn cell_of(&self, figures: &Figures) -> usize {
        let across = (Measure::Support.of(figures) / self.least_support)
            .log(self.most_support / self.least_support);
        let up = (Measure::Confidence.of(figures) - self.least_confidence)
            / (1.0 - self.least_confidence);
        let step = |share: f64, steps: usize| ((share * steps as f64) as usize).min(steps - 1);
        step(across, self.columns) * self.rows + step(up, self.rows)
    }
}

pub struct Cell {
    pub rules: u64,
    log_lifts: i128,
    /// The rule with the highest lift.
    pub strongest: TopRows,
}

impl Default for Cell {
    fn default() -> Cell {
        Cell { rules: 0, log_lifts: 0, strongest: TopRows::new(1) }
    }
}

impl Cell {
    /// The geometric mean of the cell's lifts, which a few extreme rules do not sway.
    pub fn typical_lift(&self) -> f64 {
        (self.log_lifts as f64 / PARTS / self.rules as f64).exp()
    }
}

pub struct Plot {
    pub grid: Grid,
    /// The cells that hold a rule, by their index in the grid.
    pub cells: BTreeMap<usize, Cell>,
}

impl Plot {
    /// An empty plot, or `None` unless the results are rules.
    pub fn new(answer: &Answer) -> Option<Plot> {
        Some(Plot { grid: Grid::new(answer)?, cells: BTreeMap::new() })
    }

    pub fn add(&mut self, row: &Row<'_>) {
        let lift = Measure::Lift.of(row.figures);
        let cell = self.cells.entry(self.grid.cell_of(row.figures)).or_default();
        cell.rules += 1;
        cell.log_lifts += i128::from((lift.ln() * PARTS).round() as i64);
        cell.strongest.offer((lift, Measure::Count.of(row.figures)), row);
    }

    pub fn merge(&mut self, other: &Plot) {
        for (&place, other) in &other.cells {
            let cell = self.cells.entry(place).or_default();
            cell.rules += other.rules;
            cell.log_lifts += other.log_lifts;
            cell.strongest.merge(&other.strongest);
        }
    }
}
