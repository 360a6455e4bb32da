import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Arguments: a file of present names, one of absent names, then jars. Prints ns per lookup. */
public class FindResource {
    public static void main(String[] args) throws Exception {
        URL[] jars = new URL[args.length - 2];
        for (int i = 0; i < jars.length; i++) {
            jars[i] = Path.of(args[i + 2]).toUri().toURL();
        }
        try (URLClassLoader loader = new URLClassLoader(jars, null)) {
            for (String file : Arrays.copyOf(args, 2)) {
                List<String> names = Files.readAllLines(Path.of(file));
                long best = Long.MAX_VALUE;
                for (int round = 0; round < 6; round++) {
                    long start = System.nanoTime();
                    for (String name : names) {
                        if ((loader.findResource(name) != null) != file.equals(args[0])) {
                            throw new AssertionError(name);
                        }
                    }
                    best = Math.min(best, System.nanoTime() - start);
                }
                System.out.println((double) best / names.size());
            }
        }
    }
}
