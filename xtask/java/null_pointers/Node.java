import java.lang.invoke.*;
import java.util.List;
import java.util.Random;

/** Objects in which any reference may be null, and any int is a valid index. */
public class Node implements Runnable {
    static final int LENGTH = 8;
    static Random random;
    static Node[] all;
    static Node shared;
    static int cursor;

    Node left, größe;
    Node[] nodes;
    Node[][] grid;
    Object object;
    Runnable task;
    RuntimeException failure;
    String text;
    int index;
    long wide;
    int[] ints;
    long[] longs;
    float[] floats;
    double[] doubles;
    byte[] bytes;
    boolean[] booleans;
    char[] chars;
    short[] shorts;

    static void scatter(long seed) {
        random = new Random(seed);
        all = new Node[LENGTH];
        for (int at = 0; at < LENGTH; at++) all[at] = new Node();
        for (Node node : all) {
            node.left = any(); node.größe = any(); node.object = any(); node.task = any();
            node.nodes = row();
            node.grid = maybe(new Node[][] {row(), row(), row(), row(), row(), row(), row(), row()});
            node.failure = maybe(new IllegalStateException());
            node.text = maybe("");
            node.index = random.nextInt(LENGTH);
            node.ints = maybe(new int[LENGTH]); node.longs = maybe(new long[LENGTH]);
            node.floats = maybe(new float[LENGTH]); node.doubles = maybe(new double[LENGTH]);
            node.bytes = maybe(new byte[LENGTH]); node.booleans = maybe(new boolean[LENGTH]);
            node.chars = maybe(new char[LENGTH]); node.shorts = maybe(new short[LENGTH]);
        }
        shared = any();
    }

    static <T> T maybe(T value) { return random.nextInt(8) == 0 ? null : value; }
    static Node any() { return maybe(all[random.nextInt(LENGTH)]); }
    static Node[] row() { return maybe(new Node[] {any(), any(), any(), any(), any(), any(), any(), any()}); }
    static boolean coin() { return random.nextBoolean(); }
    static CallSite nothing(MethodHandles.Lookup lookup, String name, MethodType type) {
        return new ConstantCallSite(MethodHandles.empty(type));
    }

    Node next() { return any(); }
    Node take(String text, long wide, Object[][] objects, StringBuilder builder, List<?> list) { return any(); }
    int count(double scale) { return index; }
    public void run() {}
}
