import java.lang.management.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;

/** What monitoring code asks of a VM. Only what holds on every VM is printed. */
public class Management {
    static byte[] kept;

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(it -> it.getCollectionCount()).sum();
    }

    public static void main(String[] args) throws Exception {
        var runtime = ManagementFactory.getRuntimeMXBean();
        System.out.println(runtime.getPid() == ProcessHandle.current().pid());
        System.out.println(runtime.getInputArguments().contains("-Xmx16m"));
        System.out.println(Math.abs(runtime.getStartTime() + runtime.getUptime() - System.currentTimeMillis()) < 5000);

        var memory = ManagementFactory.getMemoryMXBean();
        long before = collections();
        memory.gc();
        long used = memory.getHeapMemoryUsage().getUsed();
        kept = new byte[2 << 20];
        var usage = memory.getHeapMemoryUsage();
        System.out.println(collections() > before);
        System.out.println(usage.getUsed() - used >= kept.length && usage.getUsed() <= usage.getCommitted());
        System.out.println(ManagementFactory.getMemoryPoolMXBeans().stream().anyMatch(it -> it.getType() == MemoryType.HEAP));

        var notices = new java.util.concurrent.LinkedBlockingQueue<javax.management.Notification>();
        for (var collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ((javax.management.NotificationEmitter) collector).addNotificationListener((it, own) -> notices.add(it), null, null);
        }
        memory.gc();
        String action;
        do action = (String) ((javax.management.openmbean.CompositeData) notices.take().getUserData()).get("gcAction");
        while (action.contains("minor"));
        System.out.println(action);

        var classes = ManagementFactory.getClassLoadingMXBean();
        long loaded = classes.getTotalLoadedClassCount();
        class Fresh {}
        new Fresh();
        System.out.println(classes.getTotalLoadedClassCount() > loaded);

        var threads = ManagementFactory.getThreadMXBean();
        var lock = new CountDownLatch(1);
        int count = threads.getThreadCount();
        var blocked = new Thread(() -> { synchronized (lock) {} }, "blocked");
        synchronized (lock) {
            blocked.start();
            while (blocked.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            var info = threads.getThreadInfo(blocked.getId(), 1);
            System.out.println(info.getThreadState() + " " + info.getLockOwnerName() + " " + info.getLockInfo().getClassName());
            System.out.println(threads.getThreadCount() - count);
            System.out.println(Thread.getAllStackTraces().get(blocked)[0].getMethodName());
        }
        System.out.println(threads.getCurrentThreadCpuTime() > 0);
    }
}
