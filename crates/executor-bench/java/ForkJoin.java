package bench;

import static bench.Harness.*;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Fork-join workloads, each entered from outside the pool. */
final class ForkJoin {
    static List<Metric> sequential(String unit, double divisor, LongSupplier plain) throws Exception {
        long expected = plain.getAsLong();
        return one(unit, perOp(divisor, () -> check(plain.getAsLong() == expected)));
    }

    static List<Metric> parallel(ForkJoinPool pool, String unit, double divisor, LongSupplier plain,
            Supplier<Kernels.Job> root) throws Exception {
        long expected = plain.getAsLong();
        return one(unit, perOp(divisor, () -> {
            Kernels.Job job = root.get();
            pool.invoke(job);
            check(job.result == expected);
        }));
    }

    static List<Metric> sorting(Consumer<long[]> sort) throws Exception {
        long[] a = new long[10 * MILLION];
        Arrays.setAll(a, Harness::mix);
        long before = Arrays.stream(a).sum();
        double nanos = nanos(() -> sort.accept(a));
        for (int i = 1; i < a.length; i++) check(a[i - 1] <= a[i]);
        check(Arrays.stream(a).sum() == before);
        return one("ms", nanos / 1e6);
    }
}
