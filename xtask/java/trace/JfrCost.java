import java.nio.file.Path;
import jdk.jfr.Event;
import jdk.jfr.Recording;
import jdk.jfr.StackTrace;

/** Prints the nanoseconds that a JFR event with two ints and no stack trace costs at best. */
public class JfrCost {
    @StackTrace(false)
    static class Pair extends Event {
        int a;
        int b;
    }

    private static final int ROUNDS = 15;
    private static final int CALLS = 500_000;

    static double round() {
        long start = System.nanoTime();
        for (int n = 0; n < CALLS; n++) {
            Pair event = new Pair();
            event.a = n;
            event.b = n ^ 5;
            event.commit();
        }
        return (System.nanoTime() - start) / (double) CALLS;
    }

    public static void main(String[] args) throws Exception {
        try (Recording recording = new Recording()) {
            recording.enable(Pair.class);
            recording.setDestination(Path.of(args[0]));
            recording.start();
            if (!new Pair().isEnabled()) {
                throw new IllegalStateException("the event is off");
            }
            double best = Double.MAX_VALUE;
            for (int round = 0; round < ROUNDS; round++) {
                best = Math.min(best, round());
            }
            recording.stop();
            System.out.println(best);
        }
    }
}
