//! Formats itemsets. Each line is a copy of an earlier one with one label put in.

use std::hint::select_unpredictable;

use cobasket_common::{Count, ItemId};
use cobasket_coordinator::{Counts, Figures, Part, Visitor};

use crate::notation::{Label, Notation, SEPARATOR_LEN};
use crate::ordered::Sink;
use crate::text::{Span, Text};

/// Counts whose line endings are kept at a time.
const CACHED_ENDINGS: usize = 1024;

const MAX_OPTIONAL: usize = 8;

pub struct ItemsetLines<'a> {
    notation: &'a Notation<'a>,
    /// What comes before the first label.
    opening: usize,
    /// One for the empty stack, and one for each item on it.
    frames: Vec<Frame>,
    /// The rank of each item on the stack, and the bytes that it adds to every line.
    stack: Vec<(u32, u32)>,
    /// The `line` of each frame.
    stack_text: Text,
    endings: Endings,
    /// Of the lines of the bundle being written.
    lengths: [u32; 1 << MAX_OPTIONAL],
}

#[derive(Clone, Copy, Default)]
struct Frame {
    /// The start of the shortest line: the opening, then each label in order with a separator.
    line: Span,
    /// How many of the entries below are in use. They go from the last label to the first.
    optional: usize,
    items: [ItemId; MAX_OPTIONAL],
    ranks: [u32; MAX_OPTIONAL],
    /// The bytes of the labels in `line` that come before each.
    places: [u32; MAX_OPTIONAL],
}

/// What follows the last label, which depends on the count alone.
struct Endings {
    baskets: Count,
    text: Text,
    cache: Vec<(Count, Span)>,
}

impl<'a> ItemsetLines<'a> {
    pub fn new(notation: &'a Notation<'a>, baskets: Count) -> ItemsetLines<'a> {
        let mut stack_text = Text::default();
        stack_text.push_from(&notation.text, notation.openings[0]);
        ItemsetLines {
            notation,
            opening: stack_text.len(),
            frames: vec![Frame { line: stack_text.since(0), ..Frame::default() }],
            stack_text,
            stack: Vec::new(),
            endings: Endings {
                baskets,
                text: Text::default(),
                cache: vec![Default::default(); CACHED_ENDINGS],
            },
            lengths: [0; _],
        }
    }

    pub fn write(&mut self, part: &Part<'_>, sink: &mut Sink<'_, '_>) {
        part.visit(&mut Writer { lines: self, sink });
    }

    /// The bytes that the stack's earlier labels take up.
    #[inline(always)]
    fn labels_before(&self, label: Label) -> u32 {
        self.stack.iter().map(|&(rank, len)| select_unpredictable(rank < label.rank, len, 0)).sum()
    }
}

impl Endings {
    #[inline(always)]
    fn of(&mut self, count: Count, notation: &Notation<'_>) -> Span {
        let (cached, ending) = self.cache[count.0 as usize % CACHED_ENDINGS];
        if cached == count { ending } else { self.format(count, notation) }
    }

    fn format(&mut self, count: Count, notation: &Notation<'_>) -> Span {
        if self.text.len() > 64 * CACHED_ENDINGS {
            self.text.truncate(0);
            self.cache.fill(Default::default());
        }
        let start = self.text.len();
        let counts = Counts { both: count, baskets: self.baskets, ..Counts::default() };
        notation.finish_line(&Figures { counts, ..Figures::default() }, &mut self.text);
        self.cache[count.0 as usize % CACHED_ENDINGS] = (count, self.text.since(start));
        self.text.since(start)
    }
}

struct Writer<'w, 'a, 's, 'o> {
    lines: &'w mut ItemsetLines<'a>,
    sink: &'w mut Sink<'s, 'o>,
}

impl Visitor for Writer<'_, '_, '_, '_> {
    const MAX_OPTIONAL: usize = MAX_OPTIONAL;

    #[inline(always)]
    fn push(&mut self, item: ItemId) {
        let this = &mut *self.lines;
        let label = this.notation.label(item);
        let place = this.opening + this.labels_before(label) as usize;
        let below = &this.frames[this.stack.len()];
        let text = &mut this.stack_text;
        text.truncate(below.line.end());
        text.repeat_with(
            below.line.start,
            &[below.line.len as u32],
            &this.notation.text,
            label.before_separator(),
            place,
        );

        let places = std::array::from_fn(|index| {
            below.places[index] + label.len * u32::from(label.rank < below.ranks[index])
        });
        let frame = Frame { line: text.since(below.line.end()), places, ..*below };
        this.frames.push(frame);
        this.stack.push((label.rank, label.len));
    }

    #[inline(always)]
    fn push_optional(&mut self, item: ItemId) {
        let this = &mut *self.lines;
        let label = this.notation.label(item);
        let place = this.labels_before(label);
        this.frames.extend_from_within(this.stack.len()..);
        this.stack.push((label.rank, 0));

        let frame = &mut this.frames[this.stack.len()];
        let mut slot = frame.optional;
        while slot > 0 && frame.ranks[slot - 1] < label.rank {
            frame.items[slot] = frame.items[slot - 1];
            frame.ranks[slot] = frame.ranks[slot - 1];
            frame.places[slot] = frame.places[slot - 1];
            slot -= 1;
        }
        (frame.items[slot], frame.ranks[slot], frame.places[slot]) = (item, label.rank, place);
        frame.optional += 1;
    }

    #[inline(always)]
    fn pop(&mut self) {
        self.lines.frames.pop();
        self.lines.stack.pop();
    }

    #[inline(always)]
    fn bundle(&mut self, count: Count) {
        let this = &mut *self.lines;
        let frame = &this.frames[this.stack.len()];
        let out = self.sink.text();
        let start = out.len();
        out.push_from(&this.stack_text, Span { len: frame.line.len - SEPARATOR_LEN, ..frame.line });
        let ending = this.endings.of(count, this.notation);
        out.push_from(&this.endings.text, ending);
        this.lengths[0] = (out.len() - start) as u32;

        // Each optional item doubles the lines. Going from the last label to the first, its
        // place is the same in all of them, since those put in before it lie behind that place.
        for index in 0..frame.optional {
            let label = this.notation.label(frame.items[index]);
            let is_first = frame.places[index] == 0;
            let piece =
                select_unpredictable(is_first, label.before_separator(), label.after_separator());
            let place = this.opening + (frame.places[index] as usize).saturating_sub(SEPARATOR_LEN);
            let (earlier, copies) = this.lengths.split_at_mut(1 << index);
            out.repeat_with(start, earlier, &this.notation.text, piece, place);
            if index + 1 < frame.optional {
                copies
                    .iter_mut()
                    .zip(earlier)
                    .for_each(|(copy, earlier)| *copy = *earlier + label.len);
            }
        }
    }
}
