//! Numbers of seven bits a byte (LEB128), for messages, checkpoints and spilled results.

/// Adds a number to `bytes`.
#[inline(always)]
pub fn put(bytes: &mut Vec<u8>, mut number: u64) {
    // Nearly all take one or two bytes, in no order that a branch could predict.
    if number < 1 << 14 {
        let (is_long, end) = (u8::from(number >= 0x80), bytes.len() + 1);
        bytes.extend_from_slice(&[number as u8 & 0x7f | is_long << 7, (number >> 7) as u8]);
        return bytes.truncate(end + usize::from(is_long));
    }
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// Takes a number off the front of `bytes`, unless they end too soon or it is too long.
#[inline(always)]
pub fn get(bytes: &mut &[u8]) -> Option<u64> {
    if let [low, high, ..] = **bytes
        && low & high < 0x80
    {
        let is_long = low >> 7;
        *bytes = &bytes[1 + usize::from(is_long)..];
        return Some(u64::from(low & 0x7f) | u64::from(high * is_long) << 7);
    }
    read(|| bytes.split_off_first().copied())
}

/// As [`get`], from any source of bytes.
#[inline(always)]
pub fn read(mut next_byte: impl FnMut() -> Option<u8>) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = next_byte()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}
