/** Dense, sparse, string and enum switches. */
public class Switches {
    enum Colour { RED, GREEN, BLUE }

    static int dense(int n) {
        switch (n) {
            case -1: return 10;
            case 0: n += 5;
            case 1: n += 7; break;
            case 3: return 30;
            default: return -1;
        }
        return n;
    }

    static int sparse(int n) {
        return switch (n) { case Integer.MIN_VALUE -> 1; case -1000 -> 2; case 3 -> 3; case Integer.MAX_VALUE -> 4; default -> 0; };
    }

    static int text(String s) {
        return switch (s) { case "Aa" -> 1; case "BB" -> 2; case "" -> 3; default -> 0; };
    }

    public static void main(String[] args) {
        for (int n : new int[] {Integer.MIN_VALUE, -1000, -2, -1, 0, 1, 2, 3, 4, Integer.MAX_VALUE}) {
            System.out.println(dense(n) + " " + sparse(n));
        }
        for (String s : new String[] {"Aa", "BB", "C#", ""}) System.out.println(text(s));
        for (Colour colour : Colour.values()) {
            System.out.println(switch (colour) { case RED -> "stop"; case GREEN -> "go"; case BLUE -> "swim"; });
        }
    }
}
