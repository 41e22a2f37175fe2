package bench;

import static bench.Harness.*;

import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** How evenly a wide pool spreads leaves that sleep. */
final class Wide {
    static final int WORKERS = 32, LEAVES = 1024;
    static final IntUnaryOperator EVEN = _ -> 1000, SKEWED = leaf -> leaf >= 300 && leaf < 364 ? 8000 : 500;

    interface Spread { void run(IntConsumer leaf); }

    static final Spread JOIN = leaf -> halve(0, LEAVES, leaf);
    static final Spread FOR_EACH = leaf -> IntStream.range(0, LEAVES).parallel().forEach(leaf);

    static List<Metric> time(ForkJoinPool pool, Spread spread, IntUnaryOperator micros) throws Exception {
        var sum = new LongAdder();
        IntConsumer leaf = index -> {
            sleepUntil(System.nanoTime() + micros.applyAsInt(index) * 1000L);
            sum.add(index + 1);
        };
        return one("ms", perOp(MS, () -> {
            pool.submit(() -> spread.run(leaf)).get();
            check(sum.sumThenReset() == triangle(LEAVES));
        }));
    }

    static void halve(int from, int to, IntConsumer leaf) {
        if (to - from == 1) {
            leaf.accept(from);
            return;
        }
        int middle = (from + to) / 2;
        var second = ForkJoinTask.adapt(() -> halve(middle, to, leaf)).fork();
        halve(from, middle, leaf);
        second.join();
    }
}
