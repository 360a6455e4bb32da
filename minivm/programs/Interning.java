/** Interned strings are shared with constants, and die like any other. */
public class Interning {
    public static void main(String[] args) {
        String kept = new StringBuilder("ke").append("pt").toString().intern();
        String page = "x".repeat(100_000);
        long length = 0;
        for (int i = 0; i < 400; i++) {
            length += (page + i).intern().length();
        }
        System.out.println(length);
        System.out.println(kept == new String(kept).intern());
        System.out.println(kept == "kept");
    }
}
