import java.io.Serializable;
import java.util.*;
import java.util.function.*;

/** Captures, each kind of method reference, and the conversions between signatures. */
public class Lambdas {
    interface Marker {}
    interface General<T> { T get(T value); }
    interface Special { String get(String value); }
    interface Both extends General<String>, Special {}
    interface Greeter { default Supplier<String> greeting() { return () -> "hello " + name(); } String name(); }

    private int base = 10;
    private int plus(int n) { return base + n; }
    static double half(double x) { return x / 2; }
    static <T> T same(T value) { return value; }
    static Runnable nothing() { return () -> {}; }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) {
        long big = 1L << 40; double real = 0.5; char letter = 'x'; Lambdas it = new Lambdas();
        Function<Integer, Supplier<String>> nested = n -> () -> "" + big + real + letter + it.base + n;
        System.out.println(nested.apply(1).get());

        IntUnaryOperator bound = it::plus;
        BiFunction<Lambdas, Short, Object> unbound = Lambdas::plus;
        Function<Character, Double> widening = Lambdas::half;
        ToLongFunction<String> length = String::length;
        IntToDoubleFunction generic = Lambdas::same;
        Function<String, StringBuilder> constructor = StringBuilder::new;
        IntFunction<int[]> array = int[]::new;
        Consumer<Double> dropping = Lambdas::half;
        Function<List<?>, Integer> size = List::size;
        Function<Object[], List<Object>> varargs = Arrays::asList;
        dropping.accept(1.0);
        System.out.println(bound.applyAsInt(1) + " " + unbound.apply(it, (short) 2) + " " + widening.apply('a') + " "
            + length.applyAsLong("four") + " " + generic.applyAsDouble(3) + " " + constructor.apply("ab").reverse() + " "
            + array.apply(2).length + " " + size.apply(varargs.apply(new Object[3])));

        Both both = s -> s + "!";
        Object marked = (Runnable & Marker & Serializable) () -> {};
        System.out.println(((General<String>) both).get("a") + ((Special) both).get("b") + (marked instanceof Marker) + (marked instanceof Serializable));
        System.out.println((nothing() == nothing()) + " " + ((Greeter) () -> "you").greeting().get() + " " + marked.getClass().isHidden());

        try { ((ToLongFunction) length).applyAsLong(1); } catch (ClassCastException e) { e.printStackTrace(); }
        List.of(0).forEach(n -> System.out.println(1 / n));
    }
}
