import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/**
 * One class loader that has the VM define and link classes, and runs none of their code.
 * The JDK comes first, then the entries in the order of adding. Manifests mean nothing.
 */
final class Court extends ClassLoader {
    private static final String SUFFIX = ".class";
    private static final PrintStream OUT = new PrintStream(
            new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)),
            true, StandardCharsets.UTF_8);

    private interface Opener {
        InputStream open() throws IOException;
    }

    private final Map<String, Opener> files = new HashMap<>();

    Court() {
        super(getPlatformClassLoader());
    }

    /** Adds a jar or a directory, and returns the internal names that no earlier entry has. */
    SortedSet<String> add(Path entry) throws IOException {
        Map<String, Opener> members = new HashMap<>();
        if (Files.isDirectory(entry)) {
            try (Stream<Path> tree = Files.walk(entry)) {
                tree.forEach(file -> members.put(
                        entry.relativize(file).toString(), () -> Files.newInputStream(file)));
            }
        } else {
            ZipFile jar = new ZipFile(entry.toFile());
            jar.stream().forEach(it -> members.put(it.getName(), () -> jar.getInputStream(it)));
        }
        SortedSet<String> names = new TreeSet<>();
        members.forEach((file, opener) -> {
            boolean isClass = file.endsWith(SUFFIX)
                    && !file.startsWith("META-INF/") && !file.equals("module-info.class");
            if (isClass && files.putIfAbsent(file, opener) == null) {
                names.add(file.substring(0, file.length() - SUFFIX.length()));
            }
        });
        return names;
    }

    /**
     * Prints a line: the label, the verdict and the message, with tabs between them.
     * The label goes out first, so that a crash of the VM leaves the culprit's name.
     */
    void judge(String label, String name) {
        OUT.print(label + "\t");
        OUT.flush();
        String verdict;
        try {
            Class<?> loaded = loadClass(name.replace('/', '.'));
            verdict = loaded.getClassLoader() == this ? link(loaded) : "shadowed\t";
        } catch (LinkageError | ReflectiveOperationException | RuntimeException
                | VirtualMachineError error) {
            verdict = describe(error);
        }
        OUT.println(verdict);
    }

    /** The VM links a class before it searches it for a field, and loads nothing else for that. */
    private static String link(Class<?> loaded) {
        try {
            MethodHandles.privateLookupIn(loaded, MethodHandles.lookup())
                    .findStaticGetter(loaded, "[absent]", int.class);
            throw new AssertionError(loaded + " has a field with an illegal name");
        } catch (NoSuchFieldException linked) {
            return "ok\t";
        } catch (IllegalAccessException wrapper) {
            return describe(wrapper.getCause() == null ? wrapper : wrapper.getCause());
        }
    }

    private static String describe(Throwable error) {
        String message = String.valueOf(error.getMessage());
        int dump = message.indexOf("  Current Frame:");
        char[] text = (dump < 0 ? message : message.substring(0, dump)).toCharArray();
        for (int i = 0; i < text.length; i++) {
            if (Character.isISOControl(text[i])) {
                text[i] = ' ';
            }
        }
        return error.getClass().getSimpleName() + "\t" + new String(text);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Opener opener = files.get(name.replace('.', '/') + SUFFIX);
        if (opener == null) {
            throw new ClassNotFoundException(name);
        }
        try (InputStream input = opener.open()) {
            byte[] bytes = input.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException unreadable) {
            throw new ClassNotFoundException(name, unreadable);
        }
    }
}
