//! Known answers on public data. They need `COBASKET_TEST_DATA`.

use std::path::PathBuf;

use cobasket_core::{Input, LoadOptions, Query};

use super::{assert_figures, names, rows, view};
use crate::support::Folder;

fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("COBASKET_TEST_DATA").expect("it names the data"))
        .join("stores")
        .join(name)
}

fn chain(items: &str) -> String {
    let [sales, products] = ["chain-transactions.parquet", "chain-products.parquet"].map(data);
    format!(
        "{} --basket basket_id --item product_id --catalog {} {items}",
        sales.display(),
        products.display()
    )
}

const CATEGORIES: &str = "--roll-up product_category";

#[test]
#[ignore = "needs public data"]
fn groceries() {
    let ask = |command: &str| {
        rows(&Folder::new(), &format!("{command} {}", data("groceries.csv").display()))
    };
    assert_figures(
        &ask("pairs"),
        "flour>sugar",
        &[("count", 49.), ("lift", 8.4631), ("expected", 13.8913)],
        1e-4,
    );
    assert_figures(
        &ask("pairs --apart"),
        "UHT-milk>whole milk",
        &[("count", 39.), ("lift", 0.4639), ("expected", 113.7513)],
        1e-4,
    );
    assert_figures(
        &ask("rules --measures expected"),
        "citrus fruit,root vegetables>other vegetables",
        &[("expected", 72.2611)],
        1e-4,
    );
}

#[test]
#[ignore = "needs public data"]
fn the_chain_s_categories() {
    let sales = chain(CATEGORIES) + " --customer household_id --value sales_value";
    let ask = |command: &str| rows(&Folder::new(), &format!("{command} {sales}"));
    let columns = ["count", "expected", "customers", "value", "extra-value", "basket-value"];
    for (command, name, figures) in [
        ("pairs", "CAT LITTER>CAT FOOD", [742., 75.4191, 272., 8867.12, 7965.84, 76.29]),
        (
            "pairs --apart",
            "DELI MEATS>LUNCHMEAT",
            [1091., 1963.8136, 527., 11502.35, -9202.02, 107.25],
        ),
        (
            "rules --max-length 2 --measures expected",
            "CHEESE>BAKED BREAD/BUNS/ROLLS",
            [13614., 12779.9365, 1861., 95839.48, 5871.62, 83.29],
        ),
        (
            "rules --containing BEEF --measures expected",
            "BEEF,DRY NOODLES/PASTA>PASTA SAUCE",
            [1992., 738.3793, 819., 27230.5, 17136.91, 102.75],
        ),
    ] {
        assert_figures(
            &ask(command),
            name,
            &Vec::from_iter(columns.into_iter().zip(figures)),
            0.005,
        );
    }
    let changes = ask(
        "compare --by transaction_timestamp:quarter --from 2017-Q3 --to 2017-Q4 --max-length 2 --min-confidence 25%",
    );
    let counts = [
        ("from_count", 277.),
        ("from_antecedent_count", 1399.),
        ("to_count", 540.),
        ("to_antecedent_count", 1887.),
    ];
    assert_figures(&changes, "BAKING MIXES>BAKING NEEDS", &counts, 0.);

    let mut options = LoadOptions::default();
    (options.input.basket, options.input.item) =
        (vec!["basket_id".into()], Some("product_id".into()));
    options.catalog.catalog = Some(Input::Path(data("chain-products.parquet")));
    options.catalog.roll_up = Some("product_category".into());
    view::assert_varied(data("chain-transactions.parquet"), &options, Query::rules());
}

#[test]
#[ignore = "needs public data"]
fn the_chain_s_products() {
    let found = names(&rows(&Folder::new(), &format!("pairs {}", chain("--label product_type"))));
    assert!(found.iter().any(|it| it.contains("HOT DOG BUNS") && it.contains("HAMBURGER BUNS")));
}
