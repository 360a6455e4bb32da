/** A class of generated methods. This runs each on edge values, and prints a digest of what it does. */
public abstract class Batch {
    private static final int ROUNDS = 24;
    private static final int[] INTS = {
        0, 1, -1, 2, 3, 7, 31, 32, 33, 63, 64, 127, 128, -128, 255, 32767, -32768, 65535, 65536,
        Integer.MAX_VALUE, Integer.MIN_VALUE, 16777217,
    };
    private static final long[] LONGS = {
        0, 1, -1, 63, 64, 1L << 31, -(1L << 31), 1L << 32, (1L << 53) + 1, 0x7fffffbfffffffffL,
        Long.MAX_VALUE, Long.MIN_VALUE,
    };
    private static final double[] DOUBLES = {
        0.0, -0.0, 1, -1, 0.5, -2.5, 1e-40, 2147483647.5, -2147483649.0, 0x1p63, -0x1p63, 1e30,
        Float.MIN_VALUE, Float.MAX_VALUE, Double.MIN_VALUE, Double.MAX_VALUE,
        Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
    };

    private static int random = 1;
    private static long digest;

    public static int staticI;
    public static long staticJ;
    public static float staticF;
    public static double staticD;

    /** Runs the method with this number. */
    public abstract void run(int method, int a, int b, long c, long d, float e, double f);

    /** Called before and after each run. */
    protected void setUp(int round) {}
    protected void noteMemory() {}

    /** Notes an exception that has ended a run. */
    protected void failed(RuntimeException thrown) {
        note(thrown);
    }

    public void check(int first, int count) {
        for (int method = 0; method < count; method++) {
            digest = 0;
            staticD = staticF = staticJ = staticI = 0;
            for (int round = 0; round < ROUNDS; round++) {
                setUp(round);
                try {
                    run(method, INTS[pick(INTS.length)], INTS[pick(INTS.length)],
                            LONGS[pick(LONGS.length)], LONGS[pick(LONGS.length)],
                            (float) DOUBLES[pick(DOUBLES.length)], DOUBLES[pick(DOUBLES.length)]);
                } catch (RuntimeException thrown) {
                    failed(thrown);
                }
                noteMemory();
            }
            System.out.println(new StringBuilder("m").append(first + method).append(' ').append(digest));
        }
    }

    private static int pick(int bound) {
        random = random * 1103515245 + 12345;
        return (random >>> 8) % bound;
    }

    public static void note(long value) {
        digest = Long.rotateLeft(digest * 31, 7) + value;
    }

    public static void note(int value) { note((long) value); }
    public static void note(float value) { note(Float.floatToIntBits(value)); }
    public static void note(double value) { note(Double.doubleToLongBits(value)); }

    public static void note(Object value) {
        if (value instanceof NullPointerException) note(-1);
        else if (value instanceof Throwable thrown) note(thrown.getMessage().hashCode());
        else if (value instanceof boolean[] all) for (boolean it : all) note(it ? 1 : 0);
        else if (value instanceof byte[] all) for (byte it : all) note(it);
        else if (value instanceof char[] all) for (char it : all) note(it);
        else if (value instanceof short[] all) for (short it : all) note(it);
        else if (value instanceof int[] all) for (int it : all) note(it);
        else if (value instanceof long[] all) for (long it : all) note(it);
        else if (value instanceof float[] all) for (float it : all) note(it);
        else if (value instanceof double[] all) for (double it : all) note(it);
    }

    /** Allocates, so that the caller's references move. */
    public static int churn(int value) {
        return new int[] {value}[0];
    }
}
