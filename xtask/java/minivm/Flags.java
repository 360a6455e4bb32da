/** Shows what the command line has asked for. */
public class Flags {
    public static void main(String[] args) throws Exception {
        boolean asserts = false;
        assert asserts = true;
        boolean isOpen = String.class.getDeclaredField("value").trySetAccessible();
        System.out.println(asserts + " " + isOpen + " " + System.getProperty("greeting") + " " + String.join("|", args));
        System.out.println(System.getProperty("java.class.path") + " " + System.getProperty("sun.java.command"));
        if (java.util.List.of(args).contains("exhaust")) System.out.println(new long[1 << 28]);
    }
}
