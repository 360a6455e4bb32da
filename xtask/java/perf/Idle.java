/** Says that it runs, and ends when its input does. */
public class Idle {
    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        System.in.read();
    }
}
