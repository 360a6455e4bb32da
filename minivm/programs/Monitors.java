/** Monitors are counted, and released however a block ends. */
public class Monitors {
    synchronized boolean held() { return Thread.holdsLock(this); }
    synchronized void fail() { throw new IllegalStateException(); }

    public static void main(String[] args) throws Exception {
        Monitors lock = new Monitors();
        synchronized (lock) {
            synchronized (lock) { System.gc(); lock.notifyAll(); lock.wait(1); }
            System.out.println(Thread.holdsLock(lock));
        }
        try { lock.fail(); } catch (IllegalStateException e) { System.out.println(lock.held() + " " + Thread.holdsLock(lock)); }
        lock.notify();
    }
}
