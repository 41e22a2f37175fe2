package bench;

import static bench.Harness.*;

import java.util.Arrays;
import java.util.concurrent.RecursiveAction;

/** Divide-and-conquer algorithms, each as plain recursion and as a fork-join task. */
final class Kernels {
    /** A RecursiveAction with a primitive result, which spares the JDK the boxing. */
    abstract static class Job extends RecursiveAction {
        long result;

        abstract long value();

        @Override protected final void compute() { result = value(); }

        final long joined() { join(); return result; }
    }

    static long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

    static final class Fib extends Job {
        final int n;

        Fib(int n) { this.n = n; }

        @Override long value() {
            if (n < 2) return n;
            Job forked = new Fib(n - 1);
            forked.fork();
            return new Fib(n - 2).value() + forked.joined();
        }
    }

    record Node(long value, Node left, Node right) {}

    /** A class of its own, so that only the workload that sums it builds it. */
    static final class BigTree { static final Node ROOT = tree(24); }

    static final Node SMALL_TREE = tree(10);

    static Node tree(int layers) {
        return layers == 0 ? null : new Node(1, tree(layers - 1), tree(layers - 1));
    }

    static long sum(Node n) { return n.left == null ? n.value : n.value + sum(n.left) + sum(n.right); }

    static final class Sum extends Job {
        final Node node;

        Sum(Node node) { this.node = node; }

        @Override long value() {
            if (node.left == null) return node.value;
            Job forked = new Sum(node.right);
            forked.fork();
            return node.value + new Sum(node.left).value() + forked.joined();
        }
    }

    static long queens(int cols, int up, int down, int free) {
        if (free == 0) return cols == 0xfff ? 1 : 0;
        int bit = free & -free, c = cols | bit, u = (up | bit) << 1, d = (down | bit) >>> 1;
        return queens(c, u, d, ~(c | u | d) & 0xfff) + queens(cols, up, down, free ^ bit);
    }

    static final class Queens extends Job {
        final int cols, up, down, free;

        Queens(int cols, int up, int down, int free) {
            this.cols = cols; this.up = up; this.down = down; this.free = free;
        }

        @Override long value() {
            if (free == 0) return cols == 0xfff ? 1 : 0;
            int bit = free & -free, c = cols | bit, u = (up | bit) << 1, d = (down | bit) >>> 1;
            Job forked = new Queens(cols, up, down, free ^ bit);
            forked.fork();
            return new Queens(c, u, d, ~(c | u | d) & 0xfff).value() + forked.joined();
        }
    }

    static long leftLeaves(long hash, long leaves) {
        long small = 1 + (((hash >>> 32) * (leaves - 1)) >>> 35);
        return (hash & 1) == 0 ? small : leaves - small;
    }

    static long skewed(long seed, long leaves) {
        long hash = mix(seed);
        if (leaves == 1) return hash;
        long left = leftLeaves(hash, leaves);
        return skewed(hash, left) + skewed(~hash, leaves - left);
    }

    static final class Skewed extends Job {
        final long seed, leaves;

        Skewed(long seed, long leaves) { this.seed = seed; this.leaves = leaves; }

        @Override long value() {
            long hash = mix(seed);
            if (leaves == 1) return hash;
            long left = leftLeaves(hash, leaves);
            Job forked = new Skewed(~hash, leaves - left);
            forked.fork();
            return new Skewed(hash, left).value() + forked.joined();
        }
    }

    /** Returns the pivot's place, or -1 after sorting a short range outright. */
    static int partition(long[] a, int from, int to) {
        if (to - from <= 4096) {
            Arrays.sort(a, from, to);
            return -1;
        }
        long pivot = a[to - 1];
        int split = from;
        for (int i = from; i < to - 1; i++) {
            long x = a[i];
            a[i] = a[split];
            a[split] = x;
            split += x < pivot ? 1 : 0;
        }
        a[to - 1] = a[split];
        a[split] = pivot;
        return split;
    }

    static void quicksort(long[] a, int from, int to) {
        int split = partition(a, from, to);
        if (split < 0) return;
        quicksort(a, from, split);
        quicksort(a, split + 1, to);
    }

    static final class Sort extends RecursiveAction {
        final long[] a;
        final int from, to;

        Sort(long[] a, int from, int to) { this.a = a; this.from = from; this.to = to; }

        @Override protected void compute() {
            int split = partition(a, from, to);
            if (split >= 0) invokeAll(new Sort(a, from, split), new Sort(a, split + 1, to));
        }
    }
}
