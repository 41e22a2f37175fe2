//! Programs that must not compile: each queue is invariant, or a short borrow could get into a
//! queue of long ones. Every case has a twin that compiles, so it fails for the right reason.

macro_rules! invariant {
    ($($queue:ident),*) => {$(
        #[doc = concat!(
            "```\n", invariant!(@convert $queue, "'a", "'a"), "\n```\n",
            "```compile_fail\n", invariant!(@convert $queue, "'static", "'a"), "\n```\n",
            "```compile_fail\n", invariant!(@convert $queue, "'a", "'static"), "\n```\n",
        )]
        struct $queue;
    )*};
    (@convert $queue:ident, $from:literal, $to:literal) => {
        concat!(
            "use executor_pool::queue::", stringify!($queue), " as Queue;",
            "fn convert<'a>(queue: Queue<&", $from, " str>) -> Queue<&", $to, " str> { queue }",
        )
    };
}

invariant!(
    ArrayBlockingQueue,
    LinkedBlockingQueue,
    LinkedBlockingDeque,
    SynchronousQueue,
    PriorityBlockingQueue,
    DelayQueue
);
