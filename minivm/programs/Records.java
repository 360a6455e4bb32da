import java.util.List;

/** The methods that ObjectMethods makes for records. */
public class Records {
    record Empty() {}
    record All(boolean z, byte b, char c, short s, int i, long l, float f, double d, String text, List<Empty> list) {}
    record Pair<T>(T first, T second) { Pair { if (first == second) throw new IllegalArgumentException("same"); } }
    record Loud(String name) { public boolean equals(Object other) { System.out.println("equals " + name); return true; } }
    sealed interface Shape {}
    record Circle(double radius) implements Shape {}

    static All all(double d) { return new All(true, (byte) -1, 'c', (short) 2, 3, 4, Float.NaN, d, null, List.of(new Empty())); }

    public static void main(String[] args) {
        System.out.println(all(0) + " " + all(0).hashCode());
        System.out.println(all(0).equals(all(0)) + " " + all(0).equals(all(-0.0)) + " " + all(0).equals(null) + " " + all(0).equals(""));
        System.out.println(new Pair<>(new Loud("a"), new Loud("b")).equals(new Pair<>(new Loud("c"), new Loud("d"))));
        record Local(int x) {}
        Shape shape = new Circle(2);
        if (shape instanceof Circle circle) System.out.println(circle.radius() + " " + new Local(1) + " " + Local.class.isRecord());
        new Pair<>(null, null);
    }
}
