/** Deep recursion works, endless recursion is caught, and the program goes on. */
public class StackOverflow {
    static int unwound;
    static long sum(int n) { return n == 0 ? 0 : n + sum(n - 1); }
    static void endless() { endless(); }
    static synchronized void guarded() { try { guarded(); } finally { unwound++; } }

    public static void main(String[] args) {
        System.out.println(sum(5000));
        for (int round = 0; round < 2; round++) {
            try { guarded(); } catch (StackOverflowError e) { System.out.println(e + " " + e.getStackTrace().length); }
        }
        System.out.println((unwound > 2000) + " " + Thread.holdsLock(StackOverflow.class));
        endless();
    }
}
