/** Allocates enough to cause young, concurrent and full collections in a 32 MB heap. */
public class Churn {
    public static void main(String[] args) {
        byte[][] live = new byte[1500][];
        for (int i = 0; i < 30_000; i++) {
            live[i * 7 % live.length] = new byte[i % 5000 == 0 ? 1 << 20 : 8000];
            if (i % 25_000 == 0) {
                System.gc();
                System.out.println("round <" + i + ">");
            }
        }
    }
}
