import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;

import static java.lang.invoke.MethodType.methodType;

/** Method handles, variable handles, call sites and proxies. */
public class Handles {
    static volatile long counter;
    String name = "first";

    interface Greeter {
        default String greet(int times) { return "hi".repeat(times); }
    }

    static double mix(int i, long l, float f, double d, String s) {
        return i + l + f + d + s.length();
    }

    public static void main(String[] args) throws Throwable {
        var lookup = MethodHandles.lookup();
        var mix = lookup.findStatic(Handles.class, "mix",
                methodType(double.class, int.class, long.class, float.class, double.class, String.class));
        System.out.println((double) mix.invokeExact(1, 2L, 3f, 4d, "five"));
        System.out.println(MethodHandles.insertArguments(mix, 1, 20L).invokeWithArguments(1, 3, 4, ""));
        try { mix.invokeExact(); } catch (WrongMethodTypeException e) { System.out.println(e.getClass()); }

        var greet = lookup.findVirtual(Greeter.class, "greet", methodType(String.class, int.class));
        System.out.println(greet.invoke(new Greeter() {}, 2) + " " + lookup.revealDirect(greet));
        var size = lookup.findVirtual(AbstractList.class, "size", methodType(int.class));
        System.out.println(size.invoke(new ArrayList<>(List.of(1, 2))));
        try { size.invoke(null); } catch (NullPointerException e) { System.out.println("no receiver"); }
        try { lookup.findGetter(Handles.class, "counter", long.class); }
        catch (IllegalAccessException e) { System.out.println(e.getClass()); }

        try { lookup.findGetter(String.class, "hash", int.class); }
        catch (IllegalAccessException e) { System.out.println(e.getMessage().replaceAll("@\\w+", "") + " " + e.getCause()); }

        var site = new MutableCallSite(MethodHandles.constant(int.class, 1));
        var dynamic = site.dynamicInvoker();
        System.out.print((int) dynamic.invokeExact());
        site.setTarget(MethodHandles.constant(int.class, 2));
        System.out.println((int) dynamic.invokeExact());

        var count = lookup.findStaticVarHandle(Handles.class, "counter", long.class);
        var name = lookup.findVarHandle(Handles.class, "name", String.class);
        var object = new Handles();
        count.getAndAdd(5L);
        System.out.println(counter + " " + name.compareAndSet(object, "first", "second") + " " + object.name);
        var view = MethodHandles.byteArrayViewVarHandle(int[].class, java.nio.ByteOrder.BIG_ENDIAN);
        System.out.println((int) view.get(new byte[] {0, 0, 0, 1, 2}, 1));

        var proxy = (Greeter) Proxy.newProxyInstance(Handles.class.getClassLoader(), new Class<?>[] {Greeter.class},
                (self, method, arguments) -> "<" + InvocationHandler.invokeDefault(self, method, arguments) + ">");
        // From the sixteenth call on, Java 17 generates a class for it.
        var reflected = Greeter.class.getMethod("greet", int.class);
        for (int call = 0; call < 20; call++) object.name = (String) reflected.invoke(proxy, 1);
        System.out.println(object.name);
    }
}
