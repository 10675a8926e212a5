//! Formats itemsets. Each line is a copy of an earlier one with one label put in.

use std::cmp::Reverse;

use cobasket_common::{Count, ItemId};
use cobasket_coordinator::{MAX_OPTIONAL, Part, Visitor};

use crate::notation::{ITEMSET_COLUMNS, Label, Notation, Number, Punctuation, SEPARATOR_LEN};
use crate::ordered::Sink;
use crate::text::{Span, Text};

/// Counts whose line endings are kept at a time.
const CACHED_ENDINGS: usize = 1024;

pub struct ItemsetLines<'a> {
    notation: &'a Notation,
    /// What comes before the first label.
    opening: usize,
    /// For each height of the stack, the start of its line: its labels in order, each before a separator.
    stack_text: Text,
    stack_lines: Vec<Span>,
    /// The rank and length of each label on the stack.
    stack: Vec<(u32, u32)>,
    endings: Endings,
    /// The lines of the bundle being written.
    lines: [Span; 1 << MAX_OPTIONAL],
}

/// What follows the last label, which depends on the count alone.
struct Endings {
    punctuation: Punctuation,
    baskets: Count,
    text: Text,
    cache: Vec<(Count, Span)>,
}

impl<'a> ItemsetLines<'a> {
    pub fn new(notation: &'a Notation, baskets: Count) -> ItemsetLines<'a> {
        let punctuation = notation.punctuation(&ITEMSET_COLUMNS);
        let mut stack_text = Text::default();
        stack_text.push_from(&punctuation.text, punctuation.before_sets[0]);
        ItemsetLines {
            notation,
            opening: stack_text.len(),
            stack_lines: vec![stack_text.since(0)],
            stack_text,
            stack: Vec::new(),
            endings: Endings {
                punctuation,
                baskets,
                text: Text::default(),
                cache: vec![Default::default(); CACHED_ENDINGS],
            },
            lines: [Span::default(); _],
        }
    }

    pub fn write_part(&mut self, part: &Part<'_>, sink: &mut Sink<'_, '_>) {
        part.visit(&mut Writer { lines: self, sink });
    }

    pub fn write(&mut self, items: &[ItemId], count: Count, sink: &mut Sink<'_, '_>) {
        let mut writer = Writer { lines: self, sink };
        items.iter().for_each(|&item| writer.push(item));
        writer.bundle(&[], count);
        items.iter().for_each(|_| writer.pop());
    }

    /// The bytes that the stack's earlier labels take up.
    #[inline(always)]
    fn labels_before(&self, label: Label) -> usize {
        self.stack.iter().map(|&(rank, len)| if rank < label.rank { len } else { 0 }).sum::<u32>()
            as usize
    }

    #[inline(always)]
    fn top_line(&self) -> Span {
        self.stack_lines[self.stack.len()]
    }
}

impl Endings {
    #[inline(always)]
    fn of(&mut self, count: Count) -> Span {
        let (cached, ending) = self.cache[count.0 as usize % CACHED_ENDINGS];
        if cached == count { ending } else { self.format(count) }
    }

    fn format(&mut self, count: Count) -> Span {
        if self.text.len() > 64 * CACHED_ENDINGS {
            self.text.truncate(0);
            self.cache.fill(Default::default());
        }
        let start = self.text.len();
        let numbers =
            [Number::Count(count), Number::Measure(count.0 as f64 / self.baskets.0 as f64)];
        self.punctuation.finish_line(&mut self.text, |place| numbers[place]);
        self.cache[count.0 as usize % CACHED_ENDINGS] = (count, self.text.since(start));
        self.text.since(start)
    }
}

struct Writer<'w, 'a, 's, 'o> {
    lines: &'w mut ItemsetLines<'a>,
    sink: &'w mut Sink<'s, 'o>,
}

impl Visitor for Writer<'_, '_, '_, '_> {
    #[inline(always)]
    fn push(&mut self, item: ItemId) {
        let this = &mut *self.lines;
        let label = this.notation.label(item);
        let place = this.opening + this.labels_before(label);
        this.stack_text.repeat_with(
            &[this.top_line()],
            &this.notation.spelled,
            label.before_separator(),
            place,
            |_, line| {
                this.stack_lines.push(line);
            },
        );
        this.stack.push((label.rank, label.len));
    }

    #[inline(always)]
    fn pop(&mut self) {
        self.lines.stack_text.truncate(self.lines.top_line().start);
        self.lines.stack_lines.pop();
        self.lines.stack.pop();
    }

    #[inline(always)]
    fn bundle(&mut self, optional: &[ItemId], count: Count) {
        let this = &mut *self.lines;
        let out = self.sink.text();
        let start = out.len();
        let labels = this.top_line();
        out.push_from(&this.stack_text, Span { len: labels.len - SEPARATOR_LEN, ..labels });
        let ending = this.endings.of(count);
        out.push_from(&this.endings.text, ending);
        this.lines[0] = out.since(start);

        // Each optional item doubles the lines. Going from the last label to the first, its
        // place is the same in all of them, since those put in before it lie behind that place.
        let mut sorted = [ItemId::default(); MAX_OPTIONAL];
        let sorted = &mut sorted[..optional.len()];
        for (slot, &item) in sorted.iter_mut().zip(optional) {
            *slot = item;
        }
        sorted.sort_unstable_by_key(|&item| Reverse(this.notation.label(item).rank));
        for (doublings, &item) in sorted.iter().enumerate() {
            let label = this.notation.label(item);
            let (piece, place) = match this.labels_before(label) {
                0 => (label.before_separator(), 0),
                before => (label.after_separator(), before - SEPARATOR_LEN),
            };
            let (earlier, copies) = this.lines.split_at_mut(1 << doublings);
            out.repeat_with(
                earlier,
                &this.notation.spelled,
                piece,
                this.opening + place,
                |index, line| copies[index] = line,
            );
        }
    }
}
