# Rscript arules.R FILE SUPPORT frequent|closed|maximal|CONFIDENCE OUTPUT

suppressPackageStartupMessages(library(arules))

arguments <- commandArgs(trailingOnly = TRUE)
baskets <- as(strsplit(readLines(arguments[1]), " ", fixed = TRUE), "transactions")
# By default arules stops at 10 items, and apriori after 5 seconds too.
thresholds <- list(support = as.numeric(arguments[2]), maxlen = max(size(baskets)))
quiet <- list(verbose = FALSE)
spaced <- function(sets) labels(sets, itemSep = " ", setStart = "", setEnd = "")
targets <- c(
  frequent = "frequent itemsets",
  closed = "closed frequent itemsets",
  maximal = "maximally frequent itemsets"
)

if (arguments[3] %in% names(targets)) {
  results <- eclat(baskets, c(thresholds, target = targets[[arguments[3]]]), quiet)
  text <- spaced(items(results))
} else {
  rule_thresholds <- list(confidence = as.numeric(arguments[3]), minlen = 2, maxtime = 0)
  results <- apriori(baskets, c(thresholds, rule_thresholds), control = quiet)
  text <- paste(spaced(lhs(results)), "=>", spaced(rhs(results)))
}

output <- file(arguments[4], "w", raw = TRUE)
writeLines(sprintf("%s (%d)", text, as.integer(quality(results)$count)), output)
close(output)
cat(sprintf("\nresults: %d\n", length(results)))
