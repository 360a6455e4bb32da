/** Try-with-resources, with suppressed exceptions. */
public class Resources {
    record Door(String name) implements AutoCloseable {
        public void close() { throw new IllegalStateException("closing " + name); }
    }

    public static void main(String[] args) throws Exception {
        try (Door front = new Door("front"); Door none = null; Door back = new Door("back")) {
            throw new java.io.IOException("body");
        }
    }
}
