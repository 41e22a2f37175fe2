package bench;

import static bench.Harness.*;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** Fire-and-forget throughput and the memory that a queued task takes. */
final class Execute {
    /** A task that captures 16 bytes. */
    static Runnable task(long index, long one, boolean heavy) {
        if (!heavy) return () -> Tally.record(index + one);
        return () -> {
            long x = index;
            for (int i = 0; i < 4000; i++) x = (x ^ (x >>> 29)) * 0xbf58476d1ce4e5b9L;
            Tally.consume(x);
            Tally.record(index + one);
        };
    }

    static void produce(Executor pool, long from, long to, boolean heavy) {
        for (long i = from; i < to; i++) pool.execute(task(i, 1, heavy));
    }

    /** A task that captures 128 bytes. */
    static Runnable largeTask(long index, long one) {
        long a = one, b = one, c = one, d = one, e = one, f = one, g = one;
        long h = one, i = one, j = one, k = one, l = one, m = one, n = one;
        return () -> Tally.record(index + (one & a & b & c & d & e & f & g & h & i & j & k & l & m & n));
    }

    /** Higher priorities come first, and equal ones keep their order. */
    record Ranked(int priority, long index) implements Runnable, Comparable<Ranked> {
        Ranked(long index) { this((int) (mix(index) & 15), index); }

        public void run() { Tally.record(index + 1); }

        public int compareTo(Ranked other) {
            return priority != other.priority ? other.priority - priority : Long.compare(index, other.index);
        }
    }

    static List<Metric> stream(Executor pool, long tasks, LongFunction<Runnable> task) throws Exception {
        return one("ns/task", perOp(tasks, () -> {
            for (long i = 0; i < tasks; i++) pool.execute(task.apply(i));
            check(Tally.drain(tasks) == triangle(tasks));
        }));
    }

    static List<Metric> throughput(Executor pool, int producers, long wanted, boolean heavy) throws Exception {
        long share = wanted / producers, tasks = share * producers;
        return one("ns/task", perOp(tasks, () -> {
            var others = new ArrayList<Thread>();
            for (long p = 1; p < producers; p++) {
                long from = p * share;
                others.add(Thread.ofPlatform().start(() -> produce(pool, from, from + share, heavy)));
            }
            produce(pool, 0, share, heavy);
            for (Thread other : others) other.join();
            check(Tally.drain(tasks) == triangle(tasks));
        }));
    }

    static List<Metric> queuedMemory(Supplier<ExecutorService> make) throws Exception {
        long before = liveBytes();
        try (var pool = make.get()) {
            var gate = new CountDownLatch(1);
            for (int i = 0; i < WORKERS; i++) {
                pool.execute(() -> { Tally.record(0); unchecked(gate::await); });
                Tally.drain(1);
            }
            produce(pool, 0, MILLION, false);
            double bytes = liveBytes() - before;
            gate.countDown();
            check(Tally.drain(MILLION) == triangle(MILLION));
            return one("bytes", bytes / MILLION);
        }
    }
}
