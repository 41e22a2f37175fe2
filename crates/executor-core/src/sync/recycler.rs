//! Small blocks of memory that are used again instead of being freed.
//!
//! A task is mostly allocated on one thread and freed on another, which is an allocator's slowest
//! case. Here each thread has a free list of blocks for each size. A thread with too many
//! takes a batch to the shared [`Depot`], and one with none fetches a batch. Both are bounded, so
//! all but a little of a burst's memory goes back to the allocator.
#![allow(unsafe_code)]

use super::MODELLED;
use super::depot::Depot;
use crossbeam_utils::CachePadded;
use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::cell::RefCell;
use std::ptr::NonNull;
use std::sync::LazyLock;

/// A model has no statics, and a sanitizer must see each free in order to find a use after it.
const IS_ON: bool = !MODELLED && !cfg!(executor_no_recycling);
const WORD: usize = size_of::<u64>();
/// There is a class for each whole number of words below this.
const CLASSES: usize = 33;
const BATCH: usize = 64;
/// The most blocks in a thread's list.
const MAX_PER_THREAD: usize = 2 * BATCH;
/// The most blocks of one class in the depot: enough for a full queue of the default size.
const MAX_IN_DEPOT: usize = 32 * BATCH;

/// Vacant memory. It belongs to the list that it is in, whose class gives its layout.
struct Block(NonNull<u8>);

// SAFETY: a block holds no value, and nobody else points to it.
unsafe impl Send for Block {}

struct FreeLists([Vec<Block>; CLASSES]);

thread_local! {
    static FREE_LISTS: RefCell<FreeLists> = const { RefCell::new(FreeLists([const { Vec::new() }; CLASSES])) };
}

static DEPOTS: LazyLock<[CachePadded<Depot<Block>>; CLASSES]> =
    LazyLock::new(|| std::array::from_fn(|_| Depot::new(BATCH, MAX_IN_DEPOT).into()));

const fn class_of<T>() -> Option<usize> {
    assert!(size_of::<T>() > 0);
    let class = size_of::<T>().div_ceil(WORD);
    match IS_ON && class < CLASSES && align_of::<T>() <= WORD {
        true => Some(class),
        false => None,
    }
}

fn layout_of(class: usize) -> Layout {
    Layout::from_size_align(class * WORD, WORD).expect("a class is small")
}

/// Uninitialised memory for a `T`, which must not be of size zero.
#[inline]
pub(crate) fn obtain<T>() -> NonNull<T> {
    let Some(class) = (const { class_of::<T>() }) else {
        return allocate(Layout::new::<T>()).cast();
    };
    match FREE_LISTS.try_with(|lists| lists.borrow_mut().0[class].pop()) {
        Ok(Some(Block(block))) => block.cast(),
        _ => fetch_or_allocate(class).cast(),
    }
}

/// Takes memory back, and drops nothing.
///
/// # Safety
///
/// It came from [`obtain`] for the same `T`, and is never used again.
#[inline]
pub(crate) unsafe fn give_back<T>(memory: NonNull<T>) {
    let Some(class) = (const { class_of::<T>() }) else {
        // SAFETY: `obtain` allocated it with this layout.
        return unsafe { dealloc(memory.as_ptr().cast(), Layout::new::<T>()) };
    };
    let keep = |lists: &RefCell<FreeLists>| {
        let list = &mut lists.borrow_mut().0[class];
        if list.len() == MAX_PER_THREAD {
            deposit(class, list);
        }
        list.push(Block(memory.cast()));
    };
    if FREE_LISTS.try_with(keep).is_err() {
        free(class, Block(memory.cast()));
    }
}

#[inline(never)]
fn fetch_or_allocate(class: usize) -> NonNull<u8> {
    let fetch = |lists: &RefCell<FreeLists>| fetch(class, &mut lists.borrow_mut().0[class]);
    if DEPOTS[class].seems_stocked() {
        if let Ok(Some(Block(block))) = FREE_LISTS.try_with(fetch) {
            return block;
        }
    }
    allocate(layout_of(class))
}

/// Fills an empty list from the depot, and takes one block off it.
fn fetch(class: usize, list: &mut Vec<Block>) -> Option<Block> {
    DEPOTS[class].fetch(list);
    // Another core used these last. Touched together, their cache misses overlap.
    for Block(block) in list.iter() {
        for offset in (0..class * WORD).step_by(64).chain([class * WORD - 1]) {
            // SAFETY: the block is ours, and the offset lies within it.
            unsafe { block.add(offset).write_volatile(0) };
        }
    }
    list.pop()
}

/// Takes a batch off a full list.
#[cold]
fn deposit(class: usize, list: &mut Vec<Block>) {
    if !DEPOTS[class].deposit(list) {
        list.drain(..BATCH).for_each(|block| free(class, block));
    }
}

fn allocate(layout: Layout) -> NonNull<u8> {
    // SAFETY: `class_of` has asserted that the size is not zero.
    NonNull::new(unsafe { alloc(layout) }).unwrap_or_else(|| handle_alloc_error(layout))
}

fn free(class: usize, Block(block): Block) {
    // SAFETY: every block of a class was allocated with its layout, and this one is ours.
    unsafe { dealloc(block.as_ptr(), layout_of(class)) }
}

impl Drop for FreeLists {
    fn drop(&mut self) {
        for (class, list) in self.0.iter_mut().enumerate() {
            list.drain(..).for_each(|block| free(class, block));
        }
    }
}

#[cfg(all(test, not(executor_no_recycling)))]
mod tests {
    use super::*;
    use std::collections::HashSet;
    use std::thread;

    /// Obtains that many blocks on one new thread, and gives them back on another.
    fn pass_on<const WORDS: usize>(count: usize) -> HashSet<usize> {
        let obtain =
            move || Vec::from_iter((0..count).map(|_| Block(obtain::<[u64; WORDS]>().cast())));
        let blocks = thread::spawn(obtain).join().unwrap();
        let addresses: HashSet<_> = blocks.iter().map(|block| block.0.addr().get()).collect();
        assert_eq!(addresses.len(), count, "a block was given out twice");
        // SAFETY: each came from `obtain` for this type.
        let give_back = |block: Block| unsafe { give_back::<[u64; WORDS]>(block.0.cast()) };
        let giver = thread::spawn(move || blocks.into_iter().for_each(give_back));
        giver.join().unwrap();
        addresses
    }

    #[test]
    fn blocks_that_one_thread_frees_serve_another() {
        let first = pass_on::<31>(MAX_PER_THREAD + BATCH);
        assert_eq!(DEPOTS[31].count(), BATCH);
        assert!(pass_on::<31>(BATCH).is_subset(&first));
        assert_eq!(DEPOTS[31].count(), 0);
    }

    #[test]
    fn the_depot_keeps_little_of_a_burst() {
        pass_on::<32>(3 * MAX_IN_DEPOT);
        assert_eq!(DEPOTS[32].count(), MAX_IN_DEPOT);
    }

    #[test]
    fn large_and_strictly_aligned_values_go_to_the_allocator() {
        assert_eq!(class_of::<[u8; 9]>(), Some(2));
        assert_eq!(class_of::<[u64; CLASSES]>(), None);
        assert_eq!(class_of::<CachePadded<u8>>(), None);
    }
}
