package bench;

import static bench.Harness.*;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/** Tasks with a result: throughput and round-trip latency. */
final class Submit {
    static Callable<Long> valued(long index, long one) { return () -> index + one; }

    static List<Metric> submitGet(ExecutorService pool) throws Exception {
        int tasks = 100_000;
        return one("ns/task", perOp(tasks, () -> {
            var futures = new ArrayList<Future<Long>>(tasks);
            for (int i = 0; i < tasks; i++) futures.add(pool.submit(valued(i, 1)));
            long sum = 0;
            for (var future : futures) sum += future.get();
            check(sum == triangle(tasks));
        }));
    }

    static double trip(ExecutorService pool, int i) throws Exception {
        long start = System.nanoTime();
        check(pool.submit(valued(i, 1)).get() == i + 1);
        return (System.nanoTime() - start) / 1e3;
    }

    static List<Metric> roundTrips(ExecutorService pool, int rounds, int idleMillis) throws Exception {
        for (int i = 0; i < 10_000; i++) trip(pool, i);
        double[] micros = new double[rounds];
        var cpu = threadCpuNanos();
        for (int i = 0; i < rounds; i++) {
            if (idleMillis > 0) Thread.sleep(idleMillis);
            micros[i] = trip(pool, i);
        }
        double used = threadCpuSince(cpu);
        var metrics = new ArrayList<>(percentiles(micros));
        metrics.add(new Metric("cpu-us/round", used / 1e3 / rounds));
        return metrics;
    }
}
