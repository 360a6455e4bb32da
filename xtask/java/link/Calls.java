import java.io.BufferedWriter;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs the lines of a file, and prints one result for each.
 *
 * <pre>
 * init CLASS                     the classes whose initialisers ran, in order
 * call CLASS METHOD [RECEIVER]   what a static method returns, or the class of what it throws
 * </pre>
 */
public class Calls {
    private static final List<String> initialised = new ArrayList<>();

    /** Generated initialisers call this. */
    public static void initialised(String name) {
        initialised.add(name);
    }

    public static void main(String[] args) throws Exception {
        Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        unsafe.setAccessible(true);
        Method allocate = unsafe.getType().getMethod("allocateInstance", Class.class);
        try (var out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)))) {
            for (String line : Files.readAllLines(Path.of(args[0]))) {
                String[] words = line.replace('/', '.').split(" ");
                initialised.clear();
                out.flush(); // HotSpot crashes on a few hierarchies.
                try {
                    Class<?> subject = Class.forName(words[1]);
                    if (words[0].equals("init")) {
                        out.println(String.join(" ", initialised));
                        continue;
                    }
                    Object receiver = words.length < 4 ? null : allocate.invoke(unsafe.get(null), Class.forName(words[3]));
                    Method method = subject.getDeclaredMethod(words[2], Object.class);
                    method.setAccessible(true);
                    out.println(method.invoke(null, receiver));
                } catch (InvocationTargetException e) {
                    out.println(e.getCause().getClass().getSimpleName());
                } catch (LinkageError e) {
                    out.println(e.getClass().getSimpleName());
                }
            }
        }
    }
}
