import java.nio.file.Path;
import java.util.Map;

/** A loader of a scenario that has a lock for each name. */
class Parallel extends Scripted {
    Parallel(String name, ClassLoader parent, Path scenario, Map<String, Scripted> others) {
        super(name, parent, scenario, others);
    }

    static {
        // A class can register only if its superclass has, and that one must stay serial.
        Scenarios.registerAsParallel(Parallel.class);
    }
}
