//! How this process gets memory, and gives it back.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Huge pages speed up the scattered reads of a large run. A small one gains nothing by them,
/// and would take twice the memory.
pub fn choose_page_size(_input_bytes: Option<u64>) {
    #[cfg(target_os = "linux")]
    if _input_bytes.is_some_and(|bytes| bytes < 2 << 20) {
        // Where this is refused, the run only takes more memory.
        let _ = rustix::thread::disable_transparent_huge_pages(true);
    }
}

/// Returns what this thread has freed to the system. The allocator would
/// otherwise do so only on later use, and an idle worker would keep it all.
#[allow(unsafe_code)]
pub fn release() {
    // SAFETY: it has no precondition, and touches only memory that is free.
    unsafe { libmimalloc_sys::mi_collect(true) }
}
