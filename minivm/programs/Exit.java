/** System.exit runs no finally block. The streams, clocks and properties work before it. */
public class Exit {
    public static void main(String[] args) throws Exception {
        long start = System.nanoTime();
        Thread.sleep(2);
        System.out.println((System.nanoTime() > start) + " " + (System.currentTimeMillis() > 0) + " " + args.length);
        System.out.println(System.getProperty("no.such", "default") + System.lineSeparator() + Thread.currentThread().getName());
        System.err.print("no newline");
        assert false;
        try { System.exit(300); } finally { System.out.println("not reached"); }
    }
}
