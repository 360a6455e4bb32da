import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Judges one class in each subdirectory, with a loader for each: JudgeCases DIRECTORY.
 * The first line of a subdirectory's file "case" names the class.
 */
public final class JudgeCases {
    public static void main(String[] args) throws IOException {
        try (DirectoryStream<Path> cases = Files.newDirectoryStream(Path.of(args[0]))) {
            for (Path directory : cases) {
                Court court = new Court();
                court.add(directory);
                String name = Files.readAllLines(directory.resolve("case")).get(0);
                court.judge(directory.getFileName().toString(), name);
            }
        }
    }
}
