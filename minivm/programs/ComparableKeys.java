import java.util.HashMap;
import java.util.Map;

/** Keys that all collide, so that HashMap asks whether their class is comparable to itself. */
public class ComparableKeys {
    record Key(int id) implements Comparable<Key> {
        public int hashCode() { return 7; }
        public int compareTo(Key other) { return Integer.compare(id, other.id); }
    }

    public static void main(String[] args) {
        Map<Key, Integer> map = new HashMap<>();
        for (int i = 0; i < 30; i++) map.put(new Key(i * 7 % 30), i);
        System.out.println(map.get(new Key(14)) + " " + map.keySet());
    }
}
