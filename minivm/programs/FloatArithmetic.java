/** Floating-point operations, comparisons and conversions on edge values. */
public class FloatArithmetic {
    static final double[] VALUES = {0.0, -0.0, 1.5, -2.5, 3e9, -1e19, Double.MIN_VALUE, Double.MAX_VALUE,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};

    public static void main(String[] args) {
        for (double a : VALUES) {
            long sum = 0;
            float x = (float) a;
            for (double b : VALUES) {
                float y = (float) b;
                double[] results = {a + b, a - b, a * b, a / b, a % b, -a, x + y, x - y, x * y, x / y, x % y, -x};
                for (double result : results) sum = sum * 31 + Double.doubleToLongBits(result);
                boolean[] tests = {a < b, a <= b, a > b, a >= b, a == b, x < y, x <= y, x > y, x >= y, x != y};
                for (boolean test : tests) sum = sum * 3 + (test ? 1 : 0);
            }
            System.out.println(a + " " + x + " " + (int) a + " " + (long) a + " " + (int) x + " " + (long) x
                + " " + (byte) a + " " + (int) (char) x + " " + sum);
        }
        for (long n : new long[] {16777217, Long.MAX_VALUE, 0x20000020000001L}) {
            System.out.println((float) n + " " + (double) n + " " + (float) (int) n + " " + (double) (int) n);
        }
    }
}
