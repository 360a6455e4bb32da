/** The main class's own initialiser throws. */
public class MainFailsToInitialize {
    static { if (true) throw new IllegalStateException("too early"); }

    public static void main(String[] args) {}
}
