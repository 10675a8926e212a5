# Rscript measures.R FILE SUPPORT CONFIDENCE MEASURE,... OUTPUT
# Writes arules' measures of each rule of a ragged CSV file.

suppressPackageStartupMessages(library(arules))

arguments <- commandArgs(trailingOnly = TRUE)
rows <- lapply(strsplit(readLines(arguments[1]), ",", fixed = TRUE), trimws)
baskets <- as(rows, "transactions")

# arules finds an improvement only over the rules that it is given, so it gets every one:
# of any confidence, and with an empty antecedent too.
thresholds <- list(
  support = as.numeric(arguments[2]), confidence = 0,
  minlen = 1, maxlen = max(size(baskets)), maxtime = 0
)
every <- apriori(baskets, thresholds, control = list(verbose = FALSE))
wanted <- size(lhs(every)) > 0 & quality(every)$confidence >= as.numeric(arguments[3])
rules <- every[wanted]

measure <- function(name) {
  switch(name,
    improvement = interestMeasure(every, name, baskets)[wanted],
    allConfidence = interestMeasure(generatingItemsets(rules), name, baskets),
    interestMeasure(rules, name, baskets)
  )
}

results <- data.frame(antecedent = labels(lhs(rules)), consequent = labels(rhs(rules)))
for (name in strsplit(arguments[4], ",", fixed = TRUE)[[1]]) {
  results[[name]] <- sprintf("%.17g", measure(name))
}
write.csv(results, arguments[5], row.names = FALSE)
