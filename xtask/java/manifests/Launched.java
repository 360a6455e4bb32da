import java.util.TreeSet;

/** As a jar's agent and main class, prints what the launcher has made of the manifest. */
public class Launched {
    public static void agentmain(String options) {
        System.out.println("agent Launched");
    }

    public static void main(String[] args) {
        System.out.println("main Launched");
        Module base = Object.class.getModule(), own = Launched.class.getModule();
        for (String name : new TreeSet<>(base.getPackages())) {
            if (base.isOpen(name, own)) {
                System.out.println("opens java.base " + name);
            } else if (base.isExported(name, own) && !base.isExported(name)) {
                System.out.println("exports java.base " + name);
            }
        }
    }
}
