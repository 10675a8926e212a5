# Rscript kinds.R FILE SUPPORT CONFIDENCE ranges BINS MERGED_PERCENT OUTPUT
# Rscript kinds.R FILE SUPPORT CONFIDENCE levels CATALOG matrix|own OUTPUT
#
# Baskets are built as sparse matrices and rules are written by column, since
# as(data.frame, "transactions") and labels() would take much of the time.

suppressPackageStartupMessages({
  library(arules)
  library(data.table)
})
setDTthreads(0)

arguments <- commandArgs(trailingOnly = TRUE)

as_baskets <- function(items_by_baskets, items) {
  new("transactions", data = items_by_baskets, itemInfo = items)
}

# The rows of each value. "?" is missing.
word_items <- function(name, cells) {
  values <- setdiff(unique(cells), "?")
  codes <- structure(chmatch(cells, values), levels = paste0(name, "=", values), class = "factor")
  split(seq_along(cells), codes)
}

# The places among the distinct values at which equal-depth intervals start.
interval_starts <- function(counts, bins) {
  if (length(counts) <= bins) {
    return(seq_along(counts))
  }
  through <- cumsum(as.numeric(counts))
  ideal <- sum(as.numeric(counts)) * seq_len(bins - 1) / bins
  ties <- findInterval(ideal, through, left.open = TRUE) + 1
  starts <- ties + (ideal >= through[ties] - counts[ties] / 2)
  unique(c(1, starts[starts <= length(counts)]))
}

# The rows of each interval, and of each run of intervals that may merge.
range_items <- function(name, cells, bins, merged_percent) {
  tally <- data.table(value = cells)[, .N, keyby = value]
  starts <- interval_starts(tally$N, bins)
  least <- tally$value[starts]
  most <- tally$value[c(starts[-1] - 1, nrow(tally))]
  interval <- findInterval(cells, least)
  counts <- tabulate(interval)
  items <- list()
  for (first in seq_along(starts)) {
    for (last in first:length(starts)) {
      if (last > first && 100 * sum(counts[first:last]) > merged_percent * length(cells)) break
      ends <- unique(c(least[first], most[last]))
      label <- if (length(ends) == 1) "%s=%s" else "%s=[%s]"
      label <- sprintf(label, name, paste(sprintf("%d", ends), collapse = ","))
      items[[label]] <- which(between(interval, first, last))
    }
  }
  items
}

read_table <- function(file, bins, merged_percent) {
  table <- fread(file)
  columns <- lapply(names(table), function(name) {
    cells <- table[[name]]
    if (is.numeric(cells)) range_items(name, cells, bins, merged_percent) else word_items(name, cells)
  })
  rows <- unlist(columns, recursive = FALSE)
  held <- new("ngCMatrix",
    i = unlist(rows, use.names = FALSE) - 1L, p = c(0L, cumsum(unname(lengths(rows)))),
    Dim = c(nrow(table), length(rows))
  )
  column <- rep(seq_along(columns), lengths(columns))
  as_baskets(Matrix::t(held), data.frame(labels = names(rows), column = column))
}

read_sales <- function(file, catalog_file) {
  sales <- fread(file)
  catalog <- fread(catalog_file)
  held <- Matrix::sparseMatrix(
    i = chmatch(sales$item, catalog$item), j = sales$basket,
    dims = c(nrow(catalog), max(sales$basket))
  )
  items <- data.frame(labels = catalog$item, category = paste0("category=", catalog$category))
  addAggregate(as_baskets(held, items), by = "category", postfix = "")
}

mine <- function(baskets) {
  # By default apriori stops at 10 items, or after 5 seconds.
  thresholds <- list(
    support = as.numeric(arguments[2]), confidence = as.numeric(arguments[3]),
    minlen = 2, maxlen = max(size(baskets)), maxtime = 0
  )
  apriori(baskets, thresholds, control = list(verbose = FALSE))
}

# apriori cannot be told which items may not meet, so such rules are dropped afterwards.
without_overlaps <- function(rules, column) {
  columns <- Matrix::sparseMatrix(i = column, j = seq_along(column)) %&% items(rules)@data
  rules[diff(columns@p) == size(rules)]
}

# What filterAggregate does, without its pass over the rules for each product.
without_ancestors <- function(rules) {
  held <- items(rules)@data
  parent <- itemInfo(rules)$aggregateID
  products <- which(parent > 0)
  parents <- Matrix::sparseMatrix(i = parent[products], j = products, dims = rep(nrow(held), 2))
  rules[Matrix::colSums((parents %&% held) & held) == 0]
}

write_rules <- function(rules, file) {
  left <- lhs(rules)@data
  sizes <- diff(left@p)
  words <- c(paste0(itemLabels(rules), " "), "")
  word_at <- function(place) {
    words[fifelse(sizes >= place, left@i[head(left@p, -1) + place] + 1L, length(words))]
  }
  parts <- c(
    lapply(seq_len(max(sizes)), word_at),
    list(paste0("=> ", words, "(")[rhs(rules)@data@i + 1L], quality(rules)$count, rep(")", length(rules)))
  )
  fwrite(parts, file, sep = "", quote = FALSE, col.names = FALSE)
}

if (arguments[4] == "levels") {
  rules <- mine(read_sales(arguments[1], arguments[5]))
  rules <- if (arguments[6] == "own") filterAggregate(rules) else without_ancestors(rules)
} else {
  merged_percent <- as.numeric(arguments[6])
  baskets <- read_table(arguments[1], as.numeric(arguments[5]), merged_percent)
  rules <- mine(baskets)
  if (merged_percent > 0) rules <- without_overlaps(rules, itemInfo(baskets)$column)
}
write_rules(rules, tail(arguments, 1))
cat(sprintf("\nresults: %d\n", length(rules)))
