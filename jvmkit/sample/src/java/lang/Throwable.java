package java.lang;

public class Throwable {
    private final String message;

    public Throwable(String message) {
        this.message = message;
    }

    public final String getMessage() {
        return message;
    }
}
