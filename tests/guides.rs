//! The examples in the guides.
