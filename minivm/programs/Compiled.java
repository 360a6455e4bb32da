import java.lang.invoke.*;
import java.lang.management.ManagementFactory;
import java.lang.ref.*;
import java.util.*;
import java.util.function.IntSupplier;

/** What a JIT could get wrong, each in code that has run often enough to be compiled. */
public class Compiled {
    static final int OFTEN = 30_000;

    static final int[] FIRST = {1}, SECOND = {2};
    static final List<int[]> FEW = List.of(FIRST), MANY = List.of(SECOND, SECOND, SECOND);
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    /** The lists' fields are stable, and the site's is final, but what they lead to changes. */
    static int constants() throws Throwable {
        return FEW.get(0)[0] + 10 * MANY.get(1)[0] + 100 * (int) INVOKER.invokeExact();
    }

    public static class Plain implements IntSupplier {
        public int getAsInt() { return 1; }
        int twice() { return 2 * getAsInt(); }
    }

    public static class Late extends Plain {
        public int getAsInt() { return 5; }
    }

    public static class Mortal implements IntSupplier {
        public int getAsInt() { return 7; }
    }

    static int ask(IntSupplier supplier) { return supplier.getAsInt(); }

    /** Code of this class inlines one of another loader, which must still be unloaded. */
    static WeakReference<?> useMortal() throws Exception {
        byte[] bytes = Compiled.class.getResourceAsStream("Compiled$Mortal.class").readAllBytes();
        var type = new ClassLoader(null) { Class<?> define() { return defineClass(null, bytes, 0, bytes.length); } }.define();
        var supplier = (IntSupplier) type.getConstructor().newInstance();
        int sum = 0;
        for (int i = 0; i < OFTEN; i++) sum += ask(supplier);
        System.out.println(sum);
        return new WeakReference<>(type);
    }

    static final Object OUTER = new Object(), INNER = new Object();

    static synchronized void lockInLoop() {
        synchronized (OUTER) {
            for (int i = 0; i < 10 * OFTEN; i++) lockAndLook(i % OFTEN == OFTEN - 1 && i > 8 * OFTEN);
        }
    }

    static void lockAndLook(boolean looks) {
        synchronized (INNER) {
            if (!looks) return;
            long[] own = {Thread.currentThread().getId()};
            var holders = new TreeSet<String>();
            for (var lock : ManagementFactory.getThreadMXBean().getThreadInfo(own, true, false)[0].getLockedMonitors()) {
                holders.add(lock.getLockedStackFrame().getMethodName() + " " + lock.getClassName());
            }
            System.out.println(holders);
        }
    }

    static Class<?> caller() { return MethodHandles.lookup().lookupClass(); }

    static int length(int[][] rows, int row) { return first(rows, row).length; }
    static int[] first(int[][] rows, int row) { return rows[row].clone(); }

    static class Other {
        static boolean isCallerRight() { return caller() == Compiled.class; }
    }

    static WeakReference<Object> watched;

    static Object watch(Object object) {
        watched = new WeakReference<>(object);
        return object;
    }

    /** Being synchronized, it is not inlined. */
    static synchronized boolean survives(boolean collects) {
        if (collects) System.gc();
        return watched.get() != null;
    }

    static boolean fenced(boolean collects) {
        Object object = watch(new int[4]);
        boolean survives = survives(collects);
        Reference.reachabilityFence(object);
        return survives;
    }

    static final int[] REPLACED = new int[1000];
    static int[] seen;

    /** Code may keep the old array or take the new one, but must not mix them. */
    static boolean isConsistent() {
        int[] array = REPLACED;
        seen = array;
        return array.length == lengthSeen();
    }

    static synchronized int lengthSeen() { return seen.length; }

    /** By reflection, so that javac does not warn. From Java 24 on, running it does. */
    static void replace() throws Exception {
        var type = Class.forName("sun.misc.Unsafe");
        var instance = type.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Object unsafe = instance.get(null), field = Compiled.class.getDeclaredField("REPLACED");
        Object base = type.getMethod("staticFieldBase", field.getClass()).invoke(unsafe, field);
        Object offset = type.getMethod("staticFieldOffset", field.getClass()).invoke(unsafe, field);
        type.getMethod("putObject", Object.class, long.class, Object.class).invoke(unsafe, base, offset, new int[1]);
    }

    public static void main(String[] args) throws Throwable {
        int sum = 0;
        for (int i = 0; i < OFTEN; i++) {
            if (i == OFTEN - 100) {
                FIRST[0] = 3;
                SECOND[0] = 4;
                SITE.setTarget(MethodHandles.constant(int.class, 5));
            }
            sum += constants();
        }
        System.out.println(sum);

        var plain = new Plain();
        for (int i = 0; i < OFTEN; i++) {
            if (i == OFTEN - 100) plain = (Plain) Class.forName("Compiled$Late").getConstructor().newInstance();
            sum += plain.twice();
        }
        System.out.println(sum);

        var mortal = useMortal();
        for (int i = 0; i < 100 && mortal.get() != null; i++) {
            System.gc();
            Thread.sleep(10);
        }
        System.out.println(mortal.get() + " " + ask(plain));

        lockInLoop();
        System.out.println(Thread.holdsLock(OUTER) || Thread.holdsLock(INNER) || Thread.holdsLock(Compiled.class));

        int[][] rows = {{1, 2}, null};
        for (int i = 0; i <= OFTEN; i++) {
            try {
                sum += Other.isCallerRight() ? length(rows, i / OFTEN) : 0;
            } catch (NullPointerException e) {
                e.printStackTrace(System.out);
            }
        }
        System.out.println(sum);

        boolean holds = true;
        for (int i = 0; i <= OFTEN; i++) holds &= fenced(i == OFTEN) && isConsistent();
        if (Runtime.version().feature() < 24) replace();
        System.out.println(holds + " " + isConsistent());
    }
}
