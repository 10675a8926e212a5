//! Synthetic baskets from a seed.
