import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;

/** Two threads wait for each other, one for a monitor and one for a lock, and the beans tell. */
public class Deadlock {
    static Thread start(String name, Runnable work) {
        var thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        var monitor = new Object();
        var lock = new ReentrantLock();
        var bothHoldOne = new Phaser(2);
        var left = start("left", () -> {
            synchronized (monitor) { bothHoldOne.arriveAndAwaitAdvance(); lock.lock(); }
        });
        var right = start("right", () -> {
            lock.lock();
            bothHoldOne.arriveAndAwaitAdvance();
            synchronized (monitor) { System.out.println("never"); }
        });
        var threads = ManagementFactory.getThreadMXBean();
        while (threads.findDeadlockedThreads() == null) Thread.sleep(5);
        System.out.println(threads.findMonitorDeadlockedThreads() + " " + left.getState() + " " + right.getState());
        for (var info : threads.getThreadInfo(new long[] {left.getId(), right.getId()}, true, true)) {
            System.out.println(info.getThreadName() + " waits for a " + info.getLockInfo().getClassName()
                    + " of " + info.getLockOwnerName());
            for (var held : info.getLockedMonitors()) System.out.println("  holds one in " + held.getLockedStackFrame());
            for (var held : info.getLockedSynchronizers()) System.out.println("  holds a " + held.getClassName());
        }
        System.out.println(Thread.getAllStackTraces().get(right)[0] + " " + Thread.currentThread().isAlive());

        var collectors = ManagementFactory.getGarbageCollectorMXBeans();
        long before = collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
        System.gc();
        var heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        System.out.println((collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum() > before)
                + " " + (0 < heap.getUsed() && heap.getUsed() <= heap.getMax())
                + " " + (threads.getCurrentThreadCpuTime() > 0)
                + " " + (ManagementFactory.getRuntimeMXBean().getPid() == ProcessHandle.current().pid()));
    }
}
