import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/** Answers the `@requires` of OpenJDK's tests for a VM that has none of HotSpot's extras. */
public class Facts implements Callable<Map<String, String>> {
    @Override
    public Map<String, String> call() {
        var facts = new HashMap<>(Map.of("vm.bits", "64", "vm.flavor", "server", "vm.pageSize", "4096"));
        String[] absent = {
            "vm.cds vm.cds.custom.loaders vm.cds.write.archived.java.heap vm.debug vm.emulatedClient",
            "vm.gc.G1 vm.gc.Parallel vm.gc.Serial vm.gc.Shenandoah vm.gc.Z vm.graal.enabled vm.hasJFR",
            "vm.hasSA vm.jvmci vm.jvmci.enabled vm.jvmti vm.musl vm.compiler1.enabled vm.compiler2.enabled",
        };
        for (String name : String.join(" ", absent).split(" ")) facts.put(name, "false");
        facts.put("vm.flagless", "true");
        facts.put("vm.opt.final.ClassUnloading", "true");
        facts.put("vm.opt.final.UseCompressedOops", "false");
        return facts;
    }
}
