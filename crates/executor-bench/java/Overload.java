package bench;

import static bench.Harness.*;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.LongPredicate;

/** More requests than a pool can serve, from callers that wait only so long. */
final class Overload {
    static final long TASK = MS, PATIENCE = 50 * MS, ONSET = 250 * MS, MEASURED = 1000 * MS;

    /** A full pool drops the task, which costs the sender less than an exception would. */
    static ExecutorService pool(int bound) {
        return new ThreadPoolExecutor(WORKERS, WORKERS, 0, SECONDS, new ArrayBlockingQueue<>(bound),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    static void task() { sleepUntil(System.nanoTime() + TASK); }

    static double taskNanos() throws Exception {
        double[] lengths = new double[50];
        for (int i = 0; i < lengths.length; i++) lengths[i] = nanos(Overload::task);
        return quantile(lengths, 0.5);
    }

    static List<Metric> run(ExecutorService pool, double load) throws Exception {
        double capacity = WORKERS * 1e9 / taskNanos(), seconds = MEASURED / 1e9;
        var replies = new ConcurrentLinkedQueue<Long>();
        long start = System.nanoTime(), next = start, offered = 0;
        LongPredicate isMeasured = at -> at - start >= ONSET && at - start < ONSET + MEASURED;
        for (long i = 0; ; i++) {
            next += (long) (-Math.log(((mix(i) >>> 11) + 1) / 0x1p53) * 1e9 / (load * capacity));
            if (next - start >= ONSET + MEASURED) break;
            long due = next;
            sleepUntil(due);
            if (isMeasured.test(due)) offered++;
            pool.execute(() -> {
                task();
                long now = System.nanoTime();
                if (isMeasured.test(now)) replies.add(now - due);
            });
        }
        sleepUntil(start + ONSET + MEASURED);

        double inTime = replies.stream().filter(it -> it <= PATIENCE).count() / seconds;
        double p99 = quantile(replies.stream().mapToDouble(it -> it / 1e6).toArray(), 0.99);
        double lost = Math.max(0, 100 * (1 - inTime / Math.min(capacity, offered / seconds)));
        return List.of(new Metric("in-time/s", inTime), new Metric("p99-ms", p99), new Metric("lost-%", lost));
    }
}
