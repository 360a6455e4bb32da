import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Prints what HotSpot's parser has made of each class that a file names: the flags of annotations,
 * or the layout. It asks through JVMCI, by reflection, since that is no stable API.
 */
public class VmView {
    /** A bit in one of a method's words of flags. */
    record Flag(String name, String word, long mask) {}

    public static void main(String[] args) throws Exception {
        Object runtime = Class.forName("jdk.vm.ci.runtime.JVMCI").getMethod("getRuntime").invoke(null);
        Object types = call(call(runtime, "getHostJVMCIBackend"), "getMetaAccess");
        List<Flag> flags = flags((Map<?, ?>) call(call(runtime, "getConfigStore"), "getConstants"));
        StringBuilder out = new StringBuilder();
        for (String name : Files.readAllLines(Path.of(args[1]))) {
            Class<?> loaded = Class.forName(name.replace('/', '.'), false, VmView.class.getClassLoader());
            Object type = types.getClass().getMethod("lookupJavaType", Class.class).invoke(types, loaded);
            if (args[0].equals("layout")) {
                out.append("%s size %d\n".formatted(name, Math.abs((int) call(type, "instanceSize"))));
                for (Object field : instanceFields(type)) {
                    out.append("%s %s %s\n".formatted(name, call(field, "getName"), call(field, "getOffset")));
                }
                continue;
            }
            for (Object field : both(instanceFields(type), call(type, "getStaticFields"))) {
                // Injected fields are in no class file.
                if ((boolean) call(field, "isStable") && !(boolean) call(field, "isInternal")) {
                    out.append("stable %s.%s\n".formatted(name, call(field, "getName")));
                }
            }
            for (Object method : both(call(type, "getDeclaredMethods"), call(type, "getDeclaredConstructors"))) {
                for (Flag flag : flags) {
                    if (((int) call(method, flag.word) & flag.mask) != 0) {
                        Object descriptor = call(call(method, "getSignature"), "toMethodDescriptor");
                        out.append("%s %s.%s%s\n".formatted(flag.name, name, call(method, "getName"), descriptor));
                    }
                }
            }
        }
        System.out.print(out);
    }

    static List<Flag> flags(Map<?, ?> constants) {
        List<Flag> flags = new ArrayList<>();
        for (String name : List.of("caller_sensitive", "hidden", "force_inline", "dont_inline",
                "intrinsic_candidate", "reserved_stack_access", "changes_current_thread", "scoped")) {
            for (String start : List.of("Method::_", "MethodFlags::_misc_", "ConstMethodFlags::_misc_", "ConstMethodFlags::_misc_is_")) {
                if (constants.get(start + name) instanceof Long mask) {
                    flags.add(new Flag(name, start.startsWith("Const") ? "getConstMethodFlags" : "getFlags", mask));
                }
            }
        }
        return flags;
    }

    static Object[] instanceFields(Object type) throws Exception {
        Method getter = type.getClass().getMethod("getInstanceFields", boolean.class);
        getter.setAccessible(true);
        return (Object[]) getter.invoke(type, false);
    }

    static List<Object> both(Object first, Object second) {
        List<Object> all = new ArrayList<>(List.of((Object[]) first));
        all.addAll(List.of((Object[]) second));
        return all;
    }

    static Object call(Object target, String name) throws Exception {
        Method method;
        try {
            method = target.getClass().getDeclaredMethod(name);
        } catch (NoSuchMethodException inherited) {
            method = target.getClass().getMethod(name);
        }
        method.setAccessible(true);
        return method.invoke(target);
    }
}
