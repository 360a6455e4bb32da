import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Prints vm-threads/tests/hotspot/rules.txt. Each action has a new thread and a new lock. */
public class Rules {
    static final int SHORT = 20, LONG = 1_000_000;

    interface Action { void run(Object lock) throws Exception; }

    static class Other extends Thread {
        final Object lock;
        final Action action;
        String outcome = "returns";
        long nanos;
        int status;

        Other(Object lock, Action action) {
            this.lock = lock;
            this.action = action;
        }

        @Override public void run() {
            long start = System.nanoTime();
            try {
                action.run(lock);
            } catch (InterruptedException e) {
                outcome = "InterruptedException";
            } catch (Exception e) {
                outcome = e.getClass().getSimpleName() + ": " + e.getMessage();
            }
            nanos = System.nanoTime() - start;
            if (interrupted()) outcome += ", still interrupted";
        }

        Other until(State state) throws Exception {
            start();
            while (getState() != state) Thread.sleep(1);
            return this;
        }
    }

    static String alone(Action action) throws Exception {
        return new Other(new Object(), action).until(Thread.State.TERMINATED).outcome;
    }

    static String interruptedBefore(Action action) throws Exception {
        return alone(lock -> { Thread.currentThread().interrupt(); action.run(lock); });
    }

    static String timed(Action action) throws Exception {
        Other other = new Other(new Object(), action).until(Thread.State.TERMINATED);
        boolean isSlow = other.outcome.equals("returns") && other.nanos >= SHORT * 1_000_000L;
        return isSlow ? "takes its time" : other.outcome;
    }

    static Other meanwhile(Thread.State state, boolean notifies, Action action) throws Exception {
        Other other = new Other(new Object(), action);
        if (state != Thread.State.BLOCKED) other.until(state);
        synchronized (other.lock) {
            if (state == Thread.State.BLOCKED) other.until(state);
            if (notifies) other.lock.notify();
            other.status = threadStatus(other);
            other.interrupt();
        }
        other.join();
        return other;
    }

    static Object field(Class<?> type, Object of, String name) throws Exception {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(of);
    }

    static int threadStatus(Thread thread) throws Exception {
        if (Runtime.version().feature() < 19) return (int) field(Thread.class, thread, "threadStatus");
        Object holder = field(Thread.class, thread, "holder");
        return (int) field(holder.getClass(), holder, "threadStatus");
    }

    static void await(Object lock, long millis) throws Exception {
        synchronized (lock) { lock.wait(millis); }
    }

    static void unpark() {
        LockSupport.unpark(Thread.currentThread());
    }

    static void clearAnInterrupt() {
        Thread.currentThread().interrupt();
        Thread.interrupted();
    }

    static String orderOfNotify() throws Exception {
        Object lock = new Object();
        List<Other> waiters = new ArrayList<>();
        for (int i = 0; i < 3; i++) waiters.add(new Other(lock, it -> await(it, 0)).until(Thread.State.WAITING));
        List<String> order = new ArrayList<>();
        for (int count = 1; count <= 3; count++) {
            synchronized (lock) { lock.notify(); }
            for (int i = 0; order.size() < count; i = (i + 1) % 3) {
                if (!waiters.get(i).isAlive() && !order.contains("" + i)) order.add("" + i);
            }
        }
        return String.join(" ", order);
    }

    static void rule(String name, Object outcome) {
        System.out.println(name + ": " + outcome);
    }

    public static void main(String[] args) throws Exception {
        Action forever = it -> await(it, 0);
        Other waiting = meanwhile(Thread.State.WAITING, false, forever);
        Other notified = meanwhile(Thread.State.WAITING, true, forever);
        Other timedWait = meanwhile(Thread.State.TIMED_WAITING, false, it -> await(it, LONG));
        Other blocked = meanwhile(Thread.State.BLOCKED, false, it -> { synchronized (it) {} });
        Other sleeping = meanwhile(Thread.State.TIMED_WAITING, false, it -> Thread.sleep(LONG));
        Other parked = meanwhile(Thread.State.WAITING, false, it -> LockSupport.park());
        Other timedPark = meanwhile(Thread.State.TIMED_WAITING, false, it -> LockSupport.parkNanos(LONG * 1_000_000L));

        rule("wait without the lock", alone(Object::wait));
        rule("notify without the lock", alone(Object::notify));
        rule("notifyAll without the lock", alone(Object::notifyAll));
        rule("wait(-1)", alone(it -> await(it, -1)));
        rule("wait without the lock, interrupted", interruptedBefore(Object::wait));
        rule("wait, interrupted before", interruptedBefore(forever));
        rule("wait, interrupted meanwhile", waiting.outcome);
        rule("wait, notified and then interrupted", notified.outcome);
        rule("wait, after an interrupt that was cleared", timed(it -> { clearAnInterrupt(); await(it, SHORT); }));
        rule("wait, after a notify that nobody heard", timed(it -> { synchronized (it) { it.notify(); } await(it, SHORT); }));
        rule("notify chooses", orderOfNotify());
        rule("lock, interrupted meanwhile", blocked.outcome);
        rule("sleep(0), interrupted before", interruptedBefore(it -> Thread.sleep(0)));
        rule("sleep, interrupted meanwhile", sleeping.outcome);
        rule("sleep, with the permit", timed(it -> { clearAnInterrupt(); Thread.sleep(SHORT); }));
        rule("park, after unpark, sleep and wait", alone(it -> { unpark(); Thread.sleep(SHORT); await(it, SHORT); LockSupport.park(); }));
        rule("park again, after two unparks", timed(it -> { unpark(); unpark(); LockSupport.park(); LockSupport.parkNanos(SHORT * 1_000_000L); }));
        rule("park twice, interrupted before", interruptedBefore(it -> { LockSupport.park(); LockSupport.park(); }));
        rule("park, interrupted meanwhile", parked.outcome);
        rule("park, after an interrupt that was cleared", alone(it -> { clearAnInterrupt(); LockSupport.park(); }));
        rule("park until 1970", alone(it -> LockSupport.parkUntil(0)));
        rule("threadStatus of running", threadStatus(Thread.currentThread()));
        rule("threadStatus of lock", blocked.status);
        rule("threadStatus of wait", waiting.status);
        rule("threadStatus of timed wait", timedWait.status);
        rule("threadStatus of notified", notified.status);
        rule("threadStatus of park", parked.status);
        rule("threadStatus of timed park", timedPark.status);
        rule("threadStatus of sleep", sleeping.status);
    }
}
