/** Prints the nanoseconds that StackWalker takes for each frame, at the depth in the argument. */
public class TimeWalks {
    private static final StackWalker WALKER =
            StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    private static long frames;
    static Class<?> seen;

    private static double measure(int callsLeft) {
        if (callsLeft > 0) {
            return measure(callsLeft - 1);
        }
        double best = Double.MAX_VALUE;
        for (int round = 0; round < 15; round++) {
            long start = System.nanoTime();
            for (frames = 0; frames < 200_000; ) {
                WALKER.forEach(frame -> {
                    seen = frame.getDeclaringClass();
                    frames++;
                });
            }
            best = Math.min(best, (System.nanoTime() - start) / (double) frames);
        }
        return best;
    }

    public static void main(String[] args) {
        System.out.println(Math.round(measure(Integer.parseInt(args[0]) - 2)));
    }
}
