/** Prints each module of the boot layer with the name of its loader. */
public class ModuleLoaders {
    public static void main(String[] args) {
        for (Module module : ModuleLayer.boot().modules()) {
            ClassLoader loader = module.getClassLoader();
            System.out.println(module.getName() + " " + (loader == null ? "boot" : loader.getName()));
        }
    }
}
