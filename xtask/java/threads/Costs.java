import java.util.concurrent.Phaser;

/** HotSpot's half of vm-threads/benches/costs.rs. Prints the fastest times, in nanoseconds. */
public class Costs {
    static final int CONTENDED_LOCKS = 3_200_000;
    static final int CALLS = 10_000;

    long count;

    static native void empty();

    static void call() {
        for (int i = 0; i < CALLS; i++) empty();
    }

    void add(int times) {
        for (int i = 0; i < times; i++) {
            synchronized (this) { count++; }
        }
    }

    static long contend(int count) throws Exception {
        long start = System.nanoTime();
        Costs shared = new Costs();
        Phaser ready = new Phaser(count);
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            threads[i] = new Thread(() -> {
                ready.arriveAndAwaitAdvance();
                shared.add(CONTENDED_LOCKS / count);
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        if (shared.count != CONTENDED_LOCKS) throw new AssertionError();
        return System.nanoTime() - start;
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        long best = Long.MAX_VALUE;
        for (int i = 0; i < 5000; i++) {
            long start = System.nanoTime();
            call();
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println("native_call " + (double) best / CALLS);

        for (int i = 0; i < 3; i++) contend(2); // to compile
        for (int count : new int[] {2, 8, 64}) {
            best = Long.MAX_VALUE;
            for (int i = 0; i < 7; i++) best = Math.min(best, contend(count));
            System.out.println("contended/" + count + " " + best);
        }
    }
}
