import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.zip.*;

/** A socket to itself, a child process, a mapped file and compression, through the JDK's libraries. */
public class Outside {
    public static void main(String[] args) throws Exception {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var client = new Socket(server.getInetAddress(), server.getLocalPort());
                var accepted = server.accept()) {
            try (var out = new GZIPOutputStream(client.getOutputStream())) {
                out.write("ping ".repeat(1000).getBytes());
            }
            System.out.println(new GZIPInputStream(accepted.getInputStream()).readAllBytes().length);
        }
        var child = new ProcessBuilder("sh", "-c", "echo child; exit 7").start();
        System.out.println(new String(child.getInputStream().readAllBytes()).strip() + " " + child.waitFor());

        var file = Files.write(Files.createTempFile("outside", null), new byte[8192]);
        try (var channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            var mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 8192);
            mapped.putLong(4100, 0x0102030405060708L);
            mapped.force();
            var read = ByteBuffer.allocateDirect(8);
            channel.read(read, 4100);
            System.out.println(Long.toHexString(read.getLong(0)));
        } finally {
            Files.delete(file);
        }
    }
}
