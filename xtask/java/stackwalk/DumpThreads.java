import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;

/** Puts a thread into each state. Prints their frames as data, a form feed, and HotSpot's dump. */
public class DumpThreads extends Thread {
    private static final long HOUR = 3_600_000;
    private static final Object HELD = new Object();
    private static final ReentrantLock OWNED = new ReentrantLock();

    private final int[] own = {};

    @Override
    public void run() {
        try {
            synchronized (own) {
                switch (getName()) {
                    case "sleeping" -> {
                        OWNED.lock();
                        synchronized (DumpThreads.class) {
                            sleep(HOUR);
                        }
                    }
                    case "waiting", "relocking" -> own.wait();
                    case "timed-waiting" -> own.wait(HOUR);
                    case "parked" -> OWNED.lock();
                    case "timed-parked" -> LockSupport.parkNanos(HOUR * 1_000_000);
                    default -> {
                        synchronized (HELD) {
                            return;
                        }
                    }
                }
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static DumpThreads start(String name, State state) throws Exception {
        var thread = new DumpThreads();
        thread.setName(name);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != state) {
            sleep(1);
        }
        for (StackTraceElement e : thread.getStackTrace()) {
            System.out.println(String.join("|", name, e.getModuleName(), e.getModuleVersion(),
                    e.getClassName(), e.getMethodName(), e.getFileName(), "" + e.getLineNumber()));
        }
        return thread;
    }

    public static void main(String[] args) throws Exception {
        start("sleeping", State.TIMED_WAITING);
        start("waiting", State.WAITING);
        start("timed-waiting", State.TIMED_WAITING);
        start("parked", State.WAITING);
        start("timed-parked", State.TIMED_WAITING);
        var relocking = start("relocking", State.WAITING);
        synchronized (HELD) {
            start("blocked", State.BLOCKED);
            synchronized (relocking.own) {
                relocking.own.notify();
                System.out.print("\f" + ManagementFactory.getPlatformMBeanServer().invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"), "threadPrint",
                        new Object[] {new String[] {"-l"}}, new String[] {"[Ljava.lang.String;"}));
            }
        }
    }
}
