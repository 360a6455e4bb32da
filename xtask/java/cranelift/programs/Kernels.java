import java.util.function.LongSupplier;

/** Loops over numbers and arrays. Prints each one's name, its result and its best time in nanoseconds. */
public final class Kernels {
    public static void main(String[] args) {
        int rounds = Integer.parseInt(args[0]);
        time("sieve", rounds, () -> sieve(1_000_000));
        time("matrix", rounds, () -> multiply(100));
        time("sort", rounds, () -> insertionSort(2_000));
        time("checksum", rounds, () -> checksum(1_000_000));
        time("mandelbrot", rounds, () -> mandelbrot(160));
        time("fibonacci", rounds, () -> fibonacci(28));
    }

    static void time(String name, int rounds, LongSupplier kernel) {
        long best = Long.MAX_VALUE, result = 0;
        for (int round = 0; round < rounds; round++) {
            long start = System.nanoTime();
            result = kernel.getAsLong();
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(name + " " + result + " " + best);
    }

    static long sieve(int limit) {
        boolean[] composite = new boolean[limit];
        int primes = 0;
        for (int n = 2; n < limit; n++) {
            if (composite[n]) continue;
            primes++;
            for (int multiple = 2 * n; multiple < limit; multiple += n) composite[multiple] = true;
        }
        return primes;
    }

    static long multiply(int size) {
        double[][] a = new double[size][size], product = new double[size][size];
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < size; j++) a[i][j] = i - 0.5 * j;
        }
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < size; j++) {
                double sum = 0;
                for (int k = 0; k < size; k++) sum += a[i][k] * a[k][j];
                product[i][j] = sum;
            }
        }
        return (long) product[size - 1][size / 2];
    }

    static long insertionSort(int size) {
        int[] values = new int[size];
        for (int i = 0; i < size; i++) values[i] = i * 1103515245 >>> 8;
        for (int i = 1; i < size; i++) {
            int value = values[i], j = i;
            for (; j > 0 && values[j - 1] > value; j--) values[j] = values[j - 1];
            values[j] = value;
        }
        return values[size / 2];
    }

    static long checksum(int size) {
        byte[] bytes = new byte[size];
        for (int i = 0; i < size; i++) bytes[i] = (byte) (i ^ i >> 5);
        long hash = 0xcbf29ce484222325L;
        for (byte each : bytes) hash = (hash ^ each & 0xff) * 0x100000001b3L;
        return hash;
    }

    static long mandelbrot(int size) {
        long steps = 0;
        for (int row = 0; row < size; row++) {
            for (int column = 0; column < size; column++) {
                double cx = 3.0 * column / size - 2, cy = 2.0 * row / size - 1, x = 0, y = 0;
                for (int step = 0; step < 100 && x * x + y * y < 4; step++, steps++) {
                    double next = x * x - y * y + cx;
                    y = 2 * x * y + cy;
                    x = next;
                }
            }
        }
        return steps;
    }

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }
}
