/** Loops, arrays and calls, with nothing from the library. */
public class Kernels {
    static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    static int primes(int limit) {
        boolean[] composite = new boolean[limit];
        int count = 0;
        for (int n = 2; n < limit; n++) {
            if (composite[n]) continue;
            count++;
            for (int multiple = 2 * n; multiple < limit; multiple += n) composite[multiple] = true;
        }
        return count;
    }

    public static void main(String[] args) {
        System.out.println(fibonacci(29) + " " + primes(1_000_000));
    }
}
