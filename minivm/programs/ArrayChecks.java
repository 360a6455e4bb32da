import java.util.Arrays;

/** Arrays of each type and shape, their bounds, and the check on stores. */
public class ArrayChecks {
    static void attempt(Runnable action) {
        try { action.run(); } catch (RuntimeException e) { System.out.println(e); }
    }

    public static void main(String[] args) {
        System.out.println(Arrays.deepToString(new Object[] {new boolean[] {true}, new byte[] {-1}, new char[] {'x'},
            new short[] {-2}, new float[] {1.5f}, new double[1], new long[2][1], new String[1][2][], new int[0][5]}));
        int[][] grid = {{1}, {2}};
        int[][] copy = grid.clone();
        System.out.println((copy != grid) + " " + (copy[0] == grid[0]));
        int minus = -1;
        attempt(() -> grid[2][0]++);
        attempt(() -> grid[0][minus]++);
        attempt(() -> System.out.println(new int[minus]));
        attempt(() -> System.out.println(new String[0][minus]));
        Object[] strings = new String[1], rows = new Number[1][];
        attempt(() -> strings[0] = 1);
        attempt(() -> strings[1] = 1);
        attempt(() -> strings[0] = null);
        attempt(() -> rows[0] = new Integer[0]);
        attempt(() -> rows[0] = new int[0]);
    }
}
