/** Fills the heap, recovers, and at last dies of one array that is too large. */
public class OutOfMemory {
    record Node(Node next, long[] ballast) {}

    static void fill() {
        Node list = null;
        while (true) list = new Node(list, new long[20_000]);
    }

    public static void main(String[] args) {
        // HotSpot has stack traces for only the first few.
        try { fill(); } catch (OutOfMemoryError e) { System.out.println(e); }
        System.out.println(new long[1 << 28]);
    }
}
