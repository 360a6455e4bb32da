/** An initialiser's exception stays the cause, even if asking for its trace throws. */
public class UncooperativeFailure {
    static class Secretive extends RuntimeException {
        @Override
        public StackTraceElement[] getStackTrace() {
            throw new IllegalStateException("no");
        }
    }

    static class Failing {
        static int value;

        static {
            if (value == 0) throw new Secretive();
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 2; i++) {
            try {
                System.out.println(Failing.value);
            } catch (Throwable thrown) {
                System.out.println(thrown);
            }
        }
    }
}
