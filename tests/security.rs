//! Credentials, and who is refused.
