import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** Loads a.B from each of 0.jar, 1.jar and so on, with z.jar behind it. Prints a line for each. */
public class ProbeJars {
    public static void main(String[] args) throws Exception {
        for (int number = 0; number < Integer.parseInt(args[0]); number++) {
            URL[] path = {url(number + ".jar"), url("z.jar")};
            try (URLClassLoader loader = new URLClassLoader(path, null)) {
                String marker = loader.loadClass("a.B").getDeclaredFields()[0].getName();
                System.out.println(marker.equals("z") ? "Skips" : "Loads");
            } catch (OutOfMemoryError | NegativeArraySizeException e) {
                System.out.println("Crashes");
            } catch (ClassNotFoundException | LinkageError | RuntimeException e) {
                System.out.println("Fails");
            }
        }
    }

    private static URL url(String jar) throws Exception {
        return Path.of(jar).toUri().toURL();
    }
}
