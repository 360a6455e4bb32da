import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.module.ModuleDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;

/**
 * Takes the steps of the scenarios that vm-loader's tests have saved in a directory. For each step it
 * prints the scenario, the step, the outcome that the tests expect of this release, and its own.
 */
public class Scenarios {
    private static final Lookup TRUSTED = (Lookup) staticField(Lookup.class, "IMPL_LOOKUP");

    private final Map<String, Scripted> loaders = new ConcurrentHashMap<>();
    private final Map<String, Module> modules = new ConcurrentHashMap<>();
    private final Path directory;

    private Scenarios(Path directory) {
        this.directory = directory;
    }

    public static void main(String[] args) throws Exception {
        for (Path directory : Files.list(Path.of(args[0])).sorted().toList()) {
            var scenario = new Scenarios(directory);
            List<String> lines = Files.readAllLines(directory.resolve("script"));
            for (String line : lines.subList(1, lines.size())) {
                String[] parts = line.split("\t");
                String expected = parts[Runtime.version().feature() < 25 ? 1 : 2];
                System.out.println(String.join("\t", lines.get(0), parts[0], expected, scenario.outcome(parts[0])));
            }
        }
    }

    private String outcome(String step) throws Exception {
        var outcomes = new ArrayList<String>();
        if (step.startsWith("race ")) {
            var racers = Arrays.stream(step.substring(5).split(" \\| ")).map(it -> new FutureTask<>(() -> attempt(it))).toList();
            racers.forEach(racer -> new Thread(racer, "racer").start());
            for (var racer : racers) outcomes.add(racer.get());
        } else {
            outcomes.add(attempt(step));
        }
        String notes = Hooks.notes.isEmpty() ? "" : Hooks.notes + " ";
        Hooks.notes.clear();
        return notes + outcomes.stream().sorted().collect(Collectors.joining(" || "));
    }

    private String attempt(String step) {
        String text;
        try {
            text = take(List.of(step.split(" ")));
        } catch (Throwable thrown) {
            text = thrown + (thrown.getCause() == null ? "" : " <- " + thrown.getCause());
        }
        return text.lines().findFirst().orElseThrow().stripTrailing().replaceAll("( @(0x)?|[/+]0x)[0-9a-f]+", "$11");
    }

    private String take(List<String> words) throws Throwable {
        String step = words.get(0), last = words.get(words.size() - 1);
        Scripted loader = loaders.get(words.get(1));
        switch (step) {
            case "loader" -> {
                Scripted parent = words.contains("parent") ? loaders.get(words.get(3)) : null;
                String name = words.get(1);
                loaders.put(name, last.equals("parallel") ? new Parallel(name, parent, directory, loaders) : new Scripted(name, parent, directory, loaders));
            }
            case "when" -> loader.rules.put(words.get(2), words.subList(3, words.size()));
            case "load" -> {
                Class<?> loaded = forName(words, false);
                ClassLoader definer = loaded.getClassLoader();
                return loaded.getName() + " of " + (definer == null ? "'bootstrap'" : "'" + definer.getName() + "' @1");
            }
            case "host" -> {
                return forName(words, false).getNestHost().getName();
            }
            case "link" -> forName(words, false).getDeclaredConstructors();
            case "init" -> forName(words, true);
            case "run" -> call(forName(words, true), words.size() > 3 ? last : "run");
            case "define", "define-unnamed" -> loader.define(last, step.equals("define"));
            case "hidden" -> {
                var options = last.equals("nestmate") ? new Lookup.ClassOption[] {Lookup.ClassOption.NESTMATE} : new Lookup.ClassOption[0];
                byte[] bytes = Files.readAllBytes(loader.file(words.get(3)));
                Class<?> hidden = TRUSTED.in(forName(words, false)).defineHiddenClass(bytes, true, options).lookupClass();
                call(hidden, "run");
                return hidden.getName() + " in the nest of " + hidden.getNestHost().getName();
            }
            case "module" -> modules.put(words.get(2), defineModule(loader, words));
            case "reads" -> internal("addReads", modules.get(words.get(1)), module(last));
            case "exports" -> {
                Module owner = modules.get(words.get(1));
                switch (last) {
                    case "everyone" -> internal("addExports", owner, words.get(2));
                    case "all-unnamed" -> internal("addExportsToAllUnnamed", owner, words.get(2));
                    default -> internal("addExports", owner, words.get(2), module(last));
                }
            }
            default -> throw new IllegalArgumentException(step);
        }
        return "ok";
    }

    private Class<?> forName(List<String> words, boolean initialize) throws ClassNotFoundException {
        return Class.forName(words.get(2).replace('/', '.'), initialize, loaders.get(words.get(1)));
    }

    private static void call(Class<?> holder, String name) throws Throwable {
        TRUSTED.findStatic(holder, name, MethodType.methodType(void.class)).invoke();
    }

    private Module module(String name) {
        return modules.containsKey(name) ? modules.get(name) : loaders.get(name).getUnnamedModule();
    }

    private static Module defineModule(ClassLoader loader, List<String> words) throws Throwable {
        String name = words.get(2), option = words.size() > 4 ? words.get(4) : "";
        var builder = option.equals("open") ? ModuleDescriptor.newOpenModule(name) : ModuleDescriptor.newModule(name);
        if (!option.isEmpty() && !option.equals("open")) builder.version(option);
        builder.packages(Set.of(words.get(3).replace('/', '.').split(",")));
        return (Module) internal("defineModule", loader, builder.build(), null);
    }

    /** Calls `jdk.internal.module.Modules`, which changes modules one edge at a time. */
    private static Object internal(String name, Object... arguments) throws Throwable {
        var methods = Arrays.stream(Class.forName("jdk.internal.module.Modules").getMethods());
        var method = methods.filter(it -> it.getName().equals(name) && it.getParameterCount() == arguments.length);
        return TRUSTED.unreflect(method.findFirst().orElseThrow()).invokeWithArguments(arguments);
    }

    @SuppressWarnings("unchecked")
    static void registerAsParallel(Class<?> loader) {
        try {
            var registered = (Set<Class<?>>) staticField(Class.forName("java.lang.ClassLoader$ParallelLoaders"), "loaderTypes");
            registered.add(loader);
        } catch (ClassNotFoundException missing) {
            throw new AssertionError(missing);
        }
    }

    private static Object staticField(Class<?> holder, String name) {
        try {
            var field = holder.getDeclaredField(name);
            field.setAccessible(true);
            return field.get(null);
        } catch (ReflectiveOperationException refused) {
            throw new AssertionError(refused);
        }
    }
}
