/** Holds a lock and sleeps until a signal ends it. */
public class Hooked {
    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        synchronized (Hooked.class) {
            System.out.println("ready");
            Thread.sleep(60_000);
        }
    }
}
