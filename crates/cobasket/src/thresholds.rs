//! Picks thresholds for a view, where the default ones give nothing or far too much.

use cobasket_common::{Count, Error, Hint, Message, grouped, message};
use cobasket_coordinator::Dataset;
use cobasket_patterns::{Answer, Fraction, Observer, Query, RuleQuery, View};

/// More results than this take a while, and are mostly long variants of each other.
const FAR_TOO_MUCH: u64 = 1_000_000;

/// Enough of the commonest results for some to be telling.
const TOP: u64 = 5000;

const LOW_CONFIDENCE: Fraction = Fraction::percent(20);

/// Below this many baskets, `--top` finds chance.
const LEAST_COUNT: Count = Count(5);

/// Answers a query. If its view took other thresholds, also says why, and which.
pub fn mine(
    dataset: &mut Dataset,
    query: &Query,
    may_pick: bool,
    observer: Observer<'_>,
) -> Result<(Answer, Option<Message>), Error> {
    let view = query.view.map(|view| View { picks_thresholds: false, ..view });
    let as_typed = Query { view, ..query.clone() };
    if !may_pick || query.pairs.is_some() || !query.view.is_some_and(|view| view.picks_thresholds) {
        return Ok((dataset.mine(&as_typed, observer)?, None));
    }
    // `None` if there are far too many.
    let mut attempt = |query: Query| {
        let answer = dataset.mine(&Query { max_results: FAR_TOO_MUCH, ..query }, observer);
        match answer.and_then(|it| it.rows().check_size().map(|()| it)) {
            Err(Error::TooLarge(_)) => Ok(None),
            outcome => outcome.map(Some),
        }
    };
    let shorter = |most: usize| {
        let is_shorter = (query.min_length..query.max_length).contains(&most);
        is_shorter.then(|| {
            (Query { max_length: most, ..query.clone() }, Hint::option("max-length", most))
        })
    };
    let commonest = |(base, options): (Query, Hint), rules: Option<RuleQuery>| {
        let more = [Hint::option("top", TOP), Hint::option("min-count", LEAST_COUNT.0)];
        let confidence = rules.map(|it| Hint::option("min-confidence", it.min_confidence));
        let query = Query {
            top: Some(TOP),
            min_count: Some(LEAST_COUNT),
            rules: rules.or(base.rules),
            ..base
        };
        (query, more.into_iter().chain(confidence).chain([options]).collect())
    };
    let short = || shorter(3).unwrap_or_else(|| (query.clone(), Hint::default()));
    let (fault, others): (Message, Vec<(Query, Hint)>) = match attempt(query.clone())? {
        Some(answer) if !answer.is_empty() => return Ok((answer, None)),
        Some(_) => {
            let rules =
                query.rules.map(|rules| RuleQuery { min_confidence: LOW_CONFIDENCE, ..rules });
            ("nothing".into(), vec![commonest(short(), rules)])
        }
        None => {
            let others = [shorter(3), shorter(2), Some(commonest(short(), None))];
            (
                format!("over {} results", grouped(FAR_TOO_MUCH)).into(),
                others.into_iter().flatten().collect(),
            )
        }
    };
    for (other, options) in others {
        if let Some(answer) = attempt(other)?.filter(|answer| !answer.is_empty()) {
            let remark = message!(
                "the default thresholds give {}, so this view took {}; a file needs those too",
                fault,
                options
            );
            return Ok((answer, Some(remark)));
        }
    }
    Ok((dataset.mine(&as_typed, observer)?, None))
}
