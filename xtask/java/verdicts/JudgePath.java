import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.SortedSet;
import java.util.TreeSet;

/** Judges the classes of a class path: JudgePath TARGETS DEPENDENCIES [--after|--only NAME] */
public final class JudgePath {
    public static void main(String[] args) throws IOException {
        Court court = new Court();
        TreeSet<String> names = addAll(court, args[0]);
        addAll(court, args[1]);

        SortedSet<String> chosen = args.length == 2 ? names
                : args[2].equals("--after") ? names.tailSet(args[3], false)
                : names.subSet(args[3], true, args[3], true);
        for (String name : chosen) {
            court.judge(name, name);
        }
    }

    private static TreeSet<String> addAll(Court court, String classPath) throws IOException {
        TreeSet<String> names = new TreeSet<>();
        for (String entry : classPath.split(File.pathSeparator)) {
            if (!entry.isEmpty()) {
                names.addAll(court.add(Path.of(entry)));
            }
        }
        return names;
    }
}
