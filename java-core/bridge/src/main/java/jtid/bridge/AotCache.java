package jtid.bridge;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Writes the JDK's ahead-of-time cache for this jar and this runtime, from a training run. */
public final class AotCache {
  private AotCache() {}

  /** Takes the path of the cache to write. */
  public static void main(String[] args) throws IOException, InterruptedException {
    if (args.length != 1) {
      System.err.println("usage: java -cp jtid.jar jtid.bridge.AotCache FILE.aot");
      System.exit(2);
    }
    Path cache = Path.of(args[0]).toAbsolutePath();
    Path draft = cache.resolveSibling(cache.getFileName() + ".new");
    // The JVM rejects a cache that was made with another collector or other module options.
    Process training =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:AOTCacheOutput=" + draft,
                // Machine code would tie the cache to this processor.
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-AOTAdapterCaching",
                "-XX:+UseSerialGC",
                "-Xmx256m",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                Path.of(System.getProperty("java.class.path")).toAbsolutePath().toString(),
                AotTraining.class.getName())
            .redirectErrorStream(true)
            .start();
    byte[] output = training.getInputStream().readAllBytes();
    if (training.waitFor() != 0 || !Files.exists(draft)) {
      System.err.write(output);
      System.exit(1);
    }
    Files.move(draft, cache, StandardCopyOption.ATOMIC_MOVE);
  }
}
