//! Prints `shop.csv`: a month of an invented corner shop.
//!
//! Each shopper comes on an errand or two, buys most of what those call for,
//! and adds a few things on impulse.

use fastrand::Rng;

const BASKETS: usize = 5000;

/// How many shoppers in 100 have the errand, and how many in 100 of those buy each item.
const ERRANDS: [(u8, &[(&str, u8)]); 14] = [
    (22, &[("milk", 85), ("bread", 60), ("eggs", 35), ("butter", 25)]),
    (9, &[("cereal", 80), ("milk", 75), ("bananas", 45), ("orange juice", 35)]),
    (6, &[("spaghetti", 85), ("tomato sauce", 80), ("parmesan", 45), ("minced beef", 40)]),
    (4, &[("tortilla chips", 90), ("salsa", 75), ("beer", 45), ("avocados", 25)]),
    (4, &[("flour", 80), ("sugar", 65), ("eggs", 65), ("butter", 55)]),
    (3, &[("burger buns", 90), ("minced beef", 70), ("ketchup", 40), ("beer", 45)]),
    (4, &[("diapers", 85), ("baby wipes", 70), ("baby food", 35)]),
    (7, &[("lettuce", 70), ("tomatoes", 75), ("cucumber", 55), ("feta", 25)]),
    (3, &[("gin", 70), ("tonic water", 90), ("limes", 45)]),
    (5, &[("coffee", 90), ("coffee filters", 30), ("biscuits", 35)]),
    (3, &[("rice", 80), ("curry paste", 70), ("coconut milk", 65), ("chicken", 55)]),
    (6, &[("bread", 80), ("ham", 55), ("cheddar", 55), ("mustard", 15)]),
    (3, &[("peanut butter", 80), ("jam", 55), ("bread", 70)]),
    (3, &[("shampoo", 85), ("conditioner", 55), ("toothpaste", 25)]),
];

/// Bought on impulse, the first most often, like everything that an errand calls for.
const IMPULSES: &str = "bananas,apples,yogurt,chocolate,water,potatoes,onions,cola,crisps,carrots,\
    toilet paper,tea,red wine,ice cream,frozen pizza,newspaper,dish soap,cat food,batteries,flowers";

fn main() {
    let rng = &mut Rng::with_seed(7411);
    let called_for = ERRANDS.iter().flat_map(|(_, items)| items.iter().map(|&(item, _)| item));
    let shelves: Vec<&str> = IMPULSES.split(',').chain(called_for).collect();
    for _ in 0..BASKETS {
        let mut picks = Vec::new();
        for (share, items) in ERRANDS {
            if rng.u8(..100) < share {
                picks.extend(
                    items.iter().filter(|(_, share)| rng.u8(..100) < *share).map(|&(item, _)| item),
                );
            }
        }
        for _ in 0..rng.usize(usize::from(picks.is_empty())..4) {
            let reach = rng.usize(1..=shelves.len());
            picks.push(shelves[rng.usize(..reach)]);
        }
        picks.sort_unstable();
        picks.dedup();
        rng.shuffle(&mut picks);
        println!("{}", picks.join(","));
    }
}
