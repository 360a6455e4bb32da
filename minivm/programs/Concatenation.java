/** Concatenation of each type, of nulls, and of the recipe's own marker characters. */
public class Concatenation {
    public static void main(String[] args) {
        byte b = -1; short s = 2; char c = 'c'; long l = 1L << 40; float f = 0.1f; double d = 1e-9; boolean z = true;
        Object none = null, blank = new Object() { public String toString() { return null; } };
        System.out.println("" + b + s + c + l + f + d + z + none + blank + (String) null);
        System.out.println(("\1" + c + "\2\0" + s).chars().sum() + " \u20ac" + c);
        Object angry = new Object() { public String toString() { throw new IllegalStateException(); } };
        try { System.out.println("a" + angry + c); } catch (IllegalStateException e) { e.printStackTrace(); }
    }
}
