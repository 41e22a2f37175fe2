//! The limits on running one task inside another.
//!
//! A joiner helps, a full pool has its worker run the task, a callback submits to a direct
//! executor. The user has not recursed in any of these, so the stack must not overflow:
//!
//! 1. Whoever can queue the task instead asks [`is_at_limit`] first.
//! 2. Every task starts through [`run`]. Once nesting has used an eighth of the thread's stack, or
//!    64 KiB, that moves to a fresh stack with at least as much room as the thread's own. Bytes
//!    are measured, not calls, so this holds for small stacks and large frames too.
//!
//! If no stack can be had, for lack of memory or on a rare target, the task runs where it is.

use super::stack;
use crate::context;
use crate::sync::MODELLED;

/// How many tasks may be running inside each other before a submitter should queue the next.
pub const MAX_DEPTH: u32 = 32;

/// The most that nesting may use of a thread's own stack.
const MAX_ALLOWANCE: usize = 64 << 10;
/// What it may use of a thread's stack whose size is not known.
const CAUTIOUS_ALLOWANCE: usize = 16 << 10;
/// What it may use of a fresh stack, which is larger by this much.
const FRESH_ALLOWANCE: usize = 1 << 20;
/// The bounds on the room that a fresh stack leaves to a task. A main thread's stack may be
/// unlimited. Pages that are not touched cost nothing.
const MIN_ROOM: usize = 2 << 20;
const MAX_ROOM: usize = 1 << 30;
/// The room on a fresh stack when the size of the thread's is not known.
const DEFAULT_ROOM: usize = 16 << 20;

/// Whether [`MAX_DEPTH`] tasks are running inside each other on this thread.
#[inline]
pub fn is_at_limit() -> bool {
    context::get(|it| &it.depth) >= MAX_DEPTH
}

/// Runs `body` as one more level of nesting, on a fresh stack if this one has been used enough.
#[inline(always)]
pub fn run<R>(body: impl FnOnce() -> R) -> R {
    let depth = context::get(|it| &it.depth);
    let _level = context::replace(|it| &it.depth, depth.wrapping_add(1));
    if depth == 0 {
        context::set(|it| &it.stack_start, stack::pointer());
    } else if is_past_allowance() {
        return run_past_allowance(body);
    }
    body()
}

#[cold]
#[inline(never)]
fn run_past_allowance<R>(body: impl FnOnce() -> R) -> R {
    if context::get(|it| &it.stack_allowance) == 0 {
        let eighth = stack::thread_stack_size().map(|size| (size / 8).clamp(1, MAX_ALLOWANCE));
        let allowance = eighth.unwrap_or(CAUTIOUS_ALLOWANCE);
        context::set(|it| &it.stack_allowance, allowance);
    }
    let (mut body, mut result) = (Some(body), None);
    let mut call = || result = body.take().map(|body| body());
    if !is_past_allowance() || !try_on_fresh_stack(&mut call) {
        call();
    }
    result.expect("the body has been called")
}

fn try_on_fresh_stack(body: &mut dyn FnMut()) -> bool {
    let size = || {
        let room = stack::thread_stack_size().unwrap_or(DEFAULT_ROOM);
        room.clamp(MIN_ROOM, MAX_ROOM) + FRESH_ALLOWANCE
    };
    let moved = stack::on_fresh_stack(size, || {
        let _start = context::replace(|it| &it.stack_start, stack::pointer());
        let _allowance = context::replace(|it| &it.stack_allowance, FRESH_ALLOWANCE);
        body();
    });
    moved.is_ok()
}

/// The model checkers switch stacks themselves, and Miri cannot.
#[inline(always)]
fn is_past_allowance() -> bool {
    let used = context::get(|it| &it.stack_start).saturating_sub(stack::pointer());
    !MODELLED && !cfg!(miri) && used > context::get(|it| &it.stack_allowance)
}
