/** The thread's own handler sees an uncaught exception. */
public class UncaughtHandler {
    public static void main(String[] args) {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> System.out.println(thread + " " + e));
        throw new UnsupportedOperationException();
    }
}
