import java.util.*;
import java.util.stream.*;

/** Sequential streams. */
public class Streams {
    public static void main(String[] args) {
        List<String> words = List.of("pear", "fig", "apple", "kiwi");
        System.out.println(words.stream().sorted(Comparator.comparing(String::length).thenComparing(w -> w)).toList());
        System.out.println(words.stream().collect(Collectors.groupingBy(String::length, Collectors.joining("+"))));
        System.out.println(IntStream.rangeClosed(1, 10).filter(n -> n % 2 == 0).mapToDouble(n -> n / 4.0).sum());
        System.out.println(Stream.iterate(1, n -> n * 3).limit(5).flatMap(n -> Stream.of(n, -n)).reduce(0, Integer::max));
    }
}
