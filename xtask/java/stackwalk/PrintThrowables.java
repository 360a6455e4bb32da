import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Builds the throwables that a script describes, and prints each graph followed by a form feed. */
public class PrintThrowables {
    public static void main(String[] args) throws Exception {
        var out = new PrintStream(System.out, false, StandardCharsets.UTF_8);
        List<Throwable> graph = new ArrayList<>();
        List<StackTraceElement> trace = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of(args[0]))) {
            String[] f = line.split("\\|", -1);
            for (int i = 0; i < f.length; i++) {
                f[i] = f[i].equals("null") ? null : f[i].replace("\\n", "\n");
            }
            switch (f[0]) {
                case "frame" -> trace.add(
                        new StackTraceElement(f[1], f[2], f[3], f[4], f[5], f[6], number(f[7])));
                case "throwable" -> {
                    var throwable = new Exception(f[1]);
                    throwable.setStackTrace(trace.toArray(StackTraceElement[]::new));
                    graph.add(throwable);
                    trace.clear();
                }
                case "cause" -> graph.get(number(f[1])).initCause(graph.get(number(f[2])));
                case "suppress" -> graph.get(number(f[1])).addSuppressed(graph.get(number(f[2])));
                case "print" -> {
                    graph.get(0).printStackTrace(out);
                    out.print('\f');
                    graph.clear();
                }
                default -> throw new IllegalArgumentException(line);
            }
        }
        out.flush();
    }

    private static int number(String text) {
        return Integer.parseInt(text);
    }
}
