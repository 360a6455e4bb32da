import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A loader of a scenario. It looks among its own files first, unless a rule says otherwise. */
class Scripted extends ClassLoader {
    final Map<String, List<String>> rules = new ConcurrentHashMap<>();
    private final Map<String, Scripted> others;
    private final Path directory;

    Scripted(String name, ClassLoader parent, Path scenario, Map<String, Scripted> others) {
        super(name, parent);
        this.directory = scenario.resolve(name);
        this.others = others;
    }

    Path file(String name) {
        return directory.resolve(name + ".class");
    }

    Class<?> define(String name, boolean named) throws Exception {
        byte[] bytes = Files.readAllBytes(file(name));
        return defineClass(named ? name.replace('/', '.') : null, bytes, 0, bytes.length);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) {
        synchronized (getClassLoadingLock(name)) {
            try {
                Class<?> known = findLoadedClass(name);
                return known != null ? known : search(name, name.replace('.', '/'));
            } catch (Throwable thrown) {
                throw Scripted.<RuntimeException>unchecked(thrown);
            }
        }
    }

    private Class<?> search(String dotted, String name) throws Throwable {
        List<String> rule = rules.getOrDefault(name, List.of(""));
        if (!rule.get(0).equals("from")) rules.remove(name);
        String last = rule.get(rule.size() - 1).replace('/', '.');
        switch (rule.get(0)) {
            case "from": return others.get(last).loadClass(dotted);
            case "gives": return last.equals("null") ? null : loadClass(last);
            case "throws": throw (Throwable) Class.forName(last).getConstructor(String.class).newInstance("from the loader");
            case "reenters": return Class.forName(dotted, false, this);
            case "meets": Hooks.meet();
        }
        if (Files.exists(file(name))) return define(name, true);
        return (getParent() != null ? getParent() : getSystemClassLoader()).loadClass(dotted);
    }

    @SuppressWarnings("unchecked")
    private static <T extends Throwable> T unchecked(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
