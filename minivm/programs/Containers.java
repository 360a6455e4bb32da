import java.util.*;

/** The everyday collections, and Arrays. */
public class Containers {
    public static void main(String[] args) {
        List<Integer> list = new ArrayList<>(List.of(5, 3, 9, 1));
        list.sort(Comparator.reverseOrder());
        list.removeIf(n -> n == 3);
        Map<String, List<Integer>> map = new HashMap<>();
        for (int i = 0; i < 40; i++) map.computeIfAbsent("k" + i % 14, key -> new LinkedList<>()).add(i);
        System.out.println(list + " " + map + " " + new TreeMap<>(map).firstEntry());
        Map<Long, Integer> colliding = new HashMap<>(64);
        for (long i = 0; i < 20; i++) colliding.merge(i << 32 | i, 1, Integer::sum);
        System.out.println(colliding.size() + " " + colliding.get(0L));
        System.out.println(new PriorityQueue<>(list).poll() + " " + new ArrayDeque<>(list) + new LinkedHashSet<>(list) + Map.of(1, 2));
        int[] ints = {4, -1, 7, 0, 9, 9, 3, 2, 8};
        Arrays.sort(ints);
        System.out.println(Arrays.toString(ints) + Arrays.binarySearch(ints, 7) + Arrays.equals(ints, ints.clone()));
        System.out.println(Arrays.toString(Arrays.copyOf(list.toArray(new Integer[0]), 4)) + Collections.max(list));
        try { list.get(3); } catch (IndexOutOfBoundsException e) { e.printStackTrace(); }
        for (Integer n : list) list.add(n);
    }
}
