/** Loads a class as an application would, and prints the name of its one field. */
public class Probe {
    public static void main(String[] args) {
        try {
            Class<?> found = ClassLoader.getSystemClassLoader().loadClass(args[0]);
            System.out.print(found.getDeclaredFields()[0].getName());
        } catch (ClassNotFoundException e) {
            System.out.print("none");
        } catch (NoClassDefFoundError e) {
            System.out.print("misnamed");
        }
    }
}
