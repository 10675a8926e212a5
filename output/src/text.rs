//! A byte buffer for building lines out of short pieces.
//!
//! A copy of a fixed width takes a few instructions, where one of a variable
//! width takes a call. So short pieces are copied wide, and what is copied past
//! their end is overwritten by the next piece.

/// Pieces up to this long are copied at a fixed width.
const WIDE: usize = 64;

/// Most labels are no longer than this.
pub const NARROW: usize = 16;

/// A stretch of a [`Text`].
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: usize,
    pub len: usize,
}

impl Span {
    #[inline(always)]
    pub fn end(self) -> usize {
        self.start + self.len
    }

    #[inline(always)]
    pub fn split_at(self, len: usize) -> (Span, Span) {
        (Span { len, ..self }, Span { start: self.start + len, len: self.len - len })
    }
}

pub struct Text {
    /// Always at least `WIDE` longer than `len`.
    bytes: Vec<u8>,
    len: usize,
}

impl Default for Text {
    fn default() -> Text {
        Text { bytes: vec![0; WIDE], len: 0 }
    }
}

impl Text {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// All that was added since the length was `start`.
    #[inline(always)]
    pub fn since(&self, start: usize) -> Span {
        Span { start, len: self.len - start }
    }

    #[inline]
    pub fn push(&mut self, bytes: &[u8]) -> Span {
        let start = self.lengthen(bytes.len());
        self.bytes[start..self.len].copy_from_slice(bytes);
        self.since(start)
    }

    #[inline(always)]
    pub fn push_from(&mut self, source: &Text, piece: Span) {
        let start = self.lengthen(piece.len);
        copy::<WIDE>(&source.bytes, piece, &mut self.bytes, start);
    }

    /// Adds a copy of each of the `lines` that this text holds, with a piece of
    /// `source` put in `place` bytes from its start. Calls `added` with each copy.
    #[inline(always)]
    pub fn repeat_with(
        &mut self,
        lines: &[Span],
        source: &Text,
        piece: Span,
        place: usize,
        mut added: impl FnMut(usize, Span),
    ) {
        let (Some(first), Some(last)) = (lines.first(), lines.last()) else { return };
        let mut start = self.lengthen(last.end() - first.start + lines.len() * piece.len);
        let bytes = &mut self.bytes[..];
        for (index, line) in lines.iter().enumerate() {
            let (before, after) = line.split_at(place);
            copy_within(bytes, before, start);
            copy::<NARROW>(&source.bytes, piece, bytes, start + place);
            copy_within(bytes, after, start + place + piece.len);
            added(index, Span { start, len: line.len + piece.len });
            start += line.len + piece.len;
        }
    }

    /// Returns the length before.
    #[inline(always)]
    fn lengthen(&mut self, more: usize) -> usize {
        self.len += more;
        if self.bytes.len() < self.len + WIDE {
            self.grow();
        }
        self.len - more
    }

    #[cold]
    fn grow(&mut self) {
        self.bytes.resize((self.len + WIDE).next_multiple_of(1 << 12), 0);
    }
}

#[inline(always)]
fn copy<const WIDTH: usize>(source: &[u8], piece: Span, target: &mut [u8], to: usize) {
    if piece.len <= WIDTH {
        target[to..to + WIDTH].copy_from_slice(&source[piece.start..piece.start + WIDTH]);
    } else {
        target[to..to + piece.len].copy_from_slice(&source[piece.start..piece.end()]);
    }
}

#[inline(always)]
fn copy_within(bytes: &mut [u8], piece: Span, to: usize) {
    if piece.len <= WIDE {
        bytes.copy_within(piece.start..piece.start + WIDE, to);
    } else {
        bytes.copy_within(piece.start..piece.end(), to);
    }
}
