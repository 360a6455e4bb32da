/** Each way out of a try block. */
public class Finally {
    static int overrides() { try { throw new Error(); } finally { return 2; } }
    static int keeps() { int n = 1; try { return n; } finally { n = 5; } }

    public static void main(String[] args) {
        System.out.println(overrides() + " " + keeps());
        outer:
        for (int i = 0; i < 4; i++) {
            try {
                try {
                    if (i == 0) continue;
                    if (i == 1) throw new IllegalStateException("one");
                    if (i == 2) throw new ArithmeticException("two");
                    break outer;
                } catch (IllegalStateException | IndexOutOfBoundsException e) {
                    System.out.println("inner " + e);
                } finally {
                    System.out.println("finally " + i);
                }
            } catch (RuntimeException e) {
                System.out.println("outer " + e);
            }
        }
        try { throw new RuntimeException("lost"); } finally { throw new IllegalArgumentException("wins"); }
    }
}
