//! How this process gets memory, and gives it back.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use cobasket_memory::{Shortage, Watch, report_overdraft};
use mimalloc::MiMalloc;

/// The least limit under which freed memory is kept for a while, and huge pages are used.
const LEAST_ROOMY_LIMIT: u64 = 1 << 30;

static LEAST_INPUT_FOR_HUGE_PAGES: AtomicU64 = AtomicU64::new(16 << 20);

/// mimalloc's `mi_option_purge_delay`, which its bindings do not name.
const PURGE_DELAY: libmimalloc_sys::mi_option_t = 15;

static HAD_HUGE_PAGES: OnceLock<bool> = OnceLock::new();
static ARE_FOR_WORKERS: AtomicBool = AtomicBool::new(false);

static WATCH: OnceLock<Watch> = OnceLock::new();

/// The out-of-memory message, made beforehand. It has its own handle on standard error,
/// as the thread that runs out may hold the lock on the usual one.
static FAREWELL: Mutex<Option<(File, String)>> = Mutex::new(None);

thread_local! {
    /// The bytes that this thread may allocate before it next consults the watch.
    static CREDIT: Cell<usize> = const { Cell::new(0) };
}

/// Holds this process to its limit, and makes this thread the first of its pool.
pub fn take_over_process(threads: usize) -> Result<(), cobasket_core::Error> {
    enforce();
    cobasket_core::adopt_this_thread(threads)
}

/// Holds this process to its limit from now on. Not for a process that is another program's.
pub fn enforce() {
    if is_roomy() {
        // Keeps freed memory for a second, so that the next step need not fault it in again.
        // SAFETY: any delay is valid, and no other thread sets an option.
        unsafe { libmimalloc_sys::mi_option_set(PURGE_DELAY, 1000) }
    }
    if let Some(watch) = Watch::new() {
        let message = crate::logging::spell(format_args!("error: {}", Shortage::of_all_memory()));
        *FAREWELL.lock().expect("nothing panics with it") = own_stderr().zip(Some(message));
        WATCH.get_or_init(|| watch);
    }
}

fn own_stderr() -> Option<File> {
    cfg_select! {
        unix => Some(std::os::fd::AsFd::as_fd(&std::io::stderr()).try_clone_to_owned().ok()?.into()),
        _ => None,
    }
}

/// Turns huge pages off until `choose_page_size`. On a small input they take more
/// memory than they save time, and in a virtual machine a fresh one can take milliseconds.
pub fn start_with_small_pages() {
    HAD_HUGE_PAGES.get_or_init(|| allow_huge_pages(false));
}

/// Huge pages speed up the scattered reads of a large run. Another program's process is left alone.
pub fn choose_page_size(input_bytes: Option<u64>) {
    let is_large =
        input_bytes.is_none_or(|bytes| bytes >= LEAST_INPUT_FOR_HUGE_PAGES.load(Relaxed));
    if HAD_HUGE_PAGES.get() == Some(&true) && is_large && is_roomy() {
        allow_huge_pages(true);
    }
}

/// For a run that will take several times the usual memory for its input.
pub fn use_huge_pages_sooner() {
    LEAST_INPUT_FOR_HUGE_PAGES.store(4 << 20, Relaxed);
}

/// For a run with workers. Its many threads each touch little memory, and clearing a huge page for
/// each would be a third of their work. Local workers get them only if each has a large share.
pub fn leave_huge_pages_to_workers(local_workers: usize) {
    let least = LEAST_INPUT_FOR_HUGE_PAGES.load(Relaxed) * 2 * local_workers as u64;
    LEAST_INPUT_FOR_HUGE_PAGES.store(least, Relaxed);
    ARE_FOR_WORKERS.store(true, Relaxed);
}

/// Any local workers have been started by now, and have inherited the page size.
pub fn note_reading() {
    if ARE_FOR_WORKERS.swap(false, Relaxed) {
        allow_huge_pages(false);
    }
}

fn is_roomy() -> bool {
    cobasket_memory::limit() >= LEAST_ROOMY_LIMIT
}

/// Returns whether they were allowed. Child processes inherit the choice.
#[cfg(target_os = "linux")]
fn allow_huge_pages(allow: bool) -> bool {
    let before = rustix::thread::transparent_huge_pages_are_disabled() == Ok(false);
    // Where this is refused, the run only takes more memory or time.
    let _ = rustix::thread::disable_transparent_huge_pages(!allow);
    before
}

#[cfg(not(target_os = "linux"))]
fn allow_huge_pages(_: bool) -> bool {
    false
}

/// Returns what this thread has freed to the system. The allocator would
/// otherwise do so only on later use, and an idle worker would keep it all.
pub fn release() {
    // SAFETY: it has no precondition, and touches only memory that is free.
    unsafe { libmimalloc_sys::mi_collect(true) }
}

/// mimalloc. Under the command line, a run fails rather than pass the memory limit: a worker gives
/// one up, and any other command exits.
pub struct Allocator;

#[inline(always)]
fn spend(bytes: usize) {
    match CREDIT.get().checked_sub(bytes) {
        Some(left) => CREDIT.set(left),
        None => consult_watch(bytes),
    }
}

#[cold]
fn consult_watch(bytes: usize) {
    let Some(watch) = WATCH.get() else { return };
    if !watch.has_room(bytes, release) && !report_overdraft() {
        // Exiting may allocate.
        CREDIT.set(usize::MAX);
        // The lock is never released, so that only one thread speaks.
        let farewell = FAREWELL.lock().expect("nothing panics with it");
        if let Some((stderr, message)) = &*farewell {
            let _ = (&*stderr).write_all(message.as_bytes());
        }
        std::process::exit(1);
    }
    CREDIT.set(watch.interval());
}

// SAFETY: each call goes to mimalloc as it came, and `spend` neither allocates nor unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        spend(layout.size());
        // SAFETY: the caller's promises are those that mimalloc needs.
        unsafe { MiMalloc.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        spend(layout.size());
        // SAFETY: as above.
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        spend(size);
        // SAFETY: as above.
        unsafe { MiMalloc.realloc(pointer, layout, size) }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { MiMalloc.dealloc(pointer, layout) }
    }
}
