# Rscript arules.R FILE SUPPORT CONFIDENCE|none OUTPUT

suppressPackageStartupMessages(library(arules))

arguments <- commandArgs(trailingOnly = TRUE)
baskets <- as(strsplit(readLines(arguments[1]), " ", fixed = TRUE), "transactions")
# By default arules stops at 10 items, and apriori after 5 seconds too.
thresholds <- list(support = as.numeric(arguments[2]), maxlen = max(size(baskets)))
quiet <- list(verbose = FALSE)
spaced <- function(sets) labels(sets, itemSep = " ", setStart = "", setEnd = "")

if (arguments[3] == "none") {
  results <- eclat(baskets, thresholds, quiet)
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
