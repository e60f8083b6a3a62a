package guiyi;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.io.IOUtils;

/** A temporary folder that only this user can enter, for the binary and the copies of snapshots. */
final class Workspace {
  private static final String PREFIX = "guiyi-udf-";
  /** The same in every copy of this class that the JVM has loaded. */
  private static final String OWN_PREFIX =
      PREFIX + ManagementFactory.getRuntimeMXBean().getName().split("@")[0] + "-";
  private static final int COPY_BUFFER_BYTES = 1 << 16;

  final Path binary;
  private final Path folder = Files.createTempDirectory(OWN_PREFIX).toAbsolutePath();
  private final Thread removeAtExit = new Thread(() -> remove(folder));
  /** Held for as long as the folder is in use, which tells other JVMs to leave it alone. */
  private FileChannel lock;

  Workspace() throws IOException {
    binary = folder.resolve("guiyi");
    try (InputStream packed = packedBinary()) {
      Runtime.getRuntime().addShutdownHook(removeAtExit);
      Path unlocked = Files.createTempFile(folder, "lock", "");
      lock = FileChannel.open(unlocked, StandardOpenOption.WRITE);
      lock.lock();
      Files.move(unlocked, folder.resolve("lock"));
      removeAbandoned();
      Files.move(copy(packed, ""), binary);
      Files.setPosixFilePermissions(binary, PosixFilePermissions.fromString("r-x------"));
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /** The extension makes guiyi refuse anything that is not a snapshot. */
  Path copySnapshot(InputStream content) throws IOException {
    return copy(content, ".guiyi");
  }

  void close() {
    remove(folder);
    IOUtils.closeStream(lock);
    Runtime.getRuntime().removeShutdownHook(removeAtExit);
  }

  private static InputStream packedBinary() throws IOException {
    String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
    InputStream packed = Workspace.class.getResourceAsStream(platform.replace("Linux", "linux").replace("aarch64", "arm64"));
    if (packed == null) {
      throw new IOException("the jar has no guiyi binary for " + platform);
    }
    return packed;
  }

  private Path copy(InputStream content, String extension) throws IOException {
    Path file = Files.createTempFile(folder, "copy", extension);
    try (OutputStream output = Files.newOutputStream(file)) {
      IOUtils.copyBytes(content, output, COPY_BUFFER_BYTES, false);
    } catch (IOException e) {
      file.toFile().delete();
      throw e;
    }
    return file;
  }

  /** Removes the folders of this user's JVMs that were killed. */
  private void removeAbandoned() throws IOException {
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(folder.getParent(), PREFIX + "*")) {
      for (Path other : folders) {
        // Closing any handle on a file would release this JVM's own lock on it.
        if (!other.getFileName().toString().startsWith(OWN_PREFIX) && isAbandoned(other)) {
          remove(other);
        }
      }
    }
  }

  private boolean isAbandoned(Path other) {
    try {
      if (!Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS) || !Files.getOwner(other).equals(Files.getOwner(folder))) {
        return false;
      }
      try (FileChannel otherLock = FileChannel.open(other.resolve("lock"), StandardOpenOption.WRITE)) {
        return otherLock.tryLock() != null;
      }
    } catch (IOException | OverlappingFileLockException e) {
      return false; // it is being made, or being removed
    }
  }

  private static void remove(Path folder) {
    File[] files = folder.toFile().listFiles();
    if (files != null) {
      for (File file : files) {
        file.delete();
      }
    }
    folder.toFile().delete();
  }
}
