package jtid.regress.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A program to run. It inherits no PG variable, so it can't stray to someone's own server. */
public final class Command {
  /** How a program ended and what it printed. */
  public record Result(int status, String out, String err) {}

  private final ProcessBuilder builder;

  private Command(List<String> words) {
    builder = new ProcessBuilder(words);
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
  }

  public static Command of(Object program, Object... arguments) {
    List<String> words = new ArrayList<>(List.of(program.toString()));
    for (Object argument : arguments) {
      words.add(argument.toString());
    }
    return new Command(words);
  }

  public Command env(String name, String value) {
    return env(Map.of(name, value));
  }

  public Command env(Map<String, String> variables) {
    builder.environment().putAll(variables);
    return this;
  }

  public Command in(Path directory) {
    builder.directory(directory.toFile());
    return this;
  }

  /** Runs it as the user who owns the servers. The process ID stays the program's own. */
  public Command asServerUser() {
    return wrapIn(ServerUser.commandPrefix()).in(Scratch.root());
  }

  Command wrapIn(List<String> wrapper) {
    builder.command().addAll(0, wrapper);
    return this;
  }

  /** Starts it in the background, appending all its output to a file. */
  public Process start(Path output) {
    builder.redirectErrorStream(true);
    builder.redirectOutput(ProcessBuilder.Redirect.appendTo(output.toFile()));
    return Unchecked.get(builder::start);
  }

  /** Runs it to its end, with no input. */
  public Result run() {
    return Unchecked.get(
        () -> {
          Path out = Files.createTempFile("jtid-", ".out");
          Path err = Files.createTempFile("jtid-", ".err");
          try {
            int status = finish(builder.redirectOutput(out.toFile()).redirectError(err.toFile()));
            return new Result(status, read(out), read(err));
          } finally {
            Files.delete(out);
            Files.delete(err);
          }
        });
  }

  /** Runs it, requires status 0 and returns its standard output. */
  public String succeed() {
    Result result = run();
    assertEquals(0, result.status(), () -> builder.command() + "\n" + result.out() + result.err());
    return result.out();
  }

  static String read(Path file) {
    return new String(Unchecked.get(() -> Files.readAllBytes(file)), UTF_8);
  }

  private static int finish(ProcessBuilder builder) throws Exception {
    Process process = builder.start();
    try {
      process.getOutputStream().close();
      assertTrue(process.waitFor(Wait.PATIENCE), () -> builder.command() + " hangs");
      return process.exitValue();
    } finally {
      process.destroyForcibly();
    }
  }
}
