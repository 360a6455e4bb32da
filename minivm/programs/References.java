import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.*;

/** Each strength of reference, a finalizer that revives its object, and a cleaner. */
public class References {
    static final BlockingQueue<Object> revived = new LinkedBlockingQueue<>();

    static class Mortal {
        final int[] ballast = {42};

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            revived.add(this);
        }
    }

    static Mortal revive() throws InterruptedException {
        System.gc();
        return (Mortal) revived.take();
    }

    public static void main(String[] args) throws Exception {
        var queue = new ReferenceQueue<Object>();
        Object kept = new Object();
        var weak = new WeakReference<>(new Object(), queue);
        var alive = new WeakReference<>(kept, queue);
        var soft = new SoftReference<>(new byte[1 << 20]);
        System.gc();
        System.out.println((queue.remove() == weak) + " " + weak.get() + " " + (alive.get() == kept));

        var mortal = new Mortal();
        var phantom = new PhantomReference<>(mortal, queue);
        var early = new WeakReference<>(mortal);
        mortal = null;
        System.out.println(revive().ballast[0] + " " + early.get() + " " + queue.poll());
        do System.gc(); while (queue.remove(50) != phantom);
        System.out.println("buried " + revived.size());

        // Large arrays that die young.
        var large = new ArrayList<WeakReference<int[]>>();
        for (int n = 0; n < 300; n++) {
            int[] array = new int[30_000 + n * 37 % 100 * 1000];
            Arrays.fill(array, array.length);
            large.add(new WeakReference<>(array));
        }
        System.out.println(large.stream().map(Reference::get).allMatch(it -> it == null || it[it.length - 1] == it.length));

        var cleaned = new CountDownLatch(1);
        Cleaner.create().register(new Object(), cleaned::countDown);
        do System.gc(); while (!cleaned.await(50, TimeUnit.MILLISECONDS));

        var map = new WeakHashMap<Object, String>(Map.of(kept, "kept"));
        map.put(new Object(), "lost");
        while (map.size() > 1) System.gc();
        System.out.println(map.values());

        try {
            for (var all = new ArrayList<long[]>(); ; ) all.add(new long[20_000]);
        } catch (OutOfMemoryError e) {
            System.out.println("soft " + soft.get());
        }
        Reference.reachabilityFence(kept);
    }
}
