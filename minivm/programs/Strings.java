import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** String and StringBuilder, in Latin-1 and beyond. */
public class Strings {
    public static void main(String[] args) {
        String text = "  Hello, W\u00f6rld \u20ac \ud83d\ude00 ";
        System.out.println(text.strip().toUpperCase() + text.length() + " " + text.hashCode() + " " + text.codePointAt(17));
        System.out.println(text.indexOf("l", 5) + " " + text.replace("l", "LL").toLowerCase() + text.compareTo("  He"));
        System.out.println(Arrays.toString("a,b,,c".split(",")) + Arrays.toString("a  b\tc".split("\\s+")) + String.join("-", "x", "y"));
        System.out.println(Arrays.toString("\u20ac\0".getBytes(StandardCharsets.UTF_8)) + "ab".repeat(3) + (int) "\ud800".charAt(0));
        StringBuilder builder = new StringBuilder("abc").append(1.5f).append('\u03c0').insert(0, true).reverse();
        System.out.println(builder.deleteCharAt(0) + " " + new StringBuffer("x").append(2L) + "a\nb".lines().count());
        String built = new String(new char[] {'o', 'n', 'e'});
        System.out.println((built == "one") + " " + (built.intern() == "one") + " " + built.equalsIgnoreCase("ONE"));
        System.out.println(Character.isLetter('\u03c0') + " " + Character.getNumericValue('7') + "a1b2".replaceAll("[0-9]", "#"));
        "abc".substring(2, 1);
    }
}
