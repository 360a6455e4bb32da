/** Each instruction that checks for null. The messages differ from HotSpot's, so none is printed. */
public class NullPointers {
    int field;
    private void own() {}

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
        };
        for (Runnable action : actions) {
            try { action.run(); } catch (NullPointerException e) { System.out.println(e.getStackTrace()[0]); }
        }
    }
}
