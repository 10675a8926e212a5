//! The memory budget of this process, and the disk that relieves it.

/// The most memory that this process may use, in bytes.
pub fn limit() -> u64 {
    u64::MAX
}
