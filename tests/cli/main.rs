//! Drives the built binary from end to end. One executable, so that it links once.

mod checkpoint;
mod cluster;
mod filters;
mod findings;
mod generate;
mod guides;
mod harm;
mod kinds;
mod known_answers;
mod library;
mod liveness;
mod memory;
mod operating;
mod options;
mod output;
mod properties;
mod reading;
mod recommend;
mod recovery;
mod report;
mod scale;
mod security;
mod signals;
mod size;
mod stores;
mod support;
