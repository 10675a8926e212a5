//! Prints `till.csv`, the tutorial's invented sales, or with the argument `categories`, its catalog.
//!
//! Three stores sell for February and March. The sales hold what misleads in real exports: returns,
//! carrier bags, a promotion, one customer's habit, and two products that only seem related because
//! one store sells both.

use fastrand::Rng;

const STORES: [&str; 3] = ["harbour", "market", "station"];
const MONTHS: [(u8, u8); 2] = [(2, 28), (3, 31)];
const RECEIPTS_A_DAY: usize = 44;
const CUSTOMERS_OF_A_STORE: usize = 150;

/// What one regular at the market buys every other day, and nobody else together.
const SHOPPING_LIST: [&str; 2] = ["batteries", "peas"];

/// Each category with its products. Shoppers also pick from all but the last two on impulse.
const SHELVES: [(&str, &[&str]); 13] = [
    ("dairy", &["milk", "butter", "eggs", "yogurt", "cheddar", "parmesan"]),
    ("produce", &["bananas", "apples", "onions", "potatoes", "tomatoes", "limes"]),
    ("bakery", &["bread", "bagels", "burger buns"]),
    ("snacks", &["chocolate", "crisps", "biscuits"]),
    ("soft drinks", &["cola", "orange juice", "tonic water"]),
    ("alcohol", &["beer", "red wine", "gin"]),
    ("pasta", &["spaghetti", "penne", "fusilli"]),
    ("sauces", &["tomato sauce", "pesto", "arrabbiata"]),
    ("meat", &["chicken", "ham", "sausages"]),
    ("frozen", &["pizza", "ice cream", "peas"]),
    ("household", &["dish soap", "batteries", "charcoal"]),
    ("kiosk", &["coffee to go", "newspaper"]),
    ("bags", &["carrier bag"]),
];

/// A reason to come in, with how many in 100 of those who have it buy each product.
/// Of products parted by `|`, a shopper takes one.
type Errand = &'static [(&'static str, u8)];

/// Each errand, after how many shoppers in 100 have it in each store.
const ERRANDS: [([u8; 3], Errand); 6] = [
    ([28, 30, 14], &[("milk", 80), ("bread", 60), ("eggs", 30), ("butter", 25)]),
    (
        [11, 13, 8],
        &[("spaghetti|penne|fusilli", 90), ("tomato sauce|pesto|arrabbiata", 75), ("parmesan", 35)],
    ),
    ([5, 5, 5], &[("gin", 70), ("tonic water", 90), ("limes", 45)]),
    ([14, 0, 0], &[("charcoal", 70), ("sausages", 80), ("burger buns", 60)]),
    ([2, 2, 58], &[("coffee to go", 100)]),
    ([2, 2, 40], &[("newspaper", 100)]),
];

/// Runs in every store, in February alone.
const PROMOTION: (u8, Errand) = (12, &[("pizza", 95), ("cola", 90)]);

fn any_product(rng: &mut Rng) -> &'static str {
    let open_shelves = &SHELVES[..SHELVES.len() - 2];
    let products: Vec<&str> = open_shelves.iter().flat_map(|(_, names)| *names).copied().collect();
    // The first shelves are within every shopper's reach, and so sell most.
    let reach = rng.usize(products.len() / 2..products.len() * 5 / 4).min(products.len());
    products[rng.usize(..reach)]
}

fn basket(rng: &mut Rng, store: usize, month: u8) -> Vec<&'static str> {
    let errands = ERRANDS.iter().map(|&(shares, errand)| (shares[store], errand));
    let mut picks = Vec::new();
    for (share, errand) in errands.chain((month == 2).then_some(PROMOTION)) {
        if rng.u8(..100) >= share {
            continue;
        }
        for &(choices, share) in errand {
            if rng.u8(..100) < share {
                let choices: Vec<&str> = choices.split('|').collect();
                picks.push(choices[rng.usize(..choices.len())]);
            }
        }
    }
    for _ in 0..rng.usize(usize::from(picks.is_empty())..4) {
        picks.push(any_product(rng));
    }
    picks.sort_unstable();
    picks.dedup();
    rng.shuffle(&mut picks);
    if picks.len() > 3 && rng.u8(..100) < 70 {
        picks.push("carrier bag");
    }
    picks
}

fn price_in_cents(product: &str) -> i32 {
    match product {
        "gin" => 1899,
        "red wine" | "charcoal" | "chicken" => 749,
        "carrier bag" => 10,
        other => 89 + 20 * (other.bytes().map(i32::from).sum::<i32>() % 15),
    }
}

fn print_line(sale: &str, product: &str, quantity: i32) {
    println!("{sale},{product},{quantity},{:.2}", f64::from(price_in_cents(product)) / 100.0);
}

fn print_sales() {
    let (rng, mut people) = (&mut Rng::with_seed(7411), Rng::with_seed(1));
    let days = MONTHS.iter().flat_map(|&(month, days)| (1..=days).map(move |day| (month, day)));
    println!("receipt,date,store,customer,product,quantity,price");
    let mut receipts = 1001..;
    for (month, day) in days {
        let date = format!("2025-{month:02}-{day:02}");
        for receipt in receipts.by_ref().take(RECEIPTS_A_DAY) {
            let store = rng.usize(..STORES.len());
            let customer = store * CUSTOMERS_OF_A_STORE + people.usize(1..=CUSTOMERS_OF_A_STORE);
            let sale = format!("{receipt},{date},{},C{customer}", STORES[store]);
            if rng.u8(..100) < 3 {
                print_line(&sale, any_product(rng), -1);
                continue;
            }
            for product in basket(rng, store, month) {
                print_line(&sale, product, if rng.u8(..100) < 15 { 2 } else { 1 });
            }
        }
        for receipt in receipts.by_ref().take(usize::from(day % 2)) {
            let sale = format!("{receipt},{date},market,C200");
            SHOPPING_LIST.iter().for_each(|product| print_line(&sale, product, 1));
        }
    }
}

fn main() {
    if std::env::args().nth(1).as_deref() == Some("categories") {
        println!("product,category");
        for (category, products) in SHELVES {
            products.iter().for_each(|product| println!("{product},{category}"));
        }
    } else {
        print_sales();
    }
}
