package jtid.cli.bench.run;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The builds of PostgreSQL that are compared. The first is the baseline. */
public record Builds(List<String> names) {
  /** With one build there is nothing to tell apart, and so no name. */
  public static final String ONLY = "";

  /** Names each build after the directory above its bin, or by its number if that is ambiguous. */
  public static Builds of(List<Path> pgConfigs) {
    if (pgConfigs.size() < 2) {
      return new Builds(List.of(ONLY));
    }
    List<String> names =
        pgConfigs.stream()
            .map(path -> path.toAbsolutePath().normalize())
            .map(path -> path.getName(Math.max(0, path.getNameCount() - 3)).toString())
            .toList();
    return new Builds(
        Set.copyOf(names).size() == names.size()
            ? names
            : IntStream.rangeClosed(1, names.size())
                .mapToObj(number -> "build-" + number)
                .toList());
  }

  public boolean several() {
    return names.size() > 1;
  }
}
