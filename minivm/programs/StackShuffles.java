/** Compound assignments, which use every dup instruction. */
public class StackShuffles {
    int number;
    long big;
    Object object;
    static double shared;

    static long many(byte a, long b, Object c, double d, char e, Object f, float g) {
        return a + b + new StringBuilder().append(c).append(f).length() + (long) d + e + (long) g;
    }

    public static void main(String[] args) {
        StackShuffles it = new StackShuffles();
        int[] ints = {1, 2};
        long[] longs = {3, 4};
        Object[] objects = new Object[1];
        System.out.println(it.number++ + ++it.number + " " + (it.big += 5) + it.big--);
        System.out.println(ints[0]++ + (ints[1] *= 9) + " " + longs[0]++ + (longs[1] <<= 40));
        System.out.println((shared += 2.5) + " " + (objects[0] = it.object = new StringBuilder("x")));
        System.out.println(many((byte) -1, 1L << 40, new StringBuilder("ab"), 2.9, 'c', new StringBuilder("d"), 1e3f));
        Math.abs(it.big);
    }
}
