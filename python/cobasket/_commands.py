"""The commands, and baskets that stay loaded."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, Self, Unpack

from . import _native
from ._explorer import Explorer
from ._inputs import paths_or_frame
from ._options import (
    AnswerOptions,
    Column,
    Items,
    LoadOptions,
    MiningOptions,
    Path,
    ReadOptions,
    Share,
    check_keywords,
)
from ._results import Changes, Evaluation, Inspection, Itemsets, Pairs, Rules, Suggestions
from ._run import run, with_inputs


def itemsets(
    data: Any = None,
    *,
    min_support: Share | None = None,
    min_count: int | None = None,
    top: int | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    closed: bool = False,
    maximal: bool = False,
    containing: Items | None = None,
    measures: str | Sequence[str] | None = None,
    sort: str | None = None,
    limit: int | None = None,
    **options: Unpack[MiningOptions],
) -> Itemsets:
    """Finds the sets of items that share many baskets.

    Args:
        data: A path or a list of them; a list of baskets; or a pandas, Polars or Arrow table.
        min_support: Least share of baskets, as 0.01 or "1%". It is 1% unless `min_count` or
            `top` is given.
        min_count: Least number of baskets.
        top: Only so many with the highest support, and any that tie with the last.
        min_length: Fewest items.
        max_length: Most items.
        closed: Only those that lose baskets when any item is added.
        maximal: Only those that are no longer frequent when any item is added.
        containing: Only those that hold one of these items.
        measures: More columns, or "all".
        sort: Best first, by this measure.
        limit: Only so many of the best.
        options: Any other option of `cobasket itemsets --help`, such as `basket=` and `item=`
            for a row for each item sold, `items=` for a column of lists, `where=`, `by=`,
            `catalog=`, `workers=` or `threads=`.

    Raises:
        InputError: The data or the options are wrong.
        RunError: A worker failed, or the answer passed a limit.
    """
    keywords = _keywords(itemsets, MiningOptions, locals())
    return Itemsets(*run(_native.mine, "itemsets", keywords=keywords))


def rules(
    data: Any = None,
    *,
    min_support: Share | None = None,
    min_count: int | None = None,
    min_confidence: Share | None = None,
    min_lift: float | None = None,
    top: int | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    max_antecedent: int | None = None,
    max_consequent: int | None = None,
    closed: bool = False,
    maximal: bool = False,
    non_redundant: bool = False,
    significant: Share | None = None,
    min_interest: float | None = None,
    containing: Items | None = None,
    antecedent: Items | None = None,
    consequent: Items | None = None,
    antecedent_from: Items | None = None,
    consequent_from: Items | None = None,
    across: Column | None = None,
    within: Column | None = None,
    measures: str | Sequence[str] | None = None,
    sort: str | None = None,
    limit: int | None = None,
    **options: Unpack[MiningOptions],
) -> Rules:
    """Finds association rules: baskets with these items also have those.

    It takes all the arguments of `itemsets`, which apply to both sides of a rule together.

    Args:
        min_confidence: Least share of the antecedent's baskets that hold the consequent. It is
            50% unless given.
        min_lift: Least lift.
        max_antecedent: Most items on the left.
        max_consequent: Most items on the right.
        non_redundant: Drop a rule if part of its antecedent gives as much confidence.
        significant: Drop rules that chance explains, with this risk of keeping even one.
        min_interest: For rules about ranges, how far they must beat wider ones.
        antecedent: The left holds one of these items.
        consequent: The right holds one of these items.
        antecedent_from: The left holds nothing but these items.
        consequent_from: The right holds nothing but these items.
        across: The two sides share no entry in this column of the catalog.
        within: All the items share an entry in this column of the catalog.
    """
    keywords = _keywords(rules, MiningOptions, locals())
    return Rules(*run(_native.mine, "rules", keywords=keywords))


def pairs(
    data: Any = None,
    *,
    apart: bool = False,
    all: bool = False,
    min_support: Share | None = None,
    min_count: int | None = None,
    containing: Items | None = None,
    across: Column | None = None,
    within: Column | None = None,
    measures: str | Sequence[str] | None = None,
    sort: str | None = None,
    limit: int | None = None,
    **options: Unpack[MiningOptions],
) -> Pairs:
    """Finds what is bought together more than chance and the sizes of the baskets explain.

    It needs no threshold. With `by`, it gives what is special to each group. The other arguments
    are those of `rules`.

    Args:
        apart: What is bought instead, in place of what is bought together.
        all: Every pair that reaches `min_count`, untested.
    """
    keywords = _keywords(pairs, MiningOptions, locals())
    return Pairs(*run(_native.mine, "pairs", keywords=keywords))


def compare(
    data: Any = None, *, from_: object = None, to: object = None, **options: Any
) -> Changes:
    """Shows how the rules changed from one group of `by` to another, the surest change first.

    Args:
        from_: The group to start from. Without it, all the others.
        to: The group whose changes are wanted. Of just two groups, neither need be named.
        options: Any argument of `rules`. A rule is compared if it passes in either group.
    """
    keywords = _keywords(compare, MiningOptions, locals())
    return Changes(*run(_native.mine, "compare", keywords=keywords))


def inspect(data: Any = None, **options: Unpack[LoadOptions]) -> Inspection:
    """Shows how the data is read, what is in it, and which thresholds suit it."""
    keywords = _keywords(inspect, LoadOptions, locals())
    return Inspection(*run(_native.inspect, keywords=keywords)[0])


def recommend(
    rules: Any,
    data: Any,
    *,
    limit: int | None = None,
    sort: Literal["confidence", "lift", "score"] | None = None,
    fill: bool = False,
    exclude: Items | None = None,
    id: Column | None = None,
    plain_items: bool = False,
    **options: Unpack[ReadOptions],
) -> Suggestions:
    """Suggests items for each basket.

    Args:
        rules: What `cobasket.rules` returned, a table made from that, or a saved file.
        data: The baskets, as for `itemsets`.
        limit: Most items for one basket. It is 3 unless given.
        sort: What makes a rule the best. It is the score if the rules have one, else confidence.
        fill: Make up `limit` with the best sellers that the rules know.
        exclude: Never offer these items.
        id: The column that names each basket. Without one, baskets in memory are numbered from 0.
        plain_items: Take the rules' items as they are, even those that look like levels or cells.
        options: Any other option of `cobasket recommend --help`.
    """
    keywords = _keywords(recommend, ReadOptions, locals())
    return Suggestions(*run(_native.Suggestions, keywords=keywords))


def evaluate(
    data: Any = None,
    *,
    save: Path | None = None,
    limit: int | None = None,
    min_count: int | None = None,
    min_customers: int | None = None,
    **options: Unpack[LoadOptions],
) -> Evaluation:
    """Measures how often suggestions would be right, on baskets that their rules have not seen.

    Args:
        save: Where to save the best rules, mined on all the baskets, for `recommend`.
        limit: Suggestions for each basket. It is 5 unless given.
        min_count: Least number of baskets behind a rule.
        min_customers: With `customer`, least number of customers behind a rule.
        options: How to read the data. With `time`, the latest baskets are held out.
    """
    keywords = _keywords(evaluate, LoadOptions, locals())
    return Evaluation(*run(_native.evaluate, keywords=keywords)[0])


def explore(
    data: Any = None, *, port: int | None = None, **options: Unpack[LoadOptions]
) -> Explorer:
    """Reads baskets once, and serves a page on which to explore them. Keep what it returns.

    Args:
        port: The port on loopback. By default any free one.
        options: How to read the data. `by`, `time` and `catalog` give the page its stores,
            periods and categories.
    """
    keywords = _keywords(explore, LoadOptions, locals())
    return Explorer(*run(_native.Explorer, keywords=keywords))


def report(rules: Any, path: Path, *, title: str | None = None) -> None:
    """Writes some rules as a page or a workbook, as the extension of `path` says.

    Args:
        rules: A pandas, Polars or Arrow table with the columns of `Rules`, or a saved file.
        path: Such as "report.html" or "rules.xlsx".
        title: A heading in place of the usual one.
    """
    given = {"rules": paths_or_frame(rules, "the rules", None), "output": path, "title": title}
    run(_native.report, keywords=given)


def load(data: Any = None, **options: Unpack[LoadOptions]) -> "Dataset":
    """Reads baskets once, here or on workers, so that they can be mined again and again."""
    for keyword in options.keys() & set(keywords_of(rules, AnswerOptions)):
        raise TypeError(f"{keyword} is an option of the dataset's rules() or itemsets()")
    keywords = _keywords(load, LoadOptions, {"data": data, "options": options})
    return Dataset(*run(_native.Dataset, keywords=keywords), options.get("progress"))


class Dataset:
    """Baskets that stay loaded until `close`, the end of a `with` block, or the last reference.

    Attributes:
        baskets: The number of baskets.
        items: The number of distinct items.
        notes: How the data was read.
    """

    __module__ = "cobasket"

    def __init__(self, loaded: _native.Dataset, notes: list[str], progress: bool | None) -> None:
        self._loaded, self._progress = loaded, progress
        self.baskets, self.items, self.notes = loaded.baskets, loaded.items, notes

    def itemsets(self, **options: Any) -> Itemsets:
        """As `cobasket.itemsets`, without the options that `load` takes."""
        found, notes = run(
            self._loaded.mine, "itemsets", keywords=self._keywords(itemsets, options)
        )
        return Itemsets(found, self.notes + notes)

    def rules(self, **options: Any) -> Rules:
        """As `cobasket.rules`, without the options that `load` takes."""
        found, notes = run(self._loaded.mine, "rules", keywords=self._keywords(rules, options))
        return Rules(found, self.notes + notes)

    def pairs(self, **options: Any) -> Pairs:
        """As `cobasket.pairs`, without the options that `load` takes."""
        found, notes = run(self._loaded.mine, "pairs", keywords=self._keywords(pairs, options))
        return Pairs(found, self.notes + notes)

    def compare(self, **options: Any) -> Changes:
        """As `cobasket.compare`, without the options that `load` takes."""
        found, notes = run(self._loaded.mine, "compare", keywords=self._keywords(compare, options))
        return Changes(found, self.notes + notes)

    def close(self) -> None:
        """Frees the baskets and the workers. Results stay as they are."""
        self._loaded.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return "\n".join(self.notes)

    def _keywords(self, command: Callable[..., Any], options: dict[str, Any]) -> dict[str, Any]:
        for keyword in options.keys() & LoadOptions.__annotations__.keys() - {"progress"}:
            raise TypeError(f"{keyword} is an option of load(), as the baskets are read only once")
        known = [*keywords_of(command, AnswerOptions), "progress"]
        check_keywords(command.__name__, options, known)
        return {"progress": self._progress} | options


def keywords_of(command: Callable[..., Any], shared: type) -> list[str]:
    """Those that a command names itself, and those of its `options`, which `shared` lists."""
    inherited = rules.__kwdefaults__ if command is compare else None
    return [*(command.__kwdefaults__ or ()), *(inherited or ()), *shared.__annotations__]


def _keywords(command: Callable[..., Any], shared: type, given: dict[str, Any]) -> dict[str, Any]:
    keywords = dict(given)
    options = keywords.pop("options")
    check_keywords(command.__name__, options, keywords_of(command, shared))
    return with_inputs(command.__name__, keywords | options)
