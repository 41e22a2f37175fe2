package bench;

import static bench.Harness.*;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/** Proof that tasks ran, kept per thread. A pool's threads have nearby ids, so they get distinct slots. */
final class Tally {
    static final int SLOTS = Math.max(256, 8 * Integer.highestOneBit(WORKERS + PRODUCERS)), STRIDE = 16;
    static final AtomicLongArray CELLS = new AtomicLongArray((SLOTS + 1) * STRIDE);

    static int slot() { return ((int) (Thread.currentThread().threadId() & (SLOTS - 1)) + 1) * STRIDE; }

    static void record(long value) {
        int slot = slot();
        CELLS.setPlain(slot + 1, CELLS.getPlain(slot + 1) + value);
        CELLS.setRelease(slot, CELLS.getPlain(slot) + 1);
    }

    static void consume(long value) { CELLS.setOpaque(slot() + 2, value); }

    static long total(int field) {
        long total = 0;
        for (int slot = 1; slot <= SLOTS; slot++) total += CELLS.get(slot * STRIDE + field);
        return total;
    }

    static void reset() {
        for (int i = 0; i < CELLS.length(); i++) CELLS.setRelease(i, 0);
    }

    /** Sleeps until exactly count tasks are recorded, resets the tally and returns the checksum. */
    static long drain(long count) {
        long deadline = System.nanoTime() + 30_000 * MS;
        while (total(0) < count && System.nanoTime() < deadline) LockSupport.parkNanos(200_000);
        check(total(0) == count);
        long sum = total(1);
        reset();
        return sum;
    }
}
