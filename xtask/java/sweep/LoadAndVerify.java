import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.module.ModuleReader;
import java.lang.module.ResolvedModule;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Has HotSpot load and link classes, which verifies them and runs none of their code.
 *
 * <p>Arguments: THREADS [JARS]. Without jars it takes the modules of the boot layer. It prints
 * "name error" for each class that fails, then the number of classes. It needs
 * {@code --add-opens java.base/java.lang.invoke=ALL-UNNAMED}.
 */
public final class LoadAndVerify {
    private record Job(String name, ClassLoader loader) {}

    public static void main(String[] args) throws Exception {
        List<Job> jobs = args.length > 1 ? new Jars(args[1]).jobs() : bootLayer();
        MethodHandles.Lookup lookup = trustedLookup();
        Map<String, String> failures = new ConcurrentSkipListMap<>();
        AtomicInteger next = new AtomicInteger();
        Runnable work = () -> {
            for (int i = next.getAndIncrement(); i < jobs.size(); i = next.getAndIncrement()) {
                Job job = jobs.get(i);
                try {
                    link(lookup, Class.forName(job.name.replace('/', '.'), false, job.loader));
                } catch (Throwable failure) {
                    failures.put(job.name, failure.getClass().getSimpleName());
                }
            }
        };
        List<Thread> threads = new ArrayList<>();
        while (threads.size() < Integer.parseInt(args[0])) {
            threads.add(new Thread(work));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        failures.forEach((name, error) -> System.out.println(name + " " + error));
        System.out.println(jobs.size());
    }

    /** HotSpot links a class before it searches it for a member, and no field has this name. */
    private static void link(MethodHandles.Lookup lookup, Class<?> type) throws Throwable {
        try {
            lookup.findStaticGetter(type, ";", int.class);
        } catch (NoSuchFieldException expected) {
            // Linking went well.
        } catch (IllegalAccessException wrapped) {
            throw wrapped.getCause();
        }
    }

    private static MethodHandles.Lookup trustedLookup() throws ReflectiveOperationException {
        Field field = MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP");
        field.setAccessible(true);
        return (MethodHandles.Lookup) field.get(null);
    }

    private static List<Job> bootLayer() throws IOException {
        List<Job> jobs = new ArrayList<>();
        for (ResolvedModule module : ModuleLayer.boot().configuration().modules()) {
            ClassLoader loader = ModuleLayer.boot().findLoader(module.name());
            try (ModuleReader reader = module.reference().open()) {
                reader.list()
                        .filter(LoadAndVerify::isClass)
                        .forEach(file -> jobs.add(new Job(className(file), loader)));
            }
        }
        return jobs;
    }

    private static boolean isClass(String file) {
        return file.endsWith(".class")
                && !file.endsWith("module-info.class")
                && !file.startsWith("META-INF/");
    }

    private static String className(String file) {
        return file.substring(0, file.lastIndexOf('.'));
    }

    /** One loader for all jars, which ignores their manifests. */
    private static final class Jars extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        private final Map<String, ZipFile> suppliers = new LinkedHashMap<>();

        Jars(String classPath) throws IOException {
            super(getPlatformClassLoader());
            for (String path : classPath.split(File.pathSeparator)) {
                ZipFile jar = new ZipFile(path);
                jar.stream()
                        .map(ZipEntry::getName)
                        .filter(LoadAndVerify::isClass)
                        .forEach(file -> suppliers.putIfAbsent(file, jar));
            }
        }

        List<Job> jobs() {
            return suppliers.keySet().stream().map(file -> new Job(className(file), this)).toList();
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            String file = name.replace('.', '/') + ".class";
            ZipFile jar = suppliers.get(file);
            if (jar == null) {
                throw new ClassNotFoundException(name);
            }
            try (InputStream in = jar.getInputStream(jar.getEntry(file))) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException unreadable) {
                throw new ClassNotFoundException(name, unreadable);
            }
        }
    }
}
