package bench;

import static bench.Harness.*;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Chains and fan-ins of CompletableFuture. */
final class Stages {
    /** Builds a pending chain, then completes it; with thenApplyAsync if given a pool. */
    static List<Metric> chain(Executor pool) throws Exception {
        return one("ns/stage", perOp(MILLION, () -> {
            var source = new CompletableFuture<Long>();
            var last = source;
            for (int i = 0; i < MILLION; i++) {
                last = pool == null ? last.thenApply(x -> x + 1) : last.thenApplyAsync(x -> x + 1, pool);
            }
            source.complete(0L);
            check(last.join() == MILLION);
        }));
    }

    static List<Metric> allOf(Executor pool) throws Exception {
        int tasks = 100_000;
        return one("ns/task", perOp(tasks, () -> {
            var branches = new CompletableFuture<?>[tasks];
            Arrays.setAll(branches, i -> CompletableFuture.supplyAsync(() -> i + 1L, pool));
            CompletableFuture.allOf(branches).join();
            long sum = 0;
            for (var branch : branches) sum += (Long) branch.join();
            check(sum == triangle(tasks));
        }));
    }
}
