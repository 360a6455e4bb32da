/** An initialiser that throws, and each later use of its class. */
public class InitializationFailure {
    static class Broken { static int value = 1 / Integer.parseInt("0"); }
    static class Heir extends Broken {}
    static class Fatal { static { if (true) throw new AssertionError("fatal"); } }

    static void attempt(Runnable action) {
        try { action.run(); } catch (Throwable e) { e.printStackTrace(); }
    }

    public static void main(String[] args) {
        attempt(() -> Broken.value++);
        attempt(() -> Broken.value++);
        attempt(() -> new Heir());
        attempt(() -> new Heir());
        attempt(() -> new Fatal());
        new Fatal();
    }
}
