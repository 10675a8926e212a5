//! The display of a run in progress, on a terminal.

use std::fmt::Write;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use cobasket_common::grouped;
use cobasket_core::{Event, Message, Reporter};
use cobasket_patterns::Pass;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::logging::say;

/// A quicker run shows nothing, rather than a flicker.
const FIRST_DRAW: Duration = Duration::from_millis(1000);

const REDRAW: Duration = Duration::from_millis(100);

const PASSES_SHOWN: usize = 16;

pub struct Progress {
    /// `None` where nothing is to be shown.
    bar: Option<ProgressBar>,
    next_draw: Mutex<Instant>,
}

impl Progress {
    pub fn new(shown: bool) -> Progress {
        let bar = shown.then(|| ProgressBar::hidden().with_finish(ProgressFinish::AndClear));
        Progress { bar, next_draw: Mutex::new(Instant::now() + FIRST_DRAW) }
    }

    fn begin(&self, template: &str, length: u64) {
        if let Some(bar) = &self.bar {
            bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
            bar.reset();
            bar.set_length(length);
        }
    }

    fn is_due(&self, bar: &ProgressBar) -> bool {
        let mut next_draw = self.next_draw.lock().expect("drawing does not panic");
        let is_due = Instant::now() >= *next_draw;
        if is_due {
            *next_draw = Instant::now() + REDRAW;
            if bar.is_hidden() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
        }
        is_due
    }
}

impl Reporter for Progress {
    /// Prints above the display.
    fn say(&self, remark: Message) {
        match &self.bar {
            Some(bar) => bar.suspend(|| say(remark)),
            None => say(remark),
        }
    }

    fn warn(&self, warning: Message) {
        self.say(Message::from("warning: ").and(warning));
    }

    fn reading(&self, total_bytes: Option<u64>) {
        crate::memory::choose_page_size(total_bytes);
        let template = match total_bytes {
            Some(_) => "reading  {bar:30} {bytes} of {total_bytes}, {elapsed}",
            None => "reading  {bytes}, {elapsed}",
        };
        self.begin(template, total_bytes.unwrap_or(0));
    }

    fn searching(&self) {
        self.begin("mining   {bar:30} {human_pos} of {human_len} first items, {elapsed}\n{msg}", 0);
    }

    fn observe(&self, event: Event<'_>) {
        crate::memory::note_reading();
        let Some(bar) = &self.bar else { return };
        let is_due = self.is_due(bar);
        match event {
            Event::Read(bytes) => bar.inc(bytes),
            Event::Searched { done, total, passes } if is_due => {
                bar.update(|state| {
                    state.set_len(total as u64);
                    state.set_pos(done as u64);
                });
                bar.set_message(table(&passes()));
            }
            Event::Searched { .. } => {}
        }
    }

    fn clear(&self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }
    }
}

fn table(passes: &[Pass]) -> String {
    let mut table = format!("{:>6} {:>15} {:>15}", "pass", "candidates", "frequent");
    for pass in passes.iter().take(PASSES_SHOWN) {
        let _ = write!(
            table,
            "\n{:>6} {:>15} {:>15}",
            pass.length,
            grouped(pass.candidates),
            grouped(pass.frequent)
        );
    }
    if passes.len() > PASSES_SHOWN {
        let _ = write!(table, "\n   and {} more", passes.len() - PASSES_SHOWN);
    }
    table
}
