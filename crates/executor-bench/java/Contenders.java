package bench;

import static bench.Harness.*;
import static bench.Kernels.*;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The JDK's contenders, under the same workload names as the Rust ones. */
final class Contenders {
    enum Role { PEER, FLOOR }

    record Case(String workload, String contender, Role role, Callable<List<Metric>> sample) {}

    interface Body<P> { List<Metric> run(P pool) throws Exception; }

    private static final int BOUND = 1024;

    private final List<Case> cases = new ArrayList<>();

    static List<Case> all() {
        var contenders = new Contenders();
        contenders.addPools();
        contenders.addVariants();
        contenders.addTimers();
        contenders.addForkJoin();
        contenders.addWide();
        contenders.addStages();
        contenders.addVirtualThreads();
        return contenders.cases;
    }

    private void addPools() {
        pool("jdk-tpe-linked", n -> threadPool(n, new LinkedBlockingQueue<>()));
        pool("jdk-tpe-array", n -> threadPool(n, new ArrayBlockingQueue<>(1 << 20)));
        pool("jdk-fjp", ForkJoinPool::new);
        latency("jdk-tpe-transfer", () -> threadPool(WORKERS, new LinkedTransferQueue<>()));
        bounded("jdk-tpe-linked", () -> threadPool(WORKERS, new LinkedBlockingQueue<>(BOUND)));
        bounded("jdk-tpe-array", () -> threadPool(WORKERS, new ArrayBlockingQueue<>(BOUND)));
    }

    private void addVariants() {
        for (String load : List.of("0.5", "1", "2", "10")) {
            peer("overload-" + load + "x", "jdk-tpe-array",
                    using(() -> Overload.pool(BOUND), p -> Overload.run(p, Double.parseDouble(load))));
        }
        peer("refusal-1w", "jdk-tpe-array", () -> Refusal.perRefusal(1));
        peer("refusal-512w", "jdk-tpe-array", () -> Refusal.perRefusal(512));
        peer("execute-hooks", "jdk-tpe-linked", using(HookedPool::new, p -> Execute.throughput(p, 1, MILLION, false)));
        peer("execute-priority", "jdk-tpe-priority", using(() -> threadPool(WORKERS, new PriorityBlockingQueue<>()),
                p -> Execute.stream(p, MILLION / 4, Execute.Ranked::new)));
        peer("hand-off-stream", "jdk-cached", using(Contenders::cachedPool, p -> Execute.throughput(p, 1, MILLION / 20, false)));
        peer("hand-off-trip", "jdk-cached", using(Contenders::cachedPool, p -> Submit.roundTrips(p, 10_000, 0)));
    }

    private void addTimers() {
        timers("jdk-stpe-remove", () -> scheduledPool(true));
        timers("jdk-fjp", () -> new ForkJoinPool(WORKERS));
        // The JDK's default leaves a cancelled timer queued, so it does only part of the job.
        floor("timer-cancel-all", "jdk-stpe-lazy", using(() -> scheduledPool(false), Timers::cancelAll));
        floor("timer-cancel-now", "jdk-stpe-lazy", using(() -> scheduledPool(false), Timers::cancelNow));
    }

    private void addForkJoin() {
        kernel("fj-fib", "ns/join", 3_524_577, () -> fib(32), () -> new Fib(32));
        kernel("fj-handles", "ns/fork", 514_228, () -> fib(28), () -> new Fib(28));
        kernel("fj-tree-16m", "ms", 1e6, () -> sum(BigTree.ROOT), () -> new Sum(BigTree.ROOT));
        kernel("fj-tree-1k", "us", 1e3, () -> sum(SMALL_TREE), () -> new Sum(SMALL_TREE));
        kernel("fj-queens", "ms", 1e6, () -> queens(0, 0, 0, 0xfff), () -> new Queens(0, 0, 0, 0xfff));
        kernel("fj-unbalanced", "ms", 1e6, () -> skewed(1, 2 * MILLION), () -> new Skewed(1, 2 * MILLION));
        floor("fj-quicksort", "jdk-sequential", () -> ForkJoin.sorting(a -> quicksort(a, 0, a.length)));
        peer("fj-quicksort", "jdk-fjp", using(() -> new ForkJoinPool(WORKERS),
                pool -> ForkJoin.sorting(a -> pool.invoke(new Sort(a, 0, a.length)))));
    }

    private void addWide() {
        Supplier<ForkJoinPool> make = () -> new ForkJoinPool(Wide.WORKERS);
        peer("wide-join-even", "jdk-fjp", using(make, p -> Wide.time(p, Wide.JOIN, Wide.EVEN)));
        peer("wide-join-skewed", "jdk-fjp", using(make, p -> Wide.time(p, Wide.JOIN, Wide.SKEWED)));
        peer("wide-for-each-even", "jdk-fjp", using(make, p -> Wide.time(p, Wide.FOR_EACH, Wide.EVEN)));
        peer("wide-for-each-skewed", "jdk-fjp", using(make, p -> Wide.time(p, Wide.FOR_EACH, Wide.SKEWED)));
    }

    private void addStages() {
        peer("stage-chain", "jdk-then-apply", () -> Stages.chain(null));
        stages("jdk-tpe-linked", () -> threadPool(WORKERS, new LinkedBlockingQueue<>()));
        stages("jdk-fjp", () -> new ForkJoinPool(WORKERS));
    }

    private void addVirtualThreads() {
        peer("light-10k", "jdk-virtual", () -> Light.sleepers(10_000, 100));
        peer("light-100k", "jdk-virtual", () -> Light.sleepers(100_000, 100));
        peer("light-1m", "jdk-virtual", () -> Light.sleepers(MILLION, 100));
        peer("light-held-100k", "jdk-virtual", () -> Light.sleepers(100_000, 1500));
    }

