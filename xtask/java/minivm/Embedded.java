/** What `xtask/c/embed.c` calls. */
public class Embedded {
    static native int twice(int number);

    static String greet(String whom, int number) {
        return whom + " on " + Thread.currentThread().getName() + " " + twice(number);
    }
}
