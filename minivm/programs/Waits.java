/** Makes garbage, and waits for its input to end, so that jstat can look at it. */
public class Waits {
    static byte[] latest;

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1000; i++) latest = new byte[100_000];
        System.gc();
        System.out.println("waiting");
        System.in.read();
    }
}
