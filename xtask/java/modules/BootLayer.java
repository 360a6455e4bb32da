import java.util.Comparator;
import java.util.stream.Stream;

/** Prints every edge between the modules that `java -cp` resolves, and the class path's. */
public class BootLayer {
    public static void main(String[] args) {
        var named = ModuleLayer.boot().modules().stream().sorted(Comparator.comparing(Module::getName)).toList();
        var users = Stream.concat(named.stream(), Stream.of(BootLayer.class.getModule())).toList();
        var out = new StringBuilder();
        for (Module owner : named) {
            for (Module user : users) {
                String pair = " " + owner.getName() + " " + (user.isNamed() ? user.getName() : "-");
                if (user.canRead(owner)) out.append("read" + pair + "\n");
                for (String name : owner.getPackages()) {
                    String edge = pair + " " + name.replace('.', '/') + "\n";
                    if (owner.isExported(name, user)) out.append("exported" + edge);
                    if (owner.isOpen(name, user)) out.append("open" + edge);
                }
            }
        }
        System.out.print(out);
    }
}
