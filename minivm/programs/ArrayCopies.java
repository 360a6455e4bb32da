import java.util.Arrays;

/** System.arraycopy: overlaps, partial copies, and each of its complaints. */
public class ArrayCopies {
    static void copy(Object source, int from, Object destination, int to, int length) {
        try {
            System.arraycopy(source, from, destination, to, length);
            System.out.println(Arrays.deepToString(new Object[] {destination}));
        } catch (RuntimeException e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) {
        int[] ints = {1, 2, 3, 4};
        copy(ints, 0, ints, 1, 3);
        copy(ints, 2, ints, 0, 2);
        copy(ints, 4, ints, 4, 0);
        copy(ints, -1, ints, 0, 1);
        copy(ints, 0, ints, -1, 1);
        copy(ints, 0, ints, 0, -1);
        copy(ints, 2, ints, 0, Integer.MAX_VALUE);
        copy(new String[3], 0, new String[1], 0, 2);
        copy(ints, 0, new long[4], 0, 1);
        copy(ints, 0, new Object[4], 0, 1);
        copy(new Object[4], 0, ints, 0, 1);
        copy("text", 0, ints, 0, 1);
        copy(ints, 0, "text", 0, 1);
        copy(new Integer[] {1}, 0, new String[1], 0, 1);
        String[] some = new String[3];
        copy(new Object[] {"a", 2, "c"}, 0, some, 0, 3);
        System.out.println(Arrays.toString(some));
    }
}
