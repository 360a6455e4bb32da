import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** Each way to wait, ended by an interrupt; virtual threads if there are any; overflow off the main thread. */
public class Interruptions {
    interface Wait { void run() throws Exception; }

    static int dive(int depth) { return dive(depth + 1) + 1; }

    static void interrupt(Thread.State state, Wait wait) throws Exception {
        var thread = new Thread(() -> {
            try { wait.run(); } catch (Exception e) { System.out.print(e + " "); }
            System.out.println(Thread.interrupted());
        });
        thread.start();
        while (thread.getState() != state) Thread.yield();
        thread.interrupt();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        var lock = new Object();
        interrupt(Thread.State.TIMED_WAITING, () -> Thread.sleep(60_000));
        interrupt(Thread.State.WAITING, () -> { synchronized (lock) { lock.wait(); } });
        interrupt(Thread.State.WAITING, () -> { while (!Thread.currentThread().isInterrupted()) LockSupport.park(); });
        try { lock.notify(); } catch (IllegalMonitorStateException e) { System.out.println(e); }

        var small = new Thread(null, () -> {
            try { dive(0); } catch (StackOverflowError e) { System.out.println("overflow, and on"); }
        }, "small", 200_000);
        small.start();
        small.join();

        ExecutorService pool = Runtime.version().feature() < 21 ? Executors.newCachedThreadPool()
                : (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        var handOver = new SynchronousQueue<Integer>();
        var taken = pool.submit(() -> handOver.take() + handOver.take());
        for (int part : new int[] {40, 2}) pool.submit(() -> { handOver.put(part); return null; });
        System.out.println(taken.get());
        pool.shutdown();
    }
}
