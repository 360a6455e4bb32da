import java.util.*;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Varied work for an interpreter. The argument names a part, and its checksum is printed. */
public class Interpreted {
    record Tree(Tree left, Tree right) {
        static Tree of(int depth) { return depth == 0 ? new Tree(null, null) : new Tree(of(depth - 1), of(depth - 1)); }
        int size() { return left == null ? 1 : 1 + left.size() + right.size(); }
    }

    static long loops() {
        long sum = 0;
        double x = 0;
        for (int round = 0; round < 12; round++) {
            boolean[] isComposite = new boolean[1_000_000];
            for (int i = 2; i < isComposite.length; i++) {
                if (isComposite[i]) continue;
                sum += i;
                x = x * 0.5 + 1.0 / i;
                for (int j = 2 * i; j < isComposite.length; j += i) isComposite[j] = true;
            }
        }
        return sum + (long) (x * 1e9);
    }

    static long allocation() {
        long sum = 0;
        for (int round = 0; round < 150; round++) sum += Tree.of(14).size();
        return sum;
    }

    static long maps() {
        var counts = new HashMap<Integer, Integer>();
        var sorted = new TreeMap<Integer, Integer>();
        for (int i = 0; i < 1_200_000; i++) counts.merge(i * 31 % 50_021, 1, Integer::sum);
        counts.forEach(sorted::put);
        return sorted.headMap(25_000).values().stream().mapToLong(it -> it).sum();
    }

    static long strings() {
        var word = Pattern.compile("(\\w+)-(\\d+)");
        long sum = 0;
        for (int i = 0; i < 40_000; i++) {
            var matcher = word.matcher(new StringBuilder("item-").append(i).append(" of ").append(i * 0.5) + "!");
            while (matcher.find()) sum += matcher.group(1).toUpperCase().hashCode() + Integer.parseInt(matcher.group(2));
        }
        return sum;
    }

    static long streams() {
        return IntStream.range(0, 250_000).boxed().map(it -> it * 7919 % 10_007).sorted(Comparator.reverseOrder())
                .filter(it -> it % 3 != 0).mapToLong(it -> it).sum();
    }

    static synchronized int check(int number) {
        if (number % 16 == 0) throw new IllegalArgumentException("round");
        return number;
    }

    static long exceptions() {
        long sum = 0;
        var text = new StringBuffer();
        for (int i = 0; i < 2_000_000; i++) {
            try { sum += check(i); } catch (IllegalArgumentException e) { text.setLength(0); }
            text.append('x');
        }
        return sum + text.length();
    }

    public static void main(String[] args) throws Exception {
        System.out.println(Interpreted.class.getDeclaredMethod(args[0]).invoke(null));
    }
}
