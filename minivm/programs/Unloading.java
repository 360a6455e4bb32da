import java.io.*;
import java.lang.invoke.MethodHandles;
import java.lang.ref.*;
import java.util.function.Supplier;

/** A loader lives for as long as an instance or a stack trace needs it, and no longer. */
public class Unloading {
    public static class Guest implements Supplier<Object> {
        static final Object OWN = new Object();

        public Object get() {
            return new Exception("from a guest");
        }
    }

    static byte[] guest() throws IOException {
        try (var in = Unloading.class.getResourceAsStream("Unloading$Guest.class")) {
            return in.readAllBytes();
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static Object kept;

    static WeakReference<Class<?>> use(Class<?> guest, int keep) throws Exception {
        var instance = (Supplier<?>) guest.getConstructor().newInstance();
        kept = keep == 1 ? instance : keep == 2 ? instance.get() : null;
        return new WeakReference<>(guest);
    }

    static boolean survives(WeakReference<?> guest) {
        for (int round = 0; round < 3; round++) System.gc();
        return guest.get() != null;
    }

    public static void main(String[] args) throws Exception {
        for (int keep = 0; keep < 3; keep++) {
            var guest = use(new Loader().define(guest()), keep);
            System.out.print(survives(guest) + " ");
            if (kept instanceof Exception) System.out.print(((Exception) kept).getStackTrace()[0] + " ");
            kept = null;
            System.out.println(survives(guest));
        }
        var hidden = use(MethodHandles.lookup().defineHiddenClass(guest(), true).lookupClass(), 1);
        System.out.print(survives(hidden) + " ");
        kept = null;
        System.out.println(survives(hidden));

        System.out.println(Class.forName("Unloading$Guest", false, new Loader()).getClassLoader().getName());
        try { Class.forName("Unloading$Guest", false, null); } catch (ClassNotFoundException e) { System.out.println(e); }
        try { Class.forName("[".repeat(256) + "I"); } catch (ClassNotFoundException e) { System.out.println("256"); }
        System.out.println(Class.forName("[".repeat(255) + "I").getName().length());
    }
}
