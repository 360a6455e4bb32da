import java.lang.reflect.Array;
import java.util.Map;
import java.util.zip.CRC32;

/** The natives and locks that compiled code handles without the interpreter. */
public class Shortcuts {
    static final int OFTEN = 5000;
    static final Class<?>[] CLASSES = {
        Object.class, Integer.class, Comparable.class, Map.Entry.class, int.class, int[].class, String[].class
    };

    static int describe(Class<?> type, Class<?> other) {
        int flags = (type.isInterface() ? 1 : 0) | (type.isPrimitive() ? 2 : 0) | (type.isAssignableFrom(other) ? 4 : 0);
        Class<?> parent = type.getSuperclass();
        return type.getModifiers() << 5 | (parent == null ? 0 : parent == Object.class ? 8 : 16) | flags;
    }

    static int length(Object array) { return Array.getLength(array); }

    static boolean holds(Object lock) { return Thread.holdsLock(lock); }

    static int count;

    /** It goes deeper than a thin lock counts. */
    static synchronized void nest(int depth) {
        count++;
        if (depth > 0) nest(depth - 1);
        if (!holds(Shortcuts.class)) throw new AssertionError();
    }

    static void nestOften() {
        for (int i = 0; i < OFTEN; i++) nest(i < OFTEN - 10 ? i % 4 : 40);
    }

    static void fails(Runnable call) {
        try {
            call.run();
        } catch (RuntimeException e) {
            System.out.println(e.getClass());
        }
    }

    public static void main(String[] args) throws InterruptedException {
        var crc = new CRC32();
        byte[] bytes = new byte[400];
        long sum = 0, bits = 0;
        for (int i = 0; i < OFTEN; i++) {
            sum = 31 * sum + describe(CLASSES[i % 7], CLASSES[i / 7 % 7]) + length(i % 2 == 0 ? bytes : CLASSES);
            bytes[i % bytes.length] = (byte) sum;
            crc.update(bytes, i % 9, i % 391);
            crc.update(-i);
            double angle = StrictMath.atan2(i - 70, 300) + StrictMath.sin(i) + StrictMath.IEEEremainder(i, 7);
            bits = 31 * bits + Double.doubleToLongBits(angle);
        }
        System.out.println(sum + " " + crc.getValue() + " " + bits);

        nestOften();
        var other = new Thread(Shortcuts::nestOften);
        other.start();
        nestOften();
        other.join();
        System.out.println(count + " " + holds(Shortcuts.class));

        fails(() -> describe(Object.class, null));
        fails(() -> length(null));
        fails(() -> length("text"));
        fails(() -> holds(null));
        fails(() -> crc.update(bytes, 399, 2));
        fails(() -> Array.get(null, 0));
        fails(() -> Array.set(bytes, 400, (byte) 1));
    }
}
