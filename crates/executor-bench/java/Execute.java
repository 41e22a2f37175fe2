package bench;

import static bench.Harness.*;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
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

    static List<Metric> throughput(Executor pool, int producers, long tasks, boolean heavy) throws Exception {
        long share = tasks / producers;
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
