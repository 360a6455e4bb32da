/** The memory that generated programs work on. All of it is noted after each run. */
public abstract class Effects extends Batch {
    interface Guard {
        void require(int value);
    }

    static class Cell implements Guard {
        final int number = ++cells;
        int plainI; boolean plainZ; byte plainB; char plainC; short plainS;
        long plainJ; float plainF; double plainD; Cell plainL = this;
        volatile int volatileI; volatile boolean volatileZ; volatile byte volatileB;
        volatile char volatileC; volatile short volatileS; volatile long volatileJ;
        volatile float volatileF; volatile double volatileD; volatile Cell volatileL = this;

        @Override public void require(int value) {
            note(plainI);
            Effects.require(value);
        }

        void noteAll() {
            noteEach(plainI, plainZ, plainB, plainC, plainS, plainJ, plainF, plainD, plainL);
            noteEach(volatileI, volatileZ, volatileB, volatileC, volatileS, volatileJ, volatileF,
                    volatileD, volatileL);
        }
    }

    static int plainI; static boolean plainZ; static byte plainB; static char plainC;
    static short plainS; static long plainJ; static float plainF; static double plainD;
    static Cell plainL;
    static volatile int volatileI; static volatile boolean volatileZ;
    static volatile byte volatileB; static volatile char volatileC;
    static volatile short volatileS; static volatile long volatileJ;
    static volatile float volatileF; static volatile double volatileD;
    static volatile Cell volatileL;
    static int[] arrayI; static boolean[] arrayZ; static byte[] arrayB; static char[] arrayC;
    static short[] arrayS; static long[] arrayJ; static float[] arrayF; static double[] arrayD;
    static Cell[] arrayL;

    static final int[] seven = new int[7];
    /** Made once, since a stack trace would take most of the time. */
    private static final RuntimeException FAILURE = new IllegalStateException();
    static Cell first, second;
    private static int cells;

    @Override protected void setUp(int round) {
        cells = 0;
        first = new Cell();
        second = round % 3 == 0 ? first : new Cell();
        first.plainL = plainL = volatileL = second;
        plainD = plainF = plainJ = plainI = plainS = plainB = 0;
        volatileD = volatileF = volatileJ = volatileI = volatileS = volatileB = 0;
        plainC = volatileC = 0;
        plainZ = volatileZ = false;
        arrayI = new int[2]; arrayZ = new boolean[2]; arrayB = new byte[2]; arrayC = new char[2];
        arrayS = new short[2]; arrayJ = new long[2]; arrayF = new float[2]; arrayD = new double[2];
        arrayL = new Cell[] {first, second};
    }

    @Override protected void noteMemory() {
        first.noteAll();
        second.noteAll();
        noteEach(plainI, plainZ, plainB, plainC, plainS, plainJ, plainF, plainD, plainL);
        noteEach(volatileI, volatileZ, volatileB, volatileC, volatileS, volatileJ, volatileF,
                volatileD, volatileL);
        for (int i = 0; i < 2; i++) {
            noteEach(arrayI[i], arrayZ[i], arrayB[i], arrayC[i], arrayS[i], arrayJ[i], arrayF[i],
                    arrayD[i], arrayL[i]);
        }
    }

    @Override protected void failed(RuntimeException thrown) {
        caught(thrown);
    }

    /** Each number came from an int, so a long holds it exactly. */
    private static void noteEach(
            int i, boolean z, byte b, char c, short s, long j, float f, double d, Cell l) {
        note(i + 3L * (z ? 1 : 0) + 5L * b + 7L * c + 11L * s);
        note(j + 13 * (long) f + 17 * (long) d + 19L * l.number);
    }

    static void caught(Throwable thrown) {
        note(thrown.getClass().getName().hashCode());
    }

    static Throwable failure() {
        return FAILURE;
    }

    static void require(int value) {
        if (value == 0) throw FAILURE;
    }

    static Object cellUnlessZero(int value) {
        return value == 0 ? seven : first;
    }

    static Cell newCell() {
        return new Cell();
    }

    /** Reads and writes behind its caller's back. */
    static int meddle(int value) {
        return (plainI += value) + first.plainI++ + (arrayI[0] ^= value) + second.volatileI--;
    }
}
