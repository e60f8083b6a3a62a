package guiyi;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.io.Text;

/**
 * One process of the binary, for one thread at a time. The Go package worker/udf describes the
 * messages. The process ends when its input does, so it cannot outlive the JVM.
 */
final class Child {
  private static final int NULL_LENGTH = -1;
  private static final int QUOTED_ERROR_BYTES = 2000;
  private static final int EXIT_SECONDS = 2;

  private final Path errors;
  private final Process process;
  private final OutputStream requests;
  private final DataInputStream replies;
  private final Spinner spinner = new Spinner();
  private final Text[] names;

  private byte[] lastRequest;
  private Answer lastAnswer;
  /** Set by each call, and cleared by whoever watches for idleness. */
  volatile boolean used = true;

  /** Starts the binary in its own folder, and waits until it has opened the function. */
  Child(Path binary, List<String> greeting) throws IOException {
    errors = Files.createTempFile(binary.getParent(), "errors", "");
    ProcessBuilder builder = new ProcessBuilder(binary.toString(), "udf");
    builder.directory(binary.getParent().toFile()).redirectError(errors.toFile());
    builder.environment().clear();
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new IOException(e.getMessage() + "; java.io.tmpdir must allow running programs", e);
    }
    requests = process.getOutputStream();
    replies = new DataInputStream(process.getInputStream());
    names = exchange(encode(greeting.stream().map(Text::new).toArray(Text[]::new)));
  }

  /** Returns the answer for one row. After an exception, the child has been stopped. */
  Answer call(Text[] arguments) throws IOException {
    used = true;
    byte[] request = encode(arguments);
    // SQL such as f(a)['city'], f(a)['town'] calls once for each key.
    if (!Arrays.equals(request, lastRequest)) {
      lastAnswer = new Answer(names, exchange(request));
      lastRequest = request;
    }
    return lastAnswer;
  }

  void stop() {
    process.destroyForcibly();
    errors.toFile().delete();
  }

  private Text[] exchange(byte[] request) throws IOException {
    Text[] reply = null;
    try {
      requests.write(request);
      requests.flush();
      spinner.await(replies);
      byte[] body = new byte[replies.readInt()];
      replies.readFully(body);
      reply = decode(body);
      return reply;
    } catch (IOException e) {
      throw new IOException(lastWords(), e);
    } finally {
      if (reply == null) {
        stop();
      }
    }
  }

  private String lastWords() throws IOException {
    String ending = "guiyi stopped answering";
    try {
      if (process.waitFor(EXIT_SECONDS, TimeUnit.SECONDS)) {
        ending = "guiyi exited with status " + process.exitValue();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    byte[] written = Files.readAllBytes(errors);
    String reason = new String(written, 0, Math.min(written.length, QUOTED_ERROR_BYTES), StandardCharsets.UTF_8).trim();
    return reason.isEmpty() ? ending : reason + " (" + ending + ")";
  }

  private static byte[] encode(Text[] cells) {
    int size = 0;
    for (Text cell : cells) {
      size += Integer.BYTES + (cell == null ? 0 : cell.getLength());
    }
    ByteBuffer message = ByteBuffer.allocate(Integer.BYTES + size).putInt(size);
    for (Text cell : cells) {
      if (cell == null) {
        message.putInt(NULL_LENGTH);
      } else {
        message.putInt(cell.getLength()).put(cell.getBytes(), 0, cell.getLength());
      }
    }
    return message.array();
  }

  private static Text[] decode(byte[] body) {
    List<Text> cells = new ArrayList<>();
    ByteBuffer rest = ByteBuffer.wrap(body);
    while (rest.hasRemaining()) {
      int length = rest.getInt();
      if (length == NULL_LENGTH) {
        cells.add(null);
      } else {
        byte[] cell = new byte[length];
        rest.get(cell);
        cells.add(new Text(cell));
      }
    }
    return cells.toArray(new Text[0]);
  }
}
