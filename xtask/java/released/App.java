package app;

/** The class that the guide loads and verifies. */
class Main {
    public static void main(String[] args) {
        Number number = args.length > 0 ? (Number) Integer.valueOf(1) : (Number) Long.valueOf(2);
        System.out.println(String.valueOf(number));
    }
}
