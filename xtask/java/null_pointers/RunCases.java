import java.io.PrintStream;
import java.lang.reflect.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** Runs each `case` method of the named classes on many heaps, and prints the exceptions' messages. */
public class RunCases {
    public static void main(String[] args) throws Exception {
        Set<String> lines = new TreeSet<>();
        for (String name : args) {
            Class<?> cases = Class.forName(name);
            Method[] methods = cases.getDeclaredMethods();
            Arrays.sort(methods, Comparator.comparing(Method::getName));
            for (int seed = 0; seed < 60; seed++) {
                Node.scatter(seed);
                for (Method method : methods) {
                    if (!method.getName().startsWith("case")) continue;
                    Object self = Modifier.isStatic(method.getModifiers()) ? null : cases.getDeclaredConstructor().newInstance();
                    try {
                        method.invoke(self, Arrays.stream(method.getParameterTypes()).map(RunCases::argument).toArray());
                    } catch (InvocationTargetException wrapper) {
                        if (wrapper.getCause() instanceof Error broken) throw broken;
                        if (!(wrapper.getCause() instanceof NullPointerException thrown)) continue;
                        StackTraceElement top = thrown.getStackTrace()[0];
                        if (!top.getClassName().equals(name)) continue;
                        lines.add(String.join(" ", name, top.getMethodName(), "" + top.getLineNumber(), thrown.getMessage()));
                    }
                }
            }
        }
        lines.forEach(new PrintStream(System.out, true, StandardCharsets.UTF_8)::println);
    }

    static Object argument(Class<?> type) {
        if (type == int.class) return Node.random.nextInt(Node.LENGTH);
        if (type == long.class) return 0L;
        return type == Node[].class ? Node.row() : Node.any();
    }
}
