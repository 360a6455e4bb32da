import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Boxes, their caches, and the small utility classes. */
public class Boxes {
    public static void main(String[] args) {
        Integer a = 127, b = 127, c = 128, d = 128;
        System.out.println((a == b) + " " + (c == d) + " " + c.equals(d) + " " + Long.valueOf(1).equals(1));
        Object[] all = {true, (byte) 1, 'c', (short) 2, 3, 4L, 5f, -0.0};
        for (Object box : all) System.out.println(box.getClass().getSimpleName() + " " + box + " " + box.hashCode());
        System.out.println(Objects.hash(all) + " " + Integer.bitCount(-1) + " " + Long.numberOfTrailingZeros(64));
        System.out.println(Optional.of(3).map(n -> n * 2).filter(n -> n > 5) + " " + Objects.toString(null, "none"));
        System.out.println(new AtomicInteger(4).incrementAndGet() + " " + new AtomicLong(-1).compareAndSet(-1, 2));
        Objects.requireNonNull(null, "wanted");
    }
}
