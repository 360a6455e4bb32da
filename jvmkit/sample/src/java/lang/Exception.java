package java.lang;

public class Exception extends Throwable {
    public Exception(String message) {
        super(message);
    }
}
