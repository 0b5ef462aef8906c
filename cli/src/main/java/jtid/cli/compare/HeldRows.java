package jtid.cli.compare;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Dead rows that no vacuum may remove yet, from the notice that {@code jtid.compare} sends. */
record HeldRows(long rows, String holder, String sentence) {
  private static final Pattern NOTICE =
      Pattern.compile(
          "(\\d+) dead rows? of .* cannot be removed yet, because of (.*)", Pattern.DOTALL);

  static Optional<HeldRows> among(List<String> notices) {
    return notices.stream()
        .map(NOTICE::matcher)
        .filter(Matcher::matches)
        .map(
            match ->
                new HeldRows(Long.parseLong(match.group(1)), match.group(2), match.group() + "."))
        .findFirst();
  }
}
