//! Drives the built binary from end to end. One executable, so that it links once.

mod cluster;
mod filters;
mod generate;
mod known_answers;
mod options;
mod output;
mod properties;
mod recommend;
mod report;
mod stores;
mod support;
