import java.io.File;
import java.lang.reflect.*;
import java.net.*;
import java.security.Permission;
import java.util.*;
import java.util.jar.JarFile;

/**
 * Defines each class of the first jar, and runs all its code that will link. The other jars have what
 * it needs. It may do nothing outside the heap. Prints how many classes are refused and run, and the calls.
 */
@SuppressWarnings({"removal", "deprecation"})
public class RunMutants {
    static int refused, linked, calls;

    static class Guest extends Thread {
        /** Set while the mutant's own code runs. */
        volatile boolean isConfined;
        final Class<?> mutant;

        Guest(Class<?> mutant) {
            this.mutant = mutant;
            setDaemon(true);
            setUncaughtExceptionHandler((thread, failure) -> {});
        }

        @Override
        public void run() {
            Constructor<?>[] constructors = mutant.getDeclaredConstructors();
            Method[] methods = mutant.getDeclaredMethods();
            AccessibleObject.setAccessible(constructors, true);
            AccessibleObject.setAccessible(methods, true);
            isConfined = true;
            Object instance = null;
            for (var constructor : constructors) instance = call(constructor, null, instance);
            for (var method : methods) {
                if (instance != null || Modifier.isStatic(method.getModifiers())) call(method, instance, null);
            }
        }

        static Object call(Executable code, Object receiver, Object otherwise) {
            calls++;
            try {
                Object[] arguments = Arrays.stream(code.getParameterTypes()).map(RunMutants::sample).toArray();
                return code instanceof Method method ? method.invoke(receiver, arguments) : ((Constructor<?>) code).newInstance(arguments);
            } catch (ReflectiveOperationException | LinkageError | IllegalArgumentException e) {
                if (e.getCause() instanceof ThreadDeath death) throw death;
                return otherwise;
            }
        }
    }

    static Object sample(Class<?> type) {
        if (type.isArray()) return Array.newInstance(type.getComponentType(), 3);
        if (type == int.class) return 2;
        if (type.isPrimitive()) return Array.get(Array.newInstance(type, 1), 0);
        Object[] samples = {"Ljava/lang/String;", new ArrayList<>(List.of(1, 2)), new HashMap<>(), new StringBuilder()};
        return Arrays.stream(samples).filter(type::isInstance).findFirst().orElse(null);
    }

    /** It lets a guest read files, since that loads classes. */
    static class Warden extends SecurityManager {
        @Override
        public void checkPermission(Permission permission) {
            boolean isHarmless = permission.getActions().equals("read")
                    || permission instanceof ReflectPermission
                    || permission instanceof RuntimePermission && permission.getName().matches("access.*|.*ClassLoader|getProt.*");
            if (!isHarmless && Thread.currentThread() instanceof Guest guest && guest.isConfined) throw new SecurityException();
        }
    }

    public static void main(String[] args) throws Exception {
        var jars = new URL[args.length];
        for (int n = 0; n < jars.length; n++) jars[n] = new File(args[n]).toURI().toURL();
        var out = System.out;
        var silence = new java.io.PrintStream(java.io.OutputStream.nullOutputStream());
        System.setOut(silence);
        System.setErr(silence);
        System.setSecurityManager(new Warden());

        URLClassLoader loader = null;
        for (var entry : Collections.list(new JarFile(args[0]).entries())) {
            if ((refused + linked) % 200 == 0) loader = new URLClassLoader(jars, null);
            Guest guest;
            try {
                guest = new Guest(Class.forName(entry.getName().replace('/', '.').replaceFirst("\\.class$", ""), false, loader));
                guest.mutant.getDeclaredMethods();
                linked++;
            } catch (ClassNotFoundException | LinkageError | SecurityException e) {
                refused++;
                continue;
            }
            guest.start();
            guest.join(500);
            for (int attempt = 0; guest.isAlive(); attempt++, guest.join(100)) {
                if (attempt == 300) {
                    out.println(entry + " cannot be stopped");
                    System.exit(1);
                }
                guest.stop();
            }
        }
        out.println(refused + " " + linked + " " + calls);
    }
}
