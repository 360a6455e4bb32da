/** Every int and long operation on edge values. */
public class IntArithmetic {
    static final int[] INTS = {0, 1, -1, 7, -7, 31, 32, 33, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final long[] LONGS = {0, 1, -1, 7, -7, 63, 64, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};

    public static void main(String[] args) {
        for (int a : INTS) {
            long sum = 0;
            for (int b : INTS) {
                int[] results = {a + b, a - b, a * b, a << b, a >> b, a >>> b, a & b, a | b, a ^ b, -a,
                    b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, a < b ? 1 : 0, a <= b ? 1 : 0, a > b ? 1 : 0};
                for (int result : results) sum = sum * 31 + result;
            }
            System.out.println(a + ": " + sum + " " + (byte) a + " " + (short) a + " " + (int) (char) a);
        }
        for (long a : LONGS) {
            long sum = 0;
            for (long b : LONGS) {
                long[] results = {a + b, a - b, a * b, a << b, a >> b, a >>> b, a & b, a | b, a ^ b, -a,
                    b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, a < b ? 1 : 0, a == b ? 1 : 0};
                for (long result : results) sum = sum * 31 + result;
            }
            System.out.println(a + ": " + sum + " " + (int) a);
        }
        int wide = Integer.MAX_VALUE;
        wide += 30000;
        System.out.println(wide);
        try { System.out.println(1 / INTS[0]); } catch (ArithmeticException e) { e.printStackTrace(); }
        try { System.out.println(1 % LONGS[0]); } catch (ArithmeticException e) { e.printStackTrace(); }
    }
}
