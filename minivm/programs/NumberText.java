import java.math.BigDecimal;
import java.math.BigInteger;

/** Numbers to text and back. */
public class NumberText {
    public static void main(String[] args) {
        for (String text : new String[] {"0.1", "1e7", "1.0E-4", "-123456.789e30", "4.9e-324", "0x1.8p1", "NaN"}) {
            System.out.println(Double.parseDouble(text) + " " + Float.parseFloat(text));
        }
        System.out.println(Double.toHexString(0.1) + " " + (0.1 + 0.2) + " " + 1f / 3);
        System.out.println(Integer.toHexString(-2) + " " + Long.toBinaryString(37) + " " + Long.toString(-99, 36));
        System.out.println(Integer.parseInt("-2147483648") + " " + Long.parseUnsignedLong("18446744073709551615"));
        System.out.println(BigInteger.TWO.pow(100).add(BigInteger.ONE) + " " + new BigDecimal("1.10").pow(3));
        System.out.printf("%s|%-4d|%d|%8.3f|%x%n", "a", 1, 1234567, Math.PI, 255);
        Integer.parseInt("12x");
    }
}
