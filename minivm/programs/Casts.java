import java.io.Serializable;

/** instanceof and casts among classes, interfaces and arrays. */
public class Casts {
    interface Marker {}
    static class Marked implements Marker {}

    public static void main(String[] args) {
        Object[] objects = {null, "s", new Marked(), new Casts(), new int[0], new int[0][], new Marked[0], new Marker[0][]};
        for (Object o : objects) {
            boolean[] tests = {o instanceof Marker, o instanceof Serializable, o instanceof Cloneable, o instanceof Object[],
                o instanceof Marker[], o instanceof int[], o instanceof long[], o instanceof Cloneable[], o instanceof Object[][]};
            System.out.println(java.util.Arrays.toString(tests));
            try { Marker marker = (Marker) o; } catch (ClassCastException e) { System.out.println(e.getMessage()); }
            try { Number[] numbers = (Number[]) o; } catch (ClassCastException e) { System.out.println(e.getMessage()); }
        }
    }
}
