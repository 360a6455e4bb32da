import java.lang.invoke.*;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Runs a generated family of classes, of which each overrides some methods of an earlier one.
 *
 * Each class is loaded in the middle of a loop that is hot by then, while other threads run the same
 * code. What a thread computes depends only on its own objects, and on stack traces.
 */
public abstract class Speculation {
    static final int CLASSES = 6, TURNS = 200, THREADS = 3;

    public interface Step { int step(int x, Base other); }

    public abstract static class Base implements Step {
        int number;
        long wide;
        Base next;
        int[] numbers = new int[7];
        Object[] objects = new Base[3];
    }

    static final VarHandle NUMBER;
    static final MethodHandle STEP;
    static {
        try {
            var lookup = MethodHandles.lookup();
            NUMBER = lookup.findVarHandle(Base.class, "number", int.class);
            STEP = lookup.findVirtual(Step.class, "step", MethodType.methodType(int.class, int.class, Base.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** Threads add to it under the lock of {@link #SHARED}. */
    static long total;
    static final Object SHARED = new Object();

    static int throughHandle(Base receiver, int x, Base other) {
        try {
            return (int) STEP.invokeExact((Step) receiver, x, other);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static int digest(Throwable thrown) {
        int digest = thrown.getClass().getName().hashCode();
        for (var frame : thrown.getStackTrace()) {
            if (frame.getMethodName().equals("turns")) break;
            digest = 31 * digest + frame.getMethodName().hashCode() + frame.getLineNumber();
        }
        return digest;
    }

    static int callers() {
        return StackWalker.getInstance().walk(frames -> frames.limit(3).mapToInt(StackWalker.StackFrame::getLineNumber).sum());
    }

    static Base make(String family, int number) {
        try {
            return (Base) Class.forName(family + "$C" + number).getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long turns(String family, int seed) {
        Base[] all = new Base[CLASSES];
        long digest = seed;
        for (int x = 0; x < CLASSES * TURNS; x++) {
            int newest = x / TURNS;
            if (x % TURNS == 0) all[newest] = make(family, newest);
            Base receiver = all[(x + seed) % (newest + 1)], other = all[x / 3 % (newest + 1)];
            receiver.next = x % 401 == 400 ? null : all[x / 7 % (newest + 1)];
            try {
                digest = 31 * digest + (x % 5 == 0 ? throughHandle(receiver, x, other) : receiver.step(x, other)) + other.wide;
            } catch (RuntimeException e) {
                digest = 31 * digest + digest(e);
            }
            if (Thread.holdsLock(receiver) || Thread.holdsLock(other) || Thread.holdsLock(SHARED)) throw new AssertionError();
        }
        return digest;
    }

    /** The argument is the number of families. */
    public static void main(String[] args) throws InterruptedException {
        for (int number = 0; number < Integer.parseInt(args[0]); number++) {
            String family = "Family" + number;
            var digest = new AtomicLong();
            var threads = new Thread[THREADS];
            for (int i = 0; i < THREADS; i++) {
                int seed = i;
                (threads[i] = new Thread(() -> digest.addAndGet(turns(family, seed)))).start();
            }
            for (var thread : threads) thread.join();
            System.out.println(family + " " + digest + " " + total);
        }
    }
}
