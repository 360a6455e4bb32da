import java.util.*;

/** Enums with bodies, and the collections made for them. */
public class Enums {
    enum Operation {
        ADD { int apply(int a, int b) { return a + b; } },
        TIMES { int apply(int a, int b) { return a * b; } };
        abstract int apply(int a, int b);
    }

    public static void main(String[] args) {
        Map<Operation, Integer> results = new EnumMap<>(Operation.class);
        for (Operation it : Operation.values()) results.put(it, it.apply(3, 4) + it.ordinal());
        System.out.println(results + " " + EnumSet.complementOf(EnumSet.of(Operation.valueOf("ADD"))));
        Class<?> body = Operation.ADD.getClass();
        System.out.println(body + " " + body.isEnum() + " " + Operation.ADD.getDeclaringClass() + " " + body.getEnumConstants());
        Operation.valueOf("MINUS");
    }
}
