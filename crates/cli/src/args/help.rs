//! What `-h` and `--help` show.

use clap::{Arg, Command};

/// The options that `-h` shows of the mining commands, in order, each with one line of help.
const COMMON: [(&str, &str); 29] = [
    ("apart", "What is bought instead"),
    ("from", "The group to start from [default: all the others]"),
    ("to", "The group whose changes are wanted"),
    ("min_support", "Least share of baskets [default: 1%]"),
    ("min_count", "Least number of baskets"),
    ("top", "The K commonest results, with no threshold"),
    ("min_confidence", "Least share of a rule's baskets that bear it out"),
    ("min_lift", "Least lift"),
    ("non_redundant", "Drop rules that a simpler rule matches"),
    ("significant", "Drop rules that chance explains, as at 0.05"),
    ("max_length", "Most items in a result"),
    ("closed", "Only closed itemsets"),
    ("containing", "Only results with this item; * is any text"),
    ("basket", "With a row for each item sold: the basket's id"),
    ("item", "With a row for each item sold: the item"),
    ("customer", "Who bought it; a result then needs 5 customers"),
    ("value", "The money on a row, as in 'Quantity*Price'"),
    ("conditions", "Only rows that pass, as in 'Quantity>0'"),
    ("by", "Mine each store, month or other group apart"),
    ("exclude", "Drop this item, but not its baskets"),
    ("catalog", "A product list, for --label and --roll-up"),
    ("label", "Show products by this column"),
    ("roll_up", "Mine this column in place of products"),
    ("across", "Only sides that differ in this catalog column"),
    ("output", "Write .csv, .xlsx, .parquet, .html and others"),
    ("sort", "Best first by this measure"),
    ("limit", "Keep only the N best"),
    ("workers", "Use running workers"),
    ("on_workers", "Each worker reads its own files that match"),
];

/// The whole command line with every command's options, which takes a while. Flattening the options
/// wipes the description of a command, so that is put back.
pub fn whole(plain: Command) -> Command {
    let mut whole = plain.clone();
    whole.build();
    whole.mut_subcommands(|command| {
        match plain.find_subcommand(command.get_name()).and_then(Command::get_about) {
            Some(about) => command.about(about.clone()),
            None => command,
        }
    })
}

pub fn shorten(command: Command) -> Command {
    if !matches!(command.get_name(), "pairs" | "rules" | "itemsets" | "compare") {
        return command;
    }
    let is_pairs = command.get_name() == "pairs";
    let is_shown = |name: &str| !(is_pairs && name == "min_support");
    let shorten = |arg: Arg| match COMMON
        .iter()
        .position(|it| arg.get_id() == it.0 && is_shown(it.0))
    {
        Some(place) => {
            arg.help(COMMON[place].1).display_order(place).hide_env(true).hide_default_value(true)
        }
        None if arg.is_positional() => arg,
        None => arg.hide_short_help(true),
    };
    command.mut_args(shorten).after_help("--help shows all options.")
}
