import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.*;
import java.util.zip.*;

/**
 * Rounds of all that is hard on a VM, for so many seconds. Each checks its own results.
 * After each it prints the memory that the process holds, in KiB.
 */
public class Torment {
    static final int WORKERS = 24;

    interface Work {
        void run(int worker) throws Exception;
    }

    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    static void onThreads(int count, long stack, Work work) throws InterruptedException {
        var threads = new Thread[count];
        for (int n = 0; n < count; n++) {
            int worker = n;
            threads[n] = new Thread(null, () -> {
                try {
                    work.run(worker);
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            }, "worker", stack);
            threads[n].start();
        }
        for (var thread : threads) thread.join();
    }

    record Tree(Tree left, Tree right, int[] leaves) {
        static Tree grow(int depth, int value) {
            if (depth == 0) return new Tree(null, null, new int[] {value, value});
            return new Tree(grow(depth - 1, value), grow(depth - 1, value), null);
        }

        int sum() {
            return leaves == null ? left.sum() + right.sum() : leaves[0] + leaves[1];
        }
    }

    /** Each loader has its own, with a static field, a lambda and a call site. */
    public static class Guest implements IntFunction<String> {
        static final StringBuffer CALLS = new StringBuffer();

        public String apply(int value) {
            Supplier<String> text = () -> "guest " + value;
            return CALLS.append(text.get()).toString();
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    /** Threads allocate, lock, load and unload, while one collects and takes their stacks. */
    static void churn(long seed, byte[] guest) throws Exception {
        var trees = new AtomicReferenceArray<Tree>(64);
        var counters = new int[4][1];
        var lock = new ReentrantLock();
        var locked = new int[1];
        var loaders = new ConcurrentLinkedQueue<WeakReference<?>>();
        var steps = 400;
        onThreads(WORKERS + 1, 0, worker -> {
            var random = new Random(seed * 100 + worker);
            for (int step = 0; step < steps; step++) {
                if (worker == WORKERS) {
                    if (step % 100 == 0) System.gc();
                    if (step % 20 == 0) check(!Thread.getAllStackTraces().isEmpty(), "no stacks");
                    Thread.sleep(1);
                    continue;
                }
                int place = random.nextInt(trees.length());
                Tree old = trees.getAndSet(place, Tree.grow(7, place));
                check(old == null || old.sum() == 256 * place, "a tree is damaged");

                int[] counter = counters[step % counters.length];
                synchronized (counter) {
                    int hash = System.identityHashCode(counter), before = counter[0];
                    check((new byte[random.nextInt(40_000) + 1])[0] == 0, "an array is not zeroed");
                    counter[0] = before + 1;
                    if (step % 64 == 0) counter.wait(1);
                    counter.notifyAll();
                    check(hash == System.identityHashCode(counter), "a hash has changed");
                }
                lock.lock();
                locked[0]++;
                lock.unlock();

                if (step % 50 == 0) {
                    var loader = new Loader();
                    loaders.add(new WeakReference<>(loader));
                    var function = (IntFunction<?>) loader.define(guest).getConstructor().newInstance();
                    check(function.apply(step).toString().intern() == ("guest " + step).intern(), "a guest is wrong");
                    MethodHandles.lookup().defineHiddenClass(guest, true);
                }
            }
        });
        check(Arrays.stream(counters).mapToInt(it -> it[0]).sum() == WORKERS * steps, "a monitor has let two in");
        check(locked[0] == WORKERS * steps, "a lock has let two in");
        System.gc();
        // The JDK's caches keep a few, softly.
        check(loaders.stream().filter(it -> it.get() != null).count() < loaders.size() / 2, "loaders are not unloaded");
    }

    /** Native code writes to parts of one array on several threads, while a collection is due. */
    static void unzip() throws Exception {
        int part = 1 << 18;
        var all = new byte[4 * part];
        onThreads(4, 0, worker -> {
            var deflater = new Deflater();
            var inflater = new Inflater();
            for (int step = 0; step < 40; step++) {
                byte[] plain = new byte[part], packed = new byte[4096];
                Arrays.fill(plain, (byte) step);
                deflater.reset();
                deflater.setInput(plain);
                deflater.finish();
                inflater.reset();
                inflater.setInput(packed, 0, deflater.deflate(packed));
                inflater.inflate(all, worker * part, part);
                check(Arrays.equals(all, worker * part, (worker + 1) * part, plain, 0, part), "a write is lost");
            }
        });
    }

    static volatile byte[] latest;

    /** No array fits where an earlier one lay. */
    static void grow() {
        var earlier = new ArrayList<WeakReference<byte[]>>();
        for (int size = 1 << 20; size < Runtime.getRuntime().maxMemory() / 2; size += 1 << 20) {
            latest = null;
            latest = new byte[size];
            latest[size - 1] = 1;
            earlier.add(new WeakReference<>(latest));
            for (var reference : earlier) {
                byte[] array = reference.get();
                check(array == null || array[array.length - 1] == 1, "a weak reference leads to freed memory");
            }
        }
        latest = null;
    }

    static void crowd() throws Exception {
        int count = 10_000;
        var arrived = new CountDownLatch(count);
        var sum = new LongAdder();
        onThreads(count, 256 << 10, worker -> {
            var own = new int[] {worker};
            if (worker == count - 1) System.gc();
            arrived.countDown();
            arrived.await();
            sum.add(own[0]);
        });
        check(sum.sum() == (long) count * (count - 1) / 2, "a thread is lost");
    }

    static int dive(Object lock, int kind) {
        if (kind == 0) return dive(lock, kind) + 1;
        if (kind == 1) synchronized (lock) { return dive(lock, kind) + new int[1].length; }
        if (kind == 2) return Optional.of(lock).map(it -> dive(it, kind)).get() + 1;
        try {
            return (int) Torment.class.getDeclaredMethod("dive", Object.class, int.class).invoke(null, lock, kind);
        } catch (ReflectiveOperationException e) {
            throw (Error) e.getCause();
        }
    }

    static void recurse() throws Exception {
        var overflows = new AtomicInteger();
        onThreads(WORKERS, 0, worker -> {
            var lock = new Object();
            try {
                dive(lock, worker % 4);
            } catch (StackOverflowError e) {
                overflows.incrementAndGet();
            }
            check(!Thread.holdsLock(lock), "a lock is still held");
        });
        check(overflows.get() == WORKERS, "a stack has no end");
    }

    static void exhaustHeap() throws Exception {
        var errors = new AtomicInteger();
        var ready = new CountDownLatch(4);
        onThreads(4, 0, worker -> {
            ready.countDown();
            while (ready.getCount() > 0) Thread.yield();
            try {
                for (Object[] list = null; ; ) list = new Object[] {list, new long[1 << 4 * worker + 2]};
            } catch (OutOfMemoryError e) {
                errors.incrementAndGet();
            }
            // Ending a thread takes memory.
            while (errors.get() < 4) Thread.yield();
        });
        check(Tree.grow(14, 1).sum() == 1 << 15, "the heap has not recovered");
    }

    /** The address space is limited, and these stacks are large. */
    static void exhaustThreads() throws Exception {
        var release = new Semaphore(0);
        var threads = new ArrayList<Thread>();
        try {
            while (threads.size() < 1000) {
                var thread = new Thread(null, release::acquireUninterruptibly, "large", 1 << 30);
                thread.start();
                threads.add(thread);
            }
        } catch (OutOfMemoryError e) {
            check(e.getMessage().startsWith("unable to create native thread"), e.getMessage());
        }
        check(!threads.isEmpty() && threads.size() < 1000, "threads have not run out");
        release.release(threads.size());
        for (var thread : threads) thread.join();
    }

    /** The code cache is shared memory. */
    static long memory() throws IOException, InterruptedException {
        // The VM gives memory back at most once a second.
        Thread.sleep(1000);
        System.gc();
        var lines = Files.readAllLines(Path.of("/proc/self/status"));
        return lines.stream().filter(line -> line.matches("Rss(Anon|Shmem):.*")).mapToLong(line -> Long.parseLong(line.split("\\s+")[1])).sum();
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.parseLong(args[0])), seed = Long.parseLong(args[1]);
        byte[] guest = Torment.class.getResourceAsStream("Torment$Guest.class").readAllBytes();
        do {
            churn(seed++, guest);
            unzip();
            grow();
            recurse();
            exhaustHeap();
            exhaustThreads();
            crowd();
            System.out.println(memory());
        } while (System.nanoTime() < end);
    }
}
