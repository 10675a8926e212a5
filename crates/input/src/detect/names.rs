//! What the name of a column says about it. It orders advice, and is one sign of a header or an id.

/// Words that name a basket key. This list and those below have their likeliest words first.
pub(crate) const KEYS: &str = "basket invoice receipt transaction order ticket bill tid trans txn cart \
    session sale bon beleg rechnung factura pedido commande transaksi faktur 订单 单号";
pub(crate) const ITEMS: &str = "description product item article goods sku stock name products items \
    artikel produkt producto produto produit produk barang menu 商品";
pub(crate) const CUSTOMERS: &str =
    "customer member user client household shopper person kunde cliente";
pub(crate) const STORES: &str =
    "store shop branch outlet location till register terminal filiale tienda";
pub(crate) const QUANTITIES: &str =
    "quantity qty units menge anzahl cantidad quantité quantidade jumlah 数量";
/// Words for the money on a row, and for the price of one unit.
pub(crate) const VALUES: &str = "salesvalue salesamount linetotal lineamount totalprice revenue sales amount \
    value spend total umsatz betrag importe montant valor 金额";
/// Parts of the names of money that is not what a row took.
pub(crate) const OTHER_MONEY: &str = "tax vat disc coupon cost ship fee refund mwst rabatt";
pub(crate) const PRICES: &str = "unitprice price einzelpreis preis precio prix preço harga 单价";

/// Words that may be joined to those above, as in `InvoiceNo` and `ID_Transaksi`.
const FILLERS: &str = "id number num no nr code key name title nama kode sold 号";

/// Ranks a name by the first of `words` that it equals, or else ends with. Lower is likelier.
pub(crate) fn rank(name: &str, words: &str) -> Option<usize> {
    let whole: String = name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let without = |filler: &str| whole.strip_suffix(filler).or(whole.strip_prefix(filler));
    let stems = || FILLERS.split(' ').filter_map(without).chain([&*whole]);
    let ends = |stem: &str, word: &str| {
        word.len() > 3 && !matches!(word, "name" | "sale") && stem.ends_with(word)
    };
    let place = |test: &dyn Fn(&str, &str) -> bool| {
        words.split(' ').position(|word| stems().any(|it| test(it, word)))
    };
    place(&|stem, word| stem == word).map(|it| 2 * it).or_else(|| place(&ends).map(|it| 2 * it + 1))
}

pub(crate) fn is(name: &str, words: &str) -> bool {
    rank(name, words).is_some()
}

/// The column whose name ranks best among `words`.
pub(crate) fn best(names: &[String], words: &str) -> Option<usize> {
    (0..names.len())
        .filter_map(|column| Some((rank(&names[column], words)?, column)))
        .min()
        .map(|it| it.1)
}

pub(crate) fn is_id(name: &str) -> bool {
    name.ends_with("ID")
        || name.split(|c: char| !c.is_alphabetic()).any(|it| it.eq_ignore_ascii_case("id"))
        || is(name, KEYS)
}
