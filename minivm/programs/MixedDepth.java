import java.util.function.IntUnaryOperator;

/** A recursion may go as deep while only some of its methods are compiled. */
public class MixedDepth {
    static final int DEPTH = 2500;

    static int hot(IntUnaryOperator step, int depth) {
        return depth == 0 ? 0 : 1 + step.applyAsInt(depth - 1);
    }

    static final class Cold implements IntUnaryOperator {
        @Override
        public int applyAsInt(int depth) {
            return hot(this, depth);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        IntUnaryOperator[] steps = {n -> n, n -> n + 1, n -> n + 2, n -> n + 3, n -> n + 4};
        long sum = 0;
        for (int round = 0; round < 20; round++) {
            for (int i = 0; i < 10_000; i++) {
                sum += hot(steps[i % steps.length], i % 3);
            }
            Thread.sleep(5);
        }
        System.out.println(sum);
        System.out.println(hot(new Cold(), DEPTH));
    }
}
