import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** Makes the deadlocks of vm-threads' test, and has jcmd print this JVM's threads and counters. */
public class Deadlocks {
    static final CountDownLatch allHoldOne = new CountDownLatch(6);
    static final List<Thread> threads = new ArrayList<>();

    static void start(String name, Runnable code) {
        Thread thread = new Thread(code, name);
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    static void meet() {
        allHoldOne.countDown();
        while (allHoldOne.getCount() > 0) Thread.yield();
    }

    static void locker(String name, Object held, Object wanted) {
        start(name, () -> { synchronized (held) { meet(); synchronized (wanted) {} } });
    }

    public static void main(String[] args) throws Exception {
        Object a = new Object(), b = new Object(), c = new Object(), d = new Object();
        ReentrantLock lock = new ReentrantLock();
        locker("lead-in", new Object(), b);
        locker("a", a, b);
        locker("b", b, c);
        locker("c", c, a);
        start("parker", () -> { synchronized (d) { meet(); lock.lock(); } });
        start("holder", () -> { lock.lock(); meet(); synchronized (d) {} });
        allHoldOne.await();
        for (Thread thread : threads) {
            while (thread.getState() == Thread.State.RUNNABLE) Thread.sleep(1);
        }
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        for (String command : List.of("PerfCounter.print", "Thread.print")) {
            String pid = Long.toString(ProcessHandle.current().pid());
            new ProcessBuilder(jcmd, pid, command).inheritIO().start().waitFor();
        }
    }
}
