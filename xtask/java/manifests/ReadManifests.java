import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.jar.Attributes;
import java.util.jar.JarFile;

/** Prints a line for each of the jars 0.jar, 1.jar, ...: the values of two main attributes. */
public class ReadManifests {
    public static void main(String[] args) {
        PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        for (int number = 0; number < Integer.parseInt(args[0]); number++) {
            try (JarFile jar = new JarFile(number + ".jar")) {
                Attributes main = jar.getManifest().getMainAttributes();
                out.println(main.getValue("Main-Class") + "|" + main.getValue("Other"));
            } catch (IOException broken) {
                out.println("broken");
            }
        }
    }
}
