import java.lang.invoke.*;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.*;
import java.util.regex.Pattern;
import java.util.stream.*;

/** A dozen pieces of ordinary Java. The argument names one, and its checksum is printed. */
public class Everyday {
    record Tree(Tree left, Tree right) {
        static Tree of(int depth) { return depth == 0 ? new Tree(null, null) : new Tree(of(depth - 1), of(depth - 1)); }
        int size() { return left == null ? 1 : 1 + left.size() + right.size(); }
    }

    static long allocation() {
        Tree lasting = Tree.of(17);
        long sum = 0;
        for (int round = 0; round < 12_000; round++) sum += Tree.of(12).size();
        return sum + lasting.size();
    }

    interface Shape { double area(); default boolean isLarge() { return area() > 20; } }
    record Circle(double radius) implements Shape { public double area() { return Math.PI * radius * radius; } }
    record Square(double side) implements Shape { public double area() { return side * side; } }
    record Triangle(double base, double height) implements Shape { public double area() { return base * height / 2; } }

    static long interfaces() {
        List<Shape> mixed = new ArrayList<>(), squares = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            mixed.add(i % 3 == 0 ? new Circle(i % 7) : i % 3 == 1 ? new Square(i % 9) : new Triangle(i % 5, i % 11));
            squares.add(new Square(i % 13));
        }
        double sum = 0;
        for (int round = 0; round < 50_000; round++) {
            for (Shape shape : mixed) sum += shape instanceof Circle circle ? circle.radius() : shape.isLarge() ? 1 : 2;
            for (Shape shape : squares) sum += shape.area();
        }
        return (long) sum;
    }

    record Point(int x, int y) {}

    static long hashing() {
        long sum = 0;
        for (int round = 0; round < 100; round++) {
            var counts = new HashMap<Integer, Integer>();
            var seen = new HashSet<Point>();
            for (int i = 0; i < 200_000; i++) {
                counts.merge(i * 31 % 20_011, 1, Integer::sum);
                if (seen.add(new Point(i % 101, i % 53))) sum++;
            }
            for (var entry : counts.entrySet()) sum += entry.getKey() ^ entry.getValue();
        }
        return sum;
    }

    static long ordering() {
        var random = new Random(1);
        long sum = 0;
        for (int round = 0; round < 60; round++) {
            var tree = new TreeMap<Integer, String>();
            var queue = new PriorityQueue<Long>();
            var points = new ArrayList<Point>();
            for (int i = 0; i < 20_000; i++) {
                tree.put(random.nextInt(10_000), "v");
                queue.add(random.nextLong());
                points.add(new Point(random.nextInt(100), random.nextInt()));
            }
            points.sort(Comparator.comparingInt(Point::x).thenComparing(Point::y));
            while (!queue.isEmpty()) sum = sum * 31 + queue.poll();
            sum += tree.headMap(5000).size() + points.get(777).y();
        }
        return sum;
    }

    static long building() {
        long sum = 0;
        for (int i = 0; i < 10_000_000; i++) {
            var text = new StringBuilder("item-").append(i).append(' ').append(i % 2 == 0);
            String line = text + ":" + i % 1000 + '/' + (long) i * i;
            sum += line.length() + line.charAt(i % 8);
        }
        return sum;
    }

    static long parsing() {
        var word = Pattern.compile("(\\w+)-(\\d+)");
        var counts = new HashMap<String, Integer>();
        long sum = 0;
        for (int i = 0; i < 600_000; i++) {
            String line = "alpha-" + i % 977 + ", Beta-" + i + ",gamma ,  δέλτα";
            for (var matcher = word.matcher(line); matcher.find(); ) sum += Integer.parseInt(matcher.group(2));
            for (String part : line.split(",")) {
                String key = part.trim().toLowerCase(Locale.ROOT);
                if (!key.startsWith("beta")) counts.merge(key, key.indexOf('a'), Integer::sum);
            }
        }
        return sum + counts.hashCode();
    }

    record Order(int customer, String product, double price) {}

    static long streams() {
        List<Order> orders = IntStream.range(0, 10_000).mapToObj(it -> new Order(it % 97, "p" + it % 31, it % 200 / 4.0)).toList();
        long sum = 0;
        for (int round = 0; round < 1200; round++) {
            sum += orders.stream().filter(it -> it.price() > 10).collect(Collectors.groupingBy(Order::product, Collectors.counting())).get("p7");
            sum += orders.stream().map(Order::customer).distinct().sorted().limit(50).mapToInt(it -> it).sum();
            sum += IntStream.rangeClosed(1, 10_000).filter(it -> it % 3 == 0).mapToLong(it -> (long) it * it).sum();
        }
        return sum;
    }

    static <T> T times(int count, UnaryOperator<T> step, T start) {
        for (int i = 0; i < count; i++) start = step.apply(start);
        return start;
    }

    static long lambdas() {
        long sum = 0;
        for (int i = 0; i < 8_000_000; i++) {
            int offset = i;
            Function<Integer, Integer> add = it -> it + offset;
            Supplier<Optional<Integer>> made = () -> Optional.of(offset).filter(it -> it % 5 != 0).map(add.andThen(it -> it & 1023));
            sum += made.get().orElseGet(() -> -1) + times(4, it -> it * 3 + offset, 1L);
        }
        return sum;
    }

    static final class Refusal extends Exception {
        Refusal(boolean hasTrace) { super("refused", null, false, hasTrace); }
    }

    static int check(int number, int depth) throws Refusal {
        if (depth > 0) return check(number, depth - 1) + 1;
        if (number % 8 == 0) throw new Refusal(number % 64 == 0);
        return number;
    }

    static long exceptions() {
        long sum = 0;
        for (int i = 0; i < 12_000_000; i++) {
            try { sum += check(i, 3); } catch (Refusal e) { sum += e.getMessage().length(); } finally { sum++; }
        }
        return sum;
    }

    static final class Account {
        private long balance;
        synchronized void add(long amount) { balance += amount; }
        synchronized long addTwice(long amount) { add(amount); add(amount); return balance; }
    }

    static long locks() {
        var account = new Account();
        var lock = new ReentrantLock();
        var counter = new AtomicLong();
        var shared = new ConcurrentHashMap<Integer, Integer>();
        var text = new StringBuffer();
        long sum = 0;
        for (int i = 0; i < 15_000_000; i++) {
            account.add(i);
            if (i % 4 == 0) sum += account.addTwice(1);
            synchronized (text) { sum++; }
            lock.lock();
            try { sum += counter.incrementAndGet(); } finally { lock.unlock(); }
            shared.put(i & 127, i & 63);
            if (text.append('x').length() > 100) text.setLength(0);
        }
        return sum + shared.size();
    }

    int field;
    static int mix(int a, int b) { return a * 31 + b; }
    static final MethodHandle MIX;
    static final VarHandle FIELD, LONGS = MethodHandles.arrayElementVarHandle(long[].class);
    static {
        try {
            var lookup = MethodHandles.lookup();
            MIX = MethodHandles.insertArguments(lookup.findStatic(Everyday.class, "mix", MethodType.methodType(int.class, int.class, int.class)), 1, 7);
            FIELD = lookup.findVarHandle(Everyday.class, "field", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long handles() throws Throwable {
        var holder = new Everyday();
        var buffer = ByteBuffer.allocate(1024);
        long[] longs = new long[64];
        for (int i = 0; i < 80_000_000; i++) {
            FIELD.setRelease(holder, (int) MIX.invokeExact((int) FIELD.getAcquire(holder) + i));
            LONGS.set(longs, i & 63, (long) LONGS.get(longs, i + 1 & 63) + buffer.getInt(i & 511));
            buffer.putInt(i * 4 & 511, holder.field);
        }
        return holder.field + longs[5];
    }

    static long numbers() {
        int size = 200;
        double[][] a = new double[size][size], product = new double[size][size];
        for (int i = 0; i < size * size; i++) a[i / size][i % size] = Math.sqrt(i % 17);
        long sum = 0;
        var random = new SplittableRandom(1);
        for (int round = 0; round < 30; round++) {
            for (int i = 0; i < size; i++)
                for (int j = 0; j < size; j++) {
                    double cell = 0;
                    for (int k = 0; k < size; k++) cell += a[i][k] * a[k][j];
                    product[i][j] = cell;
                }
            int[] ints = random.ints(200_000).toArray();
            Arrays.sort(ints);
            var factorial = BigInteger.ONE;
            for (int i = 2; i < 4000; i++) factorial = factorial.multiply(BigInteger.valueOf(i));
            sum += (long) product[round][7] + ints[1000] + factorial.bitCount();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(Everyday.class.getDeclaredMethod(args[0]).invoke(null));
    }
}
