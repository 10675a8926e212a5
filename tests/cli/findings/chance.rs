//! What is planted is found, and what is chance is not.

use fastrand::Rng;

use super::{names, rows};
use crate::support::{Folder, sorted};

/// Baskets of very different sizes, whose items have no link but that.
fn noise(rng: &mut Rng, baskets: usize) -> Vec<Vec<String>> {
    let basket = |_| {
        let appetite = rng.f64().powi(2) * 0.6;
        (1..30)
            .filter(|&item| rng.f64() < appetite * (0.3 + 2.0 / f64::from(item)))
            .map(|it| format!("i{it}"))
            .collect()
    };
    (0..baskets).map(basket).collect()
}

/// Deals the baskets to three stores in turn, once `plant` has seen each with its store.
fn shop(seed: u64, plant: impl Fn(&mut Vec<String>, usize, &mut Rng)) -> Folder {
    let (rng, mut text) = (&mut Rng::with_seed(seed), "store,items\n".to_owned());
    for (mut basket, store) in noise(rng, 6000).into_iter().zip((0..3).cycle()) {
        plant(&mut basket, store, rng);
        text.extend((!basket.is_empty()).then(|| format!("s{store},{}\n", basket.join(";"))));
    }
    Folder::with("sales.csv", text)
}

fn ask(folder: &Folder, command: &str) -> Vec<String> {
    sorted(names(&rows(folder, &format!("{command} sales.csv --items items"))))
}

/// Puts both items into some baskets, and each alone into a few more.
fn link(basket: &mut Vec<String>, items: [&str; 2], is_linked: bool, rng: &mut Rng) {
    let together = is_linked && rng.u8(..100) < 6;
    let alone = if is_linked { 2 } else { 8 };
    basket
        .extend(items.into_iter().filter(|_| together || rng.u8(..100) < alone).map(str::to_owned));
}

#[test]
fn the_sizes_of_baskets_alone_give_nothing() {
    let rules = "--min-count 10 --min-confidence 30% --max-length 3";
    for seed in 0..3 {
        let folder = shop(seed, |_, _, _| {});
        assert!(ask(&folder, &format!("rules {rules} --min-lift 1.5")).len() > 100);
        for command in [
            "pairs".to_owned(),
            "pairs --apart".to_owned(),
            format!("rules {rules} --significant 0.05"),
        ] {
            for by in ["", "--by store"] {
                assert_eq!(ask(&folder, &format!("{command} {by}")), [""; 0], "{command} {by}");
            }
        }
        assert_eq!(
            ask(&folder, &format!("compare {rules} --by store --to s1 --significant 0.05")),
            [""; 0]
        );
    }
}

#[test]
fn one_planted_pair_gives_two_rules() {
    let folder = shop(1, |basket, _, rng| link(basket, ["gin", "tonic"], true, rng));
    let rules = "rules --min-count 10 --min-confidence 10% --max-length 4";
    assert_eq!(ask(&folder, &format!("{rules} --significant 0.05")), ["gin>tonic", "tonic>gin"]);
    assert_eq!(ask(&folder, "pairs").len(), 1);
    assert_eq!(ask(&folder, "pairs --by store"), [""; 0]);
}

#[test]
fn substitutes_that_never_meet_are_found() {
    let folder = shop(2, |basket, _, rng| {
        basket.extend(["cola", "cola", "pop"].get(rng.usize(..9)).map(|it| it.to_string()));
    });
    let found = rows(&folder, "pairs --apart sales.csv --items items");
    assert_eq!((names(&found), &found[0]["count"]), (vec!["pop>cola".to_owned()], &0.into()));
}

#[test]
fn what_one_store_alone_links_or_sells_is_special_and_is_a_change() {
    let folder = shop(3, |basket, store, rng| {
        link(basket, ["gin", "tonic"], true, rng);
        link(basket, ["coal", "sausage"], store == 1, rng);
        if store == 2 {
            link(basket, ["ski", "wax"], true, rng);
        }
    });
    let special = ask(&folder, "pairs --by store");
    let is_pair = |name: &str, words: [&str; 3]| words.iter().all(|word| name.contains(word));
    assert!(
        matches!(&special[..], [one, other] if is_pair(one, ["s1", "coal", "sausage"]) && is_pair(other, ["s2", "ski", "wax"])),
        "{special:?}"
    );
    let changed =
        ask(&folder, "compare --by store --from s0 --to s1 --max-length 2 --significant 0.05");
    assert_eq!(changed, ["coal>sausage", "sausage>coal"]);
}

#[test]
fn no_link_is_special_to_a_group_for_being_the_largest() {
    // Wholesale baskets have so many sizes that a small group has one basket of each.
    let (rng, mut text) = (&mut Rng::with_seed(4), "store,items\n".to_owned());
    for _ in 0..4000 {
        let (appetite, store) = (rng.f64() * 0.9, if rng.bool() { 0 } else { rng.u8(1..40) });
        let mut basket =
            Vec::from_iter((0..100).filter(|_| rng.f64() < appetite).map(|it| format!("i{it}")));
        link(&mut basket, ["gin", "tonic"], true, rng);
        text.extend((!basket.is_empty()).then(|| format!("s{store},{}\n", basket.join(";"))));
    }
    let folder = Folder::with("sales.csv", text);
    assert_eq!(ask(&folder, "pairs").len(), 1);
    assert_eq!(ask(&folder, "pairs --by store"), [""; 0]);
}

#[test]
fn one_household_makes_nothing_special_to_its_store() {
    let (rng, mut text) = (&mut Rng::with_seed(5), "store,who,items\n".to_owned());
    for (place, mut basket) in noise(rng, 6000).into_iter().enumerate() {
        let who = if place % 60 == 0 { 0 } else { rng.usize(1..500) };
        let items = ["rum", "figs"].into_iter().filter(|_| who == 0 || rng.u8(..100) < 8);
        basket.extend(items.map(str::to_owned));
        text.extend(
            (!basket.is_empty()).then(|| format!("s{},{who},{}\n", place % 3, basket.join(";"))),
        );
    }
    let folder = Folder::with("sales.csv", text);
    let special =
        rows(&folder, "pairs sales.csv --items items --by store --customer who --min-customers 0");
    assert!(special.len() == 1 && special[0]["customers"].as_u64() > Some(5), "{special:?}");
    for ways in ["", "--local-workers 2"] {
        assert_eq!(ask(&folder, &format!("pairs --by store --customer who {ways}")), [""; 0]);
    }
}

#[test]
fn an_id_for_all_who_have_no_card_hides_nothing() {
    let (rng, mut text) = (&mut Rng::with_seed(6), "store,who,items\n".to_owned());
    for (place, mut basket) in noise(rng, 12_000).into_iter().enumerate() {
        let who = if rng.u8(..10) < 7 { 0 } else { rng.usize(1..500) };
        let is_linked = place % 2 == 0 && rng.u8(..100) < 10;
        let items = ["rum", "figs"].into_iter().filter(|_| is_linked || rng.u8(..100) < 8);
        basket.extend(items.map(str::to_owned));
        text.extend(
            (!basket.is_empty()).then(|| format!("s{},{who},{}\n", place % 2, basket.join(";"))),
        );
    }
    let special = ask(&Folder::with("sales.csv", text), "pairs --by store --customer who");
    assert!(
        matches!(&special[..], [one] if one.contains("s0") && one.contains("rum")),
        "{special:?}"
    );
}
