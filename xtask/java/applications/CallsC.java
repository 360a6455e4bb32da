import com.sun.jna.*;
import com.sun.jna.ptr.*;
import java.util.*;

/** The C library through JNA: structures, variable arguments, errno, and calls back, also on C's own threads. */
public class CallsC {
    public interface Comparison extends Callback {
        int invoke(Pointer one, Pointer other);
    }

    public interface Body extends Callback {
        Pointer invoke(Pointer argument);
    }

    @Structure.FieldOrder({"quotient", "remainder"})
    public static class Division extends Structure implements Structure.ByValue {
        public int quotient, remainder;
    }

    public interface C extends Library {
        Division div(int dividend, int divisor);
        int snprintf(byte[] out, long size, String format, Object... arguments);
        int chdir(String path) throws LastErrorException;
        void qsort(int[] values, long count, long size, Comparison comparison);
        int pthread_create(LongByReference thread, Pointer attributes, Body body, Pointer argument);
        int pthread_join(long thread, PointerByReference result);
    }

    /** JNA binds these with RegisterNatives. */
    static class Direct {
        static native double ldexp(double fraction, int exponent);

        static {
            Native.register(Direct.class, "m");
        }
    }

    public static void main(String[] args) {
        C c = Native.load("c", C.class);
        Division division = c.div(47, 5);
        byte[] text = new byte[64];
        c.snprintf(text, text.length, "%d and %d, %s %.2f", division.quotient, division.remainder, "then", Direct.ldexp(0.75, 3));
        System.out.println(Native.toString(text));
        try {
            c.chdir("absent");
        } catch (LastErrorException e) {
            System.out.println(e.getErrorCode());
        }

        int[] values = new Random(1).ints(2000, 0, 1_000_000).toArray();
        c.qsort(values, values.length, Integer.BYTES, (one, other) -> Integer.compare(one.getInt(0), other.getInt(0)));
        System.out.println(Arrays.hashCode(values));

        Body body = argument -> {
            System.gc();
            return argument.share(Thread.currentThread().isDaemon() ? 1 : 2);
        };
        for (int round = 1; round <= 5; round++) {
            var thread = new LongByReference();
            var result = new PointerByReference();
            c.pthread_create(thread, null, body, new Pointer(round * 16));
            c.pthread_join(thread.getValue(), result);
            System.out.println(result.getValue());
        }
        java.lang.ref.Reference.reachabilityFence(body);
    }
}
