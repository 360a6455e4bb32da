import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** Prints the numbers of classes, and of methods with code, in the JDK whose home is given. */
public final class CountMethods {
    private static final int NATIVE_OR_ABSTRACT = 0x0500;

    public static void main(String[] args) throws IOException {
        long classes = 0;
        long methods = 0;
        Path modules = FileSystems.newFileSystem(URI.create("jrt:/"), Map.of("java.home", args[0])).getPath("/modules");
        try (Stream<Path> files = Files.walk(modules)) {
            for (Path file : files.filter(CountMethods::isClass).distinct().toList()) {
                classes++;
                methods += count(new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(file))));
            }
        }
        System.out.println(classes + " " + methods);
    }

    private static boolean isClass(Path file) {
        return file.toString().endsWith(".class") && !file.endsWith("module-info.class");
    }

    private static int count(DataInputStream in) throws IOException {
        in.skipBytes(8);
        for (int left = in.readUnsignedShort() - 1; left > 0; left--) {
            int tag = in.readByte();
            in.skipBytes(switch (tag) {
                case 1 -> in.readUnsignedShort();
                case 7, 8, 16, 19, 20 -> 2;
                case 15 -> 3;
                case 5, 6 -> 8;
                default -> 4;
            });
            if (tag == 5 || tag == 6) {
                left--;
            }
        }
        in.skipBytes(6);
        in.skipBytes(2 * in.readUnsignedShort());
        concreteMembers(in); // The fields.
        return concreteMembers(in);
    }

    private static int concreteMembers(DataInputStream in) throws IOException {
        int concrete = 0;
        for (int members = in.readUnsignedShort(); members > 0; members--) {
            concrete += (in.readUnsignedShort() & NATIVE_OR_ABSTRACT) == 0 ? 1 : 0;
            in.skipBytes(4);
            for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
                in.skipBytes(2);
                in.skipBytes(in.readInt());
            }
        }
        return concrete;
    }
}
