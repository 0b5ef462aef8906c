package jtid.cli.connect;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.Stream;
import jtid.cli.console.Failure;
import org.junit.jupiter.api.Test;

class LibpqTest {
  @Test
  void onlyBareQuestionMarksArePlaceholders() {
    assertEquals(
        "SELECT $1, 'it''s ?', \"$1?\" -- what's ?\n, $2",
        Values.numberPlaceholders("SELECT ?, 'it''s ?', \"$1?\" -- what's ?\n, ?"));
  }

  @Test
  void arrayElementsStayText() {
    assertEquals("{\"NULL\",\"a,\\\"b\\\\\"}", Values.format(List.of("NULL", "a,\"b\\")));
  }

  @Test
  void missingLibraryNamesThePackage() {
    Failure failure = assertThrows(Failure.class, () -> Libpq.load(Stream.empty()));
    assertTrue(failure.getMessage().contains("libpq5"), failure.getMessage());
  }
}
