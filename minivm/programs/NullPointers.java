/** Each instruction that checks for null. */
public class NullPointers {
    int field;
    private void own() {}
    int chain(NullPointers[] all, int at) { return all[at].field; }

    public static void main(String[] args) {
        NullPointers object = null;
        long[] array = null;
        Runnable none = null;
        RuntimeException exception = null;
        Runnable[] actions = {
            () -> System.out.println(object.field),
            () -> object.field = 1,
            () -> object.own(),
            () -> object.toString(),
            () -> none.run(),
            () -> System.out.println(array.length),
            () -> System.out.println(array[0]),
            () -> array[0] = 1,
            () -> { throw exception; },
            () -> { synchronized (object) {} },
            () -> System.arraycopy(array, 0, array, 0, 0),
            () -> new NullPointers().chain(new NullPointers[1], 0),
            () -> { throw new NullPointerException(); },
            () -> { java.util.function.Consumer<Runnable> hidden = Runnable::run; hidden.accept(null); },
            () -> "".concat(null),
        };
        for (Runnable action : actions) {
            try { action.run(); } catch (NullPointerException e) { System.out.println(e + " at " + e.getStackTrace()[0]); }
        }
    }
}
