package java.lang;

public final class String {
    private final char[] units;

    public String(char[] units) {
        this.units = units;
    }

    public int length() {
        return units.length;
    }

    public int hashCode() {
        int hash = 0;
        for (char unit : units) {
            hash = 31 * hash + unit;
        }
        return hash;
    }
}
