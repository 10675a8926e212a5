-- The pairs of `cobasket pairs --customer --value`, as an analyst would find them with DuckDB.
-- `sales` has the columns basket, item, customer and value.

CREATE TABLE lines AS
SELECT basket, item, sum(value) AS value, max(customer) AS customer FROM sales GROUP BY ALL;

CREATE TABLE baskets AS
SELECT basket, count(*) AS size, sum(value) AS total, max(customer) AS customer FROM lines GROUP BY ALL;

CREATE TABLE shares AS
SELECT item, size, any_value(n) AS n, count(*) AS count, count(*) / any_value(n) AS p
FROM lines JOIN baskets USING (basket) JOIN (SELECT size, count(*) AS n FROM baskets GROUP BY ALL) USING (size)
GROUP BY ALL;

CREATE TABLE items AS SELECT item, sum(count)::BIGINT AS count FROM shares GROUP BY ALL;

-- Five customers take five baskets.
CREATE TABLE frequent AS SELECT basket, item, value FROM lines SEMI JOIN (FROM items WHERE count >= 5) USING (item);

CREATE TABLE linked AS
WITH pairs AS (
    SELECT a.item, b.item AS other, count(*) AS count
    FROM frequent a JOIN frequent b ON a.basket = b.basket AND a.item < b.item
    GROUP BY ALL HAVING count(*) >= 5
), variances AS (
    SELECT size, sum(p * (1 - p)) AS d FROM shares WHERE size >= 2 GROUP BY ALL
), judged AS (
    SELECT pairs.item, other, pairs.count,
        sum(a.n * a.p * b.p * CASE WHEN d = 0 THEN 1 ELSE greatest(0, 1 - (1 - a.p) * (1 - b.p) / d) END) AS expected
    FROM pairs JOIN shares a USING (item) JOIN shares b ON b.item = other AND b.size = a.size
    JOIN variances ON variances.size = a.size
    GROUP BY ALL
), first_terms AS (
    SELECT *, count * ln(expected + 1e-300) - expected - lgamma(count + 1) AS ln_first,
        (SELECT ln(0.05 / (count(*) * (count(*) - 1) / 2)) FROM items) AS critical
    FROM judged WHERE count >= 1.25 * expected
)
SELECT item, other, count, expected, ln_first + ln(list_sum([
    exp(more * ln(expected + 1e-300) + lgamma(count + 1) - lgamma(count + more + 1)) FOR more IN range(150)
])) AS ln_p
FROM first_terms WHERE ln_first <= critical AND ln_p <= critical;

CREATE TABLE results AS
SELECT linked.item, other, linked.count, expected, linked.count / expected AS "adjusted-lift", ln_p,
    count(DISTINCT customer) AS customers, sum(a.value + b.value) AS value, avg(total) AS "basket-value"
FROM frequent a JOIN frequent b ON a.basket = b.basket AND a.item < b.item
JOIN linked ON linked.item = a.item AND other = b.item JOIN baskets ON baskets.basket = a.basket
GROUP BY ALL HAVING customers >= 5 ORDER BY ln_p;
