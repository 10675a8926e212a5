//! Files to baskets.
