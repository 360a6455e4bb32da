import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Links each class in a file of "module name" lines, and prints those that fail. */
public final class LinkAll {
    public static void main(String[] args) throws Exception {
        // HotSpot links a class, without initializing it, before it lists its constructors.
        Method link = Class.class.getDeclaredMethod("getDeclaredConstructors0", boolean.class);
        link.setAccessible(true);
        List<String> lines = Files.readAllLines(Path.of(args[0]));
        for (String line : lines) {
            String[] parts = line.split(" ");
            try {
                Module module = ModuleLayer.boot().findModule(parts[0]).orElseThrow();
                link.invoke(Class.forName(module, parts[1].replace('/', '.')), true);
            } catch (Throwable thrown) {
                Throwable cause = thrown.getCause() == null ? thrown : thrown.getCause();
                System.out.println(line + ": " + cause.toString().replaceAll("\\s+", " "));
            }
        }
        System.out.println("tried " + lines.size());
    }
}
