import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import jdk.test.whitebox.WhiteBox;

/**
 * {@code CompileModule MODULE LEVEL N} has HotSpot compile every Nth class of a JDK module, with C1
 * (level 1) or C2 (level 4). It prints the methods compiled and the compiler threads' CPU seconds.
 */
public final class CompileModule {
    private static final WhiteBox VM = new WhiteBox();
    private static final int NO_OSR = -1;

    public static void main(String[] args) throws IOException {
        int level = Integer.parseInt(args[1]), every = Integer.parseInt(args[2]);
        List<String> names = classNames(args[0]);
        List<Class<?>> classes = new ArrayList<>();
        List<Executable> methods = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            try {
                Class<?> loaded = Class.forName(names.get(i), true, null);
                if (i % every != 0) continue;
                methods.addAll(List.of(loaded.getDeclaredConstructors()));
                methods.addAll(List.of(loaded.getDeclaredMethods()));
                classes.add(loaded);
            } catch (ClassNotFoundException | Error refused) {
                // A few classes refuse to be initialised from here.
            }
        }
        methods.removeIf(it -> (it.getModifiers() & (Modifier.ABSTRACT | Modifier.NATIVE)) != 0);
        // HotSpot would not compile again what it has compiled while starting.
        methods.forEach(it -> VM.deoptimizeMethod0(it, false));

        double before = compilerSeconds();
        int compiled = 0;
        for (Executable method : methods) {
            if (VM.enqueueMethodForCompilation0(method, level, NO_OSR)) compiled++;
        }
        for (Class<?> owner : classes) {
            if (VM.enqueueInitializerForCompilation0(owner, level)) compiled++;
        }
        System.out.println(compiled + " " + (compilerSeconds() - before));
        System.exit(0);
    }

    private static List<String> classNames(String module) throws IOException {
        Path root = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules", module);
        try (Stream<Path> files = Files.walk(root)) {
            return files.map(file -> root.relativize(file).toString())
                    .filter(name -> name.endsWith(".class") && !name.equals("module-info.class"))
                    .map(name -> name.substring(0, name.length() - ".class".length()).replace('/', '.'))
                    .sorted()
                    .toList();
        }
    }

    /** Linux counts each thread's user and system time in hundredths of a second. */
    private static double compilerSeconds() throws IOException {
        long ticks = 0;
        try (var threads = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
            for (Path thread : threads) {
                String[] nameAndRest = Files.readString(thread.resolve("stat")).split("\\) ");
                if (!nameAndRest[0].contains("CompilerThre")) continue;
                String[] fields = nameAndRest[1].split(" ");
                ticks += Long.parseLong(fields[11]) + Long.parseLong(fields[12]);
            }
        }
        return ticks / 100.0;
    }
}
