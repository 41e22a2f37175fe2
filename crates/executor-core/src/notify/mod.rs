//! Lists of wakers, and the latch that is built on them. Nothing here blocks.

pub(crate) mod latch;
pub(crate) mod subscribers;
pub(crate) mod wait_list;
