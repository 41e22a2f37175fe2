//! The system allocator, which counts once a [`Meter`] has started.
#![expect(unsafe_code)]

use super::{Metrics, os};
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

use crossbeam_utils::CachePadded;

static COUNTING: CachePadded<AtomicBool> = CachePadded::new(AtomicBool::new(false));
static CALLS: AtomicIsize = AtomicIsize::new(0);
static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[inline]
fn count(calls: isize, bytes: isize) {
    if COUNTING.load(Relaxed) {
        CALLS.fetch_add(calls, Relaxed);
        LIVE_BYTES.fetch_add(bytes, Relaxed);
    }
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size() as isize);
        // SAFETY: our caller has the same contract as `System`'s.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, ptr: *mut u8, layout: Layout) {
        count(0, -(layout.size() as isize));
        // SAFETY: our caller has the same contract as `System`'s.
        unsafe { System.dealloc(ptr, layout) }
    }

    unsafe fn realloc(&self, ptr: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(1, size as isize - layout.size() as isize);
        // SAFETY: our caller has the same contract as `System`'s.
        unsafe { System.realloc(ptr, layout, size) }
    }
}

/// The bytes allocated and not freed since a [`Meter`] started.
pub fn live_bytes() -> f64 {
    LIVE_BYTES.load(Relaxed) as f64
}

/// Memory growth since its start. Use one per process.
pub struct Meter {
    rss: f64,
}

impl Meter {
    pub fn start() -> Self {
        let rss = os::status_bytes("VmRSS:");
        COUNTING.store(true, Relaxed);
        Self { rss }
    }

    /// Live bytes requested, resident bytes and allocator calls, each divided by `items`.
    pub fn per_item(&self, items: u64) -> Metrics {
        // Read first, since asking for the resident size allocates.
        let (bytes, calls) = (LIVE_BYTES.load(Relaxed), CALLS.load(Relaxed));
        let items = items as f64;
        vec![
            ("bytes", bytes as f64 / items),
            ("rss-bytes", (os::status_bytes("VmRSS:") - self.rss) / items),
            ("allocs", calls as f64 / items),
        ]
    }
}