    private void pool(String name, IntFunction<ExecutorService> withWorkers) {
        Supplier<ExecutorService> make = () -> withWorkers.apply(WORKERS);
        peer("execute-1p", name, using(make, p -> Execute.throughput(p, 1, MILLION, false)));
        peer("execute-4p", name, using(make, p -> Execute.throughput(p, PRODUCERS, MILLION, false)));
        peer("execute-64w", name, using(() -> withWorkers.apply(64), p -> Execute.throughput(p, 1, MILLION, false)));
        peer("execute-5us", name, using(make, p -> Execute.throughput(p, 1, MILLION / 10, true)));
        peer("execute-large", name, using(make, p -> Execute.stream(p, MILLION, i -> Execute.largeTask(i, 1))));
        peer("queued-memory", name, () -> Execute.queuedMemory(make));
        peer("submit-get", name, using(make, Submit::submitGet));
        peer("flood-1p", name, using(make, p -> Execute.throughput(p, 1, Service.FLOOD, false)));
        peer("flood-16p", name, using(make, p -> Execute.throughput(p, 16, Service.FLOOD, false)));
        latency(name, make);
    }

    private void latency(String name, Supplier<ExecutorService> make) {
        peer("ping-pong", name, using(make, p -> Submit.roundTrips(p, 10_000, 0)));
        peer("cold-wake", name, using(make, p -> Submit.roundTrips(p, 250, 2)));
        peer("clients-1", name, () -> Service.clients(make, 1, 1));
        peer("clients-8", name, () -> Service.clients(make, 8, 1));
        peer("pools-8", name, () -> Service.clients(make, 8, 8));
        peer("paced", name, using(make, Service::paced));
        for (int percent : List.of(10, 50, 90)) {
            peer("open-loop-" + percent, name, using(make, p -> Service.openLoop(p, percent / 100.0)));
        }
    }

    private void bounded(String name, Supplier<ExecutorService> make) {
        peer("execute-bounded-1p", name, using(make, p -> Execute.throughput(p, 1, MILLION, false)));
        peer("execute-bounded-4p", name, using(make, p -> Execute.throughput(p, PRODUCERS, MILLION, false)));
    }

    private void timers(String name, Supplier<ScheduledExecutorService> make) {
        peer("timer-cancel-all", name, using(make, Timers::cancelAll));
        peer("timer-cancel-now", name, using(make, Timers::cancelNow));
        peer("timer-mostly-cancelled", name, using(make, Timers::mostlyCancelled));
        peer("timer-memory", name, using(make, Timers::memory));
        peer("timer-fire", name, using(make, Timers::fire));
        peer("timer-fixed-rate", name, using(make, Timers::fixedRate));
    }

    private void kernel(String workload, String unit, double divisor, LongSupplier plain, Supplier<Job> root) {
        floor(workload, "jdk-sequential", () -> ForkJoin.sequential(unit, divisor, plain));
        peer(workload, "jdk-fjp", using(() -> new ForkJoinPool(WORKERS),
                pool -> ForkJoin.parallel(pool, unit, divisor, plain, root)));
    }

    private void stages(String name, Supplier<ExecutorService> make) {
        peer("stage-chain-async", name, using(make, Stages::chain));
        peer("stage-all-of", name, using(make, Stages::allOf));
    }

    private void peer(String workload, String contender, Callable<List<Metric>> sample) {
        cases.add(new Case(workload, contender, Role.PEER, sample));
    }

    private void floor(String workload, String contender, Callable<List<Metric>> sample) {
        cases.add(new Case(workload, contender, Role.FLOOR, sample));
    }

    /** Gives each run a pool of its own. */
    private static <P extends ExecutorService> Callable<List<Metric>> using(Supplier<P> make, Body<P> body) {
        return () -> {
            P pool = make.get();
            try {
                return body.run(pool);
            } finally {
                pool.shutdownNow();
                check(pool.awaitTermination(30, SECONDS));
            }
        };
    }

    /** A fixed pool whose execute blocks while the queue is full. */
    private static ExecutorService threadPool(int workers, BlockingQueue<Runnable> queue) {
        var pool = new ThreadPoolExecutor(workers, workers, 0, SECONDS, queue,
                (task, _) -> unchecked(() -> queue.put(task)));
        pool.prestartAllCoreThreads();
        return pool;
    }

    /** The settings of newCachedThreadPool, with the same number of workers as the others. */
    private static ExecutorService cachedPool() {
        var queue = new SynchronousQueue<Runnable>();
        return new ThreadPoolExecutor(0, WORKERS, 60, SECONDS, queue, (task, _) -> unchecked(() -> queue.put(task)));
    }

    private static final class HookedPool extends ThreadPoolExecutor {
        private static final ThreadLocal<Boolean> IS_IN_TASK = ThreadLocal.withInitial(() -> false);

        HookedPool() { super(WORKERS, WORKERS, 0, SECONDS, new LinkedBlockingQueue<>()); }

        @Override protected void beforeExecute(Thread worker, Runnable task) { enterTask(true); }

        @Override protected void afterExecute(Runnable task, Throwable thrown) { enterTask(false); }

        private static void enterTask(boolean isInTask) {
            check(IS_IN_TASK.get() != isInTask);
            IS_IN_TASK.set(isInTask);
        }
    }

    private static ScheduledExecutorService scheduledPool(boolean removeOnCancel) {
        var pool = new ScheduledThreadPoolExecutor(WORKERS);
        pool.setRemoveOnCancelPolicy(removeOnCancel);
        return pool;
    }
}
