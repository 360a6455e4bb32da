package app;

public class Main {
    public static void main(String[] args) {
        var own = Main.class.getModule();
        System.out.println(own + " " + own.canRead(java.util.logging.Level.class.getModule()) + " " + args[0]);
    }
}
