package bench;

import static bench.Harness.*;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;

/** What it costs a caller to be refused by a full pool. */
final class Refusal {
    static final int REFUSALS = 20_000;

    static List<Metric> perRefusal(int workers) throws Exception {
        var gate = new Semaphore(0);
        try (var pool = new ThreadPoolExecutor(workers, workers, 0, SECONDS, new ArrayBlockingQueue<>(1))) {
            try {
                for (int i = 0; i <= workers; i++) pool.execute(gate::acquireUninterruptibly);
                return one("ns/refusal", perOp(REFUSALS, () -> {
                    for (int i = 0; i < REFUSALS; i++) check(isRefused(pool));
                }));
            } finally {
                gate.release(workers + 1);
            }
        }
    }

    static boolean isRefused(Executor pool) {
        try {
            pool.execute(() -> {});
            return false;
        } catch (RejectedExecutionException _) {
            return true;
        }
    }
}
