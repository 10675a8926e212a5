//! Object stores, and workers that read their own parts. deploy/test-s3 uses a real server.

mod objects;
mod shared;

use fastrand::Rng;

const LONG: &str = "--basket receipt --item product";

/// A long file of receipts of up to eight rows each: in order of their numbers, with random keys,
/// or with their rows shuffled. A few notes have line breaks.
fn sales(rng: &mut Rng, receipts: std::ops::Range<usize>, order: u64) -> String {
    let mut rows = Vec::new();
    for receipt in receipts {
        let key = if order == 1 { format!("k{:x}", rng.u64(..)) } else { format!("R{receipt}") };
        for _ in 0..rng.usize(1..=8) {
            let note = if rng.u8(..20) == 0 { "\"see\nR1,p1,\n\"" } else { "-" };
            rows.push(format!("{key},p{},{note}\n", rng.usize(..12).min(rng.usize(..12))));
        }
    }
    if order == 2 {
        rng.shuffle(&mut rows);
    }
    "receipt,product,note\n".to_owned() + &rows.concat()
}
