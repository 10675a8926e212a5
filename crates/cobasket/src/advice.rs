//! What to try when an answer is empty, or leaves groups out.

use cobasket_common::{Message, counted, message, printable};
use cobasket_coordinator::ADVICE_RULES;
use cobasket_output::uninteresting_rules;
use cobasket_patterns::{Answer, Fraction, LEAST_GROUP_COUNT, PairQuery, Query};

const SMALL_GROUPS_LISTED: usize = 10;

/// The thresholds that would find something.
pub fn nothing_found(answer: &Answer) -> Message {
    if answer.baskets.0 == 0 {
        return "the input has no baskets".into();
    }
    if let Some(pairs) = answer.query.pairs.filter(|_| answer.too_personal == 0) {
        return no_pair(answer, pairs);
    }
    if answer.query.compare.is_some() {
        let is_tested = answer.query.rules.is_some_and(|it| it.significant.is_some());
        let cause = match is_tested {
            true => "no rule both passes the other options and changed more than chance explains",
            false => "no rule passes every option in either group",
        };
        let hints = [
            is_tested.then_some("no `--significant`, to see the surest changes"),
            Some("a lower `--min-count` or `--min-confidence`, or fewer filters"),
            any_customers(&answer.query),
        ];
        return hints.into_iter().flatten().fold(cause.into(), Message::hint);
    }
    let by_count = answer.fruitful_count.map(|count| {
        let unit = answer.query.unit();
        let support = Fraction::just_under(count, unit.times(answer.baskets));
        match unit.split(count) {
            (0, _) => message!("`--min-support {}`", support),
            (baskets, _) => message!("`--min-count {}` or `--min-support {}`", baskets, support),
        }
    });
    let by_confidence = best_confidence(answer).map(|it| message!("`--min-confidence {}`", it));
    let by_interest = uninteresting_rules(answer, 0).is_ok_and(|rules| rules > 0);
    let by_interest = by_interest.then(|| "`--min-interest 0`".into());
    let by_customers = (answer.too_personal > 0).then(|| "`--min-customers 0`".into());
    let hints: Vec<Message> =
        [by_confidence, by_count, by_interest, by_customers].into_iter().flatten().collect();
    match hints.is_empty() {
        true => "nothing passes every option\n  try: fewer filters, or lower thresholds; `cobasket inspect` shows what suits the data".into(),
        false => hints.into_iter().fold("nothing reaches the thresholds; each of these would find something".into(), Message::hint),
    }
}

fn no_pair(answer: &Answer, pairs: PairQuery) -> Message {
    let (query, by_customers) = (&answer.query, any_customers(&answer.query));
    let is_filtered = query.min_count.is_some()
        || query.min_support.is_some()
        || query.filters_by_entries()
        || !query.bounds.is_empty()
        || !query.constraints.is_empty();
    let cause = match (is_filtered || by_customers.is_some(), answer.is_grouped(), pairs.apart) {
        _ if pairs.all => "no pair passes every option",
        (true, ..) => "no pair passes both the test and every option",
        (_, true, _) => "no pair sets a group apart from the others more than chance would",
        (.., true) => "no pair meets less often than chance and the sizes of the baskets explain",
        _ => "no pair is linked more than chance and the sizes of the baskets explain",
    };
    let more_baskets = match answer.is_grouped() {
        true => "no `--by`, or larger groups",
        false => "broader categories, by `--roll-up COL`, as those have more baskets each",
    };
    let hints = [
        is_filtered.then_some("fewer filters"),
        by_customers,
        (!pairs.all).then_some(more_baskets),
        (!pairs.all && !pairs.apart).then_some("`--all`, to see the pairs untested"),
    ];
    hints.into_iter().flatten().fold(cause.into(), Message::hint)
}

fn any_customers(query: &Query) -> Option<&'static str> {
    query.least_customers().filter(|&least| least > 0).map(|_| "`--min-customers 0`")
}

/// The highest confidence of any rule that the other options allow.
fn best_confidence(answer: &Answer) -> Option<Fraction> {
    let best = match answer.listed {
        Some(_) => answer.most_confident?,
        None => answer.most_confident_rules(1, ADVICE_RULES)?.first()?.figures.counts,
    };
    Some(Fraction::just_under(best.both, best.antecedent))
}

/// Says what the run left out although no option asked for that.
pub fn left_out(answer: &Answer) -> impl Iterator<Item = Message> + use<> {
    let least = answer.query.least_customers().filter(|_| answer.too_personal > 0);
    let personal = least.map(|least| {
        let results = counted(answer.too_personal, answer.query.noun());
        message!(
            "left out {} with fewer than {}; `--min-customers` sets that",
            results,
            counted(least, "customer")
        )
    });
    about_small_groups(answer).into_iter().chain(personal)
}

/// Lists the groups that were not mined, if there are any.
fn about_small_groups(answer: &Answer) -> Option<Message> {
    let small = &answer.small_groups;
    let listed = small.iter().take(SMALL_GROUPS_LISTED).map(|group| {
        format!("{} ({})", printable(&group.name), counted(group.baskets.0, "basket"))
    });
    let more = (small.len() > SMALL_GROUPS_LISTED).then(|| {
        format!("and {} more, which the summary lists", small.len() - SMALL_GROUPS_LISTED)
    });
    (!small.is_empty()).then(|| {
        let (groups, listed) = (counted(small.len() as u64, "group"), listed.chain(more).collect::<Vec<_>>());
        let (least, more) = (LEAST_GROUP_COUNT.0, if answer.query.min_count.is_some() { "" } else { " as well" });
        message!("did not mine {}, where the minimum count would be under {}: {}\n  try: `--min-count {}`{}, to mine them", groups, least, listed.join(", "), least, more)
    })
}
